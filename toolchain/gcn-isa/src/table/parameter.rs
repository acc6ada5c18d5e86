//! The operands that a row can list.

use std::fmt;

use crate::{Field, OperandType};

/// What an operand is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The result, scalar or vector. Also what a load or a returning atomic fills.
    Dst,
    /// The lane mask that a vector compare or a carry writes.
    SDst,
    /// The first source.
    Src0,
    /// The second source.
    Src1,
    /// The third source: also a carry-in, a lane mask to select by, and the addend of `v_mac`.
    Src2,
    /// An export's fourth source.
    Src3,
    /// The VGPRs of an address, index or offset.
    Addr,
    /// What is stored, or handed to an atomic.
    Data,
    /// The second data operand of a DS instruction.
    Data1,
    /// The SGPRs of a base address or a descriptor.
    Base,
    /// A scalar offset. In SMRD and SMEM, only one that is in a register.
    SOffset,
    /// A sampler descriptor.
    Sampler,
    /// A plain field, and no [`Operand`](crate::Operand).
    Immediate,
}

/// What may stand in an operand's place. The format can narrow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// VGPRs.
    Vgpr,
    /// AGPRs.
    Agpr,
    /// VGPRs, or AGPRs where the format has [`Field::Acc`] or [`Field::SrcBank`].
    VgprOrAgpr,
    /// A VGPR, or `lds_direct`.
    VectorSource,
    /// A matrix instruction's result, or its addend, which may be an inline constant too.
    Accumulator,
    /// Scalar registers.
    Scalar,
    /// Scalar registers or a constant.
    ScalarSource,
    /// Any register or constant.
    Source,
    /// A lane mask in scalar registers. Formats without the field use VCC.
    Mask,
    /// A constant that is always in the literal dword.
    Literal,
    /// The offset of a scalar load: a number or an SGPR.
    ScalarOffset,
    /// A number that is sign-extended.
    Signed,
    /// A number that is zero-extended.
    Unsigned,
    /// A number that may be left out.
    Optional,
    /// A label, or a distance in dwords.
    Branch,
    /// A [`Waitcnt`](crate::Waitcnt).
    Waitcnt,
    /// A [`Hwreg`](crate::Hwreg).
    Hwreg,
    /// A [`Message`](crate::Message).
    Message,
    /// `gpr_idx(..)`.
    GprIndexMode,
    /// `attr0.x`.
    Attribute,
    /// `p10`, `p20` or `p0`.
    Vertex,
    /// `mrt0`, `pos1` and their kin.
    ExportTarget,
}

/// One operand of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// What it is for.
    pub role: Role,
    /// Where it is encoded.
    pub field: Field,
    /// What may stand there.
    pub class: Class,
    /// How it is read. Modifiers can change the width of a memory instruction's operands.
    pub ty: OperandType,
}

impl Parameter {
    pub(super) const fn typed(self, ty: OperandType) -> Parameter {
        Parameter { ty, ..self }
    }
}

/// The operand's name in a synopsis, with its width if that is several registers: `vdst[2]`.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.class {
            Class::Vgpr | Class::VgprOrAgpr | Class::VectorSource => "v",
            Class::Agpr | Class::Accumulator => "a",
            Class::Scalar | Class::ScalarSource => "s",
            Class::Source => "",
            Class::Mask => return f.write_str("vcc"),
            Class::Literal | Class::Signed | Class::Unsigned => return f.write_str("constant"),
            Class::Optional => return f.write_str("[constant]"),
            Class::ScalarOffset => return f.write_str("offset"),
            Class::Branch => return f.write_str("label"),
            Class::Waitcnt => return f.write_str("counters"),
            Class::Hwreg => return f.write_str("hwreg(..)"),
            Class::Message => return f.write_str("sendmsg(..)"),
            Class::GprIndexMode => return f.write_str("gpr_idx(..)"),
            Class::Attribute => return f.write_str("attr"),
            Class::Vertex => return f.write_str("vertex"),
            Class::ExportTarget => return f.write_str("target"),
        };
        let role = match self.role {
            Role::SOffset => "offset".to_owned(),
            role => format!("{role:?}").to_lowercase(),
        };
        match self.ty.dwords() {
            1 => write!(f, "{prefix}{role}"),
            dwords => write!(f, "{prefix}{role}[{dwords}]"),
        }
    }
}

