//! What `insert` adds.

use gcn_asm::text::{self, Options};
use gcn_check::Insert;
use gcn_isa::Target::*;

use crate::{raw, source};

/// A statement that starts with `+` is left out, and must come back.
#[test]
#[rustfmt::skip]
fn the_weakest_waits_and_the_fewest_nops() {
    for (target, statements) in [
        (Gfx900, "ds_read_b32 v1, v0; ds_read_b32 v2, v0; +s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1; v_mov_b32 v3, v1; +s_waitcnt lgkmcnt(0); v_mov_b32 v3, v2"),
        (Gfx900, "top:; +s_waitcnt vmcnt(1); v_mov_b32 v3, v1; global_load_dword v1, v0, s[0:1]; global_store_dword v0, v3, s[0:1]; s_cbranch_scc0 top"),
        (Gfx900, "ds_write_b32 v0, v0; +s_waitcnt lgkmcnt(0); s_barrier"),
        (Gfx900, "ds_read_b32 v2, v0; v_mov_b32 v1, 0; +s_waitcnt lgkmcnt(0); +s_nop 0; v_add_u32 v3, v1, v2 row_shr:1"),
        (Gfx900, "v_readfirstlane_b32 s4, v0; +s_nop 3; v_readlane_b32 s8, v0, s4; global_load_dword v1, v0, s[4:5]"),
        (Gfx900, "ds_read_b32 v1, v0; +s_waitcnt lgkmcnt(0); s_setpc_b64 s[30:31]"),
        (Gfx900, "ds_read_b32 v1, v0; ds_read_b32 v2, v0; s_call_b64 s[2:3], f; ds_read_b32 v1, v0; s_call_b64 s[2:3], f; s_endpgm; f:; +s_waitcnt lgkmcnt(0); v_mov_b32 v3, v1; s_setpc_b64 s[2:3]"),
        (Gfx900, "s_call_b64 s[2:3], f; s_swappc_b64 s[2:3], s[4:5]; s_endpgm; f: ds_read_b32 v1, v0; +s_waitcnt lgkmcnt(0); s_setpc_b64 s[2:3]"),
        (Gfx701, "s_load_dword s4, s[0:1], 0; +s_waitcnt lgkmcnt(0); +s_mov_b64 vcc, vcc; s_cbranch_vccz on; on: s_endpgm"),
        (Gfx90a, "v_mfma_f32_32x32x2f32 a[0:15], v0, v0, 0; +s_nop 15; +s_nop 2; v_accvgpr_read_b32 v1, a3"),
    ] {
        let bare: Vec<_> = statements.split("; ").filter(|statement| !statement.starts_with('+')).collect();
        let inserting = Options { insert: Insert { waits: true, nops: true }, ..raw(target) };
        let mended = text::assemble(source(&bare.join("; ")), &inserting);
        assert_eq!(mended.diagnostics, [], "{statements}");
        let expected = text::assemble(source(&statements.replace('+', "")), &raw(target));
        let [mended, expected] = [mended, expected].map(|assembly| gcn_asm::disasm::raw(target, &assembly.output.unwrap().bytes));
        assert_eq!(mended, expected);
    }
}

#[test]
fn only_what_is_asked_for() {
    let statements = "ds_read_b32 v1, v0; v_mov_b32 v2, v1; v_mov_b32 v3, v2 row_shr:1";
    for (waits, left) in [(true, "error[hazard]@3"), (false, "error[missing_wait]@2")] {
        let options = Options { insert: Insert { waits, nops: !waits }, ..raw(Gfx900) };
        assert_eq!(crate::outline(&text::assemble(source(statements), &options).diagnostics), left);
    }
}
