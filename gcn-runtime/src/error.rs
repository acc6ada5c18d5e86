//! The one error type.

use std::fmt;

use gcn_emu::Fault;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, why, and where possible what to do about it.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and a `main` that returns
/// [`Result`] show a readable report.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    kind: ErrorKind,
    fault: Option<Box<Fault>>,
    message: String,
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The device that was asked for is absent or unusable.
    NoDevice,
    /// The code is sound, but was built for another target, format or feature.
    Incompatible,
    /// The bytes are not a loadable code object, or lack the kernel that was asked for.
    InvalidCode,
    /// A grid, an argument or a range was refused. Nothing was run or copied.
    InvalidInput,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// A kernel failed while it ran. On the emulator, [`Error::rule`] says how.
    Fault,
    /// Two binaries of one kernel gave different results under `emulate`.
    Disagreement,
    /// A call to the driver failed.
    Driver,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, fault: None, message: message.into() }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn incompatible(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Incompatible, cause.to_string())
    }

    pub(crate) fn invalid_code(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidCode, cause.to_string())
    }

    pub(crate) fn out_of_memory(bytes: impl fmt::Display, place: impl fmt::Display) -> Self {
        Self::new(ErrorKind::OutOfMemory, format!("cannot allocate {bytes} bytes on {place}"))
    }

    pub(crate) fn fault(kernel: &str, fault: Fault) -> Self {
        let message = format!("`{kernel}` failed on the emulator\n{fault}");
        Self { kind: ErrorKind::Fault, fault: Some(Box::new(fault)), message }
    }

    /// Puts what was being done in front of the message.
    pub(crate) fn within(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The name of the run-time rule that a kernel broke, such as `out_of_bounds` or `race`.
    pub fn rule(&self) -> Option<&'static str> {
        self.emulator_fault().map(|fault| fault.rule().name())
    }

    /// The emulator's reports.
    #[doc(hidden)]
    pub fn emulator_fault(&self) -> Option<&Fault> {
        self.fault.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Lists items for a message.
pub(crate) fn list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}
