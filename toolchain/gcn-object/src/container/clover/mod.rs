//! Clover: Mesa's serialised list of kernels and their arguments, around an ELF object.

mod argument;
mod read;
mod write;

pub use argument::CloverArgument;
pub(crate) use read::{is_clover, read};
pub(crate) use write::write;

use crate::{Image, SectionKind};

/// What Clover records of a kernel, beside its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CloverKernel {
    /// Its arguments, from which Mesa computes their offsets.
    pub arguments: Vec<CloverArgument>,
    /// Registers by address, and their values. They are all the header that the old ABI has.
    pub registers: Vec<[u32; 2]>,
}

impl CloverKernel {
    /// `COMPUTE_PGM_RSRC1`, `COMPUTE_PGM_RSRC2` and `COMPUTE_TMPRING_SIZE`, then where LLVM 3.9
    /// and later count the spilled SGPRs and VGPRs.
    pub const REGISTERS: [u32; 5] = [0xb848, 0xb84c, 0xb860, 4, 8];

    /// `COMPUTE_TMPRING_SIZE` for so many bytes of scratch per work-item.
    pub const fn scratch_register(scratch: u32) -> u32 {
        scratch.div_ceil(16) << 12
    }
}

const CONFIG: &str = ".AMDGPU.config";
/// The type of the section that holds the ELF object, from Mesa 17 on.
const EXECUTABLE: u32 = 2;

/// Mesa loads the constants right after the code.
pub(super) fn place_sections(image: &mut Image) {
    const DWORD: u64 = 4;
    let mut end = 0;
    for is_code in [true, false] {
        for section in &mut image.sections {
            if (section.kind == SectionKind::Code) == is_code {
                section.address = end;
                if !is_code {
                    section.alignment = section.alignment.min(DWORD);
                }
                end = (end + section.bytes.len() as u64).next_multiple_of(DWORD);
            }
        }
    }
}
