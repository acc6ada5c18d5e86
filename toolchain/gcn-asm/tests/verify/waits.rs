//! The counters.

use gcn_isa::Target::{self, *};

use crate::{body, expect, fragment};

/// The wait that the first diagnostic asks for, or the empty string.
fn demanded(target: Target, statements: &str) -> String {
    let found = fragment(target, statements);
    let help = found.first().map_or("``", |found| found.help.as_deref().expect(&found.message));
    help.split('`').nth(1).unwrap().trim_start_matches("s_waitcnt ").to_owned()
}

#[test]
#[rustfmt::skip]
fn the_weakest_wait_is_asked_for_and_suffices() {
    let two = "global_load_dword v1, v0, s[0:1]; global_load_dword v2, v0, s[0:1]";
    for (target, before, user, wait) in [
        (Gfx900, two, "v_mov_b32 v3, v1", "vmcnt(1)"),
        (Gfx900, two, "v_mov_b32 v3, v2", "vmcnt(0)"),
        (Gfx900, two, "v_add_u32 v3, v1, v2", "vmcnt(0)"),
        (Gfx900, two, "v_mov_b32 v1, 0", "vmcnt(1)"),
        (Gfx900, two, "ds_read_b32 v1, v0", "vmcnt(1)"),
        (Gfx900, "global_load_dword v1, v0, s[0:1]; global_store_dword v0, v0, s[0:1]", "v_mov_b32 v3, v1", "vmcnt(1)"),
        (Gfx900, "global_load_dwordx4 v[4:7], v0, s[0:1]; s_waitcnt lgkmcnt(0)", "v_mov_b32 v3, v6", "vmcnt(0)"),
        (Gfx900, "buffer_atomic_add v1, off, s[0:3], 0 glc", "v_mov_b32 v3, v1", "vmcnt(0)"),
        (Gfx900, "ds_read_b32 v1, v0; ds_write_b32 v0, v0; s_load_dword s4, s[0:1], 0", "v_mov_b32 v3, v1", "lgkmcnt(1)"),
        (Gfx900, "ds_read_b32 v1, v0; ds_read_b32 v2, v0 gds", "v_mov_b32 v3, v1", "lgkmcnt(0)"),
        (Gfx900, "ds_bpermute_b32 v1, v0, v0", "v_mov_b32 v3, v1", "lgkmcnt(0)"),
        (Gfx900, "s_load_dword s6, s[4:5], 0; s_load_dword s7, s[4:5], 4; s_waitcnt lgkmcnt(1)", "v_mov_b32 v1, s6", "lgkmcnt(0)"),
        (Gfx900, "s_load_dword s6, s[4:5], 0", "s_load_dword s6, s[4:5], 4", "lgkmcnt(0)"),
        (Gfx900, "s_memtime s[2:3]", "s_mov_b32 s4, s3", "lgkmcnt(0)"),
        (Gfx900, "s_load_dword s6, s[4:5], 0; global_load_dword v1, v0, s[0:1]", "v_add_u32 v1, s6, v1", "vmcnt(0) lgkmcnt(0)"),
        (Gfx900, "flat_load_dword v1, v[8:9]; flat_load_dword v2, v[8:9]", "v_mov_b32 v3, v1", "vmcnt(0) lgkmcnt(0)"),
        (Gfx900, "global_load_dword v1, v0, s[0:1]; flat_load_dword v2, v[8:9]", "v_mov_b32 v3, v1", "vmcnt(0)"),
        (Gfx803, "flat_load_dword v1, v[8:9]; flat_load_dword v2, v[8:9]", "v_mov_b32 v3, v1", "vmcnt(1)"),
        (Gfx900, "buffer_load_dword v0, s[0:3], 0 offen lds; s_waitcnt lgkmcnt(0)", "ds_read_b32 v1, v0", "vmcnt(0)"),
        (Gfx900, "buffer_load_dword v0, s[0:3], 0 offen lds", "s_barrier", "vmcnt(0)"),
        (Gfx600, "buffer_store_dword v1, off, s[0:3], 0", "v_mov_b32 v1, 0", "expcnt(0)"),
        (Gfx600, "buffer_store_dword v1, off, s[0:3], 0; buffer_store_dword v2, off, s[0:3], 0", "v_mov_b32 v1, 0", "expcnt(1)"),
        (Gfx803, "ds_write_b32 v0, v1 gds", "v_mov_b32 v1, 0", "expcnt(0)"),
        (Gfx803, "exp mrt0 v0, v1, v2, v3", "v_mov_b32 v2, 0", "expcnt(0)"),
        (Gfx900, "ds_write_b32 v0, v0; ds_read_b32 v1, v0", "s_barrier", "lgkmcnt(1)"),
        (Gfx90a, "global_load_dword a1, v0, s[0:1]", "v_accvgpr_read_b32 v1, a1", "vmcnt(0)"),
    ] {
        assert_eq!(demanded(target, &format!("{before}; {user}")), wait, "{before}; {user}");
        assert_eq!(demanded(target, &format!("{before}; s_waitcnt {wait}; {user}")), "", "{before}; {user}");
    }
}

