//! Measuring, for the benchmarks. Each figure is the best of several runs, since noise only adds.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Tool;

/// The shortest of `runs` durations that `measure` returns.
pub fn best_of(runs: usize, measure: impl FnMut() -> Duration) -> Duration {
    std::iter::repeat_with(measure).take(runs).min().expect("at least one run")
}

/// The wall time of one call.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// The wall time of one run of a command that must succeed. Its standard output is dropped.
pub fn time_command(command: &mut Command) -> Duration {
    time(|| {
        let status = command.stdout(Stdio::null()).status().expect("the command starts");
        assert!(status.success(), "{command:?} failed, {status}");
    })
}

/// What a process and its children used.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system time.
    pub cpu: Duration,
    /// The largest resident set, in MiB.
    pub peak_mib: f64,
}

/// Runs a command that must succeed under GNU time.
pub fn usage(command: &Command) -> Usage {
    let report = tempfile::NamedTempFile::new().expect("a temporary file");
    let mut timed = Tool::new("time", "time").command();
    timed.args(["-f", "%U %S %M", "-o"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = command.get_current_dir() {
        timed.current_dir(folder);
    }
    time_command(&mut timed);
    let text = std::fs::read_to_string(report).expect("time wrote its report");
    let figures: Vec<f64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let [user, system, kib] = figures[..] else { panic!("time reported `{text}`") };
    Usage { cpu: Duration::from_secs_f64(user + system), peak_mib: kib / 1024.0 }
}

/// The geometric mean of some ratios.
pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Prints a Markdown table, with the first column set left and the others right.
pub fn print_table(header: &[&str], rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).fold(header[column].len(), usize::max)
    };
    let print = |cells: &[String]| {
        for (column, cell) in cells.iter().enumerate() {
            match column {
                0 => print!("| {cell:<0$} |", width(0)),
                _ => print!(" {cell:>0$} |", width(column)),
            }
        }
        println!();
    };
    print(&header.iter().map(|&title| title.to_owned()).collect::<Vec<_>>());
    print(&(0..header.len()).map(|column| "-".repeat(width(column))).collect::<Vec<_>>());
    rows.iter().for_each(|row| print(row));
}
