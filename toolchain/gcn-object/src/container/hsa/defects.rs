//! Faults of the file that leave its kernels readable, but that ROCr refuses without a reason,
//! crashes on, or accepts and then launches wrongly.

use super::amd_note;
use crate::container::elf::{self, Elf, Segment};
use crate::error::{bail, ensure};
use crate::{CodeObject, Feature, Format, Image, PointerWidth, Result, TargetId};

const RELINK: &str = "`gcn convert` writes a file that loads";

/// `stated` has the features as the file gives them, and `size` is the file's.
pub(super) fn check(
    elf: &Elf<'_>,
    size: usize,
    object: &CodeObject,
    stated: TargetId,
) -> Result<()> {
    ensure!(elf.width == PointerWidth::Bits64, "an HSA code object must be a 64-bit ELF file");
    let segments: Vec<_> = elf.segments.iter().filter(|s| s.kind == elf::PT_LOAD).collect();
    ensure!(
        elf.kind != elf::ET_REL && !segments.is_empty(),
        "the file is an object that has not been linked; `ld.lld -shared` or {RELINK}"
    );
    ensure!(segments.len() <= 64, "the file has {} segments; {RELINK}", segments.len());
    ensure!(segments[0].address == 0, "the first segment does not start at address 0; {RELINK}");
    let mut end = 0;
    for segment in &segments {
        ensure!(
            segment.offset.saturating_add(segment.file_size) <= size as u64
                && segment.file_size <= segment.memory_size
                && segment.address >= end,
            "the segment at {:#x} lies outside the file or overlaps another; {RELINK}",
            segment.address
        );
        end = segment.address.saturating_add(segment.memory_size);
    }
    Image::check_span(end)?;
    for section in elf.sections.iter().filter(|s| s.has(elf::SHF_ALLOC) && s.size != 0) {
        let holds = |segment: &&Segment| {
            let start = section.address.wrapping_sub(segment.address);
            start.saturating_add(section.size) <= segment.memory_size
                && (section.kind == elf::SHT_NOBITS || segment.offset + start == section.offset)
        };
        let name = &section.name;
        ensure!(segments.iter().any(holds), "section `{name}` lies in no segment; {RELINK}");
    }

    let symbols = elf.symbols(elf::SHT_SYMTAB)?;
    ensure!(!symbols.is_empty(), "the file is stripped, and ROCr needs `.symtab`; {RELINK}");
    let undefined = |symbol: &&crate::container::elf::ElfSymbol| {
        symbol.section == elf::SHN_UNDEF && symbol.kind == elf::STT_OBJECT
    };
    if let Some(symbol) = symbols.iter().find(undefined) {
        bail!("the variable `{}` is declared, but not defined", symbol.name);
    }
    if object.format == Format::HsaV2 {
        let notes = elf.notes()?;
        let has = |kind| notes.iter().any(|note| note.owner == b"AMD" && note.kind == kind);
        ensure!(
            has(amd_note::VERSION) && has(amd_note::ISA),
            "hsa_v2 needs a version note and an ISA note; {RELINK}"
        );
    }
    for (name, stated, kept) in [
        ("XNACK", stated.xnack, object.id.xnack),
        ("SRAM ECC", stated.sram_ecc, object.id.sram_ecc),
    ] {
        let target = object.target();
        let fits = stated == Feature::Any || stated == kept;
        ensure!(fits, "the file sets {name}, which {target} does not have; {RELINK}");
    }
    Ok(())
}
