//! A kernel that clang compiled, taken unchanged from its `.s` file.
//!
//! The Rust signature is checked against the file's metadata, and the code against the same rules
//! as inline code. clang cannot write AMDCL2, so that binary is converted at compile time.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    /// Averages each of `n` values with its neighbours. See `kernels/blur.cl`.
    #[kernel(targets = [gfx803, gfx900], formats = [hsa, amdcl2],
             source = "examples/kernels/blur.s")]
    fn blur(input: &[u32], output: &mut [u32], n: u32);
}

fn run(device: &Device) -> Result<()> {
    let values: Vec<u32> = (0..1000).map(|i| i * i % 997).collect();
    let (input, mut output) = (device.upload(&values)?, device.zeroed(values.len())?);
    let grid = Grid::covering(values.len());
    // SAFETY: the kernel stays below `n`, the length of both buffers.
    unsafe { blur::load(device)?.launch(grid, &input, &mut output, values.len() as u32)? };

    let edged = [&values[..1], &values, &values[values.len() - 1..]].concat();
    let expected = edged.windows(3).map(|near| (near[0] + 2 * near[1] + near[2]) / 4);
    assert!(output.to_vec()?.into_iter().eq(expected));
    println!("clang_kernel: {} values are right on {device}", values.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(blur::KERNEL)?)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    blur::KERNEL.emulators().into_iter().try_for_each(|device| run(&device))
}
