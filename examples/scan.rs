//! Prefix sums and a reduction with DPP, by which a lane reads its neighbours' registers.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    /// Turns `x` into the sum of `x` over this lane and all below it, in six additions.
    macro wave_scan(x) {
        // First within each row of 16. A lane with nobody that far to its left is not written.
        for distance in [1, 2, 4, 8] {
            // DPP must not read a VGPR within two instructions of its write.
            s_nop 1
            v_add_co_u32 x, vcc, x, x row_shr:distance
        }
        // Rows 1 and 3 add the row before; then rows 2 and 3 add the first half.
        s_nop 1
        v_add_co_u32 x, vcc, x, x row_bcast:15 row_mask:0b1010
        s_nop 1
        v_add_co_u32 x, vcc, x, x row_bcast:31 row_mask:0b1100
    }

    /// Writes the running sums of each 64 values, and adds all values to `total[0]`.
    #[kernel(targets = [gfx803, gfx900, gfx906], workgroup_size = 64)]
    fn scan(values: &[u32], sums: &mut [u32], total: &mut [u32]) {
        let input, output, grand: sgpr[4];
        let at, x: vgpr;

        buffer_descriptor!(input, values)
        buffer_descriptor!(output, sums)
        buffer_descriptor!(grand, total)
        global_id_x!(at)
        v_lshlrev_b32 at, 2, at

        // Past its end a buffer reads as 0 and ignores stores, so every lane can stay on.
        buffer_load_dword x, at, input, 0 offen
        s_waitcnt vmcnt(0)
        wave_scan!(x)
        buffer_store_dword x, at, output, 0 offen

        // The last lane now holds the wave's sum.
        s_lshl_b64 exec, 1, 63
        buffer_atomic_add x, off, grand, 0
        s_endpgm
    }
}

fn run(device: &Device) -> Result<()> {
    let values: Vec<u32> = (0..10_000).map(|i| i * i % 101).collect();
    let input = device.upload(&values)?;
    let (mut sums, mut total) = (device.zeroed(values.len())?, device.zeroed(1)?);
    let kernel = scan::load(device)?;
    // SAFETY: every access goes through a descriptor, which knows its buffer's length.
    unsafe { kernel.launch(Grid::covering(values.len()), &input, &mut sums, &mut total)? };

    let running = (0..values.len()).map(|i| values[i / 64 * 64..=i].iter().sum::<u32>());
    assert!(sums.to_vec()?.into_iter().eq(running));
    assert_eq!(total.to_vec()?, [values.iter().sum::<u32>()]);
    println!("scan: {} running sums and their total are right on {device}", values.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(scan::KERNEL)?)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    scan::KERNEL.emulators().into_iter().try_for_each(|device| run(&device))
}
