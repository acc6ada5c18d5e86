//! `y += a * x`: the smallest whole kernel, from its header to its result.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    /// address = base + bytes
    macro element(address, base, bytes) {
        v_mov_b32     address[1], base[1]
        v_add_co_u32  address[0], vcc, base[0], bytes
        v_addc_co_u32 address[1], vcc, 0, address[1], vcc
    }

    /// `y[i] += a * x[i]`
    #[kernel(targets = [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942],
             sgprs = 32, vgprs = 8, workgroup_size = 64)]
    fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
        let x_base, y_base: sgpr[2];
        let scale, count: sgpr;
        let i, xi, yi: vgpr;
        let x_at, y_at: vgpr[2];

        // `arg` and `len` stand for the offsets, which differ from driver to driver.
        s_load_dword   scale, arg(a)
        s_load_dwordx2 x_base, arg(x)
        s_load_dwordx2 y_base, arg(y)
        s_load_dword   count, len(y)
        global_id_x!(i)
        s_waitcnt lgkmcnt(0)

        // The grid is whole workgroups, so turn off the lanes past the end.
        v_cmp_gt_u32 vcc, count, i
        s_and_b64 exec, exec, vcc

        v_lshlrev_b32 i, 2, i
        element!(x_at, x_base, i)
        element!(y_at, y_base, i)
        flat_load_dword xi, x_at
        flat_load_dword yi, y_at
        // Delete this wait, and the program no longer compiles.
        s_waitcnt vmcnt(0) lgkmcnt(0)
        v_fma_f32 yi, scale, xi, yi
        flat_store_dword y_at, yi
        s_endpgm
    }
}

fn run(device: &Device) -> Result<()> {
    let ramp = |step: f32| (0..1000).map(|i| step * i as f32).collect::<Vec<_>>();
    let x = device.upload(&ramp(1.0))?;
    let mut y = device.upload(&ramp(2.0))?;
    let kernel = saxpy::load(device)?;
    // SAFETY: the kernel stays below y.len(), and x is as long.
    unsafe { kernel.launch(Grid::covering(1000), 3.0, &x, &mut y)? };
    assert_eq!(y.to_vec()?, ramp(5.0));
    println!("saxpy: 1000 elements are right on {device}");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(saxpy::KERNEL)?)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    saxpy::KERNEL.emulators().into_iter().try_for_each(|device| run(&device))
}
