//! A launch is unsafe.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx900])]
    fn k(a: f32, y: &mut [f32]) {
        s_endpgm
    }
}

fn main() -> gcn_runtime::Result<()> {
    let device = gcn_runtime::Device::best_for(k::KERNEL)?;
    let (kernel, grid) = (k::load(&device)?, gcn_runtime::Grid::covering(1));
    kernel.launch(grid, 1.0, &mut device.zeroed::<f32>(1)?)?;
    Ok(())
}
