//! Registers that are unwritten or past the header's count, and the header's other limits.

use gcn_isa::Target::{self, *};
use gcn_object::{Format, Header, Kernel};

use crate::{assemble, ended, expect, outline, standard};

#[test]
#[rustfmt::skip]
fn uninitialized() {
    expect(ended, &[
        (Gfx803, "v_mov_b32 v1, v5", "error[uninitialized]@1"),
        (Gfx803, "v_mov_b32 v1, v5; v_mov_b32 v2, v5", "error[uninitialized]@1"),
        (Gfx803, "v_mac_f32 v1, v0, v0", "error[uninitialized]@1"),
        (Gfx803, "s_cselect_b32 s0, 1, 0", "error[uninitialized]@1"),
        (Gfx803, "v_cndmask_b32 v1, v0, v0, vcc", "error[uninitialized]@1"),
        (Gfx900, "scratch_load_dword v1, v0, off", "error[uninitialized]@1"),
        (Gfx803, "v_lshlrev_b64 v[2:3], 2, v[0:1]", "warning[uninitialized]@1"),
        (Gfx803, "s_cbranch_execz on; v_mov_b32 v1, 0; on: v_mov_b32 v2, v1", "warning[uninitialized]@3"),
        (Gfx803, "top: v_add_f32 v1, v1, v0; s_cbranch_execz top", "warning[uninitialized]@1"),
        (Gfx803, "v_mov_b32 v1, v5; v_mov_b32 v1, 0", "warning[uninitialized]@1"),
        (Gfx803, "v_mov_b32 v1, v5; v_mov_b32 v1, v5", "warning[uninitialized]@1"),
        (Gfx803, "v_mov_b32 v1, v5; v_mov_b32 v1, v5; v_mov_b32 v2, v1", "warning[uninitialized]@1 error[uninitialized]@2"),
        (Gfx803, "v_mov_b32 v1, v5; s_mov_b64 exec, 1; v_mov_b32 v1, 0", "error[uninitialized]@1"),
        (Gfx803, "v_mov_b32 v1, v5; s_cbranch_execz on; v_mov_b32 v1, 0; on: v_mov_b32 v2, v1", "error[uninitialized]@1"),
        (Gfx803, "v_add_u32 v1, vcc, v5, v0; v_cndmask_b32 v1, 0, v0, vcc", "error[uninitialized]@1"),
        (Gfx900, "v_not_b32 v1, v1; ds_write_b32 v0, v0", "warning[uninitialized]@1"),
        (Gfx900, "v_not_b32 v1, v1; ds_write_b32 v0, v1", "error[uninitialized]@1"),
        (Gfx900, "v_not_b32 v2, v1; ds_write_b32 v0, v0", "error[uninitialized]@1"),
        (Gfx803, "v_mov_b32 v1, s8; v_mov_b32 v1, v0; s_mov_b64 s[0:1], exec", ""),
        (Gfx803, "v_xor_b32 v1, v1, v1; s_sub_u32 s20, s20, s20; v_and_b32 v2, 0, v2", ""),
        (Gfx803, "v_writelane_b32 v1, s0, 0; v_readlane_b32 s1, v1, 0", ""),
        (Gfx803, "v_mov_b32 v1, v0 row_shr:1", ""),
        (Gfx803, "v_mov_b32 v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE", ""),
        (Gfx900, "ds_read_u16_d16_hi v1, v0", ""),
        (Gfx803, "s_mov_b32 m0, 2; v_movreld_b32 v4, v0; v_mov_b32 v1, v6; v_movrels_b32 v1, v2", ""),
        (Gfx900, "s_set_gpr_idx_on s0, gpr_idx(DST); v_mov_b32 v4, v0; s_set_gpr_idx_off; v_mov_b32 v1, v6", ""),
    ]);
    let help = ended(Gfx803, "v_mov_b32 v2, v1").remove(0).help.unwrap();
    assert!(help.contains("`local_id_y`"), "{help}");
}

