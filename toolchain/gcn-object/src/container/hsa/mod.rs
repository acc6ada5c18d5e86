//! HSA code objects: shared libraries with a note of metadata.

mod defects;
mod identity;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// The types of the notes whose owner is `AMD`.
pub(crate) mod amd_note {
    pub(crate) const VERSION: u32 = 1;
    pub(crate) const HSAIL: u32 = 2;
    pub(crate) const ISA: u32 = 3;
    pub(crate) const PRODUCER: u32 = 4;
    pub(crate) const PRODUCER_OPTIONS: u32 = 5;
    pub(crate) const METADATA: u32 = 10;
}

/// The type of the note, owned by `AMDGPU`, that holds MessagePack.
const NT_AMDGPU_METADATA: u32 = 32;

pub(crate) use identity::{from_version, isa_note, isa_version};
