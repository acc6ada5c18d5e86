//! Branches, calls, jumps, and waves that wait for each other.

use gcn_emu::Rule;
use gcn_isa::Target;

use crate::kernel::{Test, assemble};

#[test]
fn each_conditional_branch_goes_both_ways() {
    for (branch, taken, not_taken) in [
        ("scc0", "s_cmp_eq_u32 0, 1", "s_cmp_eq_u32 1, 1"),
        ("scc1", "s_cmp_eq_u32 1, 1", "s_cmp_eq_u32 0, 1"),
        ("vccz", "s_mov_b64 vcc, 0", "s_lshl_b64 vcc, 1, 63"),
        ("vccnz", "s_lshl_b64 vcc, 1, 63", "s_mov_b64 vcc, 0"),
        ("execz", "s_mov_b64 exec, 0", "s_lshl_b64 exec, 1, 63"),
        ("execnz", "s_lshl_b64 exec, 1, 63", "s_mov_b64 exec, 0"),
    ] {
        for (setup, expected) in [(taken, 1), (not_taken, 2)] {
            let body = format!(
                "s_mov_b32 s30, 1; {setup}; s_cbranch_{branch} end; s_mov_b32 s30, 2
                end: s_mov_b64 exec, -1; v_mov_b32 v2, s30; put v2"
            );
            Test::new(&body).gives(|_| expected);
        }
    }
}

#[test]
fn calls_return_to_the_next_instruction() {
    Test::new(
        "v_mov_b32 v2, v0; s_call_b64 s[30:31], double
        s_getpc_b64 s[32:33]; here: s_add_u32 s32, s32, double - here; s_swappc_b64 s[30:31], s[32:33]
        put v2; s_endpgm
        double: v_add_u32 v2, v2, v2; s_setpc_b64 s[30:31]",
    )
    .gives(|i| 4 * i);
}

#[test]
fn code_that_a_kernel_writes_runs_as_it_was_last_written() {
    let code =
        assemble(Some(Target::Gfx900), "v_add_u32 v2, 0x1000, v2\ns_setpc_b64 s[30:31]", true)
            .bytes;
    let mut test = Test::new(
        "s_mov_b64 exec, 7; global_load_dword v3, v1, s[22:23]; s_waitcnt 0; global_store_dword v1, v3, s[20:21]
        s_mov_b64 exec, 1; v_mov_b32 v2, 0; s_waitcnt 0; s_icache_inv; s_swappc_b64 s[30:31], s[20:21]
        v_mov_b32 v3, 0x234; global_store_dword v1, v3, s[20:21] offset:4
        s_waitcnt 0; s_icache_inv; s_swappc_b64 s[30:31], s[20:21]
        global_store_dword v1, v2, s[20:21] offset:12",
    );
    test.input = bytemuck::pod_collect_to_vec(&code);
    assert_eq!(test.results()[3], 0x1234);
    assert_eq!(test.unchecked().results()[3], 0x1234);
}

#[test]
fn a_kernel_does_not_keep_the_code_of_an_earlier_launchs_buffer() {
    let mut test = Test::new("s_swappc_b64 s[30:31], s[22:23]; put v2").unchecked();
    let kernel = test.kernel();
    for value in [5, 6] {
        let code = assemble(
            Some(test.target),
            &format!("v_mov_b32 v2, {value}\ns_setpc_b64 s[30:31]"),
            true,
        );
        test.input = bytemuck::pod_collect_to_vec(&code.bytes);
        assert_eq!(test.launch(&kernel).1, [value; 64]);
    }
}

#[test]
fn fork_and_join_run_both_sides() {
    for limit in [0, 10, 50, 64] {
        let forked = Test::new(&format!(
            "v_cmp_gt_u32 vcc, {limit}, v0; s_mov_b64 s[32:33], exec; s_mov_b32 s30, 0
            s_getpc_b64 s[34:35]; here: s_add_u32 s34, s34, below - here; s_cbranch_i_fork vcc, below
            v_mov_b32 v2, 2; s_branch both; below: v_mov_b32 v2, 1
            both: s_cbranch_join s30; s_mov_b64 exec, s[32:33]; put v2"
        ));
        let expected = |i| if i < limit { 1 } else { 2 };
        forked.gives(expected);
        forked.with("i_fork vcc, below", "g_fork vcc, s[34:35]").gives(expected);
    }
}

