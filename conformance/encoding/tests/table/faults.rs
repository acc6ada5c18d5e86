//! Single instructions from public bug reports, and what we say about illegal ones.

use conformance_encoding::{dwords, ours};
use conformance_tools::testdata;
use gcn_asm::text::{Assembly, Options, Source, assemble};
use gcn_isa::Target::{self, Gfx90a, Gfx701, Gfx803, Gfx900};

fn line(target: Target, line: &str) -> Assembly {
    let options = Options { target: Some(target), raw: true, ..Options::default() };
    assemble(Source::new("line", "", line.into()), &options)
}

/// The first diagnostic's heading, message and help, without the source that it quotes.
fn said(assembly: &Assembly) -> String {
    let first = &assembly.diagnostics[0];
    format!("{}: {}; {}", first.heading(), first.message, first.help.as_deref().unwrap_or(""))
}

#[test]
fn reported_lines_give_the_right_bytes() {
    for (target, line, expected) in [
        (Gfx701, "s_load_dword s6, s[4:5], 12", "c003050c"),
        (Gfx803, "s_load_dword s6, s[4:5], 12", "c0020182 0000000c"),
        (Gfx803, "ds_add_u32 v1, v2 gds", "d8010000 00000201"),
        (Gfx900, "v_max_f32 v2 v2 v2 row_bcast:31 row_mask:0xc", "160404fa cf014302"),
        (Gfx900, "v_add_u16 v1, 2.0, v2", "4c0204f4"),
        (Gfx900, "s_and_b64 s[2:3], s[4:5], -256", "8682ff04 ffffff00"),
    ] {
        assert_eq!(dwords(&ours(target, line).unwrap()), expected, "{line}");
    }
}

#[test]
fn constants_that_are_read_otherwise_than_written_get_a_warning() {
    for text in ["v_add_u16 v1, 2.0, v2", "s_and_b64 s[2:3], s[4:5], -256", "v_rcp_f64 v[0:1], 0.1"]
    {
        assert!(said(&line(Gfx900, text)).starts_with("warning[suspicious_literal]"), "{text}");
    }
}

#[test]
fn an_illegal_line_is_refused_with_its_cause_and_fix() {
    for (target, text, words) in [
        (Gfx900, "v_cndmask_b32 v3, 0x1234567, v6, vcc", "constant bus"),
        (Gfx803, "v_madak_f32 v1, 0x40490fdb, v2, 2.0", "only one literal"),
        (Gfx900, "v_mad_u32_u24 v1, v2, 4, elsewhere", "no room for a literal"),
        (Gfx90a, "ds_add_u32 v1, v2 gds", "does not take `gds` on gfx90a"),
        (Gfx803, "buffer_load_dword v0, v1, s[0:3], 0 offen offset:4096", "from 0 to 4095"),
        (Gfx900, "global_load_dword v0, v[2:3], off offset:4096", "from -4096 to 4095"),
        (Gfx701, "v_mov_b32 v2, v2 row_bcast:31", "DPP came with gfx8"),
        (Gfx803, "global_load_dword v0, v[2:3], off", "it exists on gfx9"),
        (Gfx803, "v_add_co_u32 v0, vcc, v1, v2", "it is called `v_add_u32`"),
        (Gfx803, "v_add_u32 v0, v1, v2", "it also writes a carry"),
        (Gfx900, "v_mov_b23 v0, v1", "`v_mov_b32`"),
        (Gfx900, "s_branch far\n.fill 40000, 4, 0xbf800000\nfar:", "a branch reaches"),
    ] {
        let assembly = line(target, text);
        assert!(assembly.output.is_none() && assembly.diagnostics[0].place.is_some(), "{text}");
        assert!(said(&assembly).contains(words), "{text}: {}", said(&assembly));
    }
}

#[test]
fn the_faulty_operands_among_the_mistakes_are_refused() {
    for (name, words) in [
        ("constant-bus", "constant bus"),
        ("literal-plus-vcc", "constant bus"),
        ("misaligned-pair", "misaligned"),
        ("misspelt-symbol", "did you mean"),
        ("mubuf-offset-wrap", "out of range for the offset"),
        ("two-literals", "only one literal"),
    ] {
        let source = Source::read(&testdata(&format!("mistakes/{name}.s"))).unwrap();
        let assembly = assemble(source, &Options::default());
        assert!(assembly.output.is_none(), "{name}");
        assert!(said(&assembly).contains(words), "{name}: {}", said(&assembly));
    }
}
