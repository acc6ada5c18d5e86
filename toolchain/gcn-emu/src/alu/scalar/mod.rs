//! The scalar ALU.

mod arithmetic;
mod state;

use gcn_isa::{Class, Instruction, Role, Traits};

use super::Op;
use super::operands::{Operands, Source};

pub(super) fn compile(instruction: &Instruction) -> Option<Op> {
    let mut steps = Vec::new();
    let mut operands = Operands::of(instruction, &mut steps)?;
    // A 16-bit constant takes the place of the last source.
    let constant = instruction.parameter(Role::Immediate);
    if constant.is_some_and(|constant| matches!(constant.class, Class::Signed | Class::Unsigned)) {
        if instruction.traits().has(Traits::ACCUMULATES) {
            operands.sources[0] = Source::Scalar(operands.sdst);
        }
        let second = instruction.traits().has(Traits::ACCUMULATES.or(Traits::COMPARE));
        operands.sources[usize::from(second)] = (instruction.immediate() as u32).into();
    }
    steps.push(match arithmetic::kernel(instruction.opcode()) {
        Some(kernel) => Op::new(kernel, operands),
        None => state::compile(instruction, operands)?,
    });
    Some(Op::sequence(steps))
}
