//! Every hazard, one to a row.
//!
//! The sources are the Vega and CDNA manuals and what LLVM inserts. A row is an error where they
//! agree, and a warning where only one of them has it.

use gcn_isa::{Bank, Hwreg, Role, TargetSet, Traits, op};

use super::class::*;
use super::row::Operands::*;
use super::row::States::*;
use super::row::{Hazard, Pair};
use crate::Level::{Error, Warning};

const ALL: TargetSet = TargetSet::ALL;
const GFX6: TargetSet = TargetSet::GFX6;
const GFX6_7: TargetSet = TargetSet::GFX6_7;
const GFX7_9: TargetSet = ALL.but(GFX6);
const GFX8_9: TargetSet = TargetSet::GFX8_9;
const GFX9: TargetSet = TargetSet::GFX9;
const TO_90A: TargetSet = ALL.but(GFX942);
const CDNA: TargetSet = TargetSet::CDNA;
const CDNA2_UP: TargetSet = TargetSet::CDNA2_UP;
const GFX908: TargetSet = TargetSet::GFX908;
const GFX90A: TargetSet = TargetSet::GFX90A;
const GFX942: TargetSet = TargetSet::GFX942;

const VECTOR: Classes = VALU.or(MATRIX).or(MEMORY);
const VALU_OR_MEMORY: Classes = VALU.or(MEMORY);
const VALU_OR_MATRIX: Classes = VALU.or(MATRIX);
const INTO_CORE: Classes = MATRIX.or(ACCVGPR_WRITE);
const GDS_OR_MESSAGE: Classes = GDS.or(MESSAGE);
const NOT_XDL: Classes = SGEMM.or(DGEMM);

macro_rules! hazards {
    ($(
        $name:ident: $producer:ident $first:expr => $consumer:ident $second:expr $(, if $only_if:ident)?;
        [$($targets:ident $states:expr => $level:ident),+]
    )*) => {
        pub(super) static HAZARDS: &[Hazard] = &[$(Hazard {
            name: stringify!($name),
            producer: ($producer, $first),
            consumer: ($consumer, $second),
            only_if: [$($only_if,)? always][0],
            needs: &[$(($targets, $states, $level)),+],
        }),*];
    };
}

