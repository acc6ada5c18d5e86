//! The options of an emulated device.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use gcn_emu::{Options, Rule, WaveId};
use gcn_object::{Header, Kernel};

use crate::backend::emulator::{self, Callbacks};
use crate::error::list;
use crate::info::{ALIGNMENT, Info};
use crate::{Backend, Device, Error, Format, Result, Target};

/// Builds a [`Device`] that runs kernels on the CPU.
///
/// A launch on it has finished when `launch` returns, and a fault comes from there. The device
/// stays usable after a fault.
///
/// ```
/// use gcn_runtime::{Emulator, Target};
///
/// let device = Emulator::new(Target::Gfx803).checked(true).step_limit(1_000_000).build();
/// assert!(device.is_emulator());
/// ```
#[derive(Clone)]
#[must_use = "`build` makes the device"]
pub struct Emulator {
    target: Target,
    format: Option<Format>,
    options: Options,
    callbacks: Callbacks,
}

impl Emulator {
    /// The defaults: every format, checks off, all cores.
    pub fn new(target: Target) -> Self {
        Self { target, format: None, options: Options::default(), callbacks: Callbacks::default() }
    }

    /// Takes only this format, which decides the binary that a kernel's `load` picks.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Turns on the rules `missing_wait`, `uninitialized`, `lds_bounds`, `race` and
    /// `divergent_barrier`. The others are always on.
    pub fn checked(mut self, checked: bool) -> Self {
        self.options.checked = checked;
        self
    }

    /// Silences one of the rules that [`checked`](Self::checked) turns on. Any other name is an
    /// error.
    pub fn allow(mut self, rule: &str) -> Result<Self> {
        use Rule::*;
        let optional = [MissingWait, Uninitialized, LdsBounds, Race, DivergentBarrier];
        let Some(&known) = optional.iter().find(|known| known.name() == rule) else {
            let names = list(optional);
            return Err(Error::input(format!("the emulator cannot allow `{rule}`, only {names}")));
        };
        self.options.allowed.push(known);
        Ok(self)
    }

    /// Sets how many instructions the waves of one workgroup may execute between them, before the
    /// launch fails with `step_limit`.
    pub fn step_limit(mut self, instructions: u64) -> Self {
        self.options.step_limit = instructions;
        self
    }

    /// Sets how many reports an error shows. The rest are only counted.
    pub fn report_limit(mut self, reports: usize) -> Self {
        self.options.report_limit = reports;
        self
    }

    /// Sets how many times `dbg!` prints in one launch.
    pub fn print_limit(mut self, times: u64) -> Self {
        self.options.print_limit = times;
        self
    }

    /// Uses at most this many threads; 0 means one for each core. With checks, a trace, a profile
    /// or `dbg!`, a launch runs on the caller's thread alone.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = NonZeroUsize::new(threads);
        self
    }

    /// Prints every instruction of one wave of one workgroup, with what it wrote.
    pub fn trace(mut self, workgroup: [u32; 3], wave: u8) -> Self {
        self.options.trace = Some(WaveId { workgroup, wave });
        self
    }

    /// Counts executions and LDS bank conflicts for [`Launch::profile`](crate::Launch::profile).
    pub fn profile(mut self, profile: bool) -> Self {
        self.options.profile = profile;
        self
    }

    /// Hands the output of `dbg!` and of the trace to `print`, in place of standard error. It is
    /// called during a launch, so it must not use the device.
    pub fn on_print(mut self, print: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.callbacks.print = Some(Arc::new(print));
        self
    }

    /// Tells `progress` now and then how many workgroups have finished, and how many there are. It
    /// is called during a launch, so it must not use the device.
    pub fn on_progress(mut self, progress: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.callbacks.progress = Some(Arc::new(progress));
        self
    }

    /// Makes the device.
    pub fn build(self) -> Device {
        let Self { target, format, options, callbacks } = self;
        let mut formats = format.map_or_else(|| Format::ALL.to_vec(), |format| vec![format]);
        if format.is_none() {
            formats.retain(|format| format.supports(target));
            gcn_object::sort::by_key(&mut formats, |&format| format != Format::HsaV4);
        }
        let info = Info {
            backend: Backend::Emulator,
            name: if options.checked { CHECKING } else { "emulator" }.to_owned(),
            driver: concat!("gcn-emu ", env!("CARGO_PKG_VERSION")).to_owned(),
            id: target.into(),
            formats,
            max_workgroup: Kernel::MAX_WORKGROUP as usize,
            lds: Header::max_lds(target),
            has_gds: true,
            locals_follow_lds: true,
            alignment: ALIGNMENT,
            pointer_width: None,
        };
        Device::new(info, emulator::open(options, callbacks))
    }
}

const CHECKING: &str = "checking emulator";

impl Device {
    /// Whether it is an emulator with its checks on.
    #[doc(hidden)]
    pub fn is_checked(&self) -> bool {
        self.is_emulator() && self.name() == CHECKING
    }
}

impl fmt::Debug for Emulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Emulator")
            .field("target", &self.target)
            .field("format", &self.format)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
