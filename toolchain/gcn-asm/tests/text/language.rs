//! The macro language and expressions, against bytes that llvm-mc gave.

use gcn_asm::text::{AltMacro, Options};
use gcn_isa::Target;

use crate::{dwords, error, run, sources, testdata, unchecked};

/// What the comments `// KEY: ` at the top of a file say.
fn noted<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

/// Each recorded source with its options and its dwords.
pub(crate) fn recorded() -> Vec<(String, Options, Vec<u32>)> {
    let read = |text: String| {
        let options = unchecked(noted(&text, "Target").next().unwrap().parse().unwrap());
        let words = noted(&text, "Bytes").flat_map(str::split_whitespace);
        let expected = words.map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        (text, options, expected)
    };
    sources("assembly").into_iter().map(read).collect()
}

#[test]
fn recorded_sources_give_llvms_bytes() {
    for (text, options, expected) in recorded() {
        assert_eq!(dwords(&text, &options), expected, "{text}");
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for (text, options, expected) in recorded() {
        let commented = |comment: &[u8]| {
            text.lines()
                .flat_map(|line| [line.as_bytes(), b" // ", comment, b"\n"].concat())
                .collect()
        };
        let variants: [Vec<u8>; 8] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{}", text.trim_end()).into(),
            text.replace("    ", "\u{a0}\t").replace(", ", ",\u{a0}").into(),
            text.replace("s_nop", "S_NOP")
                .replace("v_mov_b32", "V_Mov_B32")
                .replace(".long", ".LONG")
                .into(),
            commented("größer 漢字".as_bytes()),
            // Latin-1, and Shift JIS with a character that ends in a backslash.
            commented(b"gr\xf6\xdfer"),
            commented(b"\x95\x5c"),
        ];
        for variant in variants {
            assert_eq!(
                dwords(&variant, &options),
                expected,
                "{}",
                String::from_utf8_lossy(&variant)
            );
        }
    }
}

#[test]
fn a_line_in_capitals_is_read() {
    let options = unchecked(Target::Gfx900);
    let small = "buffer_load_dword v1, off, s[0:3], 0 offset:4 glc\ns_waitcnt vmcnt(0)\nv_add_co_u32 v0, vcc, s1, v2";
    assert_eq!(dwords(small.to_uppercase(), &options), dwords(small, &options));
}

#[test]
fn utf_16_is_refused_by_name() {
    let text: Vec<u8> = "\u{feff}s_endpgm\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(error(text).contains("UTF-16"));
}

#[test]
fn a_later_constant_is_its_value() {
    assert_eq!(
        dwords("s_mov_b32 s0, later\nlater = 4", &unchecked(Target::Gfx900)),
        [0xbe80_00ff, 4]
    );
}

#[test]
fn either_behaviour_of_altmacro_can_be_chosen() {
    let text = "n = 7\n.altmacro\n.macro m n\n.long n\n.endm\nm 1";
    let with = |altmacro| dwords(text, &Options { altmacro, ..unchecked(Target::Gfx900) });
    assert_eq!([with(AltMacro::Auto), with(AltMacro::Old), with(AltMacro::New)], [[7], [7], [1]]);
}

#[test]
fn options_give_symbols_and_folders() {
    let defines = vec![("TILE".to_owned(), "4 * 4".to_owned())];
    let options = Options {
        defines,
        include_dirs: vec![testdata("assembly/include")],
        ..unchecked(Target::Gfx900)
    };
    let text = ".include \"outer.inc\"\n.long TILE";
    assert_eq!(dwords(text, &options), [0xbf80_0006, 16]);
    assert_eq!(run(text, &options).includes, [testdata("assembly/include/outer.inc")]);
}

#[test]
fn the_file_may_name_the_target_anywhere() {
    let options = Options { target: None, ..unchecked(Target::Gfx900) };
    assert_eq!(
        dwords(
            "s_load_dword s6, s[4:5], 12\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx701\"",
            &options
        ),
        [0xc003_050c]
    );
    assert!(run("s_endpgm", &options).diagnostics[0].message.contains("no target"));
}

#[test]
fn a_repeated_line_follows_its_symbols_and_macros() {
    let lines = "s_nop n\nv_mov_b32 v9, 1\n1: s_branch 1b\n";
    let text = format!(
        "n = 1\n.rept 400\n{lines}.endr\nn = 2\n.set .amdgcn.next_free_vgpr, 0\n{lines}.long .amdgcn.next_free_vgpr\n\
         .macro v_mov_b32 a, b\n.long \\b\n.endm\n{lines}"
    );
    let all = dwords(text, &unchecked(Target::Gfx900));
    assert_eq!(all[..1200], [0xbf80_0001, 0x7e12_0281, 0xbf82_ffff].repeat(400));
    assert_eq!(
        all[1200..],
        [0xbf80_0002, 0x7e12_0281, 0xbf82_ffff, 10, 0xbf80_0002, 1, 0xbf82_ffff]
    );
}

#[test]
fn lines_that_stop_repeating_or_start_to_give_the_same_bytes() {
    let numbers = (0..9000).chain(0..9000).chain([7; 100]);
    let text: String = numbers.clone().map(|number| format!("s_movk_i32 s0, {number}\n")).collect();
    let expected: Vec<_> = numbers.map(|number| 0xb000_0000 | number).collect();
    assert!(dwords(text, &unchecked(Target::Gfx900)) == expected);
}

#[test]
fn a_registers_number_is_an_expression_between_brackets() {
    let options = unchecked(Target::Gfx900);
    assert_eq!(
        dwords("s_mov_b64 s[010:011], s[1+1:3]\nv_mov_b32 v010, v[2]", &options),
        dwords("s_mov_b64 s[8:9], s[2:3]\nv_mov_b32 v10, v2", &options)
    );
}