#[test]
#[rustfmt::skip]
fn m0_unset() {
    expect(ended, &[
        (Gfx803, "ds_write_b32 v0, v0", "error[m0_unset]@1"),
        (Gfx701, "s_cbranch_execz on; s_mov_b32 m0, -1; on: ds_write_b32 v0, v0", "error[m0_unset]@3"),
        (Gfx803, "v_movrels_b32 v1, v0", "error[m0_unset]@1"),
        (Gfx900, "s_movrels_b32 s1, s0", "error[m0_unset]@1"),
        (Gfx900, "buffer_load_dword v0, s[0:3], 0 offen lds", "error[m0_unset]@1"),
        (Gfx803, "s_mov_b32 m0, -1; ds_write_b32 v0, v0", ""),
        (Gfx803, "ds_swizzle_b32 v1, v0 offset:31; ds_bpermute_b32 v2, v0, v0", ""),
        (Gfx900, "ds_write_b32 v0, v0", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn register_budget() {
    expect(ended, &[
        (Gfx803, "v_mov_b32 v15, 0; s_mov_b32 s31, 0", ""),
        (Gfx803, "v_mov_b32 v16, 0; v_mov_b32 v17, 0", "error[register_budget]@1"),
        (Gfx803, "s_mov_b64 vcc, 0; s_mov_b32 s29, 0", ""),
        (Gfx803, "s_mov_b64 vcc, 0; s_mov_b32 s30, 0", "error[register_budget]@2"),
        (Gfx900, "s_mov_b32 s28, 0", "error[register_budget]@1"),
        (Gfx90a, "v_accvgpr_write_b32 a0, 0", "error[register_budget]@1"),
    ]);
    let found = ended(Gfx900, "s_mov_b32 s28, 0").remove(0);
    assert!(found.message.ends_with("the last 4 are for vcc and xnack_mask"), "{found}");
    assert!(found.help.unwrap().starts_with("declare 33 SGPRs"));
}

fn with(target: Target, format: Format, change: impl Fn(&mut Header)) -> Kernel {
    let mut kernel = standard(target, format);
    change(&mut kernel.header);
    kernel
}

#[test]
fn vgprs_may_fill_the_unified_file_if_no_agpr_is_used() {
    let kernel = with(Gfx90a, Format::HsaV4, |header| header.agprs = 16);
    let said =
        |statements| outline(&assemble(Gfx90a, Format::HsaV4, &kernel, statements).diagnostics);
    assert_eq!(said("v_mov_b32 v31, 0; s_endpgm"), "");
    assert_eq!(said("v_mov_b32 v32, 0; s_endpgm"), "error[register_budget]@1");
    assert_eq!(
        said("v_mov_b32 v16, 0; v_accvgpr_write_b32 a0, 0; s_endpgm"),
        "error[register_budget]@1"
    );
}

#[test]
fn unportable() {
    let said = |format, lds, statements| {
        let kernel = with(Gfx803, format, |header| (header.lds, header.gds) = (lds, 0));
        outline(&assemble(Gfx803, format, &kernel, statements).diagnostics)
    };
    assert_eq!(said(Format::Amdcl2, 32769, "s_endpgm"), "warning[unportable]@1");
    assert_eq!(said(Format::Amdcl2, 32768, "s_endpgm"), "");
    assert_eq!(said(Format::HsaV4, 65536, "s_endpgm"), "");
    let gds = "s_mov_b32 m0, 256; s_nop 0; ds_add_u32 v0, v0 gds; s_endpgm";
    assert_eq!(said(Format::HsaV2, 0, gds), "error[lds_bounds]@3 warning[unportable]@3");
}

#[test]
fn occupancy() {
    let kernel = with(Gfx900, Format::HsaV4, |header| (header.vgprs, header.lds) = (70, 20_000));
    assert_eq!(gcn_check::occupancy(Gfx900, &kernel, 3), None);
    let help = gcn_check::occupancy(Gfx900, &kernel, 4).unwrap().help;
    assert_eq!(help, "give up 6 of the 70 VGPRs, and give up 3616 of the 20000 bytes of LDS");
    assert!(gcn_check::occupancy(Gfx900, &kernel, 11).unwrap().help.contains("at most 10"));
}
