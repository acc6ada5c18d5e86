//! Packed and mixed-precision instructions, and dot products of two.

use gcn_isa::{Encoding, Field, Instruction, Opcode, OperandType, TargetSet, Traits, op::*};

use super::output::Modifiers;
use super::source_flag;
use crate::alu::fast::element::Element;
use crate::alu::operands::{Operands, SOURCE_ROLES, Source, source_type};
use crate::alu::steps::Steps;
use crate::float::Format;

#[allow(non_upper_case_globals, reason = "mnemonics")]
pub(super) fn handles(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode();
    instruction.traits().has(Traits::MIX)
        || on_each_half(opcode).is_some()
        || matches!(
            opcode,
            v_pk_mov_b32 | v_dot2_f32_f16 | v_dot2c_f32_f16 | v_dot2_i32_i16 | v_dot2_u32_u16
        )
}

/// The operation that a packed instruction applies twice.
#[allow(non_upper_case_globals, reason = "mnemonics")]
fn on_each_half(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        v_pk_add_u16 => v_add_u16,
        v_pk_add_i16 => v_add_i16,
        v_pk_sub_u16 => v_sub_u16,
        v_pk_sub_i16 => v_sub_i16,
        v_pk_mul_lo_u16 => v_mul_lo_u16,
        v_pk_mad_u16 => v_mad_u16,
        v_pk_mad_i16 => v_mad_i16,
        v_pk_lshlrev_b16 => v_lshlrev_b16,
        v_pk_lshrrev_b16 => v_lshrrev_b16,
        v_pk_ashrrev_i16 => v_ashrrev_i16,
        v_pk_min_u16 => v_min_u16,
        v_pk_min_i16 => v_min_i16,
        v_pk_max_u16 => v_max_u16,
        v_pk_max_i16 => v_max_i16,
        v_pk_add_f16 => v_add_f16,
        v_pk_mul_f16 => v_mul_f16,
        v_pk_fma_f16 | v_pk_fmac_f16 => v_fma_f16,
        v_pk_min_f16 => v_min_f16,
        v_pk_max_f16 => v_max_f16,
        v_pk_add_f32 => v_add_f32,
        v_pk_mul_f32 => v_mul_f32,
        v_pk_fma_f32 => v_fma_f32,
        _ => return None,
    })
}

#[allow(non_upper_case_globals, reason = "mnemonics")]
pub(super) fn push(
    steps: &mut Steps,
    instruction: &Instruction,
    modifiers: Modifiers,
    operands: Operands,
) -> Option<()> {
    let opcode = instruction.opcode();
    if instruction.traits().has(Traits::MIX) {
        return mixed(steps, instruction, modifiers, operands);
    }
    let low = halves(steps, instruction, operands, false)?;
    if opcode == v_pk_mov_b32 {
        let high = steps.compute(v_mov_b32, &low[1..2])?;
        steps.push(v_mov_b32, operands.reading(&low[..1]))?;
        return steps.push(
            v_mov_b32,
            Operands { vdst: operands.vdst.plus(1), ..operands }.reading(&[high]),
        );
    }
    if matches!(opcode, v_dot2_i32_i16 | v_dot2_u32_u16) && is_plain(instruction) {
        return modifiers.push(steps, opcode, operands);
    }
    let high = halves(steps, instruction, operands, true)?;
    let Some(each) = on_each_half(opcode) else {
        return dot(steps, instruction, modifiers, [low, high], operands);
    };
    // The destination may be a source of the other half.
    let results = steps.temporaries(2);
    for (index, sources) in [low, high].into_iter().enumerate() {
        modifiers.push(steps, each, Operands { sources, vdst: results.plus(index), ..operands })?;
    }
    match instruction.operand_type(SOURCE_ROLES[0])? {
        OperandType::PkF32 => steps.push(v_mov_b64, operands.reading(&[results.into()])),
        _ => steps.push(
            v_lshl_or_b32,
            operands.reading(&[results.plus(1).into(), 16.into(), results.into()]),
        ),
    }
}

