//! Static checks of AMD GCN kernels.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.
//!
//! ```
//! use gcn_check::{Code, Entry, Rule, check};
//! use gcn_isa::Target;
//!
//! // ds_read_b32 v1, v0; v_mov_b32 v2, v1
//! let bytes = [0xd86c_0000u32, 0x0100_0000, 0x7e04_0301].map(u32::to_le_bytes).concat();
//! let report = check(&Code::new(Target::Gfx900.into(), &bytes), Entry::fragment(0));
//! assert_eq!(report.findings[0].rule, Rule::MissingWait);
//! assert!(report.findings[0].help.contains("s_waitcnt lgkmcnt(0)"));
//! ```
//!
//! `program` decodes what an entry reaches into a graph, and `flow` solves data-flow problems over
//! it. `fate` follows one result through it, and `slots` numbers the registers. `check` calls a
//! module for each rule, or for a few related ones.

mod barriers;
mod budget;
mod compares;
mod ending;
mod fate;
mod flow;
mod hazards;
mod initialized;
mod input;
mod insert;
mod linked;
mod literals;
mod occupancy;
mod portability;
mod program;
mod replay;
mod report;
mod rule;
mod slots;
mod usage;
mod values;
mod waits;

use std::cmp::Reverse;

use flow::Unsettled;
use gcn_isa::TargetSet;
use gcn_object::sort;
pub use hazards::hazards;
pub use input::{Code, Entry, Hint};
pub use insert::{Insert, Insertion, insert};
pub use linked::Linked;
pub use occupancy::occupancy;
use program::Program;
pub use report::{Cause, Finding, Report, StaleKernarg};
pub use rule::{Level, Rule, Rules, UnknownRule};
pub use usage::Usage;

/// Checks all the code that `entry` reaches.
pub fn check(code: &Code<'_>, entry: Entry<'_>) -> Report {
    let wants = |rule| code.rules.has(rule);
    if code.rules == Rules::NONE && !code.has_kernarg_hints() {
        return Report::default();
    }
    let program = Program::new(code, entry);
    let mut report = Report::default();
    if follow_data(&program, &mut report).is_err() {
        report.findings.push(Unsettled::finding(entry.offset));
    }
    let findings = &mut report.findings;
    if wants(Rule::Hazard) {
        hazards::check(&program, findings);
    }
    if wants(Rule::UnusedCompare) {
        compares::check(&program, findings);
    }
    if wants(Rule::SuspiciousLiteral) {
        literals::check(&program, findings);
    }
    if wants(Rule::XnackReplay) {
        findings.extend(replay::clobbers(&program, |_| false).iter().map(replay::Clobber::finding));
    }
    if let Some(kernel) = entry.kernel {
        if wants(Rule::RegisterBudget) {
            budget::check(&program, &kernel.header, entry.reserved, findings);
        }
        ending::check(&program, entry.offset, findings);
        portability::check(&program, &kernel.header, entry.offset, findings);
    }
    findings.retain(|finding| wants(finding.rule));
    // Each call of a subroutine finds its mistakes anew.
    sort::by_key(findings, |finding| {
        (finding.offset, finding.rule, finding.kind, Reverse(finding.level))
    });
    findings.dedup_by_key(|finding| (finding.offset, finding.rule, finding.kind));
    sort::by_key(&mut report.stale_kernargs, |stale| stale.offset);
    report.stale_kernargs.dedup_by_key(|stale| stale.offset);
    Report { callees: program.callees, ..report }
}

/// The checks that need data flow.
fn follow_data(program: &Program<'_>, report: &mut Report) -> Result<(), Unsettled> {
    use Rule::*;
    let wants_any = |rules: &[Rule]| rules.iter().any(|&rule| program.code.rules.has(rule));
    // One hazard of gfx6 and gfx7 is a matter of waiting.
    let wants_waits = wants_any(&[MissingWait, BarrierWithoutWait])
        || wants_any(&[Hazard]) && program.target.is(TargetSet::GFX6_7);
    let wants_values = wants_any(&[KernargBounds, LdsBounds, ReadOnly, DivergentBarrier])
        || wants_waits && program.has_flat()
        || program.code.has_kernarg_hints();
    let facts = if wants_values { values::facts(program)? } else { values::Facts::default() };
    (report.findings, report.stale_kernargs) = (facts.findings, facts.stale_kernargs);
    let findings = &mut report.findings;
    barriers::check(program, &facts.divergent, findings);
    if wants_waits {
        waits::check(program, &facts.flat, findings)?;
    }
    match program.kernel {
        Some(kernel) if wants_any(&[Uninitialized, M0Unset]) => {
            initialized::check(program, kernel, findings)
        }
        _ => Ok(()),
    }
}
