//! The checks on files: comments that allow and deny, and `insert`.

use gcn_asm::text::Options;
use gcn_check::Insert;
use gcn_isa::Target;

use crate::{dwords, messages, output, run, unchecked};

const UNWAITED: &str = "s_load_dword s0, s[4:5], 0\ns_mov_b32 s1, s0";

fn checked() -> Options {
    Options { target: Some(Target::Gfx900), raw: true, ..Options::default() }
}

/// The lines with errors.
fn errors(text: &str) -> Vec<u32> {
    let assembly = run(text, &checked());
    assembly
        .diagnostics
        .iter()
        .filter(|found| found.is_error())
        .map(|found| found.place.as_ref().unwrap().line)
        .collect()
}

#[test]
fn a_finding_names_the_use_the_cause_and_the_call() {
    let assembly = run(format!(".macro m\n{UNWAITED}\n.endm\nm"), &checked());
    let [found] = &assembly.diagnostics[..] else { panic!("{}", messages(&assembly)) };
    let notes: Vec<_> = found.notes.iter().map(|note| note.place.as_ref().unwrap().line).collect();
    assert_eq!(
        (found.rule, found.place.as_ref().unwrap().line, notes),
        (Some("missing_wait"), 3, vec![2, 5])
    );
}

#[test]
fn a_comment_allows_a_statement_or_what_follows() {
    let again = format!("\ns_waitcnt lgkmcnt(0)\n{UNWAITED}");
    assert_eq!(errors(&format!("{UNWAITED}{again}")), [2, 5]);
    assert_eq!(
        errors(&format!("{UNWAITED} // gcn: allow(missing_wait) the value is unused{again}")),
        [5]
    );
    assert_eq!(errors(&format!("{UNWAITED} ; gcn: allow(hazard){again}")), [2, 5]);
    assert_eq!(errors(&format!("# gcn: allow(all)\n{UNWAITED}{again}")), [0; 0]);
    assert_eq!(
        errors(&format!("k: /* gcn: allow(missing_wait) */\n{UNWAITED}\n// gcn: restore{again}")),
        [7]
    );
    assert_eq!(
        errors(&format!(".macro m\n{UNWAITED}\n.endm\nm // gcn: allow(missing_wait){again}")),
        [8]
    );
    assert_eq!(
        errors(&format!(".macro m // gcn: allow(missing_wait)\n{UNWAITED}\n.endm\nm{again}")),
        [8]
    );
}

#[test]
fn a_comment_makes_a_warning_an_error() {
    assert_eq!(errors("v_add_u16 v1, 2.0, v2"), [0; 0]);
    assert_eq!(errors("v_add_u16 v1, 2.0, v2 // gcn: deny(suspicious_literal)"), [1]);
}

#[test]
fn insertions_keep_branches_on_their_targets() {
    let text = "s_cbranch_scc0 3\ns_load_dword s0, s[4:5], 0\ntop: s_mov_b32 s1, s0\ns_cbranch_scc1 top\ns_cbranch_scc1 -3\ns_endpgm";
    let expected = "s_cbranch_scc0 4\ns_load_dword s0, s[4:5], 0\ntop: s_waitcnt lgkmcnt(0)\ns_mov_b32 s1, s0\n\
                    s_cbranch_scc1 top\ns_cbranch_scc1 top\ns_endpgm";
    let options = Options { insert: Insert { waits: true, nops: true }, lines: true, ..checked() };
    assert_eq!(dwords(text, &options), dwords(expected, &unchecked(Target::Gfx900)));
    let added: Vec<_> = output(text, &options)
        .lines
        .into_iter()
        .filter(|line| line.inserted)
        .map(|line| (line.location.offset, line.line))
        .collect();
    assert_eq!(added, [(12, 3)]);
}

#[test]
fn an_instruction_spelt_as_a_number_is_code() {
    let with = |dword| {
        run(crate::kernel(&format!("s_nop 0\n.long {dword}"), ""), &checked()).output.is_some()
    };
    assert!(with("0xbf810000"));
    assert!(!with("1, 2"));
}
