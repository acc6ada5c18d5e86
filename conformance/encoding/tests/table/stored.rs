//! The stored lines give the bytes that llvm-mc gave for them.

use std::collections::HashSet;

use conformance_encoding::{TARGETS, dwords, forms, ours};
use conformance_tools::testdata;
use gcn_isa::Instruction;

#[test]
fn every_mnemonic_and_format_gives_llvms_stored_bytes() {
    let key = |i: Instruction| (i.opcode().mnemonic(i.target()), i.encoding());
    let mut covered = HashSet::new();
    for target in TARGETS {
        let text = std::fs::read_to_string(testdata(&format!("encodings/{target}.txt"))).unwrap();
        for (line, expected) in text.lines().filter_map(|line| line.split_once(" // ")) {
            let bytes =
                ours(target, line).unwrap_or_else(|error| panic!("{target} {line}: {error}"));
            assert_eq!(dwords(&bytes), expected, "{target} {line}");
            covered.insert(key(Instruction::decode(target, &bytes).unwrap()));
        }
        let missed: Vec<_> =
            forms(target).map(key).filter(|form| !covered.contains(form)).collect();
        assert!(missed.is_empty(), "{target} has no line for {missed:?}");
    }
}
