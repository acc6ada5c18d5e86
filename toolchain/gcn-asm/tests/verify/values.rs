//! Known addresses, constants, and replayed loads.

use gcn_isa::Target::*;
use gcn_object::{Argument, Format, Pointee};

use crate::{assemble, ended, expect, fragment, standard};

#[test]
#[rustfmt::skip]
fn kernarg_bounds() {
    expect(ended, &[
        (Gfx803, "s_load_dword s0, s[6:7], 16", ""),
        (Gfx803, "s_load_dwordx4 s[0:3], s[6:7], 16", ""),
        (Gfx803, "s_load_dword s0, s[6:7], 20", "error[kernarg_bounds]@1"),
        (Gfx803, "s_load_dwordx8 s[16:23], s[6:7], 8", "error[kernarg_bounds]@1"),
        (Gfx701, "s_load_dword s0, s[6:7], 4", ""),
        (Gfx701, "s_load_dword s0, s[6:7], 8", "error[kernarg_bounds]@1"),
        (Gfx803, "s_mov_b32 s1, 64; s_load_dword s0, s[6:7], s1", "error[kernarg_bounds]@2"),
        (Gfx803, "s_add_u32 s2, s6, 16; s_addc_u32 s3, s7, 0; s_load_dword s0, s[2:3], 8", "error[kernarg_bounds]@3"),
        (Gfx900, "v_mov_b32 v1, 0; global_load_dword v2, v1, s[6:7] offset:32", "error[kernarg_bounds]@2"),
        (Gfx803, "s_load_dwordx2 s[6:7], s[6:7], 0; s_waitcnt lgkmcnt(0); s_load_dword s0, s[6:7], 64", ""),
        (Gfx803, "s_load_dword s0, s[4:5], 32", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn lds_bounds() {
    expect(ended, &[
        (Gfx900, "v_mov_b32 v1, 252; ds_write_b32 v1, v0", ""),
        (Gfx900, "v_mov_b32 v1, 255; ds_write_b8 v1, v0", ""),
        (Gfx900, "v_mov_b32 v1, 252; ds_read_b64 v[2:3], v1", "error[lds_bounds]@2"),
        (Gfx900, "v_mov_b32 v1, 0; ds_read2_b32 v[2:3], v1 offset1:63", ""),
        (Gfx900, "v_mov_b32 v1, 0; ds_read2_b32 v[2:3], v1 offset1:64", "error[lds_bounds]@2"),
        (Gfx900, "v_mov_b32 v1, 0; ds_write2st64_b32 v1, v0, v0 offset1:1", "error[lds_bounds]@2"),
        (Gfx900, "v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0 offset:256", "error[lds_bounds]@2"),
        (Gfx900, "v_mov_b32 v1, -256; ds_write_b32 v1, v0 offset:256", ""),
        (Gfx900, "v_sub_u32 v1, 0, v0; ds_write_b8 v1, v0 offset:256", ""),
        (Gfx900, "v_mov_b32 v1, 512; ds_bpermute_b32 v2, v1, v0", ""),
        (Gfx900, "v_mov_b32 v1, 512; s_cbranch_execz on; v_mov_b32 v1, 0; on: ds_write_b32 v1, v0", ""),
        (Gfx900, "v_mov_b32 v1, 0; s_mov_b64 exec, 1; v_mov_b32 v1, 512; s_not_b64 exec, exec; ds_write_b32 v1, v0", ""),
    ]);
    let mut growing = standard(Gfx900, Format::HsaV4);
    growing.lay_out(Format::HsaV4, vec![Argument::local("more", Pointee::VOID)], false);
    let far = "v_mov_b32 v1, 512; ds_write_b32 v1, v0; s_endpgm";
    assert_eq!(assemble(Gfx900, Format::HsaV4, &growing, far).diagnostics, []);
}

#[test]
#[rustfmt::skip]
fn read_only() {
    let loaded = |target, statements: &str| {
        ended(target, &format!("s_load_dwordx4 s[16:19], s[6:7], 0; s_waitcnt lgkmcnt(0); {statements}"))
    };
    expect(loaded, &[
        (Gfx900, "global_store_dword v0, v0, s[16:17]", "error[read_only]@3"),
        (Gfx900, "global_atomic_add v0, v0, s[16:17]", "error[read_only]@3"),
        (Gfx900, "global_store_dword v0, v0, s[18:19]", ""),
        (Gfx803, "v_mov_b32 v3, s17; v_add_u32 v2, vcc, s16, v0; v_addc_u32 v3, vcc, 0, v3, vcc; flat_store_dword v[2:3], v0", "error[read_only]@6"),
        (Gfx803, "s_mov_b64 s[0:1], s[16:17]; buffer_store_dword v0, v0, s[0:3], 0 offen", "error[read_only]@4"),
        (Gfx900, "s_cbranch_execz on; s_mov_b64 s[16:17], s[18:19]; on: global_store_dword v0, v0, s[16:17]", ""),
        (Gfx900, "s_sub_u32 s0, s18, s16; v_mov_b32 v1, s0; global_store_dword v1, v0, s[16:17]", ""),
        (Gfx803, "v_mov_b32 v2, s18; v_mov_b32 v3, s19; s_and_saveexec_b64 s[0:1], 1; v_mov_b32 v2, s16; s_andn2_b64 exec, s[0:1], exec; flat_store_dword v[2:3], v0", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn suspicious_literal() {
    const WARNING: &str = "warning[suspicious_literal]@1";
    expect(fragment, &[
        (Gfx900, "v_mul_f32 v1, 2, v1", WARNING),
        (Gfx900, "v_mul_f32 v1, -1, v1", WARNING),
        (Gfx900, "v_add_f32 v1, 100, v1", WARNING),
        (Gfx900, "v_add_f16 v1, 100, v1", WARNING),
        (Gfx900, "v_madak_f32 v1, v1, v2, 3", WARNING),
        (Gfx900, "v_add_f64 v[0:1], v[0:1], 1", WARNING),
        (Gfx900, "v_add_u16 v1, 2.0, v2", WARNING),
        (Gfx900, "s_and_b64 s[2:3], s[4:5], -256", WARNING),
        (Gfx900, "s_ashr_i64 s[2:3], 0x80000000, 1", WARNING),
        (Gfx900, "v_mul_f32 v1, 2.0, v1; v_mul_f32 v1, 0, v1; v_mul_f32 v1, 0x40490fdb, v1; v_add_f16 v1, 5.9604644775390625e-08, v1", ""),
        (Gfx900, "v_ldexp_f32 v1, v1, 2; v_cmp_class_f32 vcc, v1, 3; v_cndmask_b32 v1, 1, v1, vcc; v_cvt_f32_u32 v1, 7", ""),
        (Gfx900, "s_and_b64 s[2:3], s[4:5], -16; s_and_b64 s[2:3], s[4:5], 0xffffff00", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn xnack_replay() {
    expect(ended, &[
        (Gfx900, "s_load_dwordx2 s[6:7], s[6:7], 0", "warning[xnack_replay]@1"),
        (Gfx900, "global_load_dword v0, v0, s[4:5]", "warning[xnack_replay]@1"),
        (Gfx900, "s_load_dword s0, s[4:5], 0; s_load_dword s4, s[6:7], 0", "warning[xnack_replay]@2"),
        (Gfx900, "s_load_dword s0, s[4:5], 0; s_nop 0; s_load_dword s4, s[6:7], 0", ""),
        (Gfx900, "global_load_dword v1, v0, s[4:5]; global_store_dword v0, v0, s[4:5]", "warning[xnack_replay]@2"),
        (Gfx900, "global_load_dword v1, v0, s[4:5]; global_store_dword v0, v0, s[4:5] offset:4", ""),
        (Gfx900, "global_store_dword v0, v0, s[4:5]; global_load_dword v1, v0, s[4:5]", ""),
        (Gfx900, "ds_read_b32 v0, v0", ""),
        (Gfx803, "s_load_dwordx2 s[6:7], s[6:7], 0", ""),
    ]);
    expect(fragment, &[(Gfx900, "s_load_dwordx2 s[6:7], s[6:7], 0", "")]);
}
