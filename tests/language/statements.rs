//! Each form against the plain lines that it stands for, which the file assembler reads.

use gcn_asm::text::{Options, Source, assemble};
use gcn_runtime::Target;

use crate::caller::{block, block_in, unchecked};

fn plain(lines: &str) -> Vec<u8> {
    let levels = gcn_asm::verify::Levels::default().allow("all".parse().unwrap());
    let options = Options { target: Some(Target::Gfx900), raw: true, levels, ..Options::default() };
    let assembly =
        assemble(Source::new("plain.s", ".", lines.replace(" / ", "\n").into_bytes()), &options);
    assembly.output.unwrap_or_else(|| panic!("{:?}", assembly.diagnostics)).bytes
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (body, lines) in cases {
        let outcome = unchecked(body);
        assert_eq!(outcome.messages, [""; 0], "{body}");
        let listing = &outcome.kernel().binaries[0].listing;
        assert_eq!(outcome.code(), plain(lines), "{body}\n{listing}");
        assert_eq!(outcome.code(), plain(listing), "{body}\n{listing}");
    }
}

#[test]
fn statements_are_split_by_grammar() {
    check(&[
        ("s_barrier s_nop 0 done: s_endpgm", "s_barrier / s_nop 0 / s_endpgm"),
        ("s_nop\n1; s_nop 2;", "s_nop 1 / s_nop 2"),
        ("s_branch done glc: s_nop 0 done: s_branch glc", "s_branch 1 / s_nop 0 / s_branch -2"),
        (
            "flat_load_dword v0, v[0:1] glc slc: s_branch slc",
            "flat_load_dword v0, v[0:1] glc / s_branch -1",
        ),
        ("loop: s_branch loop .L1: s_branch .L1 .long 1", "s_branch -1 / s_branch -1 / .long 1"),
        (
            "v_mov_b32 v0, v1 .long (2) .p2align 4 s_endpgm",
            "v_mov_b32 v0, v1 / .long 2 / .p2align 4 / s_endpgm",
        ),
        ("s_waitcnt vmcnt(1) & lgkmcnt(2), expcnt(3)", "s_waitcnt vmcnt(1) lgkmcnt(2) expcnt(3)"),
        ("V_MOV_B32 v0, 1 /// prose\n s_nop 0", "v_mov_b32 v0, 1 / s_nop 0"),
        ("v_add_f32 v0, -|v1|, |v2| mul:2 clamp", "v_add_f32 v0, -|v1|, |v2| clamp mul:2"),
    ]);
}

#[test]
fn lets_take_free_aligned_registers_until_their_block_ends() {
    check(&[
        ("let a, b: vgpr; v_mov_b32 a, b", "v_mov_b32 v1, v2"),
        (
            "let a: sgpr; let p: sgpr[2]; let q: sgpr[4]; s_load_dwordx4 q, p, a",
            "s_load_dwordx4 s[16:19], s[12:13], s11",
        ),
        (
            "{ let a: vgpr; v_mov_b32 a, 0 } let b: vgpr; v_mov_b32 b, 1",
            "v_mov_b32 v1, 0 / v_mov_b32 v1, 1",
        ),
        ("let a: vgpr; let b = a; let a: vgpr; v_mov_b32 a, b", "v_mov_b32 v2, v1"),
        ("let a: vgpr; v_mov_b32 a, v1 if gfx < 7 { v_mov_b32 v2, 0 }", "v_mov_b32 v3, v1"),
        ("let a: vgpr; for i in 1..3 { v_mov_b32 v[i], a }", "v_mov_b32 v1, v3 / v_mov_b32 v2, v3"),
        ("let a: vgpr; v_mov_b32 a, local_id_z", "v_mov_b32 v3, v2"),
        ("let mut p: sgpr[4]; s_mov_b64 p[2..], p[..2]", "s_mov_b64 s[14:15], s[12:13]"),
        ("let p = s[10:13]; s_mov_b64 p[2:3], p[0..2]", "s_mov_b64 s[12:13], s[10:11]"),
        (
            "let a: lds[u8; 1]; let b: lds[[f32; 2]; 3]; let c: lds[u8; 1]; ds_read_b32 v0, v0 offset:b + c",
            "ds_read_b32 v0, v0 offset:64",
        ),
    ]);
}

#[test]
fn declared_names_shadow_built_in_ones() {
    check(&[
        ("let acc: vgpr[4]; v_mov_b32 acc[1], acc[3]", "v_mov_b32 v2, v4"),
        ("let offset = 8; ds_read_b32 v0, v0 offset:offset", "ds_read_b32 v0, v0 offset:8"),
        ("let clamp: vgpr; v_add_f32 clamp, clamp, clamp clamp", "v_add_f32 v1, v1, v1 clamp"),
        ("let n: sgpr; s_load_dword n, arg(n)", "s_load_dword s11, s[6:7], 0"),
        ("let row: vgpr; row: v_mov_b32 row, 0 s_branch row", "v_mov_b32 v1, 0 / s_branch -2"),
        (
            "let acc0, a1, shared_base: vgpr; v_add_f32 acc0, a1, shared_base",
            "v_add_f32 v1, v2, v3",
        ),
        (
            "macro m(x) { load_arg!(s0, x) } m!(len(x))",
            "s_load_dword s0, s[6:7], 16 / s_waitcnt lgkmcnt(0)",
        ),
        ("macro dbg(x) { s_nop x } dbg!(3)", "s_nop 3"),
    ]);
}