hazards! {
    valu_sgpr_then_smem: VALU_WRITING_SCALAR WritesScalar => SMEM ReadsScalar;
        [GFX6 Fixed(4) => Error]
    salu_then_buffer_load: SALU WritesScalar => SMEM ReadsScalar, if takes_descriptor;
        [GFX6 Fixed(4) => Warning]
    valu_sgpr_then_vmem: VALU_WRITING_SCALAR WritesScalar => VMEM ReadsScalar;
        [GFX6_7 Fixed(5) => Warning, GFX8_9 Fixed(5) => Error]
    valu_exec_then_vmem: VALU_WRITING_EXEC WritesExec => VMEM ReadsImplicitly(Bank::Exec);
        [GFX8_9 Fixed(5) => Warning]
    valu_sgpr_then_lane_select: VALU_WRITING_SCALAR WritesScalar => LANE Reads(Role::Src1);
        [ALL Fixed(4) => Error]
    valu_vcc_then_div_fmas: VALU_WRITING_SCALAR WritesScalar => DIV_FMAS ReadsImplicitly(Bank::Vcc);
        [ALL Fixed(4) => Error]
    wide_store_then_valu: WIDE_STORE Reads(Role::Data) => VALU_OR_MATRIX WritesVector, if has_no_sgpr_offset;
        [GFX942 Fixed(2) => Error, GFX7_9 Fixed(1) => Error]
    offset_store_then_valu: WIDE_STORE Reads(Role::Data) => VALU_OR_MATRIX WritesVector, if has_sgpr_offset;
        [GFX942 Fixed(1) => Warning]
    valu_then_dpp: VALU WritesVector => DPP Reads(Role::Src0);
        [GFX8_9 Fixed(2) => Error]
    valu_exec_then_dpp: VALU_WRITING_EXEC WritesExec => DPP ReadsImplicitly(Bank::Exec);
        [GFX8_9 Fixed(5) => Error]
    setreg_then_getreg: SETREG Unlinked("sets it") => GETREG Unlinked("reads a hardware register"), if same_hwreg;
        [ALL Fixed(2) => Error]
    setreg_then_setreg: SETREG Unlinked("sets it") => SETREG Unlinked("sets a hardware register"), if same_hwreg;
        [GFX6_7 Fixed(1) => Error, GFX8_9 Fixed(2) => Error]
    setreg_then_rfe: SETREG Unlinked("sets TRAPSTS") => RFE Unlinked("returns from a trap"), if sets_trapsts;
        [GFX8_9 Fixed(1) => Error]
    m0_then_gds_or_message: SALU_WRITING_M0 WritesScalar => GDS_OR_MESSAGE ReadsImplicitly(Bank::M0);
        [GFX8_9 Fixed(1) => Error]
    m0_then_index: SALU_WRITING_M0 WritesScalar => M0_INDEXED ReadsImplicitly(Bank::M0);
        [GFX9 Fixed(1) => Error]
    valu_then_zero_flag: VALU_WRITING_SCALAR WritesScalar => VALU ReadsZeroFlag;
        [ALL Fixed(5) => Warning]
    setreg_vskip_then_vector: SETREG Unlinked("sets VSKIP") => VECTOR Unlinked("runs"), if sets_vskip;
        [ALL Fixed(2) => Warning]
    setvskip_then_getreg: SETVSKIP Unlinked("sets VSKIP") => GETREG Unlinked("reads MODE"), if gets_mode;
        [ALL Fixed(2) => Warning]
    valu_vcc_then_data: VALU_WRITING_SCALAR WritesScalar => VALU ReadsScalarData, if is_vcc;
        [TO_90A Fixed(1) => Warning]

    valu_sgpr_then_valu: VALU_WRITING_SCALAR WritesScalar => VALU ReadsScalarData;
        [GFX942 Fixed(2) => Error]
    valu_sgpr_then_mask: VALU_WRITING_SCALAR WritesScalar => VALU ReadsMask, if is_no_carry;
        [GFX942 Fixed(2) => Warning]
    valu_then_readlane: VALU WritesVector => LANE Reads(Role::Src0);
        [GFX942 Fixed(1) => Error]
    valu_exec_then_lane: VALU_WRITING_EXEC Unlinked("writes exec") => LANE Unlinked("selects a lane");
        [GFX942 Fixed(4) => Error]
    transcendental_then_valu: TRANSCENDENTAL WritesVector => VALU ReadsVector, if is_not_transcendental;
        [GFX942 Fixed(1) => Error]
    partial_then_valu: PARTIAL WritesVector => VALU DependsOnVector;
        [GFX942 Fixed(1) => Error]
    partial_then_write: PARTIAL WritesVector => VALU WritesVector;
        [GFX942 Fixed(1) => Warning]
    packed_then_valu: PACKED WritesVector => VALU UsesVector;
        [GFX942 Fixed(1) => Warning]
    dot_then_read: DOT WritesVector => VALU_OR_MEMORY ReadsVector, if is_not_chained;
        [CDNA2_UP Fixed(3) => Error]
    dot_then_write: DOT WritesVector => VALU WritesVector, if other_opcode;
        [CDNA2_UP Fixed(3) => Error]
    dot_then_load: DOT WritesVector => MEMORY WritesVector;
        [CDNA2_UP Fixed(3) => Warning]
    dot_then_mfma: DOT WritesVector => MATRIX ReadsVector;
        [CDNA2_UP Fixed(3) => Warning]

    valu_then_mfma: VALU WritesVector => MATRIX ReadsVector, if is_not_dot;
        [CDNA2_UP Fixed(2) => Error]
    valu_vgpr_then_core: VALU WritesVector => INTO_CORE ReadsVector, if is_vgpr;
        [GFX908 Fixed(2) => Error]
    valu_exec_then_mfma: VALU_WRITING_EXEC WritesExec => MATRIX ReadsImplicitly(Bank::Exec);
        [CDNA Fixed(4) => Error]
    valu_exec_then_accvgpr_write: VALU_WRITING_EXEC WritesExec => ACCVGPR_WRITE ReadsImplicitly(Bank::Exec);
        [GFX908 Fixed(4) => Error]
    accvgpr_write_then_addend: ACCVGPR_WRITE WritesVector => MATRIX ReadsAddend;
        [GFX908 Fixed(1) => Error]
    accvgpr_write_then_factor: ACCVGPR_WRITE WritesVector => MATRIX ReadsFactor;
        [GFX908 Fixed(3) => Error]
    accvgpr_write_then_read: ACCVGPR_WRITE WritesVector => ACCVGPR_READ ReadsVector;
        [GFX908 Fixed(3) => Error]
    accvgpr_write_then_write: ACCVGPR_WRITE WritesVector => ACCVGPR_WRITE WritesVector;
        [GFX908 Fixed(3) => Warning]
    accvgpr_read_then_memory: ACCVGPR_READ WritesVector => MEMORY ReadsVector;
        [GFX908 Fixed(2) => Warning]
    valu_accvgpr_then_memory: VALU WritesVector => MEMORY ReadsVector, if accvgpr_between;
        [GFX908 Fixed(2) => Warning]
    valu_dgemm_then_memory: VALU WritesVector => MEMORY ReadsVector, if dgemm_between;
        [GFX90A Fixed(2) => Warning]

    xdl_then_same_addend: XDL WritesVector => MATRIX ReadsAddend, if same_range_of_two_passes;
        [GFX942 Fixed(2) => Error]
    xdl_then_xdl_addend: XDL WritesVector => XDL ReadsAddend, if other_range;
        [GFX908 Fixed(2) => Error, GFX90A Passes(0) => Error, GFX942 Passes(1) => Error]
    xdl_then_gemm_addend: XDL WritesVector => NOT_XDL ReadsAddend, if other_range;
        [CDNA2_UP Passes(1) => Error]
    xdl_then_factor: XDL WritesVector => MATRIX ReadsFactor;
        [GFX908 Fixed(4) => Error, CDNA2_UP Passes(3) => Error]
    xdl_then_read: XDL WritesVector => VALU_OR_MEMORY ReadsVector;
        [GFX908 Passes(2) => Error, CDNA2_UP Passes(3) => Error]
    xdl_then_write: XDL WritesVector => VALU WritesVector;
        [GFX908 Passes(-1) => Error, CDNA2_UP Passes(3) => Error]
    xdl_then_load: XDL WritesVector => MEMORY WritesVector;
        [CDNA2_UP Passes(3) => Warning]
    xdl_addend_then_write: XDL ReadsAddend => VALU WritesVector;
        [GFX908 Passes(-3) => Error, CDNA2_UP Passes(-1) => Error]
    xdl_addend_then_load: XDL ReadsAddend => MEMORY WritesVector;
        [CDNA2_UP Passes(-1) => Warning]

    sgemm_then_same_addend: SGEMM WritesVector => MATRIX ReadsAddend, if same_range_of_two_passes;
        [GFX942 Fixed(2) => Warning]
    sgemm_then_xdl_addend: SGEMM WritesVector => XDL ReadsAddend, if other_range;
        [GFX942 Passes(0) => Warning]
    sgemm_then_gemm_addend: SGEMM WritesVector => NOT_XDL ReadsAddend, if other_range;
        [GFX942 Passes(0) => Error]
    sgemm_then_factor: SGEMM WritesVector => MATRIX ReadsFactor;
        [GFX942 Passes(2) => Error]
    sgemm_then_read: SGEMM WritesVector => VALU_OR_MEMORY ReadsVector;
        [GFX942 Passes(2) => Error]
    sgemm_then_write: SGEMM WritesVector => VALU WritesVector;
        [GFX942 Passes(2) => Error]
    sgemm_then_load: SGEMM WritesVector => MEMORY WritesVector;
        [GFX942 Passes(2) => Warning]

    dgemm_then_same_addend: DGEMM WritesVector => DGEMM ReadsAddend, if same_range;
        [CDNA2_UP Doubles(4, 0) => Error]
    dgemm_then_gemm_addend: DGEMM WritesVector => NOT_XDL ReadsAddend, if other_range;
        [CDNA2_UP Doubles(4, 9) => Error]
    dgemm_then_factor: DGEMM WritesVector => MATRIX ReadsFactor;
        [CDNA2_UP Doubles(6, 11) => Error]
    dgemm_then_read: DGEMM WritesVector => VALU ReadsVector;
        [CDNA2_UP Doubles(6, 11) => Error]
    dgemm_then_write: DGEMM WritesVector => VALU WritesVector;
        [CDNA2_UP Doubles(6, 11) => Error]
    dgemm_then_store: DGEMM WritesVector => MEMORY ReadsVector;
        [CDNA2_UP Doubles(9, 18) => Error]
    dgemm_then_load: DGEMM WritesVector => MEMORY WritesVector;
        [CDNA2_UP Doubles(6, 11) => Warning]
    dgemm_then_fma_f64: DGEMM Unlinked("takes it") => FMA_F64 Unlinked("needs the unit for doubles");
        [CDNA2_UP Fixed(2) => Warning]
}

