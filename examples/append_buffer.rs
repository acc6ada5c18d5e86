//! An append buffer: waves reserve places in the output from one counter in GDS.
//!
//! Only AMDCL2 and HSA v2 can declare GDS, and ROCm never grants it, so on most machines this
//! runs on the emulator. Nothing says what GDS holds when a dispatch starts. So the kernel zeroes
//! the counter itself, and is a single workgroup, whose barrier can order that.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    const WORK_ITEMS: u32 = 256;

    /// Turns off the lanes in which the comparison fails.
    macro only_where(compare, a, b) {
        compare vcc, a, b
        s_and_b64 exec, exec, vcc
    }

    /// Copies the values below `limit` to `kept`, in any order, and their number to `count[0]`.
    #[allow(unportable)]
    #[kernel(targets = [gfx803, gfx900], formats = [hsa_v2, amdcl2],
             gds = 4, workgroup_size = WORK_ITEMS)]
    fn keep_below(limit: u32, values: &[u32], kept: &mut [u32], count: &mut [u32]) {
        let input, output, counter: sgpr[4];
        let bound, left: sgpr;
        let at, x, place, zero: vgpr;

        buffer_descriptor!(input, values)
        buffer_descriptor!(output, kept)
        buffer_descriptor!(counter, count)
        s_load_dword bound, arg(limit)
        s_load_dword left, len(values)
        // For GDS, M0 holds the base in its high half and the size in its low half.
        s_mov_b32 m0, 4
        v_lshlrev_b32 at, 2, local_id_x
        v_mov_b32 zero, 0

        only_where!(v_cmp_eq_u32, 0, local_id_x)
        ds_write_b32 zero, zero gds
        s_mov_b64 exec, -1
        s_waitcnt lgkmcnt(0) expcnt(0)
        s_barrier

    next_values:
        only_where!(v_cmp_gt_i32, left, local_id_x)
        buffer_load_dword x, at, input, 0 offen
        s_waitcnt vmcnt(0)
        only_where!(v_cmp_gt_u32, bound, x)

        // `ds_append` adds the number of active lanes, and gives each the old count.
        ds_append place gds
        s_waitcnt lgkmcnt(0)
        v_mbcnt_lo_u32_b32 place, exec_lo, place
        v_mbcnt_hi_u32_b32 place, exec_hi, place
        v_lshlrev_b32 place, 2, place
        buffer_store_dword x, place, output, 0 offen

        s_mov_b64 exec, -1
        v_add_co_u32 at, vcc, 4 * WORK_ITEMS, at
        s_sub_i32 left, left, WORK_ITEMS
        s_cmp_gt_i32 left, 0
        s_cbranch_scc1 next_values

        s_barrier
        only_where!(v_cmp_eq_u32, 0, local_id_x)
        ds_read_b32 x, zero gds
        s_waitcnt lgkmcnt(0)
        buffer_store_dword x, off, counter, 0
        s_endpgm
    }
}

fn run(device: &Device) -> Result<()> {
    // Each of the numbers below 5003 once, shuffled.
    let values: Vec<u32> = (0..5003).map(|i| i * 1237 % 5003).collect();
    let input = device.upload(&values)?;
    let (mut kept, mut count) = (device.zeroed(values.len())?, device.zeroed(1)?);
    let kernel = keep_below::load(device)?;
    // SAFETY: every access goes through a descriptor, which knows its buffer's length.
    unsafe { kernel.launch(Grid::groups(1), 1000, &input, &mut kept, &mut count)? };

    let mut kept = kept.to_vec()?;
    kept.truncate(count.to_vec()?[0] as usize);
    kept.sort();
    assert!(kept.into_iter().eq(0..1000));
    println!("append_buffer: kept the right 1000 of {} values on {device}", values.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(keep_below::KERNEL)?)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    keep_below::KERNEL.emulators().into_iter().try_for_each(|device| run(&device))
}
