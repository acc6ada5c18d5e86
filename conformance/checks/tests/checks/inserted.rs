//! With its waits and nops stripped, clang's output is made whole again by `insert`.

use conformance_corpus::{Build, builds};
use gcn_asm::text::{self, Options, Source};
use gcn_check::Insert;

/// Gives the number of statements that were stripped, and of those that were inserted.
fn strip_and_insert(build: &Build) -> Result<(usize, usize), Vec<String>> {
    let (name, assembly) = (build.to_string(), build.assembly());
    let is_stripped =
        |line: &&str| matches!(line.split_whitespace().next(), Some("s_waitcnt" | "s_nop"));
    let (stripped, kept): (Vec<_>, Vec<_>) = assembly.lines().partition(is_stripped);
    let options =
        Options { insert: Insert { waits: true, nops: true }, lines: true, ..Options::default() };
    let assembly = text::assemble(Source::new(&name, ".", kept.join("\n").into_bytes()), &options);
    let is_left = |found: &&gcn_asm::Diagnostic| {
        found.is_error()
            || matches!(
                found.rule,
                Some("missing_wait" | "hazard" | "barrier_without_wait" | "xnack_replay")
            )
    };
    let left: Vec<_> =
        assembly.diagnostics.iter().filter(is_left).map(|found| found.short(&name)).collect();
    let output = assembly.output.filter(|_| left.is_empty()).ok_or(left)?;
    build.file.verify(&crate::wait_checker(build.clang.target), &output.bytes)?;
    Ok((stripped.len(), output.lines.iter().filter(|line| line.inserted).count()))
}

#[test]
fn the_kernels_pass_the_checks_and_give_pocls_results() {
    let (mut stripped, mut inserted, mut failures) = (0, 0, Vec::new());
    for (index, build) in crate::targets().flat_map(builds).enumerate() {
        if build.clang.level != 2 && index % 7 != 0 && !crate::is_wide() {
            continue;
        }
        match strip_and_insert(&build) {
            Ok((out, back)) => (stripped, inserted) = (stripped + out, inserted + back),
            Err(faults) => failures.extend(faults.iter().map(|fault| format!("{build}: {fault}"))),
        }
    }
    println!("{stripped} waits and nops stripped, {inserted} inserted");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(inserted > 0);
}
