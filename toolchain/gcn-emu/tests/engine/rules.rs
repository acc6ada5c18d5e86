//! Each rule but `race`, with a faulty kernel and its repaired twin.

use gcn_emu::{Options, Rule};
use gcn_isa::Target;

use crate::kernel::Test;

#[test]
fn out_of_bounds_names_the_element_the_line_and_the_lane() {
    let faulty =
        Test::new("s_nop 0; global_store_dword v1, v0, s[20:21]").grid(1024, 256).data([0; 1000]);
    let phrases = [
        "argument_1[1000]",
        "length 1000",
        "test.s:102",
        "global_store_dword",
        "workgroup 3, wave 3, lane 40",
    ];
    faulty.breaks(Rule::OutOfBounds, &phrases);
    faulty.clone().unchecked().breaks(Rule::OutOfBounds, &phrases);
    faulty.with("s_nop 0", "s_movk_i32 s30, 4000; v_cmpx_gt_u32 vcc, s30, v1").gives(|i| i % 256);
}

/// An instruction remembers the region that it hit, which must not spare it any check.
#[test]
fn a_second_launch_is_checked_as_the_first() {
    let mut test = Test::new("global_store_dword v1, v0, s[20:21]").grid(128, 64).unchecked();
    let kernel = test.kernel();
    assert!(test.launch(&kernel).0.is_ok());
    let memory = crate::kernel::buffer(&test.data);
    let arguments = [gcn_emu::Argument::input(memory.view()); 2];
    let outcome =
        kernel.run(&crate::kernel::dispatch(64, 64), &arguments, &test.options, &mut String::new());
    assert_eq!(outcome.unwrap_err().rule(), Some(Rule::ReadOnly));
    test.data.pop();
    assert_eq!(test.launch(&kernel).0.unwrap_err().rule(), Some(Rule::OutOfBounds));
}

#[test]
fn out_of_bounds_covers_every_edge() {
    for (body, phrase) in [
        ("global_load_dword v2, v1, s[22:23] offset:-4", "argument_2[-1]"),
        ("global_load_dword v2, v1, s[22:23] offset:2", "reaches argument_2[64]"),
        (
            "v_mov_b32 v2, 0; v_mov_b32 v3, 0; flat_load_dword v2, v[2:3]",
            "0x0, which is in no buffer",
        ),
        ("s_load_dword s30, s[6:7], 16", "byte 16 of the argument block"),
        ("s_load_dwordx4 s[32:35], s[22:23], 248", "argument_2[64]"),
        ("buffer_store_dword v0, off, s[0:3], s18 offset:64", "byte 64 of scratch memory"),
        ("v_mov_b32 v2, 64; scratch_load_dword v2, v2, off", "a work-item has 64 bytes"),
        ("global_atomic_add v1, v0, s[20:21] offset:2", "is not aligned"),
        ("s_mov_b64 s[30:31], 64; s_setpc_b64 s[30:31]", "s_setpc_b64"),
        ("s_branch 1000", "where there is no code"),
        (".long 0x7e200280", "v16 lies past the 16 registers"),
    ] {
        Test::new(body).unchecked().breaks(Rule::OutOfBounds, &[phrase]);
    }
}

#[test]
fn the_first_fault_is_the_same_on_any_number_of_threads() {
    let body = "s_mov_b32 s30, 0; spin: s_add_u32 s30, s30, 1; s_cmpk_lt_u32 s30, 2000; s_cbranch_scc1 spin; put v0";
    for threads in [1, 4] {
        let mut test = Test::new(body).grid(64 * 40, 64).data([0; 64 * 20]).unchecked();
        test.options.threads = threads.try_into().ok();
        test.breaks(Rule::OutOfBounds, &["workgroup 20, wave 0, lane 0"]);
    }
}