#[test]
fn loops_and_conditions_run_at_assembly_time() {
    check(&[
        ("for i in 1..=2 { s_nop i } for _ in 5..5 { s_nop 9 }", "s_nop 1 / s_nop 2"),
        ("for i in (0..5).step_by(2).rev() { s_nop i }", "s_nop 4 / s_nop 2 / s_nop 0"),
        ("for i in (0..4).rev().step_by(2) { s_nop i }", "s_nop 3 / s_nop 1"),
        ("for r in [s1, vcc_lo] { s_mov_b32 r, 0 }", "s_mov_b32 s1, 0 / s_mov_b32 vcc_lo, 0"),
        (
            "for i in 0..2 { const TWICE: u32 = 2 * i; next: s_nop TWICE s_branch next }",
            "s_nop 0 / s_branch -2 / s_nop 2 / s_branch -2",
        ),
        (
            "if target == fiji { v_unheard_of } else if format == hsa && gfx >= 9 { s_nop 1 } else { s_nop 2 }",
            "s_nop 1",
        ),
        ("s_branch end if gfx == 9 { s_nop 0 end: } else { end: }", "s_branch 1 / s_nop 0"),
        ("{ again: s_branch again } { again: s_branch again }", "s_branch -1 / s_branch -1"),
        (
            "s_mov_b32 s0, if gfx < 9 { 1 } else { 2 } if gfx == 9 { s_nop 0 }",
            "s_mov_b32 s0, 2 / s_nop 0",
        ),
        ("for x in [2.5, -1.5].iter() { s_nop x.abs().ceil().powi(2) as u8 }", "s_nop 9 / s_nop 4"),
        (
            "for k in 1..3 { let angle = k as f64 * std::f64::consts::PI / 6.0; .float angle.sin(), angle.cos() }",
            ".float 0.5, 0.8660254, 0.8660254, 0.5",
        ),
        (".float 3f32.exp2().log2(), 2f32.ln().exp(), 9f32.powf(0.5)", ".float 3.0, 2.0, 3.0"),
        ("for x in &[0X10, 2] { s_nop x }", "s_nop 16 / s_nop 2"),
        ("s_nop LATER const LATER: u32 = 1 << 2;", "s_nop 4"),
    ]);
}

#[test]
fn macros_take_whole_values_and_keep_their_names_private() {
    check(&[
        ("macro m(x) { s_nop x * 2 } m!(1 + 2)", "s_nop 6"),
        (
            "macro m(op, x) { op v0, x, v1 op v2, -x, v1 } m!(v_add_f32, -v3)",
            "v_add_f32 v0, -v3, v1 / v_add_f32 v2, v3, v1",
        ),
        ("macro m(x) { let t: vgpr; v_mov_b32 t, x } let t: vgpr; m!(t)", "v_mov_b32 v2, v1"),
        (
            "macro m(out) { s_branch done s_branch out done: } m!(done) m!(done) done:",
            "s_branch 1 / s_branch 2 / s_branch 1 / s_branch 0",
        ),
        ("macro down(n) { if n > 0 { s_nop n down!(n - 1) } } down!(2)", "s_nop 2 / s_nop 1"),
        (
            "macro m(place) { s_load_dword s0, place } m!(len(x)) m!(arg(x) + 4)",
            "s_load_dword s0, s[6:7], 16 / s_load_dword s0, s[6:7], 12",
        ),
        ("let r = 1; macro m() { s_nop r } { let r = 2; m!() }", "s_nop 1"),
    ]);
}

#[test]
fn a_shared_macro_reaches_the_kernels_names() {
    let source = "macro leave() { s_cmp_eq_u32 count, LIMIT s_cbranch_scc1 done }
        #[kernel(targets = gfx900)] fn k() { const LIMIT: u32 = 3; let count = group_id_x; leave!() done: s_endpgm }";
    assert_eq!(block(source).code(), plain("s_cmp_eq_u32 s10, 3 / s_cbranch_scc1 0 / s_endpgm"));
}

#[test]
fn a_length_in_any_branch_is_passed_to_every_binary() {
    let outcome = unchecked("macro m(slice) { s_load_dword s0, len(slice) } if gfx == 6 { m!(x) }");
    assert!(outcome.kernel().arguments[1].passes_len);
    assert!(!unchecked("s_load_dwordx2 s[0:1], arg(x)").kernel().arguments[1].passes_len);
}

#[test]
fn an_included_file_may_be_saved_in_any_way() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("lib/a.gcn", b"\xef\xbb\xbfinclude \"b.gcn\";\r\n// don't \xe9\r\nmacro m() {\r\n s_nop\xc2\xa0N; // one\r\n}\r\n");
    write(
        "lib/b.gcn",
        b"include \"a.gcn\"; /* /* nested */ */ const N: u32 = (2.5e0 * 2.) as u32;",
    );
    let outcome = block_in(
        folder.path(),
        "include \"lib/a.gcn\"; #[kernel(targets = gfx900)] fn k() { m!() s_endpgm }",
    );
    assert_eq!((outcome.code(), outcome.expansion.files.len()), (plain("s_nop 5 / s_endpgm"), 2));
}

#[test]
fn the_documentation_shows_arguments_and_resources() {
    let outcome = unchecked("s_load_dword s20, len(x) v_mov_b32 v39, 0");
    for row in [
        "| `x` | `&[f32]` | a pointer to read through, and its length |",
        "| `gfx900` | `hsa_v4` | 25 | 40 | 0 | 0 | 0 | 0 | 6 | VGPRs |",
    ] {
        assert!(outcome.kernel().documentation.contains(row), "{}", outcome.kernel().documentation);
    }
}
