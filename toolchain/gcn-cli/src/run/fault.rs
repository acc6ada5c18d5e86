//! Reporting what a kernel did wrong on the emulator.

use annotate_snippets::renderer::{DEFAULT_EMPHASIS_STYLE as BOLD, DEFAULT_ERROR_STYLE as ERROR};
use gcn_emu::{Report, Rule};

use crate::console::Console;
use crate::failure::Failure;

/// Prints the emulator's reports, which have headings of their own. Other errors are passed on.
pub(super) fn report(error: gcn_runtime::Error, input: &str, console: Console) -> Failure {
    let Some(fault) = error.emulator_fault() else { return error.into() };
    if console.is_short() {
        console.messages(fault.reports.iter().map(|report| short(report, input)));
    } else {
        let mut text = fault.to_string();
        if fault.reports.iter().any(|report| report.rule == Rule::ReadOnly) {
            text +=
                "\n\nnote: `in=` makes a buffer read-only; `inout=` lets the kernel write to it";
        }
        console.messages(text.lines().map(emphasise));
    }
    Failure::Reported
}

/// Gives a report's first line the colours of a diagnostic's.
fn emphasise(line: &str) -> String {
    match line.split_once(':').filter(|_| line.starts_with("error[")) {
        Some((heading, rest)) => format!("{ERROR}{heading}{ERROR:#}{BOLD}:{rest}{BOLD:#}"),
        None => line.to_owned(),
    }
}

/// The whole report in one line, after the place in the source if there is one.
fn short(report: &Report, input: &str) -> String {
    let location = report.site.place.location.as_ref();
    let place = location.map_or_else(|| format!("{input}:1"), ToString::to_string);
    let text = report.to_string();
    format!("{place}:1: {}", text.lines().map(str::trim).collect::<Vec<_>>().join("; "))
}