#[test]
fn read_only() {
    let faulty = Test::new("global_store_dword v1, v0, s[22:23]").unchecked();
    faulty.breaks(Rule::ReadOnly, &["a write of 4 bytes to argument_2[0]"]);
    faulty.with("s[22:23]", "s[6:7]").breaks(Rule::ReadOnly, &["the argument block"]);
    faulty.with("store_dword", "atomic_add").breaks(Rule::ReadOnly, &["argument_2[0]"]);
    faulty.with("global", "s_getpc_b64 s[22:23]; global").breaks(Rule::ReadOnly, &["code object"]);
    faulty.with("s[22:23]", "s[20:21]").gives(|i| i);
}

#[test]
fn unsupported_instruction() {
    for instruction in [
        "image_load v[4:7], v[0:3], s[24:31] dmask:0xf",
        "v_interp_p1_f32 v2, v0, attr0.x",
        "exp mrt0 v0, v0, v0, v0",
        "s_trap 2",
        ".long 0xffffffff",
    ] {
        let faulty = Test::new(&format!("s_nop 0; {instruction}; past: put v0"));
        faulty.clone().unchecked().breaks(Rule::UnsupportedInstruction, &["k+0x"]);
        faulty.with("s_nop 0", "s_branch past").gives(|i| i);
    }
}

#[test]
fn step_limit() {
    let mut faulty = Test::new(
        "s_mov_b32 s30, 0; again: s_add_u32 s30, s30, 2; s_cmp_lg_u32 s30, 101; s_cbranch_scc1 again
        v_mov_b32 v2, s30; put v2",
    );
    faulty.options.step_limit = 5000;
    faulty.breaks(Rule::StepLimit, &["after 5000 instructions", "test.s:104"]);
    faulty.clone().unchecked().grid(64 * 1000, 128).breaks(Rule::StepLimit, &["workgroup 0"]);
    faulty.with("101", "100").gives(|_| 100);
    faulty.with("101", "4000").breaks(Rule::StepLimit, &[]);
}

#[test]
fn missing_wait() {
    let load = "global_load_dword v2, v1, s[22:23]";
    let lds = "ds_write_b32 v1, v0; ds_read_b32 v2, v1";
    for (body, wrong, right) in [
        (format!("{load}; WAIT; put v2"), "lgkmcnt(0)", "vmcnt(0)"),
        (format!("{load}; WAIT; v_mov_b32 v2, v0; put v2"), "vmcnt(1)", "vmcnt(0)"),
        (format!("{load}; put v1; WAIT; put v2"), "vmcnt(2)", "vmcnt(1)"),
        (format!("{lds}; ds_read_b32 v3, v1; WAIT; put v2"), "lgkmcnt(2)", "lgkmcnt(1)"),
        (
            "s_load_dword s30, s[22:23], 0; s_load_dword s31, s[22:23], 0; WAIT; v_or_b32 v2, s30, v0; put v2".into(),
            "lgkmcnt(1)",
            "lgkmcnt(0)",
        ),
        (
            "ds_write_b32 v1, v0; s_mov_b64 s[30:31], src_shared_base; v_mov_b32 v3, s31; v_mov_b32 v2, v1
            flat_load_dword v2, v[2:3]; s_waitcnt vmcnt(0); WAIT; put v2"
                .into(),
            "vmcnt(0)",
            "lgkmcnt(0)",
        ),
        (
            "s_mov_b32 m0, 0; s_mov_b64 s[28:29], s[22:23]; s_mov_b64 s[30:31], s[26:27]
            buffer_load_dword v1, s[28:31], 0 offen lds; WAIT; ds_read_b32 v2, v1; s_waitcnt 0; put v2"
                .into(),
            "lgkmcnt(0)",
            "vmcnt(0)",
        ),
    ] {
        let test = Test::new(&body);
        let help = format!("put `s_waitcnt {right}`");
        test.with("WAIT", &format!("s_waitcnt {wrong}")).breaks(Rule::MissingWait, &["the load is", &help]);
        test.with("WAIT", &format!("s_waitcnt {right}")).gives(|i| i);
    }
}

