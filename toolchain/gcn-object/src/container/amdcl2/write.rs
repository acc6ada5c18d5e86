//! Writing AMDCL2 binaries for build 2004.6 and later.

use super::device::Stamp;
use super::{
    CODE_SYMBOL, COMPILER, COMPILER_SYMBOL, Device, FINAL_LAYOUT, MACHINE_32, MACHINE_64,
    NAMES_GENERATION, OPTIONS_SYMBOL, RECORD_SYMBOL, SECTIONS, record,
};
use crate::container::bytes::Writer;
use crate::container::elf::{
    self, ELFOSABI_AMDGPU_HSA, Elf, ElfSection, ElfSymbol, STT_AMDGPU_HSA_KERNEL, Segment,
    SymbolTable, note,
};
use crate::container::hsa::{amd_note, isa_note};
use crate::container::original;
use crate::error::{bail, ensure, error};
use crate::object::CODE_ALIGNMENT;
use crate::{
    CodeObject, DriverBuild, Location, Native, PointerWidth, RelocationKind, Result, SectionId,
    SectionKind,
};

/// The indices of the outer file's sections that symbols lie in.
const COMMENT: u16 = 4;
const RODATA: u16 = 5;

pub(crate) fn write(object: &CodeObject) -> Result<Vec<u8>> {
    let details = &object.details;
    let (build, width) =
        (details.driver_build.unwrap_or(DriverBuild::AMDCL2), details.pointer_width);
    ensure!(
        build >= FINAL_LAYOUT,
        "amdcl2 is written for driver builds from {FINAL_LAYOUT} on, and not for {build}"
    );
    let device = details.device.as_deref().map_or_else(|| Device::of(object.id), Device::named)?;
    let (name, target) = (device.name, object.target());
    ensure!(device.id().target == target, "the code is for {target}, which {name} is not");
    let mut stamp = device.stamp(build)?;
    for (part, given) in stamp.isa[1..].iter_mut().zip(details.isa_override) {
        *part = given.unwrap_or(*part);
    }

    let compiler = details.compiler.as_deref().unwrap_or(COMPILER);
    let options = &details.compile_options;
    let symbol = |name: &str, section, value: usize, size: usize| ElfSymbol {
        name: name.to_owned(),
        kind: elf::STT_OBJECT,
        section,
        value: value as u64,
        size: size as u64,
        ..ElfSymbol::default()
    };
    let mut symbols = Vec::new();
    if !options.is_empty() {
        symbols.push(symbol(OPTIONS_SYMBOL, COMMENT, 0, options.len()));
    }
    let device_word = match build < NAMES_GENERATION {
        true => "generic".to_owned(),
        false => format!("GFX{}", target.generation() as u8),
    };
    let mut records = Vec::new();
    for (kernel, index) in object.kernels.iter().zip(0..) {
        let record = match &kernel.native {
            Native::Amdcl2(record) => Ok(record.clone()),
            _ => record::write(kernel, index, &device_word, width),
        };
        let record = record.map_err(|cause| cause.in_kernel(&kernel.name))?;
        symbols.push(symbol(
            &RECORD_SYMBOL.join(&kernel.name),
            RODATA,
            records.len(),
            record.len(),
        ));
        records.extend(record);
    }
    symbols.push(symbol(COMPILER_SYMBOL, COMMENT, options.len(), compiler.len()));
    let table = SymbolTable::new(width, &symbols);
    let code_flags = elf::SHF_ALLOC | elf::SHF_EXECINSTR;
    let mut sections = vec![
        ElfSection::default(),
        ElfSection::new(".shstrtab", elf::SHT_STRTAB, elf::SHF_STRINGS, 1, Vec::new()),
        ElfSection::new(".strtab", elf::SHT_STRTAB, elf::SHF_STRINGS, 1, &table.names[..]),
        table.section(2, 8),
        ElfSection::new(
            ".comment",
            elf::SHT_PROGBITS,
            0,
            1,
            [options, compiler].concat().into_bytes(),
        ),
        ElfSection::new(".rodata", elf::SHT_PROGBITS, elf::SHF_ALLOC, 1, records),
        ElfSection::new(".text", elf::SHT_PROGBITS, code_flags, 1, inner(object, stamp, build)?),
    ];
    sections.extend(original::section(object)?);
    let machine = if width == PointerWidth::Bits64 { MACHINE_64 } else { MACHINE_32 };
    let mut file =
        Elf { width, kind: elf::ET_EXEC, machine, flags: stamp.code, sections, ..Elf::default() };
    file.lay_out();
    Ok(file.write())
}

