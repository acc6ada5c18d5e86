//! The kinds of instruction that hazards are stated for.

use gcn_isa::{Bank, Encoding, Field, Hwreg, Instruction, Role, SdwaSelect, TargetSet, Traits, op};

use crate::program::{Step, Use};
use crate::slots::{EXEC, M0};

/// Some kinds of instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Classes(pub(super) u32);

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "it numbers the constants")]
        enum Bit { $($name),* }

        $($(#[$doc])* pub(super) const $name: Classes = Classes(1 << Bit::$name as u8);)*
    };
}

classes! {
    SALU,
    SALU_WRITING_M0,
    SALU_WRITING_EXEC,
    SETREG,
    GETREG,
    SETVSKIP,
    RFE,
    /// A message, or trace data.
    MESSAGE,
    /// What takes an index or an LDS address from M0 at once.
    M0_INDEXED,
    SMEM,
    /// Buffer, image, flat, global and scratch instructions.
    VMEM,
    /// A store of more than 64 bits.
    WIDE_STORE,
    /// LDS and GDS instructions, and exports.
    SHARE,
    GDS,
    /// The vector ALU, without the matrix instructions.
    VALU,
    VALU_WRITING_SCALAR,
    VALU_WRITING_EXEC,
    DPP,
    /// `v_readlane_b32`, `v_readfirstlane_b32` and `v_writelane_b32`.
    LANE,
    DIV_FMAS,
    FMA_F64,
    DOT,
    TRANSCENDENTAL,
    /// What puts its result elsewhere than at bit 0, or into less than a dword.
    PARTIAL,
    /// Packed arithmetic, which LLVM counts among those.
    PACKED,
    ACCVGPR_READ,
    ACCVGPR_WRITE,
    /// A matrix instruction of the matrix core: before gfx942, all but those for doubles.
    XDL,
    /// A matrix instruction with single-precision sources, on gfx942.
    SGEMM,
    /// A matrix instruction for doubles.
    DGEMM,
}

pub(super) const MATRIX: Classes = XDL.or(SGEMM).or(DGEMM);
pub(super) const MEMORY: Classes = VMEM.or(SHARE);

impl Classes {
    const NONE: Classes = Classes(0);

    #[inline(always)]
    pub(super) const fn or(self, other: Classes) -> Classes {
        Classes(self.0 | other.0)
    }

    #[inline(always)]
    pub(super) const fn has(self, other: Classes) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    const fn when(self, condition: bool) -> Classes {
        if condition { self } else { Classes::NONE }
    }

    pub(super) fn of(step: &Step, uses: &[Use]) -> Classes {
        let instruction = &step.instruction;
        let traits = instruction.traits();
        match instruction.encoding() {
            _ if traits.has(Traits::MATRIX) => matrix(instruction),
            encoding if encoding.is_valu() => valu(instruction, uses),
            encoding if encoding.is_salu() => salu(instruction, uses),
            encoding if encoding.is_smem() => SMEM,
            Encoding::Ds if instruction.flag(Field::Gds) => SHARE.or(GDS),
            Encoding::Ds => SHARE.or(M0_INDEXED.when(traits.has(Traits::READS_M0))),
            Encoding::Exp => SHARE,
            encoding => {
                let is_wide =
                    |used: &Use| matches!(used.role, Some(Role::Data)) && used.register.count() > 2;
                // An image with a 256-bit descriptor is slow enough to start.
                let slow = matches!(encoding, Encoding::Mimg) && !instruction.flag(Field::R128);
                let to_lds = traits.has(Traits::LDS_DMA) || instruction.flag(Field::Lds);
                let wide = !traits.has(Traits::LOAD) && !slow && uses.iter().any(is_wide);
                VMEM.or(WIDE_STORE.when(wide)).or(M0_INDEXED.when(to_lds))
            }
        }
    }
}

fn salu(instruction: &Instruction, mut uses: &[Use]) -> Classes {
    let mut classes = SALU.or(match instruction.opcode() {
        op::s_setreg_b32 | op::s_setreg_imm32_b32 => SETREG,
        op::s_getreg_b32 => GETREG,
        op::s_setvskip => SETVSKIP,
        op::s_rfe_b64 | op::s_rfe_restore_b64 => RFE,
        op::s_sendmsg | op::s_sendmsghalt | op::s_ttracedata => MESSAGE,
        _ => M0_INDEXED.when(instruction.traits().has(Traits::READS_M0)),
    });
    while let [rest @ .., Use { writes: true, span, .. }] = uses {
        classes = classes
            .or(SALU_WRITING_M0.when(span.has(M0)))
            .or(SALU_WRITING_EXEC.when(span.has(EXEC)));
        uses = rest;
    }
    classes
}

