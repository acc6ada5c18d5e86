//! An assembler for AMD GCN kernels.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.

mod diagnostic;
pub mod disasm;
pub mod inline;
mod instruction;
mod suggest;
pub mod text;
pub mod verify;

pub use diagnostic::{Diagnostic, Note, Place, Severity};
