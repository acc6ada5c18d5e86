//! Writes `testdata/encodings`, which lets a plain `cargo test` check against LLVM's bytes.

use std::collections::HashSet;
use std::fmt::Write;

use conformance_encoding::{
    Accepted, TARGETS, assert_current, dwords, forms, generate, llvm, ours,
};
use conformance_tools::{Random, testdata};
use gcn_isa::{Class, Instruction, Target};

const TRIES: usize = 16;

/// Run with `UPDATE=1` to write the files anew.
#[test]
fn the_stored_encodings_are_llvms() {
    let mut seen = HashSet::new();
    for target in TARGETS {
        // A form that an older target spells and numbers alike is not repeated.
        let new = forms(target).filter(|form| {
            seen.insert((
                form.opcode().mnemonic(target),
                form.encoding(),
                form.encode()[..4].to_vec(),
            ))
        });
        let fresh = file(target, &new.collect::<Vec<_>>());
        assert_current(&testdata(&format!("encodings/{target}.txt")), &fresh);
    }
}

fn file(target: Target, forms: &[Instruction]) -> String {
    let lines = forms.iter().flat_map(|&form| {
        let random = &mut Random::new(
            form.encode().iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte)),
        );
        // Only files may give `s_endpgm` a number.
        let bare = form.opcode().parameters().iter().any(|p| p.class == Class::Optional);
        [(); TRIES]
            .map(|()| if bare { form.to_string() } else { generate(form, random).to_string() })
    });
    let lines: Vec<_> = lines.collect();
    let results: Vec<_> = lines.iter().zip(llvm(target, &lines)).collect();
    let mut text =
        format!("// Generated: llvm-mc-22's bytes for {target}. See conformance/encoding.\n");
    for (form, tries) in forms.iter().zip(results.chunks(TRIES)) {
        let found = tries.iter().find_map(|(written, accepted)| {
            let Accepted { text: printed, bytes } = accepted.as_ref().ok()?;
            // LLVM prints `v_nop_e64` without its suffix.
            let line = if printed.contains(' ') { printed } else { written };
            let is_form = Instruction::decode(target, bytes)?.encoding() == form.encoding();
            (is_form && ours(target, line).as_ref() == Ok(bytes)).then_some((line, bytes))
        });
        let (line, bytes) =
            found.unwrap_or_else(|| panic!("no legal line for `{form}` on {target}"));
        writeln!(text, "{line} // {}", dwords(bytes)).expect("a string takes any text");
    }
    text
}
