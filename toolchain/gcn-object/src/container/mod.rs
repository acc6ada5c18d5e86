//! The files that drivers load.

mod amdcl2;
mod bytes;
mod catalyst;
mod clover;
mod details;
mod elf;
mod hsa;
mod original;

use std::borrow::Cow;

use gcn_isa::Target;

pub use catalyst::{CatalystImage, CatalystKernel, CatalystOptions};
pub use clover::{CloverArgument, CloverKernel};
pub use details::{CloverLayout, Details, DriverBuild, Native, PointerWidth};

use crate::error::{bail, ensure};
use crate::{CodeObject, Format, Image, Result};
use elf::{ELFMAGIC, EM_AMDGPU, Elf};

const ELF: &[u8] = &ELFMAGIC;
/// What `hipcc --genco` puts around code objects, plain and compressed.
const BUNDLES: [&[u8]; 2] = [b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"];
const BITCODE: &[u8] = b"BC\xc0\xde";

impl CodeObject {
    /// Whether the bytes start like a code object, and so are no source text.
    pub fn is_binary(bytes: &[u8]) -> bool {
        [ELF, BITCODE].iter().chain(&BUNDLES).any(|magic| bytes.starts_with(magic))
            || clover::is_clover(bytes)
    }

    /// Reads any format. `target` is needed for Clover, whose files name no GPU; for the others
    /// it settles what the file leaves open.
    pub fn read(bytes: &[u8], target: Option<Target>) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the code object is empty");
        ensure!(
            !BUNDLES.iter().any(|magic| bytes.starts_with(magic)),
            "the file is a bundle of code objects; take one out with `clang-offload-bundler \
             --unbundle`, or compile with `--no-gpu-bundle-output`"
        );
        ensure!(!bytes.starts_with(BITCODE), "the file is LLVM bitcode; compile it for a GPU");
        if clover::is_clover(bytes) {
            return clover::read(bytes, target);
        }
        ensure!(bytes.starts_with(ELF), "the file is no HSA, AMDCL2, Catalyst or Clover binary");
        let elf = Elf::read(bytes)?;
        match elf.machine {
            EM_AMDGPU => hsa::read(&elf, bytes.len()),
            amdcl2::MACHINE_32 | amdcl2::MACHINE_64 => amdcl2::read(&elf, target),
            machine if catalyst::is_machine(machine) => catalyst::read(&elf, target),
            machine => bail!("the ELF file is for machine {machine}, which is no AMD GCN GPU"),
        }
    }

    /// Links the image, with its sections where the format's driver puts them.
    pub fn link(&mut self) -> Result<()> {
        link(&mut self.image, self.format)
    }

    /// The file that a driver loads.
    pub fn write(&self) -> Result<Vec<u8>> {
        let (id, mut image) = (self.id.in_format(self.format), self.image.clone());
        link(&mut image, self.format)?;
        // Copying the metadata of many kernels would take longer than writing it.
        let object = match id == self.id && image == self.image {
            true => Cow::Borrowed(self),
            false => Cow::Owned(Self { id, image, ..self.clone() }),
        };
        object.check()?;
        match self.format {
            Format::Amdcl2 => amdcl2::write(&object),
            Format::Clover | Format::CloverOld => clover::write(&object),
            Format::Catalyst => catalyst::write(&object),
            _ => hsa::write(&object),
        }
    }
}

fn link(image: &mut Image, format: Format) -> Result<()> {
    if matches!(format, Format::Clover | Format::CloverOld) {
        clover::place_sections(image);
    }
    image.link()
}