fn always(_: &Pair<'_>) -> bool {
    true
}

fn takes_descriptor(pair: &Pair<'_>) -> bool {
    pair.consumer.instruction.register(Role::Base).is_some_and(|base| base.count() == 4)
}

fn has_sgpr_offset(pair: &Pair<'_>) -> bool {
    pair.producer.instruction.register(Role::SOffset).is_some()
}

fn has_no_sgpr_offset(pair: &Pair<'_>) -> bool {
    !has_sgpr_offset(pair)
}

fn same_hwreg(pair: &Pair<'_>) -> bool {
    hwreg(pair.producer).id == hwreg(pair.consumer).id
}

fn sets_trapsts(pair: &Pair<'_>) -> bool {
    hwreg(pair.producer).id == Hwreg::TRAPSTS
}

fn sets_vskip(pair: &Pair<'_>) -> bool {
    const VSKIP: u8 = 28;
    let Hwreg { id, offset, size } = hwreg(pair.producer);
    id == Hwreg::MODE && (offset..offset + size).contains(&VSKIP)
}

fn gets_mode(pair: &Pair<'_>) -> bool {
    hwreg(pair.consumer).id == Hwreg::MODE
}

fn is_vcc(pair: &Pair<'_>) -> bool {
    pair.register().is_some_and(|register| register.bank() == Bank::Vcc)
}