#[test]
fn missing_wait_follows_the_path_taken_and_the_hardwares_order() {
    let load = "global_load_dword v2, v1, s[22:23]";
    let skipping = Test::new(&format!(
        "{load}; s_cmp_eq_u32 s19, 2; s_cbranch_scc1 late; s_waitcnt 0; late: put v2"
    ));
    skipping.clone().grid(1, 1).gives(|_| 0);
    skipping.grid(3, 1).breaks(Rule::MissingWait, &["workgroup 2", "v2 is read"]);
    Test::new(&format!("{load}; {load}; s_waitcnt vmcnt(0); put v2")).gives(|i| i);

    // The counter cannot pass its limit, so the oldest load has finished by then.
    let full =
        Test::new("buffer_load_dword v2, v1, s[24:27], 0 offen; .rept 15; put v0; .endr; put v2")
            .on(Target::Gfx803);
    full.gives(|_| 0);
    full.with("15", "14").breaks(Rule::MissingWait, &[]);
}

#[test]
fn uninitialized_values_are_reported_where_they_matter() {
    for (body, phrase) in [
        ("INIT; put v5", "v5 goes to memory, but nothing has written it"),
        (
            "INIT; v_add_u32 v2, v5, v0; v_mul_lo_u32 v3, v2, 3; put v3",
            "v3 goes to memory, but comes from v5",
        ),
        (
            "INIT; v_and_b32 v2, 4, v5; global_load_dword v2, v2, s[22:23]",
            "v2 is part of an address",
        ),
        ("INIT; v_cmp_eq_u32 vcc, 0x1234, v5; s_cbranch_vccz end; end:", "vcc_lo decides a branch"),
        (
            "INIT; v_readfirstlane_b32 s30, v5; s_cmp_eq_u32 s30, 77; s_cbranch_scc1 end; end:",
            "scc decides a branch",
        ),
        ("INIT; v_cmpx_eq_u32 vcc, 0, v5; put v0", "decides which lanes use memory"),
        ("INIT; ds_write_b32 v1, v5", "v5 goes to memory"),
        ("INIT; global_atomic_add v1, v5, s[20:21]", "v5 goes to memory"),
        (
            "INIT; v_mov_b32 v2, 0; scratch_store_dword v2, v5, off; scratch_load_dword v2, v2, off; s_waitcnt 0; put v2",
            "scratch memory",
        ),
    ] {
        Test::new(body).with("INIT", "s_nop 0").breaks(Rule::Uninitialized, &[phrase]);
        Test::new(body).with("INIT", "v_mov_b32 v5, 0").results();
    }
}

#[test]
fn uninitialized_is_tracked_by_lane() {
    let faulty = Test::new("s_bitset0_b64 exec, 37; v_mov_b32 v2, 7; s_mov_b64 exec, -1; put v2");
    faulty.breaks(Rule::Uninitialized, &["lane 37"]);
    faulty.with("s_mov_b64 exec, -1", "s_nop 0").gives(|i| if i == 37 { 0 } else { 7 });
    let moved = faulty.with("put v2", "v_mov_b32 v3, 0; v_mov_b32 v3, v2 row_shr:2; put v3");
    moved.breaks(Rule::Uninitialized, &["lane 39", "comes from v2"]);
    moved.with("s_bitset0_b64 exec, 37", "s_bitset0_b64 exec, 47").results();
}

