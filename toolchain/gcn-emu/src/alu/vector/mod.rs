//! Takes a vector instruction apart into plain operations.
//!
//! The sources are indexed, moved between lanes, cut and given their signs, in that order. Then
//! comes the operation itself, and `output` scales, clamps and places its result.

mod compare;
mod dpp;
mod indexing;
mod lanes;
mod operation;
mod output;
mod packed;

use gcn_isa::{Encoding, Field, Instruction, OperandType, Traits, op};

use super::operands::{Operands, SOURCE_ROLES, source_type};
use super::steps::Steps;
use super::{Level, Op};
use crate::mode::Mode;

pub(super) fn compile(level: Level, instruction: &Instruction, mode: Mode) -> Option<Op> {
    let mut steps = Steps::new(level, instruction.target(), mode);
    let mut operands = Operands::of(instruction, &mut steps.ops)?;
    let write_back = indexing::redirect(&mut steps, instruction, &mut operands);
    if let Some(op) = lanes::compile(instruction.opcode(), operands) {
        steps.ops.push(op);
    } else {
        dpp::move_source(&mut steps, instruction, &mut operands)?;
        modify_sources(&mut steps, instruction, &mut operands)?;
        if instruction.traits().has(Traits::COMPARE) {
            compare::push(&mut steps, instruction, operands)?;
        } else {
            output::push(&mut steps, instruction, operands)?;
        }
    }
    steps.ops.extend(write_back);
    Some(steps.finish())
}

/// The bit for one source in a field that has a bit for each.
fn source_flag(instruction: &Instruction, field: Field, index: usize) -> bool {
    instruction.field(field) >> index & 1 == 1
}

fn is_16_bit(ty: OperandType) -> bool {
    matches!(ty, OperandType::B16 | OperandType::F16)
}

/// Applies SDWA's selections, `op_sel`, `abs` and `neg`. Packed sources are left to `packed`.
fn modify_sources(
    steps: &mut Steps,
    instruction: &Instruction,
    operands: &mut Operands,
) -> Option<()> {
    let traits = instruction.traits();
    if instruction.encoding() == Encoding::Vop3p && !traits.has(Traits::MIX) {
        return Some(());
    }
    let moves = matches!(instruction.opcode(), op::v_mov_b32 | op::v_mov_b64 | op::v_cndmask_b32);
    for (index, source) in operands.sources.iter_mut().enumerate() {
        let Some(ty) = source_type(instruction, SOURCE_ROLES[index]) else { continue };
        let flag = |field| source_flag(instruction, field, index);
        if let Some(select) = instruction.sdwa().and_then(|sdwa| sdwa.src.get(index).copied()) {
            *source = steps.field(
                *source,
                select.shift_and_width(),
                flag(Field::Sext) && !ty.is_float(),
            )?;
        } else if is_16_bit(ty) {
            *source = steps.half(*source, flag(Field::OpSel))?;
        }
        if ty.is_float() || moves && index < 2 {
            *source = steps.signed(*source, ty, flag(Field::Abs), flag(Field::Neg))?;
        }
    }
    Some(())
}
