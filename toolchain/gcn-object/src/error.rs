//! What goes wrong, in words for the user.

use std::fmt;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a code object, a header or a launch. The text gives the cause and, if any, the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Says in which kernel the fault lies.
    pub(crate) fn in_kernel(self, name: &str) -> Self {
        Self(format!("kernel `{name}`: {}", self.0))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($($text:tt)*) => { $crate::Error::new(format!($($text)*)) };
}

macro_rules! bail {
    ($($text:tt)*) => { return Err($crate::error::error!($($text)*)) };
}

macro_rules! ensure {
    ($condition:expr, $($text:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($text)*)
        }
    };
}

pub(crate) use {bail, ensure, error};
