//! Every row of the hazard table, at one wait state too few and at just enough.

use gcn_asm::text::{self, Options};
use gcn_asm::verify::Levels;
use gcn_check::Level::{self, *};
use gcn_check::{Code, Entry, Rule, Rules};
use gcn_isa::Target::{self, *};

use crate::{expect, fragment, raw, source};

const CMP: &str = "v_cmp_eq_u32 vcc, 0, v0";
const CMPX: &str = "v_cmpx_eq_u32 vcc, 0, v0";
const LANE: &str = "v_readfirstlane_b32 s4, v0";
const MOVE: &str = "v_mov_b32 v4, 0";
const SET_MODE: &str = "s_setreg_b32 hwreg(HW_REG_MODE), s0";
const GET_MODE: &str = "s_getreg_b32 s1, hwreg(HW_REG_MODE)";
const STORE: &str = "global_store_dword v0, v4, s[0:1]";
const DOT: &str = "v_dot2_f32_f16 v4, v0, v1, 0";
const WRITE: &str = "v_accvgpr_write_b32 a0, v0";
const READ: &str = "v_accvgpr_read_b32 v4, a0";
const STORE_A: &str = "global_store_dword v0, a0, s[0:1]";
const LOAD_A: &str = "ds_read_b32 a0, v0";
const F16_2: &str = "v_mfma_f32_4x4x4f16 a[0:3], v[4:5], v[4:5], a[0:3]";
const F16_8: &str = "v_mfma_f32_16x16x16f16 a[0:3], v[4:5], v[4:5], a[0:3]";
const F16_16: &str = "v_mfma_f32_32x32x8f16 a[0:15], v[4:5], v[4:5], a[0:15]";
const F16_APART: &str = "v_mfma_f32_32x32x8f16 a[16:31], v[4:5], v[4:5], a[0:15]";
const F32_2: &str = "v_mfma_f32_4x4x1f32 a[0:3], v4, v4, a[0:3]";
const F32_16: &str = "v_mfma_f32_32x32x2f32 a[0:15], v4, v4, a[0:15]";
const F64_4: &str = "v_mfma_f64_4x4x4f64 a[0:1], v[4:5], v[4:5], a[0:1]";
const F64_16: &str = "v_mfma_f64_16x16x4f64 a[0:7], v[4:5], v[4:5], a[0:7]";
const FACTOR: &str = "v_mfma_f32_4x4x1f32 a[40:43], a0, v4, a[40:43]";

