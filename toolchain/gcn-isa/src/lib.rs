//! AMD GCN targets and instructions: table, encoder, decoder and printer.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.

mod target;

pub use target::{Generation, Target, TargetSet, UnknownTarget};