fn is_vgpr(pair: &Pair<'_>) -> bool {
    pair.register().is_some_and(|register| register.bank() == Bank::Vgpr)
}

fn is_not_transcendental(pair: &Pair<'_>) -> bool {
    !pair.consumer.instruction.traits().has(Traits::TRANSCENDENTAL)
}

/// LLVM waits for a carry too, but the manual says that it is forwarded.
fn is_no_carry(pair: &Pair<'_>) -> bool {
    !pair.consumer.instruction.traits().has(Traits::CARRY_OUT)
}

fn is_not_dot(pair: &Pair<'_>) -> bool {
    !pair.producer.instruction.traits().has(Traits::DOT)
}

fn other_opcode(pair: &Pair<'_>) -> bool {
    pair.producer.instruction.opcode() != pair.consumer.instruction.opcode()
}

/// Only the addend of the same dot product is forwarded.
fn is_not_chained(pair: &Pair<'_>) -> bool {
    other_opcode(pair)
        || pair.link.is_some_and(|(_, read)| matches!(read.role, Some(Role::Src0 | Role::Src1)))
}

fn accvgpr_between(pair: &Pair<'_>) -> bool {
    pair.between.has(ACCVGPR_READ.or(ACCVGPR_WRITE))
        && pair.producer.instruction.opcode() != op::v_accvgpr_read_b32
}

fn dgemm_between(pair: &Pair<'_>) -> bool {
    pair.between.has(DGEMM)
}

fn same_range(pair: &Pair<'_>) -> bool {
    pair.link.is_some_and(|(written, read)| written.span == read.span)
}

fn other_range(pair: &Pair<'_>) -> bool {
    !same_range(pair)
}

fn same_range_of_two_passes(pair: &Pair<'_>) -> bool {
    same_range(pair) && passes(&pair.producer.instruction) == 2
}