/// The index in the inner file of the first section of the image.
const FIRST_OF_IMAGE: usize = 4;

fn inner(object: &CodeObject, stamp: Stamp, build: DriverBuild) -> Result<Vec<u8>> {
    let image = &object.image;
    let mut ids = Vec::new();
    let mut parts = Vec::new();
    for (kind, name, _, flags) in SECTIONS {
        let mut found = image.by_address();
        found.retain(|id| image.sections[id.0].kind == kind);
        let section = match found[..] {
            [] => continue,
            [id] => &image.sections[id.0],
            [first, second, ..] => {
                let [first, second] = [first, second].map(|id| &image.sections[id.0].name);
                bail!(
                    "amdcl2 has one section of each kind, and cannot hold `{first}` and `{second}`"
                )
            }
        };
        let (form, bytes, alignment) = match kind {
            SectionKind::Zeroed if section.alignment == 1 => (elf::SHT_NOBITS, &[][..], 8),
            SectionKind::Zeroed => (elf::SHT_NOBITS, &[][..], section.alignment),
            SectionKind::Code => (elf::SHT_PROGBITS, &section.bytes[..], CODE_ALIGNMENT as u64),
            _ => (elf::SHT_PROGBITS, &section.bytes[..], 8),
        };
        let size = section.bytes.len() as u64;
        parts.push(ElfSection { size, ..ElfSection::new(name, form, flags, alignment, bytes) });
        ids.extend(found);
    }
    let position = |section: SectionId| ids.iter().position(|&id| id == section);
    let code = ids.last().copied().filter(|id| image.sections[id.0].kind == SectionKind::Code);
    let code = code.ok_or_else(|| error!("an amdcl2 binary needs a kernel"))?;
    let code_index = FIRST_OF_IMAGE + ids.len() - 1;

    let mut symbols = Vec::new();
    for kernel in &object.kernels {
        let start = kernel.header_location.filter(|&start| start <= kernel.entry);
        let start = start.filter(|start| start.section == code && kernel.entry.section == code);
        let Some(Location { offset, .. }) = start else {
            bail!("amdcl2 needs the header of `{}` in front of its code", kernel.name)
        };
        symbols.push(ElfSymbol {
            name: CODE_SYMBOL.join(&kernel.name),
            binding: elf::STB_GLOBAL,
            kind: STT_AMDGPU_HSA_KERNEL,
            other: 0,
            section: code_index as u16,
            value: offset,
            size: kernel.entry.offset - offset + kernel.code_size,
        });
    }
    let first_section_symbol = symbols.len() + 1;
    symbols.extend(parts.iter().zip(FIRST_OF_IMAGE as u16..).map(|(part, section)| ElfSymbol {
        name: format!("__hsa_section{}", part.name),
        kind: elf::STT_SECTION,
        section,
        ..ElfSymbol::default()
    }));
    let mut relocations = Vec::new();
    for relocation in &image.relocations {
        let is_half = matches!(relocation.kind, RelocationKind::Abs32Lo | RelocationKind::Abs32Hi);
        let target = position(relocation.target.section);
        let Some(target) = target.filter(|_| is_half && relocation.place.section == code) else {
            bail!("amdcl2 can relocate only the halves of an address, and only in code")
        };
        // The loader replaces the literal. This is what clrxasm leaves in it.
        parts[ids.len() - 1].bytes.to_mut().patch(relocation.place.offset as usize, 4, 0x5555_5555);
        relocations.number(8, relocation.place.offset);
        relocations.words(&[relocation.kind as u32, (first_section_symbol + target) as u32]);
        relocations.number(8, relocation.target.offset.wrapping_add_signed(relocation.addend));
    }

    let table = SymbolTable::new(PointerWidth::Bits64, &symbols);
    let mut sections = vec![
        ElfSection::default(),
        ElfSection::new(".shstrtab", elf::SHT_STRTAB, elf::SHF_STRINGS, 8, Vec::new()),
        ElfSection::new(".strtab", elf::SHT_STRTAB, elf::SHF_STRINGS, 8, &table.names[..]),
        ElfSection::new(
            ".note",
            elf::SHT_NOTE,
            0,
            8,
            notes(stamp, build, object.details.pointer_width),
        ),
    ];
    let runs = parts.chunk_by(|a, b| a.flags == b.flags).count();
    sections.extend(parts);
    sections.push(table.section(2, 8));
    if !relocations.is_empty() {
        sections.push(ElfSection {
            link: code_index as u32 + 1,
            info: code_index as u32,
            entry_size: 24,
            ..ElfSection::new(".rela.hsatext", elf::SHT_RELA, 0, 8, relocations)
        });
    }
    let mut file = Elf {
        os_abi: ELFOSABI_AMDGPU_HSA,
        kind: elf::ET_REL,
        machine: elf::EM_AMDGPU,
        flags: stamp.inner_flags,
        sections,
        segments: vec![Segment::default(); runs],
        ..Elf::default()
    };
    file.lay_out();
    file.segments = segments(&mut file.sections[FIRST_OF_IMAGE..=code_index]);
    Ok(file.write())
}

