//! Reading HSA code objects, linked or not.

use super::{NT_AMDGPU_METADATA, amd_note, defects, identity};
use crate::container::bytes::{Reader, text};
use crate::container::elf::{ELFOSABI_AMDGPU_HSA, ET_REL, Elf, Loaded};
use crate::container::original;
use crate::error::{bail, ensure, error};
use crate::{CodeObject, Format, Metadata, Result, SymbolKind, TargetId};

pub(crate) fn read(elf: &Elf<'_>, size: usize) -> Result<CodeObject> {
    let notes = elf.notes()?;
    let note = |owner: &[u8], kind| {
        let found = notes.iter().find(|note| note.owner == owner && note.kind == kind);
        found.map(|note| note.bytes)
    };
    let mut loaded = Loaded::new(elf)?;
    loaded.read_relocations(|_| true)?;
    let image = loaded.image;

    let has_headers = image.symbols.iter().any(|symbol| symbol.kind == SymbolKind::Kernel);
    let format = if let Some(version) = note(b"AMD", amd_note::VERSION) {
        let major = Reader::new(version, "the version note").u32()?;
        ensure!(major <= 2, "the version note says {major}, but only versions 1 and 2 have one");
        Format::HsaV2
    } else {
        ensure!(
            elf.os_abi == ELFOSABI_AMDGPU_HSA || elf.os_abi == 0 && elf.kind == ET_REL,
            "the code object has OS ABI {}, and not HSA's; build it for amdgcn-amd-amdhsa",
            elf.os_abi
        );
        match elf.abi_version {
            // Assemblers wrote v3 before they numbered it.
            0 if !has_headers => Format::HsaV3,
            version => Format::from_hsa_version(version.saturating_add(2)).ok_or_else(|| {
                error!("the code object has version {}; the latest known is 6", version as u32 + 2)
            })?,
        }
    };
    let stated = match (format, note(b"AMD", amd_note::ISA)) {
        (Format::HsaV2, Some(note)) => identity::from_version(identity::isa_version(note)?)?,
        _ => identity::from_flags(elf.flags, format)?,
    };
    let metadata = match (format, note(b"AMD", amd_note::METADATA)) {
        (Format::HsaV2, Some(yaml)) => match Metadata::from_yaml(&text(yaml)) {
            Ok(metadata) => Some(metadata),
            Err((_, cause)) => bail!("{cause}"),
        },
        (Format::HsaV2, None) => None,
        _ => note(b"AMDGPU", NT_AMDGPU_METADATA).map(Metadata::from_message_pack).transpose()?,
    };
    let id = TargetId::new(stated.target, stated.xnack, stated.sram_ecc);
    let mut object = CodeObject::from_image(id, format, image, metadata)?;
    original::read(elf, &mut object)?;
    object.details.defect = defects::check(elf, size, &object, stated).err();
    Ok(object)
}
