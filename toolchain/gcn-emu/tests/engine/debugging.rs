//! `dbg!`, the trace and the profile.

use gcn_emu::{Error, Probe, WaveId};
use gcn_isa::{Bank, Register};

use crate::kernel::{Test, load};

#[test]
fn dbg_prints_registers_before_an_instruction() {
    let mut test = Test::new("v_mov_b32 v2, 1.5; s_mov_b64 exec, 0x30b; s_nop 0").grid(192, 64);
    let (program, mut source) = load(Some(test.target), &test.source());
    let (offset, location) = source.lines.iter().find(|(_, at)| at.line == 103).unwrap().clone();
    for (name, bank, first, count) in [
        ("group", Bank::Sgpr, 19, 1),
        ("x", Bank::Vgpr, 2, 1),
        ("v0", Bank::Vgpr, 0, 1),
        ("exec", Bank::Exec, 0, 2),
        ("unset", Bank::Sgpr, 40, 1),
    ] {
        let register = Register::new(bank, first, count).unwrap();
        source.probes.push(Probe {
            offset,
            location: location.clone(),
            name: name.to_owned(),
            register,
        });
    }
    test.options.print_limit = 6;
    let printed = test.launch(&program.kernel("k").unwrap().with_source(source)).2;
    assert_eq!(
        printed,
        "[test.s:103] workgroup 0, wave 0: group (s19) = 0
[test.s:103] workgroup 0, wave 0: x (v2) = 0x3fc00000 (1.5) in all 5 lanes
[test.s:103] workgroup 0, wave 0: v0 =
    lane  0: 0, 1, -, 3, -, -, -, -
    lane  8: 8, 9
[test.s:103] workgroup 0, wave 0: exec = 0x00000000_0000030b
[test.s:103] workgroup 0, wave 0: unset (s40) = ?
[test.s:103] workgroup 1, wave 0: group (s19) = 1
dbg!: 9 more were not printed
"
    );
}

#[test]
fn the_trace_follows_one_wave() {
    let mut test = Test::new("s_mov_b64 exec, 7; v_add_u32 v2, s19, v0").grid(384, 128).unchecked();
    test.options.trace = Some(WaveId { workgroup: [2, 0, 0], wave: 1 });
    let printed = test.launch(&test.kernel()).2;
    assert!(
        printed.contains("v_add_u32_e32 v2, s19, v0\n    v2 = [66, 67, 68]\ntest.s:103"),
        "{printed}"
    );
    assert_eq!(printed.matches("s_endpgm").count(), 1);
    test.options.trace = Some(WaveId { workgroup: [2, 0, 0], wave: 2 });
    assert!(matches!(test.launch(&test.kernel()).0, Err(Error::Refused(_))));
}

#[test]
fn the_profile_counts_lines_lanes_and_bank_conflicts() {
    let mut test = Test::new(
        "s_mov_b32 s30, 3; again: s_sub_u32 s30, s30, 1; s_cmp_lg_u32 s30, 0; s_cbranch_scc1 again
        v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; v_lshlrev_b32 v2, 4, v0; ds_write_b32 v2, v0
        v_mov_b32 v2, 0; s_mov_b64 exec, 15; ds_read_b32 v2, v2",
    )
    .grid(128, 64);
    test.options.profile = true;
    let outcome = test.launch(&test.kernel()).0.unwrap();
    let profile = outcome.profile.unwrap();
    let line = |number| {
        let found = profile
            .lines()
            .into_iter()
            .find(|(place, _)| place.location.as_ref().unwrap().line == number);
        found.map(|(_, counts)| (counts.executions, counts.lanes, counts.bank_conflicts)).unwrap()
    };
    // With a stride of four dwords, each half of a wave wants four dwords of one bank.
    assert_eq!([102, 106, 108, 111].map(line), [(6, 384, 0), (2, 128, 0), (2, 128, 12), (2, 8, 0)]);
    assert_eq!(
        profile.instructions.iter().map(|(_, counts)| counts.executions).sum::<u64>(),
        outcome.instructions
    );
    test.options = gcn_emu::Options::default();
    assert_eq!(test.launch(&test.kernel()).0.unwrap().instructions, outcome.instructions);
}
