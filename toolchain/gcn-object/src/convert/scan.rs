//! What both analyses of a kernel's code look for.

use gcn_isa::{Instruction, Operand, OperandType, Register, Role, Target, op};

/// The instructions with their offsets. A word that is none is passed over.
pub(super) fn instructions(
    target: Target,
    code: &[u8],
) -> impl Iterator<Item = (i64, Instruction)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let (at, rest) = (offset, code.get(offset..).filter(|rest| rest.len() >= 4)?);
            let instruction = Instruction::decode(target, rest);
            offset += instruction.as_ref().map_or(4, Instruction::size);
            if let Some(instruction) = instruction {
                return Some((at as i64, instruction));
            }
        }
    })
}

/// For `register + constant` or `register - constant`: what is added.
pub(super) fn added_constant(instruction: &Instruction, register: Register) -> Option<i64> {
    let sources = [Role::Src0, Role::Src1].map(|role| instruction.operand(role));
    let own = Some(Operand::Register(register));
    let (other, sign) = match instruction.opcode() {
        op::s_add_u32 | op::s_add_i32 if sources[0] == own => (sources[1], 1),
        op::s_add_u32 | op::s_add_i32 if sources[1] == own => (sources[0], 1),
        op::s_sub_u32 if sources[0] == own => (sources[1], -1),
        _ => return None,
    };
    Some(sign * i64::from(other?.constant(OperandType::B32)? as i32))
}
