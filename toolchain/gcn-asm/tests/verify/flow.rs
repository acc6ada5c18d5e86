//! Joins, loops, calls, unknown jumps, and the ends of paths.

use gcn_isa::Target::*;

use crate::{body, expect, fragment};

#[test]
#[rustfmt::skip]
fn every_path_counts() {
    expect(fragment, &[
        (Gfx900, "ds_read_b32 v1, v0; s_cbranch_scc0 on; s_waitcnt lgkmcnt(0); on: v_mov_b32 v2, v1", "error[missing_wait]@4"),
        (Gfx900, "ds_read_b32 v1, v0; s_cbranch_scc0 on; ds_read_b32 v2, v0; on: s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1", "error[missing_wait]@5"),
        (Gfx900, "s_cbranch_scc0 on; ds_read_b32 v1, v0; s_endpgm; on: v_mov_b32 v2, v1", ""),
        (Gfx900, "top: v_mov_b32 v2, v1; ds_read_b32 v1, v0; s_cbranch_scc0 top", "error[missing_wait]@1"),
        (Gfx900, "ds_read_b32 v1, v0; top: ds_read_b32 v2, v0; s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1; ds_read_b32 v1, v0; s_waitcnt lgkmcnt(1); v_mov_b32 v3, v2; s_cbranch_scc0 top", ""),
        (Gfx900, "v_mov_b32 v1, 0; s_cbranch_scc0 on; s_nop 4; on: v_mov_b32 v2, v1 row_shr:1", "error[hazard]@4"),
        (Gfx900, "v_mov_b32 v1, 0; s_nop 0; s_cbranch_scc0 on; s_nop 4; on: v_mov_b32 v2, v1 row_shr:1", ""),
        (Gfx900, "top: v_mov_b32 v2, v1 row_shr:1; v_mov_b32 v1, 0; s_cbranch_scc0 top", "error[hazard]@1"),
        (Gfx900, "ds_read_b32 v1, v0; v_mov_b32 v2, v1; v_mov_b32 v3, v1", "error[missing_wait]@2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn calls_are_followed() {
    let calling = |target, main: &str| {
        let call = ".macro call f; s_getpc_b64 s[20:21]; 1: s_add_u32 s20, s20, \\f - 1b; s_addc_u32 s21, s21, 0; s_swappc_b64 s[22:23], s[20:21]; .endm";
        let functions = "load: ds_read_b32 v1, v0; s_setpc_b64 s[22:23]; idle: s_setpc_b64 s[22:23]; use: v_add_u32 v2, v1, v1; s_setpc_b64 s[22:23]";
        body(target, &format!("{call}; s_branch main; {functions}; main: {main}; s_endpgm"))
    };
    expect(calling, &[
        (Gfx900, "call load; v_mov_b32 v2, v1", "error[missing_wait]@14"),
        (Gfx900, "call load; s_waitcnt lgkmcnt(0); call use", ""),
        (Gfx900, "call load; call use; call load; call use", "error[missing_wait]@11"),
        (Gfx900, "call use", "error[uninitialized]@11"),
        (Gfx900, "call use; v_mov_b32 v1, 0; call use", "warning[uninitialized]@11"),
        (Gfx900, "s_call_b64 s[22:23], load; v_mov_b32 v2, v1", "error[missing_wait]@14"),
        (Gfx900, "v_mov_b32 v1, 0; call idle; v_mov_b32 v2, v1; ds_read_b32 v1, v0; call idle", ""),
        (Gfx900, "s_cbranch_execz out; s_call_b64 s[22:23], main; out:", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn nothing_is_claimed_across_an_unknown_jump() {
    expect(body, &[
        (Gfx900, "ds_read_b32 v1, v0; s_swappc_b64 s[2:3], s[4:5]; v_add_u32 v2, v1, v9; s_endpgm", ""),
        (Gfx900, "ds_read_b32 v1, v0; s_setpc_b64 s[4:5]; v_add_u32 v2, v1, v9", ""),
        (Gfx900, "s_setpc_b64 s[4:5]; s_endpgm; ds_read_b32 v1, v0; v_mov_b32 v2, v1; s_endpgm", "error[missing_wait]@4"),
        (Gfx900, "s_cbranch_execz on; s_setpc_b64 s[4:5]; on: v_mov_b32 v2, v1; s_endpgm", "warning[uninitialized]@3"),
        (Gfx900, "v_mov_b32 v2, v1; s_setpc_b64 s[4:5]", "error[uninitialized]@1"),
        (Gfx900, "s_endpgm; ds_read_b32 v1, v0; v_mov_b32 v2, v1", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn falls_off_end() {
    expect(body, &[
        (Gfx803, "v_mov_b32 v1, 0", "error[falls_off_end]@1"),
        (Gfx803, "v_mov_b32 v1, 0; .p2align 6", "error[falls_off_end]@1"),
        (Gfx803, "v_mov_b32 v1, 0; .long 1, 2; s_endpgm", "error[falls_off_end]@1"),
        (Gfx803, "s_cbranch_execz out; s_endpgm; out:", "error[falls_off_end]@1"),
        (Gfx803, "top: v_mov_b32 v1, 0; s_cbranch_execz top", "error[falls_off_end]@2"),
        (Gfx803, "s_branch on; .long 1, 2; on: s_endpgm; .long 3", ""),
        (Gfx803, "top: s_branch top", ""),
        (Gfx803, "s_trap 2", ""),
    ]);
    expect(fragment, &[(Gfx803, "v_mov_b32 v1, 0", "")]);
}

#[test]
#[rustfmt::skip]
fn divergent_barrier() {
    const WARNING: &str = "warning[divergent_barrier]@4";
    expect(body, &[
        (Gfx900, "v_cmp_gt_u32 vcc, 64, v0; s_and_saveexec_b64 s[0:1], vcc; s_cbranch_execz on; s_barrier; on: s_endpgm", WARNING),
        (Gfx900, "v_readfirstlane_b32 s0, v0; s_cmp_eq_u32 s0, 0; s_cbranch_scc0 on; s_barrier; on: s_endpgm", WARNING),
        (Gfx900, "s_nop 0; top: v_add_u32 v0, 64, v0; v_cmp_gt_u32 vcc, 300, v0; s_barrier; s_cbranch_vccnz top; s_endpgm", WARNING),
        (Gfx900, "v_cmp_gt_u32 vcc, 64, v0; s_and_saveexec_b64 s[0:1], vcc; s_cbranch_execz on; s_nop 0; on: s_barrier; s_endpgm", ""),
        (Gfx900, "v_cmp_gt_u32 vcc, 64, v0; s_and_saveexec_b64 s[0:1], vcc; s_barrier; s_endpgm", ""),
        (Gfx900, "v_mov_b32 v1, s10; v_cmp_gt_u32 vcc, 64, v1; s_cbranch_vccz on; s_barrier; on: s_endpgm", ""),
        (Gfx900, "v_cmp_gt_u32 vcc, 64, v0; s_and_saveexec_b64 s[0:1], vcc; s_mov_b64 exec, s[0:1]; s_cbranch_execz on; s_barrier; on: s_endpgm", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn unused_compare() {
    expect(fragment, &[
        (Gfx803, "s_cmp_eq_u32 s0, 0; s_add_u32 s1, s1, 1; s_cbranch_scc1 on; on: s_endpgm", "warning[unused_compare]@1"),
        (Gfx803, "v_cmp_eq_u32 vcc, 0, v0; v_add_u32 v1, vcc, 1, v1; v_cndmask_b32 v1, v1, v2, vcc", "warning[unused_compare]@1"),
        (Gfx803, "s_cmp_eq_u32 s0, 0; s_mov_b32 s1, 1; s_cbranch_scc1 on; on: s_add_u32 s1, s1, 1", ""),
        (Gfx803, "s_cmp_eq_u32 s0, 0; s_cbranch_execz on; s_add_u32 s1, s1, 1; on: s_cselect_b32 s2, 1, 0", ""),
        (Gfx803, "v_cmpx_eq_u32 vcc, 0, v0; v_add_u32 v1, vcc, 1, v1", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_warning_hides_no_other_mistake() {
    expect(fragment, &[
        (Gfx900, "ds_read_b32 v1, v0; ds_write_b32 v0, v0; s_barrier // gcn: allow(barrier_without_wait); v_mov_b32 v2, v1", "warning[missing_wait]@4"),
        (Gfx900, "ds_read_b32 v1, v0; ds_write_b32 v0, v0; s_waitcnt lgkmcnt(1); s_barrier; v_mov_b32 v2, v1", "warning[barrier_without_wait]@4"),
        (Gfx900, "v_cmpx_eq_u32 vcc, 0, v0; global_store_dword v0, v0, s[0:1] // gcn: allow(hazard); v_mov_b32 v3, v2 row_shl:4", "warning[hazard]@3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn comments_allow_and_deny() {
    expect(fragment, &[
        (Gfx900, "ds_read_b32 v1, v0; v_mov_b32 v2, v1 // gcn: allow(missing_wait)", ""),
        (Gfx900, "ds_read_b32 v1, v0; v_mov_b32 v2, v1 // gcn: allow(hazard)", "error[missing_wait]@2"),
        (Gfx900, "v_mul_f32 v1, 2, v1 // gcn: deny(suspicious_literal)", "error[suspicious_literal]@1"),
    ]);
}
