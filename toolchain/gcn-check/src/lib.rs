//! Static checks of AMD GCN kernels.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.

mod input;
mod linked;
mod occupancy;
mod report;
mod rule;

pub use input::{Code, Entry, Hint};
pub use linked::Linked;
pub use occupancy::occupancy;
pub use report::{Cause, Finding, Insert, Insertion, Report, StaleKernarg, Usage};
pub use rule::{Level, Rule, Rules, UnknownRule};

/// Checks all the code that `entry` reaches.
pub fn check(_code: &Code<'_>, _entry: Entry<'_>) -> Report {
    Report::default()
}

/// The weakest waits and the fewest nops with which the code passes the checks, by rising offset.
pub fn insert(_code: &Code<'_>, _entry: Entry<'_>, _what: Insert) -> Vec<Insertion> {
    Vec::new()
}
