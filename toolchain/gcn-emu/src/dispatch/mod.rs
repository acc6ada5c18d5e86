//! Runs a grid.

mod job;

pub(crate) use job::{Job, Names};

use crate::{Error, Listener, Options, Profile};

/// What a dispatch that broke no rule leaves besides its results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// How many instructions the waves executed.
    pub instructions: u64,
    /// The counts, if [`Options::profile`] asked for them.
    pub profile: Option<Profile>,
}

#[derive(Default)]
pub(crate) struct Spares;

pub(crate) fn run(job: &Job<'_>, _: &Options, _: &mut dyn Listener) -> Result<Outcome, Error> {
    job.check()?;
    Err(Error::refused("the emulator executes no instructions yet"))
}
