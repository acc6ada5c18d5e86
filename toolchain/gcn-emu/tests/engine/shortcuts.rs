//! The emulator's and the sanitizer's short cuts change no result and no report.

use gcn_emu::Rule;
use gcn_isa::Target;

use crate::kernel::Test;
use crate::shared::Random;

/// Under the profiler the sanitizer checks each instruction alone.
#[test]
fn instructions_that_are_checked_together_give_the_same_reports() {
    let (mut random, mut faulty) = (Random(8), 0);
    for _ in 0..150 {
        let mut body = String::from("v_mov_b32 v2, v0; v_mov_b32 v3, 1; s_mov_b32 s30, 3; ");
        for _ in 0..10 {
            let [d, a, b] = [0; 3].map(|_| random.pick(&[2, 2, 2, 3, 3, 3, 4]));
            let s = random.pick(&[30, 30, 30, 31]);
            body += random.pick(&[
                &format!("v_add_u32 v{d}, v{a}, v{b}; "),
                &format!("v_mov_b32 v{d}, s{s}; "),
                &format!("v_mac_f32 v{d}, v{a}, v{b}; "),
                &format!("v_cmp_lt_u32 vcc, v{a}, v{b}; v_cndmask_b32 v{d}, v{a}, v{b}, vcc; "),
                &format!("s_add_u32 s{s}, s30, 1; "),
                &format!("s_bitset0_b64 exec, {a}; "),
                "s_mov_b64 exec, -1; ",
                &format!("global_load_dword v{d}, v1, s[22:23]; "),
                "s_waitcnt 0; ",
            ] as &[&str]);
        }
        let mut test = Test::new(&(body + "s_waitcnt 0; s_mov_b64 exec, -1; put v2; put v3"));
        let together = test.launch(&test.kernel());
        test.options.profile = true;
        let alone = test.launch(&test.kernel());
        faulty += usize::from(alone.0.is_err());
        assert_eq!((together.0.err(), together.1), (alone.0.err(), alone.1), "{}", test.body);
    }
    assert!((30..120).contains(&faulty), "{faulty} were faulty");
}

#[test]
fn two_waves_race_in_lds_just_if_one_writes_what_the_other_touches() {
    let (mut random, mut races) = (Random(9), 0);
    for _ in 0..150 {
        let mut wave = || {
            let (mut code, mut touched) = (String::new(), Vec::new());
            for _ in 0..4 {
                let (writes, step) = (random.pick(&[true, false]), random.pick(&[0, 4, 4, 8]));
                let (start, lanes) = (random.dword() % 3500 * 4, random.pick(&[64, 64, 5]));
                let access = if writes { "ds_write_b32 v3, v0" } else { "ds_read_b32 v4, v3" };
                let exec = if lanes == 64 { -1 } else { 31 };
                code += &format!(
                    "s_mov_b64 exec, {exec}; v_mul_u32_u24 v3, {step}, v2; {access} offset:{start}; "
                );
                touched.extend((0..lanes).map(|lane| (start + lane * step, writes)));
            }
            (code, touched)
        };
        let [(first, ours), (second, theirs)] = [wave(), wave()];
        let mut test = Test::new(&format!(
            "v_and_b32 v2, 63, v0; v_cmp_eq_u32 vcc, v0, v2; s_cbranch_vccz second
            {first} s_endpgm; second: {second}"
        ))
        .grid(128, 128);
        test.lds = 16 << 10;
        let clash = ours.iter().any(|a| theirs.iter().any(|b| a.0 == b.0 && (a.1 || b.1)));
        let rule = test.launch(&test.kernel()).0.err().and_then(|error| error.rule());
        assert_eq!(rule, clash.then_some(Rule::Race), "{}", test.body);
        races += usize::from(clash);
    }
    assert!((15..135).contains(&races), "{races} raced");
}

