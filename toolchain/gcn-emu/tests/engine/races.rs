//! The rule `race`, and what orders accesses.

use gcn_emu::{Error, Options, Rule, StandardError};

use crate::kernel::{Test, dispatch, load, testdata};

fn run_mistake(source: &str) -> Option<Rule> {
    let kernel = load(None, source).0.kernel("k").unwrap();
    let outcome = kernel.run(&dispatch(128, 128), &[], &Options::checked(), &mut StandardError);
    outcome.err().as_ref().and_then(Error::rule)
}

#[test]
fn the_mistakes_that_only_a_run_shows() {
    let read = |name| std::fs::read_to_string(testdata(&format!("mistakes/{name}.s"))).unwrap();
    let faulty = read("no-barrier");
    assert_eq!(run_mistake(&faulty), Some(Rule::Race));
    assert_eq!(run_mistake(&faulty.replace("v_xor_b32", "s_barrier\nv_xor_b32")), None);
    assert_eq!(run_mistake(&read("divergent-barrier")), Some(Rule::DivergentBarrier));
    assert_eq!(run_mistake(&read("lds-out-of-range")), Some(Rule::LdsBounds));
}

#[test]
fn a_race_in_lds_names_both_sides() {
    let faulty = Test::new(
        "ds_write_b32 v1, v0; s_waitcnt 0; s_barrier; v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2; s_waitcnt 0; s_nop 0
        ds_write_b32 v1, v2; put v2",
    )
    .grid(128, 128);
    let fault =
        faulty.breaks(Rule::Race, &["a read of byte 0 of LDS races with a write by another wave"]);
    let (this, (_, other)) = (&fault.reports[0].site, fault.reports[0].other.as_ref().unwrap());
    let line = |site: &gcn_emu::Site| site.place.location.as_ref().unwrap().line;
    assert_eq!((line(this), this.wave.wave, line(other), other.wave.wave), (105, 1, 108, 0));
    faulty.with("s_nop 0", "s_barrier").gives(|i| i ^ 64);
}

#[test]
fn a_read_races_with_a_write_whichever_runs_first() {
    for writer in [0, 1, 2] {
        let faulty = Test::new(&format!(
            "s_cmp_eq_u32 s19, {writer}; s_cbranch_scc1 write; s_load_dword s30, s[20:21], 20; s_endpgm
            write: v_lshlrev_b32 v1, 2, v0; put v0"
        ))
        .grid(192, 64);
        faulty.breaks(Rule::Race, &["argument_1[5]", "another workgroup", "lane 5"]);
        faulty.with("s[20:21], 20", "s[20:21], 256").results();
    }
}

#[test]
fn lds_that_is_read_before_its_write_is_a_race_and_not_uninitialized() {
    let faulty = Test::new("ds_write_b32 v1, v0; s_waitcnt 0; s_nop 0; v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2; s_waitcnt 0; put v2").grid(128, 128);
    assert_eq!(faulty.breaks(Rule::Race, &[]).totals, [(Rule::Race, 2)]);
    let uneven =
        faulty.with("s_nop 0", "v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccz skip; s_barrier; skip:");
    uneven.breaks(Rule::DivergentBarrier, &[]);
}

#[test]
fn a_barrier_orders_its_own_workgroup_alone() {
    let test = Test::new(
        "put v0; s_waitcnt 0; s_barrier; v_xor_b32 v2, 256, v1; global_load_dword v2, v2, s[20:21]
        s_waitcnt 0; s_barrier; put v2",
    );
    test.clone().grid(256, 128).gives(|i| (i % 128) ^ 64);
    test.grid(256, 64).breaks(Rule::Race, &["another workgroup"]);
}

#[test]
fn an_earlier_workgroups_read_is_not_forgotten() {
    let faulty = Test::new(
        "s_load_dword s30, s[20:21], 0; s_waitcnt 0; s_barrier; s_cmp_eq_u32 s19, 2; s_cbranch_scc0 end
        v_cmpx_eq_u32 vcc, 0, v0; global_store_dword v0, v0, s[20:21]; end:",
    );
    faulty
        .clone()
        .grid(768, 256)
        .breaks(Rule::Race, &["a write of argument_1[0] races with a read"]);
    faulty.with("s19, 2", "s19, 0").grid(256, 256).results();
}

