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
//! it. Each of the other modules finds the mistakes of one rule, or of a few related ones.

mod barriers;
mod budget;
mod compares;
mod ending;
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
mod values;
mod waits;

use std::cmp::Reverse;

use flow::Unsettled;
pub use hazards::hazards;
pub use input::{Code, Entry, Hint};
pub use insert::insert;
pub use linked::Linked;
pub use occupancy::occupancy;
use program::Program;
pub use report::{Cause, Finding, Insert, Insertion, Report, StaleKernarg, Usage};
pub use rule::{Level, Rule, Rules, UnknownRule};

/// Checks all the code that `entry` reaches.
pub fn check(code: &Code<'_>, entry: Entry<'_>) -> Report {
    let wants = |rule| code.rules.has(rule);
    if code.rules == Rules::NONE && !code.hints.iter().any(|hint| hint.1 == Hint::Kernarg) {
        return Report::default();
    }
    let program = Program::new(code, entry);
    let mut report = Report::default();
    if follow_data(&program, &mut report).is_err() {
        let message =
            "this code has too many branches, or loops too tangled, for the checks to follow"
                .to_owned();
        let help = "simplify the control flow, or allow this rule to go without the checks of waits and values";
        report
            .findings
            .push(Finding::new(Rule::MissingWait, "unsettled", entry.offset, message).help(help));
    }
    let findings = &mut report.findings;
    if wants(Rule::Hazard) {
        let shortfalls = hazards::shortfalls(&program, &mut hazards::Padding::new());
        findings.extend(shortfalls.iter().map(|shortfall| shortfall.finding(&program)));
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
        budget::check(&program, &kernel.header, entry.reserved, findings);
        ending::check(&program, entry.offset, findings);
        portability::check(&program, entry.offset, findings);
    }
    // Each call of a subroutine finds its mistakes anew.
    findings.retain(|finding| wants(finding.rule));
    findings.sort_by_key(|finding| {
        (finding.offset, finding.rule, finding.kind, Reverse(finding.level))
    });
    findings.dedup_by_key(|finding| (finding.offset, finding.rule, finding.kind));
    report.stale_kernargs.sort_by_key(|stale| stale.offset);
    report.stale_kernargs.dedup_by_key(|stale| stale.offset);
    Report { callees: program.callees, ..report }
}

/// The checks that need data flow.
fn follow_data(program: &Program<'_>, report: &mut Report) -> Result<(), Unsettled> {
    let facts = values::facts(program)?;
    (report.findings, report.stale_kernargs) = (facts.findings, facts.stale_kernargs);
    let findings = &mut report.findings;
    barriers::check(program, &facts.divergent, findings);
    findings.extend(
        waits::demands(program, &facts.flat, false)?
            .iter()
            .filter_map(|demand| demand.finding(program)),
    );
    program.kernel.map_or(Ok(()), |kernel| initialized::check(program, kernel, findings))
}
