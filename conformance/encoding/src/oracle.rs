//! What llvm-mc makes of many separate lines.

use std::collections::BTreeMap;

use conformance_tools::Tool;
use gcn_isa::Target;

/// An instruction that llvm-mc has taken.
#[derive(Clone, Debug)]
pub struct Accepted {
    /// How it prints the instruction.
    pub text: String,
    /// The encoding.
    pub bytes: Vec<u8>,
}

/// For each line, its encoding or llvm-mc's complaint.
pub fn llvm(target: Target, lines: &[String]) -> Vec<Result<Accepted, String>> {
    // After some errors llvm-mc skips a statement, so a blank line follows each.
    let source: String = lines.iter().flat_map(|line| [line, "\n\n"]).collect();
    let options = ["-triple=amdgcn", &format!("-mcpu={target}"), "--show-encoding"];
    let output = Tool::LLVM_MC_22.run(&options, source.as_bytes());
    if output.status.code().is_none() {
        return match lines.split_at(lines.len() / 2) {
            ([], _) => vec![Err("it crashes".to_owned())],
            (first, second) => [llvm(target, first), llvm(target, second)].concat(),
        };
    }
    let (printed, complaints) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let errors: BTreeMap<_, _> = complaints.lines().rev().filter_map(error).collect();
    let mut accepted = printed.lines().filter_map(accepted);
    let results = (0..lines.len()).map(|index| match errors.get(&index) {
        Some(&message) => Err(message.to_owned()),
        None => accepted.next().expect("an encoding for each line without an error"),
    });
    let results = results.collect();
    assert!(accepted.next().is_none(), "llvm-mc encoded a line that it also refused");
    results
}

fn error(line: &str) -> Option<(usize, &str)> {
    let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
    let number: usize = place.split(':').next()?.parse().ok()?;
    Some(((number - 1) / 2, message))
}

fn accepted(line: &str) -> Option<Result<Accepted, String>> {
    let (text, bytes) = line.split_once("; encoding: [")?;
    let bytes = bytes.trim_end_matches(']').split(',');
    let bytes: Option<_> =
        bytes.map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok()).collect();
    let accepted = bytes.map(|bytes| Accepted { text: text.trim().to_owned(), bytes });
    Some(accepted.ok_or_else(|| "it names an undefined symbol".to_owned()))
}

/// Every mnemonic that llvm-mc knows for some AMD GPU.
///
/// No option lists them, and it cannot disassemble gfx6 or gfx7. So they are read from its library,
/// where they stand in sorted order, each after a byte that holds its length.
pub fn all_mnemonics() -> Vec<String> {
    const START: &[u8] = b"\x11buffer_atomic_add\x15buffer_atomic_add_f32";
    let path = format!("/usr/lib/{}-linux-gnu/libLLVM.so.22.1", std::env::consts::ARCH);
    let library = std::fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let start =
        (0..library.len()).find(|&at| library[at] == START[0] && library[at..].starts_with(START));
    let (mut rest, mut names) = (&library[start.expect("LLVM's table of mnemonics")..], Vec::new());
    while let [length @ 1..=u8::MAX, after @ ..] = rest {
        let (name, after) = after.split_at(usize::from(*length));
        names.push(String::from_utf8_lossy(name).into_owned());
        rest = after;
    }
    names
}
