//! ELF, as far as the containers use it. Byte for byte they follow AMD's tools, which do not
//! always follow the specification, so the caller decides on every section and its order.

mod image;
mod read;
mod write;

use std::borrow::Cow;

pub(crate) use elf::abi::*;
pub(crate) use elf::hash::sysv_hash;
pub(crate) use image::Loaded;
pub(crate) use write::{SymbolTable, note};

use crate::PointerWidth;

/// An ELF file.
#[derive(Default)]
pub(crate) struct Elf<'a> {
    pub(crate) width: PointerWidth,
    pub(crate) os_abi: u8,
    pub(crate) abi_version: u8,
    pub(crate) kind: u16,
    pub(crate) machine: u16,
    pub(crate) flags: u32,
    /// With the null section, so that indices are the file's.
    pub(crate) sections: Vec<ElfSection<'a>>,
    pub(crate) segments: Vec<Segment>,
    /// In writing: the section that the section headers follow, if not the last.
    pub(crate) table_after: Option<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct ElfSection<'a> {
    pub(crate) name: String,
    pub(crate) kind: u32,
    pub(crate) flags: u64,
    pub(crate) address: u64,
    /// Where it lies in the file. In writing, zero means after the section before it.
    pub(crate) offset: u64,
    pub(crate) link: u32,
    pub(crate) info: u32,
    pub(crate) alignment: u64,
    pub(crate) entry_size: u64,
    pub(crate) bytes: Cow<'a, [u8]>,
    /// The size of `bytes`, unless the section takes no room in the file.
    pub(crate) size: u64,
}

impl<'a> ElfSection<'a> {
    pub(crate) fn new(
        name: &str,
        kind: u32,
        flags: u32,
        alignment: u64,
        bytes: impl Into<Cow<'a, [u8]>>,
    ) -> Self {
        let (name, flags, bytes) = (name.to_owned(), flags.into(), bytes.into());
        Self { name, kind, flags, alignment, size: bytes.len() as u64, bytes, ..Self::default() }
    }

    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Segment {
    pub(crate) kind: u32,
    pub(crate) flags: u32,
    pub(crate) offset: u64,
    pub(crate) address: u64,
    pub(crate) physical_address: u64,
    pub(crate) file_size: u64,
    pub(crate) memory_size: u64,
    pub(crate) alignment: u64,
}

#[derive(Clone, Default)]
pub(crate) struct ElfSymbol {
    pub(crate) name: String,
    pub(crate) binding: u8,
    pub(crate) kind: u8,
    pub(crate) other: u8,
    pub(crate) section: u16,
    pub(crate) value: u64,
    pub(crate) size: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Note<'a> {
    pub(crate) owner: &'a [u8],
    pub(crate) kind: u32,
    pub(crate) bytes: &'a [u8],
}

pub(crate) const ELFOSABI_AMDGPU_HSA: u8 = 64;
/// The symbol type of an `amd_kernel_code_t` with its code.
pub(crate) const STT_AMDGPU_HSA_KERNEL: u8 = 10;
/// The image's address plus the addend.
pub(crate) const R_AMDGPU_RELATIVE64: u32 = 13;

impl<'a> Elf<'a> {
    /// The index of the first section with this name.
    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.sections.iter().position(|section| section.name == name)
    }

    pub(crate) fn section(&self, name: &str) -> Option<&ElfSection<'a>> {
        Some(&self.sections[self.index_of(name)?])
    }
}