/// Whether each half of the first two sources stays where it is.
fn is_plain(instruction: &Instruction) -> bool {
    instruction.field(Field::OpSel) & 3 == 0 && instruction.field(Field::OpSelHi) & 3 == 3
}

/// The sources of the low or the `high` operation. One that is not packed is the same for both.
fn halves(
    steps: &mut Steps,
    instruction: &Instruction,
    operands: Operands,
    high: bool,
) -> Option<[Source; 3]> {
    let (select, negate) =
        if high { (Field::OpSelHi, Field::NegHi) } else { (Field::OpSel, Field::Neg) };
    let selects = instruction.encoding() == Encoding::Vop3p;
    let mut sources = operands.sources;
    for (index, source) in sources.iter_mut().enumerate() {
        let upper = if selects { source_flag(instruction, select, index) } else { high };
        let negated = selects && source_flag(instruction, negate, index);
        let accumulator = (instruction.opcode() == v_pk_fmac_f16).then_some(OperandType::PkF16);
        let (half, ty) = match instruction.operand_type(SOURCE_ROLES[index]).or(accumulator) {
            Some(OperandType::PkF32) => (source.dword(upper.into()), OperandType::F32),
            Some(OperandType::PkF16) => (steps.half(*source, upper)?, OperandType::F16),
            Some(OperandType::PkB16) => (steps.half(*source, upper)?, OperandType::B16),
            Some(OperandType::F32) if !high => (*source, OperandType::F32),
            _ => continue,
        };
        *source = steps.signed(half, ty, false, negated && ty.is_float())?;
    }
    Some(sources)
}

fn dot(
    steps: &mut Steps,
    instruction: &Instruction,
    modifiers: Modifiers,
    [low, high]: [[Source; 3]; 2],
    operands: Operands,
) -> Option<()> {
    if instruction.operand_type(SOURCE_ROLES[0])? == OperandType::PkB16 {
        const LOW_WORDS: u32 = 0x0504_0100;
        let a = steps.compute(v_perm_b32, &[high[0], low[0], LOW_WORDS.into()])?;
        let b = steps.compute(v_perm_b32, &[high[1], low[1], LOW_WORDS.into()])?;
        return modifiers.push(steps, instruction.opcode(), operands.reading(&[a, b]));
    }
    let least = Element::F16.least(steps.target.is(TargetSet::CDNA2_UP));
    steps.in_mode(steps.mode.rounding_to_nearest().flushing(Format::SINGLE), |steps| {
        let [a, b, c, d] = [low[0], low[1], high[0], high[1]].map(|half| {
            let widened = Operands { vdst: steps.temporaries(1), ..Operands::NONE };
            steps.push_kernel(
                Element::F16.kernel(steps.level),
                widened.reading(&[half, 0.into(), least.into()]),
            )?;
            Some(widened.vdst.into())
        });
        let sum = steps.compute(v_fma_f32, &[a?, b?, low[2]])?;
        modifiers.push(steps, v_fma_f32, operands.reading(&[c?, d?, sum]))
    })
}

#[allow(non_upper_case_globals, reason = "mnemonics")]
fn mixed(
    steps: &mut Steps,
    instruction: &Instruction,
    modifiers: Modifiers,
    mut operands: Operands,
) -> Option<()> {
    for (source, role) in operands.sources.iter_mut().zip(SOURCE_ROLES) {
        if source_type(instruction, role)? == OperandType::F16 {
            *source = steps.compute(v_cvt_f32_f16, &[*source])?;
        }
    }
    let sum = match instruction.opcode() {
        v_mad_mix_f32 => return modifiers.push(steps, v_mad_f32, operands),
        v_fma_mix_f32 => return modifiers.push(steps, v_fma_f32, operands),
        v_mad_mixlo_f16 | v_mad_mixhi_f16 => steps.compute(v_mad_f32, &operands.sources)?,
        _ => steps.compute(v_fma_f32, &operands.sources)?,
    };
    modifiers.push(steps, v_cvt_f16_f32, operands.reading(&[sum]))
}
