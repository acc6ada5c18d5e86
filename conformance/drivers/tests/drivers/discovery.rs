//! Which device a program gets on machines of several kinds.

use std::process::Command;
use std::time::{Duration, Instant};

use conformance_drivers::{AMD, Driver};
use gcn_runtime::{Backend, Device, ErrorKind, Target, gcn_kernel};

use crate::kernels::saxpy;
use crate::matrix::stand_in;
use crate::process::{alone, plain};
use crate::suite::assert_fails;

gcn_kernel! {
    #[kernel(targets = [gfx906], formats = [hsa])]
    fn vega20_only() {
        s_endpgm
    }
}

/// ROCr is there, over a kernel driver that has no GPU.
fn without_gpu(vendors: &str) -> Command {
    let mut command = unsteered(Driver::Rocr("").command());
    command.env("OCL_ICD_VENDORS", vendors);
    command
}

fn unsteered(mut command: Command) -> Command {
    command.env_remove("GCN_DEVICE");
    command
}

fn assert_falls_back(findings: &[&str]) {
    let start = Instant::now();
    assert!(Device::best_for(saxpy::KERNEL).unwrap().is_emulator());
    println!("best_for took {:?}", start.elapsed());
    // `ocl` would sleep for ten seconds.
    assert!(start.elapsed() < Duration::from_secs(5));
    assert!(Device::all().is_empty());
    findings.iter().for_each(|text| assert_fails(Device::gpu(), ErrorKind::NoDevice, text));
}

#[test]
fn pocl_alone_is_listed_as_unusable() {
    let findings = ["reports no GPU", "Portable Computing Language", "only AMD's OpenCL"];
    alone(|| without_gpu("pocl.icd"), || assert_falls_back(&findings));
}

#[test]
fn no_platform_and_no_rocr_is_no_delay() {
    let nothing = || {
        let mut command = plain();
        command
            .env("OCL_ICD_VENDORS", env!("CARGO_TARGET_TMPDIR"))
            .env("GCN_ROCR_LIBRARY", "absent");
        command
    };
    alone(nothing, || assert_falls_back(&["GCN_ROCR_LIBRARY", "has no platform"]));
}

#[test]
fn the_best_gpu_is_one_that_the_kernel_has_a_binary_for() {
    alone(
        || unsteered(Driver::Rocr("gfx1030,gfx803,gfx906").command()),
        || {
            assert_eq!(Device::best_for(saxpy::KERNEL).unwrap().target(), Target::Gfx803);
            let device = Device::best_for(vega20_only::KERNEL).unwrap();
            assert_eq!((device.backend(), device.target()), (Backend::Rocr, Target::Gfx906));
            let polaris = Device::gpu().unwrap();
            assert_fails(
                vega20_only::load(&polaris),
                ErrorKind::Incompatible,
                "add `gfx803` to `targets` in",
            );
            assert_fails(Device::open("rocr:0"), ErrorKind::NoDevice, "gfx1030 is no GCN");
        },
    );
}

#[test]
fn a_missing_format_is_named() {
    let pal = || {
        let mut command = unsteered(stand_in(AMD, "2841.4 (PAL,HSAIL)", "gfx906", "gfx906"));
        command.env("GCN_ROCR_LIBRARY", "absent");
        command
    };
    alone(pal, || {
        assert_eq!(Device::best_for(saxpy::KERNEL).unwrap().backend(), Backend::OpenCl);
        assert!(Device::best_for(vega20_only::KERNEL).unwrap().is_emulator());
        let loaded = vega20_only::load(&Device::gpu().unwrap());
        assert_fails(loaded, ErrorKind::Incompatible, "add `amdcl2` to `formats`");
    });
}

#[test]
fn the_environment_overrides_the_choice() {
    let steered = || {
        let mut command = Driver::Rocr("gfx906").command();
        command.env("GCN_DEVICE", "emulator:gfx900");
        command
    };
    alone(steered, || {
        let device = Device::best_for(saxpy::KERNEL).unwrap();
        assert_eq!((device.backend(), device.target()), (Backend::Emulator, Target::Gfx900));
        assert_fails(Device::best_for(vega20_only::KERNEL), ErrorKind::Incompatible, "GCN_DEVICE=");
    });
}
