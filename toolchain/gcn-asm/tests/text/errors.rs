//! What is said of faulty sources.

use gcn_isa::Target;

use crate::{error, kernel, messages, run, unchecked};

#[test]
fn each_fault_has_its_place_and_cause() {
    for (text, expected) in [
        (
            "s_mov_b32 s0, strid\nstride = 4",
            "1:15: error: unknown name `strid`; did you mean `stride`?",
        ),
        ("v_mov_b32 v[i], 0", "1:13: error: unknown name `i`, whose value is needed here"),
        ("v_mov_b32 v[255:256], 0", "1:11: error: the register index 256 is out of range"),
        ("v_mad_u32_u24 v1, v2, 4, elsewhere", "1:26: error:"),
        (".long 1 / 0", "1:7: error: division by zero"),
        (".long 1 % later\nlater = 0", "1:7: error: division by zero"),
        (".long 1 << 64", "1:7: error: the count of a shift"),
        (".byte 256", "1:7: error: 256 does not fit in 8 bits"),
        (".long 09", "1:7: error: `09` is not a number: a leading 0 makes it octal"),
        (".long a\na = b\nb = a", "1:7: error: this value is defined in terms of itself"),
        ("a:\na:", "2:1: error: `a` is defined already; the first definition is at test.s:1"),
        ("s_branch 1f", "1:10: error: no label `1:` follows"),
        ("s_branch far\n.fill 40000, 4\nfar:", "1:10: error: the target is 160004 bytes away"),
        (".byte 0\ns_endpgm", "2:1: error: this instruction is not aligned"),
        (".bss\ns_endpgm", "2:1: error: this instruction is in `.bss`"),
        (".lung 1", "1:1: error: unknown directive `.lung`; did you mean `.long`?"),
        (
            ".macro fetch\n.endm\nfecth",
            "3:1: error: unknown instruction `fecth`; did you mean `fetch`?",
        ),
        (".macro m a:req\n.endm\nm", "3:1: error: this call gives no value for `a`"),
        (".macro m a\n.endm\nm 1, 2", "3:6: error: too many arguments"),
        (".macro m", "1:1: error: no `.endm` closes this"),
        (".if 1", "1:1: error: no `.endif` closes this"),
        (".endif", "1:1: error: no `.if` comes before"),
        ("s_nop 0 /* open", "1:1: error: this comment has no `*/`"),
        (".error \"too wide\"", "1:1: error: too wide"),
        (".include \"nowhere.inc\"", "1:10: error: cannot find the file `nowhere.inc`"),
        (".amdcl2", "pass `--dialect clrx`"),
        ("keep = %s[10:11]", "pass `--dialect clrx`"),
        ("s_nop 0 # why", "a comment starts with `//` or `;`"),
        ("s_nop \u{2212}1", "found `−` (U+2212)"),
        ("s_nop 0 // gcn: allow(hazrad)", "did you mean `hazard`?"),
        (
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx803\"",
            "1:16: error: the file is for gfx803, but the target is gfx900",
        ),
        (
            ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.end_amdhsa_kernel",
            "1:1: error: the block needs `.amdhsa_next_free_sgpr`",
        ),
        (".amd_kernel_code_t\nis_ptr65 = 1", "did you mean `is_ptr64`?"),
        (
            "k:\n.amd_kernel_code_t\npriority = 4\n.end_amd_kernel_code_t",
            "3:12: error: 4 does not fit `priority`",
        ),
        (".amdgpu_metadata\n---\na: [\n...\n.end_amdgpu_metadata", "test.s:4:1: error:"),
        (
            "s_nop 0\n.amdgpu_metadata\namdhsa.kernels:\n- .symbol: k.kd\n.end_amdgpu_metadata",
            "2:1: error: the metadata of kernel 1: `.name` is missing",
        ),
        (
            &kernel("s_endpgm", ".amdhsa_ieee_mode 0\n.AMDHSA_IEEE_MODE 0"),
            "the block has `.AMDHSA_IEEE_MODE` already",
        ),
        ("s_mov_b64 s[3:2], 0", "1:11: error: this range of registers runs backwards"),
        (&kernel("s_endpgm", ".amdhsa_accum_offset 4"), "gfx900 has no `.amdhsa_accum_offset`"),
        (&kernel("s_endpgm", ".amdhsa_ieee_mode 2"), "2 does not fit"),
        (
            &kernel("s_endpgm", "").replace("k:", "s_nop 0\nk:"),
            "does not start at a multiple of 256 bytes",
        ),
    ] {
        let error = error(text);
        assert!(error.contains(expected), "{text}\n{error}");
    }
}

#[test]
fn an_error_shows_the_calls_and_includes_that_led_to_it() {
    let text = "\
.macro from_outer
.endm
.macro load file
    .include \"\\file\"
.endm
load include/outer.inc
";
    let shown = run(text, &unchecked(Target::Gfx900)).diagnostics[0].to_string();
    let expected = "\
the macro `from_outer` is defined already
 --> outer.inc:3:8
3 | .macro from_outer
  |        ^^^^^^^^^^
note: included from here
 --> test.s:4:5
4 |     .include \"\\file\"
  |     ^^^^^^^^^^^^^^^^
note: in this macro call
 --> test.s:6:1
6 | load include/outer.inc
  | ^^^^^^^^^^^^^^^^^^^^^^
help: remove the old one with `.purgem from_outer`";
    assert_eq!(
        shown.replace(&crate::testdata("assembly/include/").display().to_string(), ""),
        expected
    );
}

#[test]
fn every_faulty_line_is_reported_and_a_loop_reports_once() {
    let assembly = run(
        "s_nope\ns_nop 0\n.rept 5\ns_mov_b32 v0, 0\n.endr\n.warning \"mind\"\ns_branch nowhere",
        &unchecked(Target::Gfx900),
    );
    let lines: Vec<_> = assembly
        .diagnostics
        .iter()
        .map(|diagnostic| diagnostic.place.as_ref().unwrap().line)
        .collect();
    assert_eq!(lines, [1, 4, 6, 7], "{}", messages(&assembly));
}

#[test]
fn a_fault_in_the_code_does_not_hide_one_in_the_metadata() {
    let text = "s_nope\n.amdgpu_metadata\namdhsa.kernels: 1\n.end_amdgpu_metadata";
    let options = gcn_asm::text::Options { raw: false, ..unchecked(Target::Gfx900) };
    assert!(
        messages(&run(text, &options)).contains("2:1: warning: `amdhsa.kernels` must be a list")
    );
}

#[test]
fn lines_for_the_preprocessor_get_one_warning() {
    let assembly =
        run("# define nothing\n#if 0\ns_nop 0\n#endif\n#define N 1", &unchecked(Target::Gfx900));
    let [warning] = &assembly.diagnostics[..] else { panic!("{}", messages(&assembly)) };
    assert_eq!((warning.is_error(), &*warning.place.as_ref().unwrap().text), (false, "#if 0"));
}
