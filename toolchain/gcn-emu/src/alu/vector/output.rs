//! What happens to a result: `mul:` and `div:`, `clamp`, and its place in the destination.

use gcn_isa::{Encoding, Field, Instruction, Opcode, Role, SdwaSelect, SdwaUnused, Traits, op};

use super::{is_16_bit, operation, packed};
use crate::alu::operands::{Operands, Source};
use crate::alu::steps::Steps;
use crate::alu::{exact, fast};
use crate::float::Format;

/// Adds the operation of `instruction`, whose sources are ready, and all that follows it.
pub(super) fn push(
    steps: &mut Steps,
    instruction: &Instruction,
    mut operands: Operands,
) -> Option<()> {
    let opcode = instruction.opcode();
    if instruction.traits().has(Traits::ACCUMULATES) || opcode == op::v_cvt_pkaccum_u8_f32 {
        operands.sources[2] = operands.vdst.into();
    }
    let part = Part::of(instruction);
    let mut whole = operands;
    if part.is_some() {
        whole.vdst = steps.temporaries(2);
    }
    let modifiers = Modifiers::of(instruction);
    if packed::handles(instruction) {
        packed::push(steps, instruction, modifiers, whole)?;
    } else {
        modifiers.push(steps, opcode, whole)?;
    }
    match part {
        Some(part) => part.place(steps, whole.vdst.into(), operands),
        None => Some(()),
    }
}

/// `clamp`, and the power of two that `mul:` or `div:` scales by.
#[derive(Clone, Copy)]
pub(super) struct Modifiers {
    clamps: bool,
    scale: i32,
}

impl Modifiers {
    fn of(instruction: &Instruction) -> Modifiers {
        let scale = [0, 1, 2, -1][instruction.field(Field::Omod) as usize];
        let mut modifiers = instruction.modifiers().iter();
        let takes_clamp =
            modifiers.any(|each| each.field == Field::Clamp && instruction.takes(each));
        Modifiers { clamps: takes_clamp && instruction.flag(Field::Clamp), scale }
    }

    /// Adds an operation with these modifiers.
    pub(super) fn push(self, steps: &mut Steps, opcode: Opcode, operands: Operands) -> Option<()> {
        let result = opcode.parameters().iter().find(|parameter| parameter.role == Role::Dst)?;
        let Some(format) = Format::of(result.ty) else {
            return operation::push(steps, opcode, self.clamps, operands);
        };
        operation::push(steps, opcode, false, operands)?;
        let in_place =
            Operands { vdst: operands.vdst, enabled: operands.enabled, ..Operands::NONE };
        let in_place = in_place.reading(&[operands.vdst.into()]);
        let (mode, wide) = (steps.mode, format == Format::DOUBLE);
        if self.scale != 0 && !mode.is_ieee() && mode.flushes_results(format) {
            let ldexp = match format {
                Format::HALF => op::v_ldexp_f16,
                Format::SINGLE => op::v_ldexp_f32,
                _ => op::v_ldexp_f64,
            };
            steps.push(
                ldexp,
                in_place.reading(&[operands.vdst.into(), (self.scale as u32).into()]),
            )?;
            steps.ops.push(exact::map(in_place, wide, move |bits| {
                if format.magnitude(bits) == 0 { 0 } else { bits }
            }));
        }
        if self.clamps && format == Format::SINGLE && mode.clamps_nan() {
            steps.push_kernel(fast::float::clamp_kernel(steps.level), in_place)?;
        } else if self.clamps {
            steps.ops.push(exact::map(in_place, wide, move |bits| match format.value(bits) {
                value if value.is_nan() && !mode.clamps_nan() => bits,
                value if value >= 1.0 => format.one(),
                value if value > 0.0 => bits,
                _ => 0,
            }));
        }
        Some(())
    }
}

/// The bits of the destination that get the result, and what becomes of the others.
struct Part {
    shift: u32,
    width: u32,
    unused: SdwaUnused,
}

impl Part {
    /// `None` if the result, zero-extended, replaces the whole destination.
    fn of(instruction: &Instruction) -> Option<Part> {
        let op_sel = instruction.field(Field::OpSel);
        let preserving = |shift, width| Some(Part { shift, width, unused: SdwaUnused::Preserve });
        match instruction.opcode() {
            op::v_cvt_f32_fp8 | op::v_cvt_f32_bf8 | op::v_cvt_pk_f32_fp8 | op::v_cvt_pk_f32_bf8 => {
                None
            }
            op::v_cvt_sr_fp8_f32 | op::v_cvt_sr_bf8_f32 => preserving(8 * (op_sel >> 2), 8),
            op::v_cvt_pk_fp8_f32 | op::v_cvt_pk_bf8_f32 => preserving(16 * (op_sel >> 3), 16),
            op::v_mad_mixlo_f16 | op::v_fma_mixlo_f16 => preserving(0, 16),
            op::v_mad_mixhi_f16 | op::v_fma_mixhi_f16 => preserving(16, 16),
            _ if instruction.encoding() == Encoding::Vop3 => {
                // The 16-bit instructions that gfx8 already had clear the high half.
                let preserves = instruction.traits().has(Traits::OP_SEL) || op_sel >> 3 == 1;
                preserving(16 * (op_sel >> 3), 16).filter(|_| {
                    preserves && instruction.operand_type(Role::Dst).is_some_and(is_16_bit)
                })
            }
            _ => instruction.sdwa().filter(|sdwa| sdwa.dst != SdwaSelect::Dword).map(|sdwa| {
                let (shift, width) = sdwa.dst.shift_and_width();
                Part { shift, width, unused: sdwa.unused }
            }),
        }
    }

    fn place(self, steps: &mut Steps, result: Source, operands: Operands) -> Option<()> {
        let Part { shift, width, unused } = self;
        let into = Operands { vdst: operands.vdst, enabled: operands.enabled, ..Operands::NONE };
        if unused != SdwaUnused::Preserve {
            let extended = steps.field(result, (0, width), unused == SdwaUnused::Sext)?;
            return steps.push(op::v_lshlrev_b32, into.reading(&[shift.into(), extended]));
        }
        let shifted = match shift {
            0 => result,
            _ => steps.compute(op::v_lshlrev_b32, &[shift.into(), result])?,
        };
        let mask = u32::MAX >> (32 - width) << shift;
        steps.push(op::v_bfi_b32, into.reading(&[mask.into(), shifted, operands.vdst.into()]))
    }
}