fn valu(instruction: &Instruction, mut uses: &[Use]) -> Classes {
    let traits = instruction.traits();
    let by_opcode = match instruction.opcode() {
        op::v_readlane_b32 | op::v_readfirstlane_b32 | op::v_writelane_b32 => LANE,
        op::v_div_fmas_f32 | op::v_div_fmas_f64 => DIV_FMAS,
        op::v_fma_f64 | op::v_fmac_f64 => FMA_F64,
        op::v_accvgpr_read_b32 => ACCVGPR_READ,
        op::v_accvgpr_write_b32 => ACCVGPR_WRITE,
        _ => DOT
            .when(traits.has(Traits::DOT))
            .or(TRANSCENDENTAL.when(traits.has(Traits::TRANSCENDENTAL))),
    };
    let mut classes =
        VALU.or(by_opcode).or(DPP.when(matches!(instruction.encoding(), Encoding::Dpp)));
    if instruction.target().is(TargetSet::GFX942) {
        let is_packed = matches!(instruction.encoding(), Encoding::Vop3p)
            && traits.has(Traits::OP_SEL)
            && !traits.has(Traits::DOT);
        classes = classes.or(PARTIAL.when(is_partial(instruction)));
        classes = classes.or(PACKED.when(is_packed && instruction.field(Field::OpSelHi) & 1 != 0));
    }
    while let [Use { writes, span, role, .. }, rest @ ..] = uses {
        if *writes && span.is_scalar() {
            classes =
                classes.or(VALU_WRITING_SCALAR).or(VALU_WRITING_EXEC.when(span.first >= EXEC));
        } else if span.first == M0 && role.is_none() {
            classes = classes.or(M0_INDEXED);
        }
        uses = rest;
    }
    classes
}

fn is_partial(instruction: &Instruction) -> bool {
    const DESTINATION: u32 = 8;
    const BYTE: u32 = 0b1100;
    match (instruction.encoding(), instruction.opcode()) {
        (_, op::v_cvt_sr_fp8_f32 | op::v_cvt_sr_bf8_f32) => {
            instruction.field(Field::OpSel) & BYTE != 0
        }
        (_, op::v_fma_mixhi_f16) => true,
        (Encoding::Sdwa, _) => {
            !instruction.traits().has(Traits::COMPARE)
                && instruction.field(Field::DstSel) != SdwaSelect::Dword as u32
        }
        (Encoding::Vop3, _) => {
            instruction.traits().has(Traits::OP_SEL)
                && instruction.field(Field::OpSel) & DESTINATION != 0
        }
        _ => false,
    }
}

fn matrix(instruction: &Instruction) -> Classes {
    match instruction.opcode() {
        op::v_mfma_f64_16x16x4_f64 | op::v_mfma_f64_4x4x4_4b_f64 => DGEMM,
        op::v_mfma_f32_32x32x1_2b_f32
        | op::v_mfma_f32_16x16x1_4b_f32
        | op::v_mfma_f32_4x4x1_16b_f32
        | op::v_mfma_f32_32x32x2_f32
        | op::v_mfma_f32_16x16x4_f32
            if instruction.target().is(TargetSet::GFX942) =>
        {
            SGEMM
        }
        _ => XDL,
    }
}

/// For how many passes of four cycles a matrix instruction occupies its unit.
pub(super) fn passes(instruction: &Instruction) -> u8 {
    let results = instruction.operand_type(Role::Dst).map_or(0, |ty| ty.dwords());
    let doubled = instruction.target().is(TargetSet::GFX942) && matrix(instruction) == XDL;
    match instruction.opcode() {
        op::v_mfma_f32_4x4x1_16b_f32
        | op::v_mfma_f32_4x4x4_16b_f16
        | op::v_mfma_i32_4x4x4_16b_i8
        | op::v_mfma_f32_4x4x4_16b_bf16
        | op::v_mfma_f32_4x4x2bf16 => 2,
        op::v_mfma_f64_4x4x4_4b_f64 => 4,
        op::v_mfma_f32_16x16x1_4b_f32
        | op::v_mfma_f32_16x16x4_4b_f16
        | op::v_mfma_i32_16x16x4_4b_i8
        | op::v_mfma_f32_16x16x4_4b_bf16
        | op::v_mfma_f32_16x16x2bf16 => 8,
        _ => match (results, doubled) {
            (32, _) | (16, false) => 16,
            (16, true) | (_, false) => 8,
            (_, true) => 4,
        },
    }
}

/// The wait states that an instruction provides. `s_nop` looks only at its lowest bits.
#[inline(always)]
pub(super) fn wait_states(instruction: &Instruction) -> u8 {
    match instruction.opcode() {
        op::s_nop => {
            let mask = if instruction.target().is(TargetSet::GFX6_7) { 7 } else { 15 };
            (instruction.field(Field::Simm16) & mask) as u8 + 1
        }
        _ => 1,
    }
}

/// The hardware register of `s_setreg_b32` or `s_getreg_b32`.
pub(super) fn hwreg(step: &Step) -> Hwreg {
    Hwreg::from_bits(step.instruction.field(Field::Simm16))
}

/// Whether a source is VCCZ or EXECZ.
pub(super) fn is_zero_flag(step: &Step, used: &Use) -> bool {
    used.span.is_scalar()
        && matches!(used.register.bank(), Bank::Vcc | Bank::Exec)
        && (used.role.and_then(|role| step.instruction.register(role)))
            .is_some_and(|named| named.bank().is_read_only())
}
