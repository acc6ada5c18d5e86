//! Reporting what a kernel did wrong on the emulator.

use gcn_emu::Report;

use crate::console::Console;
use crate::failure::Failure;

/// Prints the emulator's reports, which have headings of their own. Other errors are passed on.
pub(super) fn report(error: gcn_runtime::Error, input: &str, console: Console) -> Failure {
    let Some(fault) = error.emulator_fault() else { return error.into() };
    if console.is_short() {
        console.messages(fault.reports.iter().map(|report| short(report, input)));
    } else {
        console.messages([fault.to_string()]);
    }
    Failure::Reported
}

/// The whole report in one line, after the place in the source if there is one.
fn short(report: &Report, input: &str) -> String {
    let location = report.site.place.location.as_ref();
    let place = location.map_or_else(|| format!("{input}:1"), ToString::to_string);
    let text = report.to_string();
    format!("{place}:1: {}", text.lines().map(str::trim).collect::<Vec<_>>().join("; "))
}