#[test]
fn vskip_skips_vector_instructions() {
    Test::new("put v0; s_setvskip 1, 0; v_mov_b32 v0, 9; put v1; s_setvskip 0, 0; get v2; v_add_u32 v2, v2, v0; put v2")
        .gives(|i| 2 * i);
}

#[test]
fn a_wave_may_wait_for_a_later_wave() {
    Test::new(
        "v_mov_b32 v2, 0; v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccnz wait; global_atomic_or v2, v0, s[20:21]; s_endpgm
        wait: global_load_dword v3, v2, s[20:21] glc; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v3; s_cbranch_vccnz wait",
    )
    .grid(128, 128)
    .gives(|i| if i == 0 { 127 } else { 0 });
}

#[test]
fn a_barrier_across_the_grid_works_and_orders() {
    let mut exchange = Test::new(
        "global_store_dword v1, v1, s[20:21] offset:4; s_waitcnt 0; s_mov_b64 exec, 1; v_mov_b32 v3, 1
        global_atomic_add v0, v3, s[20:21]
        wait: global_load_dword v3, v0, s[20:21] glc; s_waitcnt 0; v_cmp_gt_u32 vcc, 8, v3; s_cbranch_vccnz wait
        s_mov_b64 exec, -1; v_xor_b32 v2, 0x700, v1; global_load_dword v3, v2, s[20:21] offset:4; s_waitcnt 0
        global_store_dword v1, v3, s[20:21] offset:2052",
    )
    .grid(512, 64)
    .data([0; 1025]);
    // A thread may spin for as long as the host keeps another off its core.
    exchange.options.step_limit = u64::MAX;
    exchange.gives(|i| match i {
        0 => 8,
        1..=512 => 4 * (i - 1),
        _ => (4 * (i - 513)) ^ 0x700,
    });
    exchange.options.step_limit = 20_000;
    exchange.with("vcc, 8", "vcc, 9").breaks(Rule::StepLimit, &[]);
}

#[test]
fn global_wave_sync_has_barriers_and_semaphores() {
    let exchange = Test::new(
        "s_mov_b32 m0, 0; v_mov_b32 v4, 3; put v1; s_waitcnt 0; ds_gws_barrier v4 gds
        v_xor_b32 v2, 0x300, v1; global_load_dword v3, v2, s[20:21]; s_waitcnt 0; ds_gws_barrier v4 gds; put v3",
    )
    .grid(256, 64);
    exchange.gives(|i| (4 * i) ^ 0x300);
    exchange.with("v4, 3", "v4, 4").breaks(Rule::StepLimit, &["ds_gws_barrier"]);

    // The last workgroup lets the two before it read its dwords.
    for release in [
        "ds_gws_sema_v gds; ds_gws_sema_v gds",
        "ds_gws_sema_br v4 gds",
        "ds_gws_init v4 gds",
        "ds_gws_sema_release_all gds",
    ] {
        let mut test = Test::new(&format!(
            "s_mov_b32 m0, 0; v_mov_b32 v4, 2; s_cmp_eq_u32 s19, 2; s_cbranch_scc0 wait; put v0; s_waitcnt 0; {release}; s_endpgm
            wait: ds_gws_sema_p gds; v_lshlrev_b32 v2, 2, v0; global_load_dword v3, v2, s[20:21] offset:512
            s_waitcnt 0; put v3"
        ))
        .grid(192, 64);
        test.options.threads = 1.try_into().ok();
        test.gives(|i| i % 64);
    }
}

#[test]
fn the_clock_advances() {
    Test::new(
        "s_memtime s[30:31]; s_waitcnt 0; s_add_u32 s30, s30, 1000
        wait: s_memrealtime s[32:33]; s_waitcnt 0; s_cmp_lt_u32 s32, s30; s_cbranch_scc1 wait; put v0",
    )
    .gives(|i| i);
}
