//! AMDCL2: an ELF file with a record for each kernel, around a version 1 HSA code object.

mod device;
mod patch;
mod read;
mod record;
mod write;

use device::Device;
pub(crate) use read::read;
pub(crate) use write::write;

use crate::DriverBuild;

pub(crate) const MACHINE_32: u16 = 0xaf5a;
pub(crate) const MACHINE_64: u16 = 0xaf5b;

/// The first build with the layout that has lasted.
const FINAL_LAYOUT: DriverBuild = DriverBuild::new(2004, 6);
/// From this build on, a record names the generation of the GPU.
const NAMES_GENERATION: DriverBuild = DriverBuild::new(2236, 0);

const COMPILER: &str = "AMD-COMP-LIB-v0.8 (0.0.SC_BUILD_NUMBER)";
const OPTIONS_SYMBOL: &str = "__OpenCL_compiler_options";
const COMPILER_SYMBOL: &str = "acl_version_string";
/// What stands before and after a kernel's name in the symbols of its code and of its record.
const CODE_SYMBOL: [&str; 2] = ["&__OpenCL_", "_kernel"];
const RECORD_SYMBOL: [&str; 2] = ["__OpenCL_&__OpenCL_", "_kernel_metadata"];

/// The inner file's sections in its order: what each holds, its name there and in an image, and
/// its flags.
const SECTIONS: [(crate::SectionKind, &str, &str, u32); 4] = {
    use crate::SectionKind::*;
    [
        (Data, ".hsadata_global_agent", ".data", 0x90_0003),
        (Zeroed, ".hsabss_global_agent", ".bss", 0x90_0003),
        (ReadOnly, ".hsadata_readonly_agent", ".rodata", 0xa0_0003),
        (Code, ".hsatext", ".text", 0xc0_0007),
    ]
};