/// Gives the sections their addresses, and each run of them with the same flags a segment.
fn segments(sections: &mut [ElfSection<'_>]) -> Vec<Segment> {
    let mut end = 0u64;
    for section in sections.iter_mut() {
        section.address = end.next_multiple_of(section.alignment);
        end = section.address + section.size;
    }
    let segment = |run: &[ElfSection<'_>]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let is_code = first.has(elf::SHF_EXECINSTR);
        Segment {
            // The bits of the section's flags that AMD defines number the kinds of segment.
            kind: elf::PT_LOOS + (first.flags as u32 >> 20 & 7).ilog2() + 1,
            flags: elf::PF_R | if is_code { elf::PF_X } else { elf::PF_W },
            offset: first.offset,
            address: first.address,
            physical_address: 0,
            file_size: first.bytes.len() as u64,
            memory_size: last.address + last.size - first.address,
            alignment: first.alignment.max(last.alignment),
        }
    };
    sections.chunk_by(|a, b| a.flags == b.flags).map(segment).collect()
}

/// The bytes after the last NUL of a note are those that AMD's finalizer leaves there.
fn notes(stamp: Stamp, build: DriverBuild, width: PointerWidth) -> Vec<u8> {
    let wide = width == PointerWidth::Bits64;
    let options: &[u8] = match build.number() {
        203_603 | 207_903 => b"\x16\0-hsa_call_convention=0\0t",
        _ if wide => b"\x16\0-hsa_call_convention=0\0\0",
        _ => b"\x32\0-hsa_call_convention=0 -use-buffer-for-hsa-global \0R",
    };
    let mut producer = Vec::new();
    producer.words(&[25, 1, 0]);
    producer.extend_from_slice(b"AMD HSA Runtime Finalizer\0\0\0\0");
    let mut notes = Vec::new();
    note(&mut notes, "AMD", amd_note::VERSION, &[1, 0, 0, 0, 0, 0, 0, 0]);
    note(&mut notes, "AMD", amd_note::HSAIL, &[1, 0, 0, 0, 0, 0, 0, 0, 1, wide.into(), 1, 0]);
    note(&mut notes, "AMD", amd_note::ISA, &isa_note(stamp.isa));
    note(&mut notes, "AMD", amd_note::PRODUCER, &producer);
    note(&mut notes, "AMD", amd_note::PRODUCER_OPTIONS, options);
    notes
}
