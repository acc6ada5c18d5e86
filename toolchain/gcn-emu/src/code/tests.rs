use gcn_isa::{Class, Instruction, Opcode, Target};
use gcn_object::FloatMode;

use super::step::compile;
use crate::memory::Setting;
use crate::mode::Mode;
use crate::shared::is_compute;

#[test]
fn every_compute_instruction_has_semantics_and_no_other() {
    let setting = Setting {
        mode: Mode(FloatMode::LLVM.register()),
        sram_ecc: false,
        guesses: false,
        is_last: false,
    };
    let mut wrong = Vec::new();
    for (opcode, &target) in Opcode::all().flat_map(|o| Target::ALL.iter().map(move |t| (o, t))) {
        let Some(family) = opcode.family(target) else { continue };
        let mut instruction = Instruction::new(target, opcode, family).expect("the target has it");
        // In a source field of nine bits 0 is `s0`, and 256 is `v0`.
        let sources = opcode.parameters().iter().filter(|each| each.class != Class::Mask);
        for source in sources.filter(|_| family.is_valu()) {
            instruction
                .set_field(source.field, 256 * u32::from(source.class != Class::ScalarSource));
        }
        // Decoding gives the literal to an instruction that always has one.
        let bytes = [&instruction.encode()[..], &[0; 4]].concat();
        let instruction = Instruction::decode(target, &bytes).unwrap_or(instruction);
        if compile(&instruction, 0, setting).is_ok() != is_compute(opcode) {
            wrong.push(format!("{opcode:?} on {target}"));
        }
    }
    assert!(wrong.is_empty(), "{} are wrong: {}", wrong.len(), wrong.join(", "));
}
