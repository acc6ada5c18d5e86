//! A launch that was queued.

use std::fmt;
use std::time::Duration;

use crate::Result;
use crate::backend::Completion;

/// A queued launch. Dropping it neither waits for the kernel nor cancels it.
pub struct Launch {
    /// An empty grid queues nothing.
    pub(crate) completion: Option<Box<dyn Completion>>,
}

impl Launch {
    /// Waits for the kernel, and returns the time from its start to its end on the device.
    pub fn wait(&self) -> Result<Duration> {
        self.completion.as_ref().map_or(Ok(Duration::ZERO), |completion| completion.wait())
    }

    /// How many instructions the waves executed, if the kernel ran on the emulator.
    pub fn instructions(&self) -> Option<u64> {
        Some(self.completion.as_ref()?.counts()?.instructions)
    }

    /// A table of executions, active lanes and LDS bank conflicts for each source line, if the
    /// kernel ran on an emulator with [`Emulator::profile`](crate::Emulator::profile).
    pub fn profile(&self) -> Option<String> {
        self.emulator_profile().map(ToString::to_string)
    }

    /// The counts behind [`Self::profile`].
    #[doc(hidden)]
    pub fn emulator_profile(&self) -> Option<&gcn_emu::Profile> {
        self.completion.as_ref()?.counts()?.profile.as_ref()
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch").finish_non_exhaustive()
    }
}
