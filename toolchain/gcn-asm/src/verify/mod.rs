//! What follows assembly in every syntax: the checks, and their findings as diagnostics.

mod binary;
mod levels;

use std::collections::HashSet;

pub use binary::{verify_binary, verify_raw};
use gcn_check::{Code, Entry, Finding, StaleKernarg};
pub use levels::{Levels, rules_named};

use crate::{Diagnostic, Note, Severity};

/// Where the instructions of a code section come from. Offsets are those of instructions.
pub trait Origins {
    /// How the front end names a place.
    type Place;

    /// The statement that gave an instruction.
    fn place(&self, offset: usize) -> Option<Self::Place>;

    /// The macro calls and includes that led to that statement, innermost first.
    fn calls(&self, offset: usize) -> Vec<Note<Self::Place>>;

    /// What is allowed and denied there.
    fn levels(&self, offset: usize) -> Levels;
}

/// A finding, as it is reported.
#[derive(Clone, Debug)]
pub struct Reported<P> {
    /// The offset of the instruction that goes wrong.
    pub offset: usize,
    /// With the rule and the place, this identifies the same mistake in another binary.
    pub kind: &'static str,
    /// What the user sees. It names no target.
    pub diagnostic: Diagnostic<P>,
}

/// What the checks say of a code section.
#[derive(Clone, Debug)]
pub struct Verdict<P> {
    /// The findings that are not allowed, entry by entry and then by rising offset.
    pub reported: Vec<Reported<P>>,
    /// See [`gcn_check::Report::stale_kernargs`].
    pub stale_kernargs: Vec<StaleKernarg>,
}

/// Checks the code that the entries reach. A mistake that several reach is reported once, and an
/// entry without a header is skipped if an earlier one calls it.
pub fn verify<O: Origins>(
    code: &Code<'_>,
    entries: &[Entry<'_>],
    origins: &O,
) -> Verdict<O::Place> {
    let mut verdict = Verdict { reported: Vec::new(), stale_kernargs: Vec::new() };
    let mut seen = HashSet::new();
    let mut called = HashSet::new();
    for &entry in entries {
        if entry.kernel.is_none() && called.contains(&entry.offset) {
            continue;
        }
        let report = gcn_check::check(code, entry);
        called.extend(report.callees);
        verdict.stale_kernargs.extend(report.stale_kernargs);
        for finding in report.findings {
            let Finding { rule, kind, level, offset, .. } = finding;
            if let Some(severity) = origins.levels(offset).severity(rule, level)
                && seen.insert((offset, rule, kind))
            {
                let diagnostic = diagnose(finding, severity, origins);
                verdict.reported.push(Reported { offset, kind, diagnostic });
            }
        }
    }
    verdict
}

fn diagnose<O: Origins>(finding: Finding, severity: Severity, origins: &O) -> Diagnostic<O::Place> {
    let mut diagnostic = Diagnostic::new(severity, origins.place(finding.offset), finding.message)
        .with_help(finding.help);
    diagnostic.rule = Some(finding.rule.name());
    if let Some(cause) = finding.cause {
        diagnostic = diagnostic.with_note(origins.place(cause.offset), cause.label);
    }
    diagnostic.notes.extend(origins.calls(finding.offset));
    diagnostic
}
