//! Where LLVM treats a constant otherwise than its operand's type says.

use gcn_isa::{Encoding, Instruction, OperandType, Parameter, TargetSet, op};

#[derive(Clone, Copy)]
pub(super) enum Quirk {
    /// It is converted as for a half float.
    ReadAsHalf,
    /// It cannot be written as a float.
    NoFloat,
    /// It must be an inline constant.
    NoLiteral,
    /// No inline constant is used.
    NoInline,
    /// The bits of a half float, written as an integer, do not give its inline constant.
    NoInlineHalfBits,
    /// 1 / (2 pi) is no inline constant.
    NoInverseTwoPi,
}

impl Quirk {
    #[rustfmt::skip]
    pub(super) fn of(instruction: &Instruction, parameter: &Parameter) -> Option<Quirk> {
        use Encoding::{Sdwa, Vop3};
        use OperandType::{B16, F16, PkF16};
        // gfx6 and gfx7 have no 16-bit inline constants, which LLVM enforces in VOP3 alone.
        let old = instruction.target().is(TargetSet::GFX6_7);
        Some(match (instruction.opcode(), instruction.encoding(), parameter.ty) {
            (op::v_ldexp_f16,        Vop3, _)          => Quirk::ReadAsHalf,
            (op::s_setreg_imm32_b32, _,    _)          => Quirk::NoFloat,
            (op::s_cbranch_g_fork,   _,    _)          => Quirk::NoLiteral,
            (_,                      Vop3, F16) if old => Quirk::NoInline,
            (_,                      Sdwa, PkF16)      => Quirk::NoInlineHalfBits,
            (_,                      Sdwa, B16)        => Quirk::NoInverseTwoPi,
            _ => return None,
        })
    }
}
