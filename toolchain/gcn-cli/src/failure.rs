//! The ways in which a command ends early.

use std::fmt::Display;
use std::process::ExitCode;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The options make no sense, whatever the files hold.
    Usage(String),
    /// The input, the kernel or the machine is at fault.
    Fault(String),
    /// The same, and the user has been told.
    Reported,
    /// Whoever read standard output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn fault(message: impl Display) -> Self {
        Self::Fault(message.to_string())
    }

    pub(crate) fn status(&self) -> ExitCode {
        match self {
            Self::ClosedPipe => ExitCode::SUCCESS,
            Self::Fault(_) | Self::Reported => ExitCode::FAILURE,
            Self::Usage(_) => ExitCode::from(2),
        }
    }
}

impl From<gcn_object::Error> for Failure {
    fn from(error: gcn_object::Error) -> Self {
        Self::fault(error)
    }
}

impl From<gcn_runtime::Error> for Failure {
    fn from(error: gcn_runtime::Error) -> Self {
        Self::fault(error)
    }
}