#[test]
fn uninitialized_lds_and_m0() {
    let faulty = Test::new("ds_write_b16 v1, v0; ds_read_b32 v2, v1; s_waitcnt 0; put v2");
    faulty.breaks(Rule::Uninitialized, &["byte 0 of LDS"]);
    faulty.with("b16", "b32").gives(|i| i);
    faulty.with("put v2", "v_and_b32 v2, 0xffff, v2; put v2").gives(|i| i);
    faulty.with("ds_write_b16", "ds_add_u32").breaks(Rule::Uninitialized, &["LDS"]);

    let unset = faulty.with("b16", "b32").on(Target::Gfx803);
    unset.breaks(Rule::Uninitialized, &["s_mov_b32 m0, -1"]);
    unset.with("ds_write", "s_mov_b32 m0, -1; ds_write").gives(|i| i);
}

#[test]
fn undefined_bits_that_do_not_count_are_no_fault() {
    for body in [
        "v_xor_b32 v2, v5, v5; v_or_b32 v2, v2, v0",
        "v_and_b32 v2, 0, v5; v_or_b32 v2, v2, v0",
        "s_mov_b64 vcc, -1; v_cndmask_b32 v2, v5, v0, vcc",
        "v_mov_b32 v4, v0; v_mad_u64_u32 v[2:3], vcc, 0, 0, v[4:5]",
        "s_andn2_b64 s[30:31], s[30:31], exec; s_or_b64 vcc, s[30:31], exec; v_cndmask_b32 v2, 0, v0, vcc",
        "v_writelane_b32 v5, 0, 9; v_readlane_b32 s30, v5, 9; v_or_b32 v2, s30, v0",
        "global_load_short_d16 v2, v1, s[22:23]; global_load_short_d16_hi v2, v1, s[22:23] offset:2; s_waitcnt 0",
        "buffer_store_dword v5, off, s[0:3], s18; v_mov_b32 v2, v0",
        "v_mov_b32 v7, v0; s_set_gpr_idx_on 3, gpr_idx(SRC0); v_mov_b32 v2, v4; s_set_gpr_idx_off",
    ] {
        Test::new(&format!("{body}; put v2")).gives(|i| i);
    }
}

#[test]
fn lds_bounds() {
    let mut faulty =
        Test::new("ds_write_b32 v1, v0 offset:4; ds_read_b32 v2, v1 offset:4; s_waitcnt 0; put v2");
    faulty.lds = 256;
    faulty.breaks(Rule::LdsBounds, &["byte 256 of LDS", "the kernel has 256", "lane 63"]);
    faulty.with(":4", ":0").gives(|i| i);
    // Without checks it is as on a GPU: past the allocation, reads give zero.
    let results = faulty.with(":4", ":384").unchecked().results();
    assert_eq!(results, (0..64).map(|i| if i < 32 { i } else { 0 }).collect::<Vec<_>>());

    let limited = Test::new("s_mov_b32 m0, 128; ds_write_b32 v1, v0").on(Target::Gfx803);
    limited.breaks(Rule::LdsBounds, &["`m0` allows 128", "lane 32"]);
    limited.with("128", "256").results();
}

#[test]
fn divergent_barrier() {
    let faulty =
        Test::new("v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccz skip; s_barrier; skip: put v0")
            .grid(128, 128);
    faulty.breaks(Rule::DivergentBarrier, &["wave 0 waits", "wave 1 never reaches", "test.s:103"]);
    assert_eq!(faulty.clone().unchecked().results(), (0..128).collect::<Vec<_>>());
    faulty.with("s_barrier; skip:", "skip: s_barrier;").gives(|i| i);
}

#[test]
fn reports_are_capped_with_true_totals_and_can_be_allowed() {
    let mut faulty = Test::new(".rept 12; put v5; .endr").grid(192, 64);
    let fault = faulty.breaks(Rule::Uninitialized, &["the first of 3 times"]);
    assert_eq!((fault.reports.len(), fault.omitted), (Options::default().report_limit, 2));
    assert_eq!(fault.totals, [(Rule::Uninitialized, 36)]);
    assert_eq!(faulty.breaks(Rule::Uninitialized, &[]), fault);
    faulty.options.allowed = vec![Rule::Uninitialized];
    faulty.results();
}