#[test]
#[rustfmt::skip]
fn what_needs_no_wait() {
    expect(fragment, &[
        (Gfx900, "global_load_dword v1, v0, s[0:1]; buffer_load_dword v1, off, s[0:3], 0", ""),
        (Gfx900, "ds_read_u16_d16 v1, v0; ds_read_u16_d16_hi v1, v0", ""),
        (Gfx900, "global_load_dword v1, v0, s[0:1]; v_mov_b32 v0, 0; s_mov_b32 s0, 0", ""),
        (Gfx900, "buffer_atomic_add v1, off, s[0:3], 0; v_mov_b32 v3, v1", ""),
        (Gfx701, "buffer_store_dword v1, off, s[0:3], 0; v_mov_b32 v1, 0", ""),
        (Gfx600, "buffer_store_dword v1, off, s[0:3], 0; s_waitcnt vmcnt(0); v_mov_b32 v1, 0", ""),
        (Gfx900, "ds_read_b32 v1, v0; s_barrier", ""),
        (Gfx90a, "ds_read_b32 v3, v0; v_pk_add_f32 v[4:5], v[2:3], v[4:5] op_sel_hi:[0,1]", ""),
        (Gfx900, "buffer_load_dword v0, s[0:3], 0 offen lds; buffer_load_dword v0, s[0:3], 0 offen lds; s_waitcnt vmcnt(1); ds_read_b32 v1, v0", ""),
    ]);
}

#[test]
fn a_full_counter_has_retired_the_oldest() {
    let stores = |target, count| {
        let store = format!(".rept {count}; buffer_store_dword v0, off, s[0:3], 0; .endr");
        demanded(
            target,
            &format!("buffer_load_dword v1, off, s[0:3], 0; {store}; v_mov_b32 v2, v1"),
        )
    };
    assert_eq!([14, 15].map(|count| stores(Gfx803, count)), ["vmcnt(14)", ""]);
    assert_eq!([15, 62, 63].map(|count| stores(Gfx900, count)), ["vmcnt(15)", "vmcnt(62)", ""]);
}

#[test]
#[rustfmt::skip]
fn a_flat_load_is_judged_by_its_address() {
    let load = |target, high: &str| {
        let start = "s_load_dwordx2 s[0:1], s[6:7], 0; s_waitcnt lgkmcnt(0)";
        body(target, &format!("{start}; {high}; flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(0); v_mov_b32 v4, v1; s_endpgm"))
    };
    expect(load, &[
        (Gfx900, "v_mov_b32 v2, s0; v_mov_b32 v3, s1", ""),
        (Gfx803, "v_mov_b32 v2, v0; v_mov_b32 v3, s1", ""),
        (Gfx900, "v_mov_b32 v2, v0; v_mov_b32 v3, s1", "warning[missing_wait]@7"),
        (Gfx900, "s_mov_b64 s[0:1], src_shared_base; v_mov_b32 v2, v0; v_mov_b32 v3, s1", "error[missing_wait]@8"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_scalar_load_spoils_vccz_before_gfx8() {
    let code = "v_cmp_eq_u32 vcc, 0, v0; s_load_dword s4, s[0:1], 0; s_cbranch_vccz end; end: s_endpgm";
    expect(fragment, &[(Gfx701, code, "warning[hazard]@3"), (Gfx803, code, "")]);
}

#[test]
fn the_message_names_use_cause_and_fix() {
    let found = fragment(Gfx900, "ds_read_b64 v[2:3], v0; ds_read_b32 v4, v0; v_mov_b32 v1, v3");
    let expected = "\
`v_mov_b32` reads `v3` while its load may still be pending
 --> test.s:3:1
3 | v_mov_b32 v1, v3
  | ^^^^^^^^^^^^^^^^
note: `ds_read_b64` is issued here
 --> test.s:1:1
1 | ds_read_b64 v[2:3], v0
  | ^^^^^^^^^^^^^^^^^^^^^^
help: put `s_waitcnt lgkmcnt(1)` before this instruction; the one later operation may stay pending";
    assert_eq!(found[0].to_string(), expected);
}
