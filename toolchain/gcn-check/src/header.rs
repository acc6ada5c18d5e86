//! What the checks need to know of a kernel's header.

/// The facts of a kernel's header, whatever its container.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {}
