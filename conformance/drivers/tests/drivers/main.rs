//! One suite of runtime tests, and the drivers on which it runs.
//!
//! `suite` runs on the device that `GCN_DEVICE` names, and by default on the emulator. Each test of
//! `matrix` starts this program again to run the suite under a driver.

#[cfg(feature = "tools")]
mod corpus;
#[cfg(feature = "tools")]
mod discovery;
#[cfg(feature = "tools")]
mod failures;
#[cfg(feature = "tools")]
mod foreign;
mod kernels;
#[cfg(feature = "tools")]
mod matrix;
#[cfg(feature = "tools")]
mod process;
mod stress;
mod suite;

use gcn_runtime::{Device, Format};

fn selector() -> String {
    std::env::var("GCN_DEVICE").unwrap_or_else(|_| "emulator:gfx803".to_owned())
}

fn device() -> Device {
    Device::open(&selector()).unwrap()
}

fn device_for(format: Format) -> Device {
    Device::open(&format!("{}:{format}", selector())).unwrap()
}

/// The device, once for each format in which it takes the suite's kernels.
fn devices() -> Vec<Device> {
    let binaries = kernels::saxpy::KERNEL.binaries();
    let embedded = |format: &&Format| binaries.iter().any(|binary| binary.format() == **format);
    let devices: Vec<_> =
        device().formats().iter().filter(embedded).map(|&own| device_for(own)).collect();
    assert!(!devices.is_empty(), "the device takes none of the suite's formats");
    devices
}