macro_rules! parameters {
    ($($name:ident: $role:ident in $field:ident, $class:ident $ty:ident;)*) => {
        /// The words by which rows list their operands. A type after one replaces its default.
        #[allow(non_upper_case_globals, reason = "rows read like assembly")]
        pub(super) mod words {
            use super::*;

            $(pub(crate) const $name: Parameter = Parameter {
                role: Role::$role,
                field: Field::$field,
                class: Class::$class,
                ty: OperandType::$ty,
            };)*
        }
    };
}

parameters! {
    sdst:      Dst       in Dst,       Scalar       B32;
    ssrc0:     Src0      in Src0,      ScalarSource B32;
    ssrc1:     Src1      in Src1,      ScalarSource B32;
    sreg0:     Src0      in Src0,      Scalar       B32;
    sreg:      Src0      in Dst,       Scalar       B32;
    simm16:    Immediate in Simm16,    Signed       B16;
    uimm16:    Immediate in Simm16,    Unsigned     B16;
    optional:  Immediate in Simm16,    Optional     B16;
    label:     Immediate in Simm16,    Branch       B16;
    counters:  Immediate in Simm16,    Waitcnt      B16;
    hwreg:     Immediate in Simm16,    Hwreg        B16;
    message:   Immediate in Simm16,    Message      B16;
    idx_mode:  Immediate in Simm16,    GprIndexMode B16;
    idx_mode1: Immediate in Src1,      GprIndexMode B16;

    vdst:      Dst       in Dst,       Vgpr         B32;
    adst:      Dst       in Dst,       Agpr         B32;
    mask_out:  SDst      in SDst,      Mask         B64;
    mask_in:   Src2      in Src2,      Mask         B64;
    src0:      Src0      in Src0,      Source       B32;
    src1:      Src1      in Src1,      Source       B32;
    src2:      Src2      in Src2,      Source       B32;
    vsrc0:     Src0      in Src0,      Vgpr         B32;
    vsrc1:     Src1      in Src1,      Vgpr         B32;
    vsrc2:     Src2      in Src2,      Vgpr         B32;
    vsrc3:     Src3      in Src3,      Vgpr         B32;
    asrc0:     Src0      in Src0,      Agpr         B32;
    lanes:     Src0      in Src0,      VectorSource B32;
    k0:        Src0      in Src0,      Literal      B32;
    k1:        Src1      in Src1,      Literal      B32;
    k2:        Src2      in Src2,      Literal      B32;
    addend:    Src2      in Src1,      Vgpr         B32;
    matrix_a:  Src0      in Src0,      VgprOrAgpr   B32;
    matrix_b:  Src1      in Src1,      VgprOrAgpr   B32;
    matrix_c:  Src2      in Src2,      Accumulator  B128;
    matrix_d:  Dst       in Dst,       Accumulator  B128;
    attr:      Immediate in Attr,      Attribute    B32;
    vertex:    Immediate in Src1,      Vertex       B32;
    export:    Immediate in ExpTarget, ExportTarget B32;

    sdata:     Data      in Data,      Scalar       B32;
    probe:     Immediate in Data,      Unsigned     B32;
    sbase:     Base      in Base,      Scalar       B64;
    offset:    SOffset   in Offset,    ScalarOffset B32;
    result:    Dst       in Dst,       VgprOrAgpr   B32;
    vaddr:     Addr      in Addr,      Vgpr         B32;
    data:      Data      in Data,      VgprOrAgpr   B32;
    data1:     Data1     in Data1,     VgprOrAgpr   B32;
    gws_data:  Data      in Addr,      VgprOrAgpr   B32;
    srsrc:     Base      in Base,      Scalar       B128;
    soffset:   SOffset   in SOffset,   ScalarSource B32;
    saddr:     Base      in Base,      Scalar       B64;
    ssamp:     Sampler   in Sampler,   Scalar       B128;
}