#[test]
fn a_read_of_lds_is_remembered_however_many_follow() {
    let faulty = Test::new(
        "v_and_b32 v2, 255, v1; v_cmp_eq_u32 vcc, v1, v2; s_cbranch_vccz second
        ds_read_b32 v3, v2; .rept 1500; ds_read_b32 v3, v2 offset:256; .endr; s_endpgm
        second: ds_write_b32 v2, v0 offset:0",
    )
    .grid(128, 128);
    faulty.breaks(Rule::Race, &["a write of byte 0 of LDS races with a read"]);
    faulty.with("offset:0", "offset:512").results();
}

#[test]
fn final_additions_to_a_row_of_counters_all_arrive() {
    // The last wave's counters straddle the end of the page for which sums are saved up.
    let mut test =
        Test::new("v_lshlrev_b32 v2, 2, v0; global_atomic_add v2, v0, s[20:21] offset:3200")
            .grid(256 * 500, 256)
            .data([1; 1056]);
    test.options.threads = 3.try_into().ok();
    test.gives(|i| 1 + 500 * i.saturating_sub(800));
}

/// With a lane off, every access goes lane by lane.
#[test]
fn dwords_of_lds_agree_with_single_lanes() {
    let addresses = ["v_mov_b32 v2, v1", "v_and_b32 v2, 60, v1", "v_and_b32 v2, 0xc0, v1"];
    for (target, address) in
        [Target::Gfx803, Target::Gfx900].into_iter().flat_map(|t| addresses.map(|a| (t, a)))
    {
        for (read, distance) in [
            ("ds_read_b32 v5, v2 offset:8", 2),
            ("ds_read2_b32 v[4:5], v2 offset0:9 offset1:3", 3),
            ("ds_read2st64_b32 v[4:5], v2 offset1:1", 64),
        ] {
            let test = Test::new(&format!(
                "s_mov_b32 m0, -1; v_or_b32 v3, 64, v0; ds_write2st64_b32 v1, v0, v3 offset1:1
                {address}; s_nop 0; {read}; s_waitcnt 0; v_lshrrev_b32 v2, 2, v2; v_xor_b32 v5, v5, v2; put v5"
            ))
            .on(target);
            let first =
                |i: u32| [i, i % 16, i & 48][addresses.iter().position(|&a| a == address).unwrap()];
            let expected = |i| first(i) ^ (first(i) + distance);
            test.gives(expected);
            test.with("s_nop 0", "s_bitset0_b64 exec, 7")
                .gives(|i| if i == 7 { 0 } else { expected(i) });
        }
    }
}

/// What all lanes store at one offset, each finds again at an offset of its own.
#[test]
fn spills_agree_with_single_lanes() {
    for (target, store, load) in [
        (
            Target::Gfx701,
            "buffer_store_dwordx2 v[4:5], off, s[0:3], s18",
            "buffer_load_dword v3, v2, s[0:3], s18 offen",
        ),
        (
            Target::Gfx900,
            "scratch_store_dwordx2 off, v[4:5], s30",
            "buffer_load_dword v3, v2, s[0:3], s18 offen",
        ),
        (
            Target::Gfx942,
            "scratch_store_dwordx2 off, v[4:5], s30",
            "scratch_load_dword v3, v2, off",
        ),
    ] {
        let test = Test::new(&format!(
            "s_mov_b32 s30, 0; v_mov_b32 v4, v0; v_mov_b32 v5, v1; {store} offset:56
            v_and_b32 v2, 4, v1; {load} offset:56; s_waitcnt 0; put v3"
        ))
        .on(target)
        .grid(128, 128);
        test.gives(|i| if i % 2 == 0 { i } else { 4 * i });
        test.with("v_and_b32 v2, 4, v1", "v_mov_b32 v2, 4").gives(|i| 4 * i);
        test.with(":56", ":60").breaks(Rule::OutOfBounds, &["byte 64 of scratch memory"]);
    }
}
