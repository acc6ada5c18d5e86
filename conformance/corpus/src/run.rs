//! Running the corpus on a device.

use conformance_tools::{Argument, Launch};
use gcn_runtime::{Arg, Buffer, Device, Extent, Grid, Module, Result};

use crate::Expectation;

/// Runs a launch on fresh buffers, and gives their contents afterwards.
///
/// # Safety
/// On a GPU the kernel must keep within the buffers of the launch, as those of the corpus do.
pub unsafe fn run(device: &Device, module: &Module, launch: &Launch) -> Result<Vec<Vec<u8>>> {
    // SAFETY: the caller vouches for the kernel.
    let (_, buffers) = unsafe { finish(device, module, launch)? };
    buffers.iter().map(Buffer::to_vec).collect()
}

/// The instructions that a launch executes on an emulator that profiles, each as `symbol+0x1c`.
///
/// # Safety
/// As for [`run`].
pub unsafe fn executed(device: &Device, module: &Module, launch: &Launch) -> Result<Vec<String>> {
    // SAFETY: the caller vouches for the kernel.
    let (launch, _) = unsafe { finish(device, module, launch)? };
    let profile = launch.emulator_profile().expect("the device profiles");
    Ok(profile.instructions.iter().map(|(place, _)| place.address.clone()).collect())
}

unsafe fn finish(
    device: &Device,
    module: &Module,
    launch: &Launch,
) -> Result<(gcn_runtime::Launch, Vec<Buffer<u8>>)> {
    let buffers = launch.buffers().map(|bytes| device.upload(bytes)).collect::<Result<Vec<_>>>()?;
    let mut next = buffers.iter();
    let arguments = launch.arguments.iter().map(|argument| match argument {
        Argument::Value(bytes) => Arg::bytes(bytes),
        Argument::Local(bytes) => Arg::local(*bytes),
        Argument::Buffer(_) => Arg::buffer(next.next().expect("each buffer was uploaded")),
    });
    let arguments: Vec<_> = arguments.collect();
    let grid = Grid::covering(extent(&launch.grid)).workgroup(extent(&launch.workgroup));
    // SAFETY: the caller vouches for the kernel.
    let launch = unsafe { module.kernel(&launch.kernel)?.launch(grid, &arguments)? };
    launch.wait()?;
    Ok((launch, buffers))
}

fn extent(sizes: &[usize]) -> Extent {
    match *sizes {
        [x] => x.into(),
        [x, y] => [x, y].into(),
        [x, y, z] => [x, y, z].into(),
        _ => panic!("a grid has one to three dimensions"),
    }
}

/// Runs the cases' kernels, and compares their buffers with the expected ones. Gives the number of
/// cases, or what went wrong with each that failed.
///
/// # Safety
/// As for [`Module::load`] and [`run`].
pub unsafe fn verify(
    device: &Device,
    code_object: &[u8],
    expectations: &[Expectation],
) -> Result<usize, Vec<String>> {
    // SAFETY: the caller vouches for the code.
    let module = unsafe { Module::load(device, code_object) };
    let module = module.map_err(|error| vec![error.to_string()])?;
    let failure = |(case, expected): &Expectation| {
        // SAFETY: the caller vouches for the launches.
        let actual = unsafe { run(device, &module, &case.launch) };
        let actual = actual.map_err(|error| error.to_string());
        let fault = actual.and_then(|actual| case.compare(&actual, expected)).err()?;
        Some(format!("{}: {fault}", case.launch.kernel))
    };
    let failures: Vec<_> = expectations.iter().filter_map(failure).collect();
    if failures.is_empty() { Ok(expectations.len()) } else { Err(failures) }
}