#[test]
fn neighbouring_bytes_do_not_race() {
    let bytes = Test::new("v_mov_b32 v2, s19; global_store_byte v2, v2, s[20:21]").grid(8, 1);
    assert_eq!(bytes.results()[..2], [0x0302_0100, 0x0706_0504]);
    bytes.with("byte", "short").breaks(Rule::Race, &["a write", "races with a write"]);
}

#[test]
fn atomics_race_with_plain_accesses_alone() {
    let counting =
        Test::new("v_mov_b32 v2, 0; v_mov_b32 v3, 1; s_nop 0; global_atomic_add v2, v3, s[20:21]")
            .grid(512, 128);
    counting.gives(|i| if i == 0 { 512 } else { 0 });
    let plain = "global_load_dword v4, v2, s[20:21]";
    counting.with("s_nop 0", plain).breaks(Rule::Race, &["a read", "an atomic update"]);
    counting.with("s_nop 0", &format!("{plain} glc")).results();

    let zeroing = Test::new(
        "v_mov_b32 v2, 0; v_cmpx_eq_u32 vcc, 0, v0; ds_write_b32 v2, v2; s_mov_b64 exec, -1; s_waitcnt 0; s_nop 0
        ds_add_rtn_u32 v3, v2, v0; s_waitcnt 0; ds_add_rtn_u32 v3, v2, v0",
    )
    .grid(128, 128);
    zeroing.breaks(Rule::Race, &["an atomic update of byte 0 of LDS races with a write"]);
    zeroing.with("s_nop 0", "s_barrier").results();
}

#[test]
fn the_workgroup_that_counts_last_may_read_what_the_others_wrote() {
    let summing = Test::new(
        "v_lshlrev_b32 v4, 2, v0; global_store_dword v1, v0, s[20:21] offset:4; s_waitcnt 0; s_barrier
        v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccz end; s_mov_b64 exec, 1; v_mov_b32 v3, 1
        global_atomic_add v2, v0, v3, s[20:21] glc; s_waitcnt 0; s_nop 0
        v_cmp_eq_u32 vcc, 3, v2; s_cbranch_vccz end
        s_mov_b64 exec, -1; global_load_dwordx4 v[4:7], v4, s[20:21] offset:260; end:",
    )
    .grid(512, 128)
    .data([0; 513]);
    summing.results();
    summing.with("s_barrier", "s_nop 1").breaks(Rule::Race, &["another workgroup"]);
    summing
        .with("s_nop 0", "global_store_dword v1, v0, s[20:21] offset:300")
        .breaks(Rule::Race, &[]);
}

#[test]
fn a_lock_orders_what_it_guards() {
    let locked = Test::new(
        "s_mov_b64 exec, 1; v_mov_b32 v2, 0; v_mov_b32 v3, 1
        lock: global_atomic_swap v4, v2, v3, s[20:21] glc; s_waitcnt 0; v_cmp_ne_u32 vcc, 0, v4; s_cbranch_vccnz lock
        global_load_dword v4, v2, s[20:21] offset:4; s_waitcnt 0; v_add_u32 v4, 1, v4
        global_store_dword v2, v4, s[20:21] offset:4; s_waitcnt 0; global_atomic_swap v2, v2, s[20:21]",
    )
    .grid(1024, 128);
    locked.gives(|i| if i == 1 { 16 } else { 0 });
    locked
        .with("global_atomic_swap v2, v2, s[20:21]", "global_store_dword v2, v2, s[20:21] glc")
        .results();
    locked
        .with("v_mov_b32 v3, 1", "v_mov_b32 v3, 1; s_branch inside")
        .with("vccnz lock", "vccnz lock; inside:")
        .breaks(Rule::Race, &[]);
}

#[test]
fn the_first_guess_of_a_compare_and_swap_loop_is_no_race() {
    let adding = Test::new(
        "s_mov_b64 exec, 1; v_mov_b32 v2, 0; global_load_dword v5, v2, s[20:21]; s_waitcnt 0
        again: v_add_u32 v4, 2, v5; global_atomic_cmpswap v3, v2, v[4:5], s[20:21] glc; s_waitcnt 0
        v_cmp_ne_u32 vcc, v3, v5; v_mov_b32 v5, v3; s_cbranch_vccnz again",
    );
    adding.grid(256, 64).gives(|i| if i == 0 { 8 } else { 0 });
}
