//! Times `gcn asm` against `llvm-mc-22 -filetype=obj`, as whole processes.
//!
//! `cargo bench -p conformance-assembly --features tools`. The inputs stay in `target/tmp/`.

mod inputs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use conformance_tools::timing::{print_table, time_command, usage};
use conformance_tools::{Tool, release_gcn};

const ROUNDS: usize = 11;

struct Case {
    name: &'static str,
    /// Makes the input at so many times its usual size.
    input: fn(usize) -> String,
    checks: bool,
}

const CASES: [Case; 6] = [
    Case { name: "clang's instructions", input: inputs::instructions, checks: false },
    Case { name: "the same, renumbered", input: inputs::varied_instructions, checks: false },
    Case { name: "the same, no line twice", input: inputs::distinct_instructions, checks: false },
    Case { name: "clang's whole files", input: inputs::whole_files, checks: false },
    Case { name: "macros", input: inputs::macros, checks: false },
    Case { name: "500 blocks, checked", input: inputs::blocks, checks: true },
];

fn main() {
    let gcn = release_gcn();
    let rows: Vec<_> = CASES.iter().map(|case| measure(case, &gcn)).collect();
    print_table(
        &[
            "Input",
            "Lines",
            "Distinct",
            "llvm-mc, ms",
            "gcn, ms",
            "Speed-up",
            "Of the medians",
            "gcn, MiB",
            "Time at 10 times the size",
        ],
        &rows,
    );
}

fn measure(case: &Case, gcn: &Path) -> Vec<String> {
    let (input, text) = write(case, 1);
    let ours = |input: &Path| {
        let mut command = Command::new(gcn);
        command
            .args(["asm", "--target", "gfx900", "-o"])
            .arg(input.with_extension("co"))
            .arg(input);
        if !case.checks {
            command.args(["--allow", "all"]);
        }
        command
    };
    let mut theirs = Tool::LLVM_MC_22.command();
    theirs
        .args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", "-o"])
        .arg(input.with_extension("o"))
        .arg(&input);
    // The three take turns, so that a busy moment hits them alike.
    let mut commands = [theirs, ours(&input), ours(&write(case, 10).0)];
    let mut round = || commands.each_mut().map(|each| time_command(each).as_secs_f64() * 1e3);
    let rounds: Vec<_> = (0..ROUNDS).map(|_| round()).collect();
    let sorted = |which: usize| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[which]).collect();
        times.sort_by(f64::total_cmp);
        times
    };
    let [theirs, usual, large] = [0, 1, 2].map(|which| sorted(which)[0]);
    vec![
        case.name.to_owned(),
        text.lines().count().to_string(),
        text.lines().collect::<HashSet<_>>().len().to_string(),
        format!("{theirs:.0}"),
        format!("{usual:.0}"),
        format!("{:.1}x", theirs / usual),
        format!("{:.1}x", sorted(0)[ROUNDS / 2] / sorted(1)[ROUNDS / 2]),
        format!("{:.0}", usage(&ours(&input)).peak_mib),
        format!("{:.1}x", large / usual),
    ]
}

fn write(case: &Case, scale: usize) -> (PathBuf, String) {
    let name = case.name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let (path, text) = (
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.{scale}.s")),
        (case.input)(scale),
    );
    std::fs::write(&path, &text).expect("room for the input");
    (path, text)
}
