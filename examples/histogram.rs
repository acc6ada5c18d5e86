//! A histogram of bytes. Each workgroup counts with atomics in LDS, and adds its counts to the
//! result once, which spares global memory nearly all of the contention.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    /// One for each value of a byte, and one work-item for each.
    const BINS: usize = 256;

    /// Adds to `counts[b]` how often `b` occurs in `bytes`. Any number of workgroups will do.
    #[kernel(targets = [gfx803, gfx900, gfx906], workgroup_size = BINS)]
    fn histogram(bytes: &[u8], counts: &mut [u32]) {
        let bins: lds[u32; BINS];
        let input, output: sgpr[4];
        let all_lanes: sgpr[2];
        let length, stride: sgpr;
        let i, own_bin, x, one: vgpr;

        buffer_descriptor!(input, bytes)
        buffer_descriptor!(output, counts)
        s_load_dword length, len(bytes)
        s_load_dword stride, grid_size_x
        global_id_x!(i)

        // Before gfx9, M0 limits LDS addresses.
        s_mov_b32 m0, -1
        v_lshlrev_b32 own_bin, 2, local_id_x
        v_mov_b32 x, 0
        ds_write_b32 own_bin, x offset:bins
        s_waitcnt lgkmcnt(0)
        s_barrier

        // Each lane leaves the loop when it passes the end, and the wave when all have.
        v_mov_b32 one, 1
        s_mov_b64 all_lanes, exec
    next_byte:
        v_cmp_gt_u32 vcc, length, i
        s_and_b64 exec, exec, vcc
        s_cbranch_execz counted
        buffer_load_ubyte x, i, input, 0 offen
        v_add_co_u32 i, vcc, stride, i
        s_waitcnt vmcnt(0)
        v_lshlrev_b32 x, 2, x
        ds_add_u32 x, one offset:bins
        s_branch next_byte

    counted:
        s_mov_b64 exec, all_lanes
        s_waitcnt lgkmcnt(0)
        s_barrier
        ds_read_b32 x, own_bin offset:bins
        s_waitcnt lgkmcnt(0)
        buffer_atomic_add x, own_bin, output, 0 offen
        s_endpgm
    }
}

fn run(device: &Device) -> Result<()> {
    let text = include_bytes!("histogram.rs").repeat(20);
    let (bytes, mut counts) = (device.upload(&text)?, device.zeroed(BINS)?);
    let kernel = histogram::load(device)?;
    // SAFETY: every access goes through a descriptor, which knows its buffer's length.
    unsafe { kernel.launch(Grid::groups(8), &bytes, &mut counts)? };

    let mut expected = [0; BINS];
    text.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    assert_eq!(counts.to_vec()?, expected);
    println!("histogram: the counts of {} bytes are right on {device}", text.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(histogram::KERNEL)?)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    histogram::KERNEL.emulators().into_iter().try_for_each(|device| run(&device))
}