#[rustfmt::skip]
const ROWS: &[(&str, Target, &str, &str, u8, Level)] = &[
    ("valu_sgpr_then_smem", Gfx600, LANE, "s_load_dword s0, s[4:5], 0", 4, Error),
    ("salu_then_buffer_load", Gfx600, "s_mov_b32 s4, 0", "s_buffer_load_dword s0, s[4:7], 0", 4, Warning),
    ("valu_sgpr_then_vmem", Gfx803, LANE, "buffer_load_dword v1, off, s[0:3], s4", 5, Error),
    ("valu_sgpr_then_vmem", Gfx701, LANE, "buffer_load_dword v1, off, s[4:7], 0", 5, Warning),
    ("valu_exec_then_vmem", Gfx900, CMPX, STORE, 5, Warning),
    ("valu_sgpr_then_lane_select", Gfx701, LANE, "v_readlane_b32 s0, v1, s4", 4, Error),
    ("valu_sgpr_then_lane_select", Gfx900, CMP, "v_writelane_b32 v1, 0, vcc_lo", 4, Error),
    ("valu_vcc_then_div_fmas", Gfx803, CMP, "v_div_fmas_f32 v1, v1, v1, v1", 4, Error),
    ("wide_store_then_valu", Gfx701, "flat_store_dwordx3 v[0:1], v[2:4]", MOVE, 1, Error),
    ("wide_store_then_valu", Gfx942, "buffer_store_dwordx4 v[4:7], off, s[0:3], 0", MOVE, 2, Error),
    ("offset_store_then_valu", Gfx942, "buffer_store_dwordx4 v[4:7], off, s[0:3], s4", MOVE, 1, Warning),
    ("valu_then_dpp", Gfx900, "v_not_b32 v2, v0", "v_mov_b32 v3, v2 row_shl:4", 2, Error),
    ("valu_exec_then_dpp", Gfx803, CMPX, "v_mov_b32 v3, v2 row_shl:4", 5, Error),
    ("setreg_then_getreg", Gfx600, SET_MODE, GET_MODE, 2, Error),
    ("setreg_then_setreg", Gfx701, SET_MODE, SET_MODE, 1, Error),
    ("setreg_then_setreg", Gfx803, SET_MODE, SET_MODE, 2, Error),
    ("setreg_then_rfe", Gfx803, "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0", "s_rfe_b64 s[2:3]", 1, Error),
    ("m0_then_gds_or_message", Gfx803, "s_mov_b32 m0, 0x100", "ds_add_u32 v1, v2 gds", 1, Error),
    ("m0_then_gds_or_message", Gfx900, "s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)", 1, Error),
    ("m0_then_index", Gfx900, "s_mov_b32 m0, 0", "s_movrels_b32 s0, s1", 1, Error),
    ("m0_then_index", Gfx900, "s_mov_b32 m0, 0", "ds_read_addtid_b32 v1", 1, Error),
    ("m0_then_index", Gfx900, "s_mov_b32 m0, 0", "v_mov_b32 v1, lds_direct", 1, Error),
    ("m0_then_index", Gfx900, "s_mov_b32 m0, 0", "buffer_load_dword v0, s[0:3], 0 offen lds", 1, Error),
    ("valu_then_zero_flag", Gfx900, CMP, "v_mov_b32 v1, vccz", 5, Warning),
    ("setreg_vskip_then_vector", Gfx900, SET_MODE, MOVE, 2, Warning),
    ("setvskip_then_getreg", Gfx900, "s_setvskip 0, 0", GET_MODE, 2, Warning),
    ("valu_vcc_then_data", Gfx900, CMP, "v_mov_b32 v1, vcc_lo", 1, Warning),
    ("valu_sgpr_then_valu", Gfx942, LANE, "v_mov_b32 v1, s4", 2, Error),
    ("valu_sgpr_then_mask", Gfx942, CMP, "v_cndmask_b32 v1, 0, v1, vcc", 2, Warning),
    ("valu_then_readlane", Gfx942, MOVE, "v_readfirstlane_b32 s0, v4", 1, Error),
    ("valu_exec_then_lane", Gfx942, CMPX, "v_readlane_b32 s0, v4, 0", 4, Error),
    ("transcendental_then_valu", Gfx942, "v_rcp_f32 v4, v0", "v_not_b32 v1, v4", 1, Error),
    ("partial_then_valu", Gfx942, "v_mov_b32 v4, v0 dst_sel:WORD_1", "v_not_b32 v1, v4", 1, Error),
    ("dot_then_read", Gfx90a, DOT, "v_not_b32 v3, v4", 3, Error),
    ("dot_then_read", Gfx942, DOT, "v_dot2_f32_f16 v5, v4, v1, 0", 3, Error),
    ("partial_then_write", Gfx942, "v_mov_b32 v4, v0 dst_sel:WORD_1", MOVE, 1, Warning),
    ("packed_then_valu", Gfx942, "v_pk_add_f16 v4, v0, v0", "v_not_b32 v1, v4", 1, Warning),
    ("dot_then_load", Gfx90a, DOT, "ds_read_b32 v4, v0", 3, Warning),
    ("dot_then_mfma", Gfx90a, DOT, F32_2, 3, Warning),
    ("accvgpr_write_then_write", Gfx908, WRITE, WRITE, 3, Warning),
    ("dot_then_write", Gfx90a, DOT, MOVE, 3, Error),
    ("valu_then_mfma", Gfx90a, MOVE, F32_2, 2, Error),
    ("valu_vgpr_then_core", Gfx908, MOVE, F32_2, 2, Error),
    ("valu_exec_then_mfma", Gfx908, CMPX, F32_2, 4, Error),
    ("valu_exec_then_accvgpr_write", Gfx908, CMPX, WRITE, 4, Error),
    ("accvgpr_write_then_addend", Gfx908, WRITE, F32_2, 1, Error),
    ("accvgpr_write_then_factor", Gfx908, WRITE, FACTOR, 3, Error),
    ("accvgpr_write_then_read", Gfx908, WRITE, READ, 3, Error),
    ("accvgpr_read_then_memory", Gfx908, READ, STORE, 2, Warning),
    ("valu_accvgpr_then_memory", Gfx908, "v_mov_b32 v4, 0; v_accvgpr_read_b32 v9, a0", STORE, 1, Warning),
    ("valu_dgemm_then_memory", Gfx90a, "v_mov_b32 v4, 0; v_mfma_f64_4x4x4f64 a[0:1], v[8:9], v[8:9], 0", STORE, 1, Warning),
    ("xdl_then_same_addend", Gfx942, F16_2, F16_2, 2, Error),
    ("xdl_then_xdl_addend", Gfx908, F16_16, F16_8, 2, Error),
    ("xdl_then_xdl_addend", Gfx90a, F16_16, F16_8, 16, Error),
    ("xdl_then_xdl_addend", Gfx942, F16_16, F16_8, 9, Error),
    ("xdl_then_gemm_addend", Gfx90a, F16_8, F64_4, 9, Error),
    ("xdl_then_factor", Gfx908, F16_8, FACTOR, 4, Error),
    ("xdl_then_factor", Gfx90a, F16_8, FACTOR, 11, Error),
    ("xdl_then_read", Gfx908, F16_16, READ, 18, Error),
    ("xdl_then_read", Gfx90a, F32_2, READ, 5, Error),
    ("xdl_then_read", Gfx942, F16_8, STORE_A, 7, Error),
    ("xdl_then_write", Gfx908, F16_8, WRITE, 7, Error),
    ("xdl_then_write", Gfx90a, F16_8, WRITE, 11, Error),
    ("xdl_then_load", Gfx90a, F16_8, LOAD_A, 11, Warning),
    ("xdl_addend_then_write", Gfx908, F16_APART, WRITE, 13, Error),
    ("xdl_addend_then_write", Gfx942, F16_APART, WRITE, 7, Error),
    ("xdl_addend_then_load", Gfx90a, F16_APART, LOAD_A, 15, Warning),
    ("sgemm_then_same_addend", Gfx942, F32_2, F32_2, 2, Warning),
    ("sgemm_then_xdl_addend", Gfx942, F32_16, F16_8, 16, Warning),
    ("sgemm_then_gemm_addend", Gfx942, F32_16, F32_2, 16, Error),
    ("sgemm_then_factor", Gfx942, F32_2, FACTOR, 4, Error),
    ("sgemm_then_read", Gfx942, F32_16, READ, 18, Error),
    ("sgemm_then_write", Gfx942, F32_2, WRITE, 4, Error),
    ("sgemm_then_load", Gfx942, F32_2, LOAD_A, 4, Warning),
    ("dgemm_then_same_addend", Gfx90a, F64_4, F64_4, 4, Error),
    ("dgemm_then_gemm_addend", Gfx90a, F64_16, F64_4, 9, Error),
    ("dgemm_then_factor", Gfx942, F64_16, FACTOR, 11, Error),
    ("dgemm_then_read", Gfx90a, F64_4, READ, 6, Error),
    ("dgemm_then_write", Gfx90a, F64_16, WRITE, 11, Error),
    ("dgemm_then_store", Gfx90a, F64_16, STORE_A, 18, Error),
    ("dgemm_then_load", Gfx90a, F64_4, LOAD_A, 6, Warning),
    ("dgemm_then_fma_f64", Gfx90a, F64_4, "v_fma_f64 v[8:9], v[8:9], v[8:9], v[8:9]", 2, Warning),
];

