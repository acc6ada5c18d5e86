//! The suite under each driver. Every test runs it in each format that the driver takes.

use std::process::Command;

use conformance_drivers::Driver::{AmdOpenCl, RecentRocr, Rocr, StandIn};
use conformance_drivers::{AMD, CLOVER};

use crate::process::{plain, run_tests};

fn emulator(target: &str) -> Command {
    let mut command = plain();
    command.env("GCN_DEVICE", format!("emulator:checked:{target}"));
    command
}

pub(crate) fn stand_in(platform: &str, version: &str, device: &str, target: &str) -> Command {
    StandIn { platform, version, device, target }.command()
}

pub(crate) const MESA_17: &str =
    "AMD Radeon (TM) RX 480 Graphics (AMD POLARIS10 / DRM 3.19.0, LLVM 5.0.0)";
const MESA_22: &str = "AMD Radeon RX Vega (vega10, LLVM 12.0.1, DRM 3.46, 5.18.19)";

macro_rules! matrix {
    ($($name:ident: $command:expr;)*) => {$(
        #[test]
        fn $name() {
            run_tests($command, &["suite::", "stress::threads_share_a_device"]);
        }
    )*};
}

matrix! {
    emulator_gfx704: emulator("gfx704");
    emulator_gfx900: emulator("gfx900");
    emulator_gfx90a: emulator("gfx90a");
    rocr_gfx803: Rocr("gfx803").command();
    rocr_gfx900: Rocr("gfx900").command();
    rocr_gfx906: Rocr("gfx906").command();
    rocr_gfx908: Rocr("gfx908").command();
    rocr_gfx90a: Rocr("gfx90a").command();
    recent_rocr_gfx900: RecentRocr("gfx900").command();
    recent_rocr_gfx942: RecentRocr("gfx942").command();
    amd_opencl_gfx803: AmdOpenCl("gfx803").command();
    amd_opencl_gfx900: AmdOpenCl("gfx900").command();
    amd_opencl_gfx906: AmdOpenCl("gfx906").command();
    amd_opencl_gfx90a: AmdOpenCl("gfx90a").command();
    orca_2036_ellesmere: stand_in(AMD, "2036.3 (VM)", "Ellesmere", "gfx803");
    orca_2442_fiji: stand_in(AMD, "2442.7", "Fiji", "gfx803");
    orca_2639_ellesmere: stand_in(AMD, "2639.3", "Ellesmere", "gfx803");
    orca_3243_bonaire: stand_in(AMD, "3243.0 (GSL)", "Bonaire", "gfx704");
    pal_2841_gfx900: stand_in(AMD, "2841.4 (PAL,HSAIL)", "gfx900", "gfx900");
    pal_3075_gfx906: stand_in(AMD, "3075.10 (PAL,HSAIL)", "gfx906", "gfx906");
    clover_17_polaris: stand_in(CLOVER, "17.2.6", MESA_17, "gfx803");
    clover_22_vega: stand_in(CLOVER, "22.1.7", MESA_22, "gfx900");
}
