//! LLVM's hazard recognizer, asked about the operands that the hardware sees.
//!
//! In machine IR, the instructions that spill or copy part of a register tuple also read or write
//! the whole tuple, and the reload of a register in all lanes also reads its old value. These
//! implicit operands only keep registers alive, but the recognizer adds nops for them too.

use std::collections::{HashMap, HashSet};

use conformance_corpus::Build;

const PASS: &str = "post-RA-hazard-rec";

/// A function, with some of its nops shortened.
pub(super) struct Mutant {
    pub(super) function: String,
    /// The wait states that are left of each nop.
    pub(super) states: Vec<u32>,
}

/// The indices of the mutants to which the recognizer adds no nop. A function that has no name in
/// machine IR is not among them.
pub(super) fn accepted<'a>(
    build: &Build,
    mutants: impl Iterator<Item = &'a Mutant>,
) -> HashSet<usize> {
    let listing = build.clang.machine_ir(PASS, build.file.source);
    let bodies = bodies_by_name(&listing);
    let mut input = String::new();
    for (index, mutant) in mutants.enumerate() {
        if let Some(body) = bodies.get(mutant.function.as_str()) {
            input += &format!("---\nname: f{index}\nbody: |\n{}", shortened(body, &mutant.states));
        }
    }
    let (processor, pass) = (format!("-mcpu={}", build.clang.target), format!("-run-pass={PASS}"));
    let options = ["-x=mir", "-mtriple=amdgcn-amd-amdhsa", &processor, &pass];
    let output = String::from_utf8(build.clang.llc().stdout(&options, input.as_bytes())).unwrap();
    nop_counts(&input).intersection(&nop_counts(&output)).map(|&(index, _)| index).collect()
}

/// Each mutant's index in a file of machine IR, with its number of nops.
fn nop_counts(file: &str) -> HashSet<(usize, usize)> {
    let functions = file.split("---\nname:").skip(1).map(|function| {
        let (name, rest) = function.split_once('\n').unwrap();
        (name.trim()[1..].parse().unwrap(), rest.matches("S_NOP ").count())
    });
    functions.collect()
}

fn bodies_by_name(listing: &str) -> HashMap<&str, &str> {
    let functions = listing.split("# Machine code for function ").skip(1).map(|function| {
        let (name, rest) = function.split_once(':').unwrap();
        (name, &rest[rest.find("\nbb.").unwrap()..rest.find("\n# End").unwrap()])
    });
    functions.collect()
}

fn shortened(body: &str, states: &[u32]) -> String {
    assert_eq!(body.matches("S_NOP ").count(), states.len(), "the code has the same nops");
    let mut states = states.iter();
    let lines = body.lines().filter_map(|line| match line.split_once("S_NOP ") {
        None => Some(plain(line)),
        Some((indent, _)) => Some(format!("{indent}S_NOP {}", states.next()?.checked_sub(1)?)),
    });
    lines.map(|line| format!("  {line}\n")).collect()
}

/// A line of the listing as llc reads it, without the operands that are in no encoding and without
/// what refers to the module.
fn plain(line: &str) -> String {
    if let Some(rest) = line.strip_prefix("bb.") {
        return format!("bb.{}:", rest.split(['.', ' ', ':']).next().unwrap());
    }
    let line = line.split(';').next().unwrap().replace("renamable ", "");
    let (line, brace) = line.strip_suffix(" {").map_or((&*line, ""), |line| (line, " {"));
    let line = line.split(" :: ").next().unwrap();
    // An index really reaches the whole tuple.
    let is_indexed = line.contains("_indirect") || line.contains("MOVREL");
    let is_unencoded = |operand: &&str| {
        operand.starts_with("implicit")
            && ["$sgpr", "$vgpr", "$agpr"].iter().any(|bank| operand.contains(bank))
    };
    let without_symbol = |operand: &str| match operand.find("target-flags(").or(operand.find('@')) {
        _ if operand.starts_with("<regmask") => "csr_amdgpu".to_owned(),
        Some(symbol) => format!("{}0", &operand[..symbol]),
        None => operand.to_owned(),
    };
    let operands = line.split(", ").filter(|operand| is_indexed || !is_unencoded(operand));
    operands.map(without_symbol).collect::<Vec<_>>().join(", ") + brace
}