/// The hazards between two statements that so many wait states part.
fn found(target: Target, producer: &str, states: u8, consumer: &str) -> Vec<(&'static str, Level)> {
    let statements = format!("{producer}; .rept {states}; s_nop 0; .endr; {consumer}");
    let options = Options { levels: Levels::default().allow(Rules::ALL), ..raw(target) };
    let assembly = text::assemble(source(&statements), &options);
    let bytes = assembly.output.unwrap_or_else(|| panic!("{}", assembly.diagnostics[0])).bytes;
    let findings = gcn_check::check(&Code::new(target.into(), &bytes), Entry::fragment(0)).findings;
    let hazards = findings.iter().filter(|finding| finding.rule == Rule::Hazard);
    hazards.map(|finding| (finding.kind, finding.level)).collect()
}

#[test]
fn each_row_fires_until_its_wait_states_have_passed() {
    for &(name, target, producer, consumer, states, level) in ROWS {
        assert_eq!(found(target, producer, states - 1, consumer), [(name, level)], "{target}");
        assert_eq!(found(target, producer, states, consumer), [], "{name} on {target}");
    }
}

#[test]
fn each_row_is_tested_and_in_the_manual() {
    let manual = std::fs::read_to_string(crate::workspace("docs/rules.md")).unwrap();
    for (name, targets) in gcn_check::hazards() {
        assert!(ROWS.iter().any(|row| row.0 == name && row.1.is(targets)), "{name}");
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn near_misses() {
    for (target, producer, consumer) in [
        (Gfx900, "v_mov_b32 v2, 0", "v_or_b32 v2, v0, v2 row_shl:4"),
        (Gfx900, "s_mov_b64 exec, -1", "v_mov_b32 v3, v2 row_shl:4"),
        (Gfx803, "s_mov_b32 m0, -1", "ds_read_b32 v1, v0"),
        (Gfx803, "s_mov_b32 m0, 0", "s_movrels_b32 s0, s1"),
        (Gfx701, LANE, "s_load_dword s0, s[4:5], 0"),
        (Gfx900, LANE, "v_writelane_b32 v1, s4, 0"),
        (Gfx900, LANE, STORE),
        (Gfx900, "s_mov_b64 vcc, 0", "v_div_fmas_f32 v1, v1, v1, v1"),
        (Gfx900, CMP, "v_cndmask_b32 v1, v1, v2, vcc"),
        (Gfx900, "global_store_dwordx2 v0, v[4:5], s[0:1]", MOVE),
        (Gfx900, "buffer_store_dwordx4 v[4:7], off, s[0:3], s4", MOVE),
        (Gfx900, "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0", MOVE),
        (Gfx900, SET_MODE, "s_getreg_b32 s1, hwreg(HW_REG_STATUS)"),
        (Gfx942, CMP, "v_addc_co_u32 v1, vcc, 0, v1, vcc"),
        (Gfx906, DOT, "v_not_b32 v3, v4"),
        (Gfx908, DOT, "v_not_b32 v3, v4"),
        (Gfx90a, DOT, "v_dot2_f32_f16 v4, v0, v1, v4"),
        (Gfx942, "v_rcp_f32 v4, v0", "v_sqrt_f32 v1, v4"),
        (Gfx908, F16_16, F16_16),
        (Gfx90a, F32_2, F32_2),
        (Gfx942, F64_16, F64_16),
    ] {
        assert_eq!(found(target, producer, 0, consumer), [], "{target}: {producer}; {consumer}");
    }
}

#[test]
fn what_tuned_kernels_rely_on_is_a_warning() {
    let other = "v_mfma_f32_32x32x8f16 a[16:31], v[4:5], v[4:5], a[16:31]";
    expect(
        fragment,
        &[
            (Gfx90a, &format!("{F16_16}; {other}; s_nop 2; {READ}"), "warning[hazard]@4"),
            (Gfx90a, &format!("{F16_16}; {other}; s_nop 1; {READ}"), "error[hazard]@4"),
            (Gfx908, &format!("{CMPX}; s_mov_b64 exec, -1; {F32_2}"), "warning[hazard]@3"),
        ],
    );
}

#[test]
fn the_message_gives_the_nop() {
    let found = fragment(Gfx900, "v_not_b32 v2, v0; s_nop 0; v_mov_b32 v3, v2 row_shl:4").remove(0);
    assert_eq!(
        found.message,
        "`v_mov_b32` reads `v2` too soon after `v_not_b32`: it needs 2 wait states, and has 1"
    );
    assert_eq!(found.notes[0].message, "`v_not_b32` writes `v2` here");
    assert!(found.help.unwrap().starts_with("put `s_nop 0` before"));
}
