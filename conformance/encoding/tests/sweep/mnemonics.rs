//! We know every mnemonic that LLVM knows, target by target, and no other.

use std::collections::BTreeSet;

use conformance_encoding::{all_mnemonics, llvm};
use gcn_isa::{Opcode, Target, TargetSet};

#[test]
fn each_target_has_exactly_llvms_mnemonics() {
    let mut names: BTreeSet<_> =
        all_mnemonics().iter().map(|name| name.replace("_e32", "")).collect();
    assert!(names.len() > 2000, "only {} mnemonics were found in LLVM", names.len());
    // That table has no aliases.
    names.extend(Opcode::mnemonics().map(str::to_owned));
    let names: Vec<_> = names.into_iter().collect();
    for target in TargetSet::ALL.iter() {
        let theirs = known_to_llvm(target, &names);
        let ours: BTreeSet<_> =
            Opcode::mnemonics().filter(|name| Opcode::named(name, target).is_some()).collect();
        println!(
            "{target}: {} of LLVM's {} mnemonics",
            ours.intersection(&theirs).count(),
            theirs.len()
        );
        let different: Vec<_> = ours.symmetric_difference(&theirs).collect();
        assert!(different.is_empty(), "on {target}, only one of the two has {different:?}");
    }
}

/// Without operands, a mnemonic that the target has gets some other complaint, or none.
fn known_to_llvm(target: Target, names: &[String]) -> BTreeSet<&str> {
    let absent = |complaint: &str| {
        complaint.starts_with("instruction not supported")
            || complaint.starts_with("invalid instruction")
    };
    (names.iter().zip(llvm(target, names)))
        .filter(|(_, result)| !result.as_ref().is_err_and(|complaint| absent(complaint)))
        .map(|(name, _)| name.as_str())
        .collect()
}
