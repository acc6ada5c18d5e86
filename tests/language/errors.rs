//! Each mistake gives one message, on its token. `ui-tests` shows how rustc prints them.

use crate::caller::{Outcome, block, block_in, unchecked};

/// Each case is a source, and how its only message starts.
#[track_caller]
pub(crate) fn check(assemble: impl Fn(&str) -> Outcome, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(source, start)| match &assemble(source).messages[..] {
        [only] if only.starts_with(start) => None,
        other => Some(format!("{source:.200}\n    {other:.400?}\n")),
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn in_statements() {
    check(
        unchecked,
        &[
            (
                "v_mvo_b32 v0, v1 s_endpgm",
                "v_mvo_b32: unknown instruction `v_mvo_b32`\nhelp: did you mean `v_mov_b32`?",
            ),
            ("v_mov_b32 v0 v1 s_endpgm", "v1: expected a comma"),
            ("v_mov_b32 v0, s_endpgm", ",: expected an operand"),
            (
                "ds_read_b32 v0, v1 ofset:16 s_endpgm",
                "ofset: unknown modifier `ofset`\nhelp: did you mean `offset`?",
            ),
            ("ds_read_b32 v0, v1 offset:65536", "65536: 65536 is out of range"),
            ("flat_load_dword v0, v[0:1] glx s_endpgm", "glx: unknown"),
            ("s_waitcnt vmcnt(0) lkgmcnt(0) s_endpgm", "lkgmcnt: unknown"),
            ("s_nop 010", "010: `010` is decimal in Rust, but octal in LLVM"),
            ("s_nop 1 << 2 + 1", "2: Rust and LLVM disagree"),
            ("s_nop 1 == 1", "1: expected an operand, found a `bool`"),
            ("1: s_endpgm", "1: numeric labels are for files only"),
            ("s_branch 1f", "1f: numeric labels are for files only"),
            ("s_branch .", ".: a bare `.` is for files only"),
            ("s_endpgm 1", "1: `s_endpgm` takes no operand"),
            ("offset: s_endpgm", "offset: `offset` is a modifier"),
            (".set x, 1 s_endpgm", ".: `.set` is not a directive"),
            ("v_mov_b32 v256, 0", "v256: `v256` is not defined\nhelp: no target has a register"),
            ("v_mov_b32 v0, n", "n: `n` is an argument"),
            ("v_mov_b32 v0, SIZE", "SIZE: `SIZE` is not defined\nhelp: for a constant outside"),
            ("v_mov_b32 v0, arg(n)", "arg: `arg(n)` gives the base and the offset"),
            ("s_load_dword s0, arg(m)", "m: the kernel has no argument `m`"),
            ("s_load_dword s0, len(n)", "n: `n` is not a slice"),
            ("s_mov_b64 s[0:1], queue", "queue: `queue` is not loaded"),
            (".byte 256", "256: 256 does not fit in 8 bits"),
            (".byte 1 s_endpgm", "s_endpgm: the data before this instruction"),
            (".p2align 9", "9: a kernel itself is aligned to only 256"),
            ("#[allow(hazzard)] s_nop 0", "hazzard: unknown rule"),
            ("#[cfg(test)] s_nop 0", "#: `#[cfg]` is allowed on a `fn` only"),
        ],
    );
}

#[test]
fn in_declarations_with_none_at_their_uses() {
    check(
        unchecked,
        &[
            ("let v0: vgpr; s_endpgm", "v0: `v0` is a register"),
            ("let t: vreg; v_mov_b32 t, t", "vreg: `vreg` is not a kind of register"),
            ("let t: vgpr v_mov_b32 t, t", "vgpr: expected `;`"),
            ("let t: vgpr[0]; v_mov_b32 t, t", "0: a `let` takes from 1 to 256"),
            ("let t, u: agpr; v_mov_b32 t, u", "let: gfx900 has no AGPRs"),
            (
                "let t: vgpr[200]; let u: vgpr[100]; v_mov_b32 u[0], 0",
                "u: there is no room for 100 VGPRs: 55 of",
            ),
            ("let t = tpyo; v_mov_b32 t, t", "tpyo: `tpyo` is not defined"),
            ("let p: sgpr[2]; s_mov_b32 p[2], 0", "p: index 2 is out of range for `p`"),
            (
                "let p: sgpr[2]; s_mov_b32 p, 0",
                "p: expected 1 register, and `p` (s[12:13]) is 2\nhelp: did you mean `p[0]`",
            ),
            ("{ let t: vgpr; } v_mov_b32 t, 0", "t: `t` is not defined"),
            ("let tile: lds[f32; 16385];", "tile: `tile` ends at byte 65540"),
            ("const A: u8 = 256; s_nop A s_nop A", "256: 256 does not fit `u8`"),
            ("const A: f32 = 1; v_mov_b32 v0, A", "1: expected a float"),
            ("const A: u32 = B; const B: u32 = A; s_nop A", "A: `A` depends on itself"),
            ("const A: u32 = 1; const A: u32 = 2;", "A: `A` is defined twice"),
            ("const A: [u32; 2] = [1]; s_nop A[0]", "(..): expected 2 elements"),
            ("s_nop 1 / (2 - 2)", "1: this divides by zero"),
            (
                "for i in 0..const { 4 } { }",
                "const: expected an integer, found a value that only rustc knows",
            ),
            ("v_mad_u32_u24 v0, v0, const { 4 }, v0", "const: there is no room for a literal"),
        ],
    );
}

#[test]
fn in_labels_and_macros() {
    check(
        unchecked,
        &[
            ("s_branch dnoe done:", "dnoe: `dnoe` is not defined\nhelp: did you mean `done`?"),
            ("done: done:", "done: `done` is defined twice"),
            (
                "s_branch old if gfx < 9 { old: }",
                "old: the label `old` stands in a branch that is not taken",
            ),
            ("s_branch twin { twin: } { twin: }", "twin: several blocks define"),
            ("s_branch inner for _ in 0..1 { inner: }", "inner: `inner` is not defined"),
            ("here: s_mov_b32 s0, here", "here: a label's address is not known"),
            ("s_branch far .zero 131072 far:", "far: the target is 131076 bytes away"),
            ("macro m(a) { } m!(1, 2)", "m: `m!` takes 1 argument, not 2"),
            (
                "global_idx!(v0)",
                "global_idx: unknown macro `global_idx!`\nhelp: did you mean `global_id_x!`?",
            ),
            ("global_id_x(v0) s_endpgm", "global_id_x: `global_id_x` is a macro"),
            ("global_id_x!(s0)", "s0: expected 1 VGPR, and `s0` is 1 SGPR"),
            ("load_arg!(s0, x)", "s0: expected 2 SGPRs"),
            ("macro m(a) { s_nop a s_nop a } m!(tpyo)", "tpyo: `tpyo` is not defined"),
            (
                "macro inner() { v_mov_b32 t, 0 } macro outer() { let t: vgpr; inner!() } outer!()",
                "t: `t` is not defined\nnote: in this call of `inner!`",
            ),
            ("for i in 0..99 { s_nop 70000 + i }", "70000: 70000 is out of range"),
            ("assert!(gfx < 9, \"too {new}\")", "assert: assertion failed: too {new}"),
        ],
    );
}

#[test]
fn rust_that_is_written_by_habit() {
    check(
        unchecked,
        &[
            ("while gfx < 9 { s_nop 0 } s_endpgm", "while: a kernel's body has no `while`"),
            ("loop { s_nop 0 }", "loop: a kernel's body has no `loop`"),
            ("s_nop 0 return;", "return: a kernel's body has no `return`\nhelp: end the wave"),
            ("let i: vgpr; i += 1; s_endpgm", "i: a kernel has no assignments"),
            ("let p: vgpr[2]; p[0] = 1;", "p: a kernel has no assignments"),
            ("macro m(a, b) { } m(1, 2)", "m: `m` is not an instruction\nhelp: a macro is called"),
            ("macro m(a: u32) { s_nop a } m!(1)", ":: expected `,`, found `:`\nhelp: parameters"),
            ("for (i, x) in [1, 2] { s_nop i }", "(..): a loop has one variable"),
            ("let (a, b): vgpr; v_mov_b32 a, b", "(..): a `let` takes no pattern"),
            (
                "const K: &[u32] = &[1]; s_nop K[0]",
                "&: expected a type, found `&`\nhelp: a constant",
            ),
            ("let pair = (1, 2);", "(..): there are no tuples"),
            ("let k: u32 = 4; s_nop k", "u32: `u32` is not a kind of register\nhelp: a name for"),
            ("let a: vgpr, b: sgpr;", ",: the names of a `let` share one kind"),
            ("let tile: lds[256];", "256: expected a type, found `256`\nhelp: give the type"),
            ("if gfx >= 900 { s_nop 0 }", "900: `gfx` is the generation"),
            ("if gfx == gfx900 { }", "gfx900: `gfx900` is not defined\nhelp: write `target =="),
            ("s_mov_b64 VCC, 0", "VCC: `VCC` is not defined\nhelp: a register's name is in lower"),
            ("v_mov_b32 v1, thread_id", "thread_id: `thread_id` is not defined\nhelp: the ids"),
            (
                "s_mov_b32 s0, local_size_x",
                "local_size_x: `local_size_x` is not defined\nhelp: the workgroup's",
            ),
            ("s_mov_b64 s[4..], 0", "s: this range has no end"),
        ],
    );
    let kernel = "#[kernel(targets = gfx900)] fn k() { s_endpgm }";
    check(
        block,
        &[
            (&kernel.replace("fn", "unsafe extern \"C\" fn"), "unsafe: a kernel is a plain `fn`"),
            (&kernel.replace("k()", "k<const N: u32>()"), "<: a kernel cannot be generic"),
            (
                "use super::*;",
                "use: expected `fn`, `const`, `macro` or `include`, found `use`\nhelp: Rust's",
            ),
            (
                "const fn twice(x: u32) -> u32 { 2 * x }",
                "fn: the assembler cannot run a `const fn`",
            ),
            (&kernel.repeat(2), "k: `k` is defined twice"),
        ],
    );
}

#[test]
fn in_headers() {
    let kernel = |header: &str| block(&format!("#[kernel({header})] fn k() {{ s_endpgm }}"));
    check(
        kernel,
        &[
            ("", "kernel: the header names no targets"),
            ("target = [gfx900]", "target: unknown key `target`\nhelp: did you mean `targets`?"),
            ("targets = []", "(..): the list is empty"),
            ("targets = [gfx900, gfx1030]", "gfx1030: unknown target"),
            (
                "targets = [gfx600, gfx900], formats = [amdcl2]",
                "gfx600: none of the formats exists for gfx600",
            ),
            (
                "targets = [gfx90a], formats = [hsa, amdcl2]",
                "amdcl2: amdcl2 exists for none of the targets",
            ),
            (
                "targets = [gfx803], formats = [catalyst]",
                "catalyst: `catalyst` passes arguments too differently",
            ),
            (
                "targets = \"gfx906:xnack-\"",
                "\"gfx906:xnack-\": unknown target `gfx906:xnack-`\nhelp: name",
            ),
            ("targets = [gfx803], vgprs = 257", "257: `vgprs` is from 0 to 256"),
            (
                "targets = [gfx803, tonga], sgprs = 102",
                "102: `sgprs` is from 0 to 96 on gfx802, not 102\nnote: this concerns gfx802",
            ),
            (
                "targets = [gfx803], sgprs = 4",
                "4: the header declares 4 SGPRs, but a wave starts with 9",
            ),
            ("targets = [gfx803], vgprs = 4, vgprs = 8", "vgprs: `vgprs` is given twice"),
            ("targets = [gfx803], xnack = on", "on: gfx803 has no XNACK"),
            (
                "targets = [gfx803], workgroup_size = [64, 32]",
                "(..): a workgroup has from 1 to 1024",
            ),
            (
                "targets = [gfx803], user_sgprs = [kernargs]",
                "kernargs: `kernargs` is not a value of this key\nhelp: did you mean",
            ),
            ("targets = [gfx803], defines = [A = 1]", "defines: this key is for a file"),
            (
                "targets = [gfx803], source = \"k.s\"",
                "source: the kernel has both a file and a body",
            ),
            ("targets = [gfx803] vgprs = 4", "vgprs: expected `,`"),
        ],
    );
}

#[test]
fn in_signatures_and_argument_loads() {
    let kernel = |rest: &str| block(&format!("#[kernel(targets = [gfx803, gfx900])] fn k{rest}"));
    check(
        kernel,
        &[
            ("(n: usize) { s_load_dword s0, arg(n) s_endpgm }", "usize: a kernel cannot take"),
            ("(v: [f32; 5]) { s_endpgm }", "(..): a kernel cannot take"),
            ("(p: *mut f32) { s_endpgm }", "*: a kernel cannot take"),
            ("(a: u8, a: u8) { s_endpgm }", "a: the kernel has two arguments named `a`"),
            ("() -> u32 { s_endpgm }", "-: a kernel returns nothing"),
            ("();", "k: the kernel has no code"),
            ("(a: f32) { v_mov_b32 v1, a s_endpgm }", "a: `a` is an argument"),
            (
                "(s0: &[u8], queue: u8) { s_load_dword s1, len(s0) load_arg!(s20, queue) s_nop x s_endpgm }",
                "x: `x` is not defined",
            ),
            (
                "() { s_mov_b64 s[4:5], 0 global_id_x!(v1) s_endpgm }",
                "global_id_x: this reads `dispatch` (s[4:5]), which has been overwritten",
            ),
            ("(a: u8, b: u8) { s_load_dword s0, arg(b) s_endpgm }", "arg: this lies at byte 1"),
            (
                "(a: u32, v: [f32; 4]) { s_load_dwordx2 s[0:1], arg(a) s_endpgm }",
                "arg: this load covers several arguments",
            ),
            (
                "(a: u32) { s_mov_b32 kernarg[0], 0 s_load_dword s0, arg(a) s_endpgm }",
                "s_load_dword: `kernarg` may have been overwritten",
            ),
            (
                "() { s_mov_b32 m0, 4 s_nop 0 #[allow(unportable, lds_bounds)] ds_add_u32 v0, v0 gds s_endpgm }",
                "ds_add_u32: this uses GDS, which hsa_v4 cannot declare\nnote: this concerns hsa_v4",
            ),
        ],
    );
}

#[test]
fn a_signature_that_disagrees_with_a_file_names_the_argument() {
    let header = r#"#[kernel(targets = [gfx803], source = "tests/kernels/files/add.s")]"#;
    check(
        |rest| block(&format!("{header} fn add(bias: u8, weights: [f32; 4], {rest});")),
        &[
            (
                "x: &[f32], y: &mut [f32], n: f32",
                "n: `n` does not match the file, which declares `int n` here",
            ),
            ("x: &[f32], y: &mut [f32], n: u64", "n: `n` does not match"),
            ("x: &[f64], y: &mut [f32], n: u32", "x: `x` does not match"),
            ("x: u64, y: &mut [f32], n: u32", "x: `x` does not match"),
            (
                "x: &[f32], y: &[f32], n: u32",
                "y: `y` is a shared slice, and tests/kernels/files/add.s:",
            ),
            ("x: &[f32], y: &mut [f32]", "add: the signature lacks `n: i32`"),
            (
                "x: &[f32], y: &mut [f32], n: u32, more: u32",
                "more: the file's kernel has no argument for `more`",
            ),
        ],
    );
}

#[test]
fn a_key_that_a_files_header_overrules_gets_a_warning() {
    let kernel = |key: &str| {
        block(&format!(
            r#"#[kernel(targets = [gfx803], source = "tests/kernels/files/add.s", {key})]
            fn add(bias: u8, weights: [f32; 4], x: &[f32], y: &mut [f32], n: u32);"#
        ))
    };
    kernel("vgprs = 4, workgroup_size = 64, ieee = true, denormals = f64, group_ids = x").kernel();
    check(
        kernel,
        &[
            ("vgprs = 8", "8: this has no effect"),
            ("ieee = false", "false: this has no effect"),
            ("denormals = keep", "keep: this has no effect"),
            ("local_ids = [x, y]", "(..): this has no effect"),
        ],
    );
}

#[test]
fn gds_in_a_file_needs_a_format_that_declares_it() {
    let kernel = |body: &str| {
        block(&format!("#[kernel(targets = [gfx803], gds = 4)] #[allow(all)] fn k() {{ {body} }}"))
    };
    let text = r#""ds_add_u32 v0, v0 gds\ns_endpgm""#;
    check(kernel, &[(text, &format!("{text}: this uses GDS, which hsa_v4 cannot declare"))]);
}

#[test]
fn in_included_files() {
    let folder = tempfile::tempdir().unwrap();
    let with = |contents: &str| {
        std::fs::write(folder.path().join("a.gcn"), contents).unwrap();
        block_in(
            folder.path(),
            r#"include "a.gcn"; #[kernel(targets = [gfx900])] fn k() { m!(N) s_endpgm }"#,
        )
    };
    check(
        with,
        &[
            (
                "const N: u32 = 1;\nmacro m(n) {\n  v_mov_b32 n, 0 }",
                "m: expected a VGPR\n --> a.gcn:3:13\n3 |   v_mov_b32 n, 0 }",
            ),
            (
                "const N: u32 = 1;\rmacro m(n) { // a\r  v_mov_b32 n, 0 }",
                "m: expected a VGPR\n --> a.gcn:3:13",
            ),
            (
                "const N: u32 = 1; macro m(n) {\n; wait for the load\n}",
                "m: LLVM would read the rest",
            ),
            ("const N: u32 = 1; macro m(n) {\n; s_nop n\n}", "m: LLVM would read the rest"),
            (
                "const N: u32 = 1; macro m(n) { dbg!(v0) ; print it\n}",
                "m: LLVM would read the rest",
            ),
            ("macro m(n) { ; don't }", "\"a.gcn\": this character has no meaning"),
            ("macro m(n) {", "\"a.gcn\": this delimiter is never closed"),
            ("include \"b.gcn\";", "\"a.gcn\": cannot read `b.gcn`"),
            ("m\0a\0c\0", "\"a.gcn\": `a.gcn` is not UTF-8"),
        ],
    );
}

#[test]
fn all_errors_of_a_kernel_come_at_once() {
    let outcome = block(
        "#[kernel(targets = [gfx803, gfx900], vgprs = 8)] fn k(n: u32) {
            v_mov_b32 v1, v7
            v_mvo_b32 v2, 0
            v_mov_b32 v3 v2
            s_load_dword s0, arg(n)
            v_add_f32 v4, s0, v3
            s_branch nowhere
        }",
    );
    let places: Vec<_> = outcome.messages.iter().map(|it| it.split(':').next().unwrap()).collect();
    assert_eq!(places, ["v_mov_b32", "v_mvo_b32", "v2", "v_add_f32", "nowhere"]);
}
