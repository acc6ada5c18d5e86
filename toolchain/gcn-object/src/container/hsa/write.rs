//! Writing HSA code objects as a linker would. Every address equals its offset in the file.

use std::collections::HashSet;

use super::{NT_AMDGPU_METADATA, amd_note, identity};
use crate::container::bytes::Writer;
use crate::container::elf::{
    self, ELFOSABI_AMDGPU_HSA, Elf, ElfSection, ElfSymbol, R_AMDGPU_RELATIVE64,
    STT_AMDGPU_HSA_KERNEL, Segment, SymbolTable, note,
};
use crate::container::original;
use crate::error::ensure;
use crate::metadata::describe;
use crate::{
    Binding, CodeObject, Format, Image, PointerWidth, RelocationKind, Result, Section, SectionKind,
    Symbol, SymbolKind, sort,
};

/// The indices of the sections that come before the image's.
const NOTE: usize = 1;
const DYNSYM: usize = 2;
const HASH: usize = 3;
const DYNSTR: usize = 4;
const RELA: usize = 5;
const DYNAMIC: usize = 6;
const FIRST_OF_IMAGE: usize = 7;

pub(crate) fn write(object: &CodeObject) -> Result<Vec<u8>> {
    let mut image = object.image.clone();
    export_kernels(object, &mut image);
    let most = usize::from(elf::SHN_LORESERVE) - 2 * FIRST_OF_IMAGE;
    ensure!(image.sections.len() <= most, "a code object holds at most {most} sections");
    let mut order: Vec<_> = (0..image.sections.len()).collect();
    sort::by_key(&mut order, |&index| {
        (image.sections[index].address, image.sections[index].bytes.len())
    });
    let mut indices = vec![0; order.len()];
    for (position, &index) in order.iter().enumerate() {
        indices[index] = (FIRST_OF_IMAGE + position) as u16;
    }

    // The tables in front have the same size wherever the image lies, so a first layout tells
    // how far it has to move to make room for them.
    let notes = notes(object)?;
    let runs =
        order.chunk_by(|&a, &b| permissions(&image.sections[a]) == permissions(&image.sections[b]));
    let segments = vec![Segment::default(); runs.count() + 3];
    let mut file = Elf { sections: tables(&image, &indices, &notes), segments, ..Elf::default() };
    file.lay_out();
    let offsets: Vec<_> = file.sections.iter().map(|section| section.offset).collect();
    let tables_end = offsets[DYNAMIC] + file.sections[DYNAMIC].size;
    let alignment = image.sections.iter().map(|section| section.alignment).fold(256, u64::max);
    let lowest = order.first().map_or(0, |&index| image.sections[index].address);
    let start = lowest - lowest % alignment;
    for section in &mut image.sections {
        section.address = section.address - start + tables_end.next_multiple_of(alignment);
    }
    image.check_size()?;

    let mut sections = tables(&image, &indices, &notes);
    for (section, &offset) in sections.iter_mut().zip(&offsets) {
        (section.address, section.offset) = (offset, offset);
    }
    sections[DYNAMIC].bytes = dynamic(&sections).into();
    sections.extend(order.iter().map(|&index| section(&image.sections[index])));
    let segments = segments_of(&sections, alignment);

    let (mut symbols, global): (Vec<_>, Vec<_>) = (image.symbols.iter())
        .map(|symbol| elf_symbol(&image, &indices, symbol))
        .partition(|symbol| symbol.binding == elf::STB_LOCAL);
    let first_global = symbols.len() as u32 + 1;
    symbols.extend(global);
    let table = SymbolTable::new(PointerWidth::Bits64, &symbols);
    let names = sections.len() as u32 + 1;
    sections.push(ElfSection { info: first_global, ..table.section(names, 8) });
    sections.push(ElfSection::new(".strtab", elf::SHT_STRTAB, 0, 1, &table.names[..]));
    sections.extend(original::section(object)?);
    sections.push(ElfSection::new(".shstrtab", elf::SHT_STRTAB, 0, 1, Vec::new()));
    let mut file = Elf {
        width: PointerWidth::Bits64,
        os_abi: ELFOSABI_AMDGPU_HSA,
        abi_version: object.format.hsa_version().map_or(0, |version| version - 2),
        kind: elf::ET_DYN,
        machine: elf::EM_AMDGPU,
        flags: identity::flags(object.id.in_format(object.format), object.format),
        sections,
        segments,
        table_after: None,
    };
    file.lay_out();
    Ok(file.write())
}

/// ROCr finds no kernel whose symbol is local or has no type.
fn export_kernels(object: &CodeObject, image: &mut Image) {
    let names: HashSet<_> = object.kernels.iter().map(|k| object.loader_name(k)).collect();
    let kind = if object.format == Format::HsaV2 { SymbolKind::Kernel } else { SymbolKind::Object };
    for symbol in image.symbols.iter_mut().filter(|symbol| names.contains(&symbol.name)) {
        symbol.kind = kind;
        if symbol.binding == Binding::Local {
            symbol.binding = Binding::Global;
        }
    }
}

fn notes(object: &CodeObject) -> Result<Vec<u8>> {
    let described = object.kernels.iter().any(|kernel| !kernel.arguments_unknown);
    let derived = (described && object.metadata.is_none()).then(|| describe(object)).transpose()?;
    let metadata = object.metadata.as_ref().or(derived.as_ref());
    let mut notes = Vec::new();
    if object.format == Format::HsaV2 {
        let mut isa = identity::isa_note(identity::version(object.id.in_format(object.format))?);
        isa.push(0);
        note(&mut notes, "AMD", amd_note::VERSION, &[2, 0, 0, 0, 1, 0, 0, 0]);
        note(&mut notes, "AMD", amd_note::ISA, &isa);
        if let Some(metadata) = metadata {
            note(&mut notes, "AMD", amd_note::METADATA, metadata.to_yaml().as_bytes());
        }
    } else if let Some(metadata) = metadata {
        note(&mut notes, "AMDGPU", NT_AMDGPU_METADATA, &metadata.to_message_pack());
    }
    Ok(notes)
}

/// The sections from the null one to `.dynamic`, which is left zero.
fn tables<'a>(image: &Image, indices: &[u16], notes: &'a [u8]) -> Vec<ElfSection<'a>> {
    let exported = image.symbols.iter().filter(|symbol| symbol.binding != Binding::Local);
    let mut symbols: Vec<_> = exported.map(|symbol| elf_symbol(image, indices, symbol)).collect();
    let mut relocations = Vec::new();
    let mut anchors = 0;
    for relocation in &image.relocations {
        let (target, addend) = (image.address(relocation.target), relocation.addend);
        let (info, addend) = match relocation.kind {
            RelocationKind::Abs64 => {
                (R_AMDGPU_RELATIVE64.into(), target.wrapping_add_signed(addend))
            }
            // A part of an address needs a symbol. The first section's start serves for all.
            kind => {
                anchors = 1;
                let start = image.sections[0].address;
                (1 << 32 | kind as u64, target.wrapping_sub(start).wrapping_add_signed(addend))
            }
        };
        for value in [image.address(relocation.place), info, addend] {
            relocations.number(8, value);
        }
    }
    if anchors != 0 {
        let (section, value) = (indices[0], image.sections[0].address);
        let name = "__image_base".to_owned();
        let anchor =
            ElfSymbol { name, kind: elf::STT_OBJECT, section, value, ..Default::default() };
        symbols.insert(0, anchor);
    }
    let hash = hash_table(&symbols);
    let SymbolTable { entries, names, .. } = SymbolTable::new(PointerWidth::Bits64, &symbols);
    let table = |name, kind, bytes: Vec<u8>, link: usize, entry_size| ElfSection {
        link: link as u32,
        entry_size,
        ..ElfSection::new(name, kind, elf::SHF_ALLOC, 8, bytes)
    };
    vec![
        ElfSection::default(),
        ElfSection::new(".note", elf::SHT_NOTE, elf::SHF_ALLOC, 4, notes),
        ElfSection { info: 1 + anchors, ..table(".dynsym", elf::SHT_DYNSYM, entries, DYNSTR, 24) },
        table(".hash", elf::SHT_HASH, hash, DYNSYM, 4),
        table(".dynstr", elf::SHT_STRTAB, names, 0, 0),
        table(".rela.dyn", elf::SHT_RELA, relocations, DYNSYM, 24),
        table(".dynamic", elf::SHT_DYNAMIC, vec![0; 9 * 16], DYNSTR, 16),
    ]
}

fn hash_table(symbols: &[ElfSymbol]) -> Vec<u8> {
    let count = symbols.len() + 1;
    let (mut buckets, mut chains) = (vec![0; count], vec![0; count]);
    for (symbol, index) in symbols.iter().zip(1..) {
        let bucket = &mut buckets[elf::sysv_hash(symbol.name.as_bytes()) as usize % count];
        chains[index as usize] = std::mem::replace(bucket, index);
    }
    let mut bytes = Vec::new();
    [&[count as u32; 2][..], &buckets, &chains].into_iter().for_each(|words| bytes.words(words));
    bytes
}

fn dynamic(sections: &[ElfSection<'_>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (tag, value) in [
        (elf::DT_SYMTAB, sections[DYNSYM].address),
        (elf::DT_SYMENT, 24),
        (elf::DT_STRTAB, sections[DYNSTR].address),
        (elf::DT_STRSZ, sections[DYNSTR].size),
        (elf::DT_HASH, sections[HASH].address),
        (elf::DT_RELA, sections[RELA].address),
        (elf::DT_RELASZ, sections[RELA].size),
        (elf::DT_RELAENT, 24),
        (elf::DT_NULL, 0),
    ] {
        bytes.number(8, tag as u64);
        bytes.number(8, value);
    }
    bytes
}

/// A section's flags beside `SHF_ALLOC`.
fn permissions(section: &Section) -> u32 {
    match section.kind {
        SectionKind::ReadOnly => 0,
        SectionKind::Code => elf::SHF_EXECINSTR,
        SectionKind::Data | SectionKind::Zeroed => elf::SHF_WRITE,
    }
}

fn section(section: &Section) -> ElfSection<'_> {
    let (kind, bytes) = match section.kind {
        SectionKind::Zeroed => (elf::SHT_NOBITS, &[][..]),
        _ => (elf::SHT_PROGBITS, &section.bytes[..]),
    };
    let flags = elf::SHF_ALLOC | permissions(section);
    ElfSection {
        address: section.address,
        offset: section.address,
        size: section.bytes.len() as u64,
        ..ElfSection::new(&section.name, kind, flags, section.alignment, bytes)
    }
}

/// One for the tables, one for each run of sections with the same flags, and two that point
/// at tables.
fn segments_of(sections: &[ElfSection<'_>], alignment: u64) -> Vec<Segment> {
    let over = |kind, run: &[ElfSection<'_>], alignment| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let stored = run.iter().rfind(|section| section.kind != elf::SHT_NOBITS);
        let flag = |section, segment| if last.has(section) { segment } else { 0 };
        Segment {
            kind,
            flags: elf::PF_R
                | flag(elf::SHF_WRITE, elf::PF_W)
                | flag(elf::SHF_EXECINSTR, elf::PF_X),
            offset: first.address,
            address: first.address,
            physical_address: first.address,
            file_size: stored.map_or(0, |last| last.address + last.size - first.address),
            memory_size: last.address + last.size - first.address,
            alignment,
        }
    };
    let (tables, image) = sections.split_at(FIRST_OF_IMAGE);
    let runs = [tables].into_iter().chain(image.chunk_by(|a, b| a.flags == b.flags));
    let mut segments: Vec<_> = runs.map(|run| over(elf::PT_LOAD, run, alignment)).collect();
    segments.push(over(elf::PT_DYNAMIC, &tables[DYNAMIC..=DYNAMIC], 8));
    segments.push(over(elf::PT_NOTE, &tables[NOTE..=NOTE], 4));
    segments
}

fn elf_symbol(image: &Image, indices: &[u16], symbol: &Symbol) -> ElfSymbol {
    ElfSymbol {
        name: symbol.name.clone(),
        binding: match symbol.binding {
            Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
        },
        kind: match symbol.kind {
            SymbolKind::Label => elf::STT_NOTYPE,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Kernel => STT_AMDGPU_HSA_KERNEL,
        },
        other: if symbol.binding == Binding::Local { 0 } else { elf::STV_PROTECTED },
        section: indices.get(symbol.location.section.0).copied().unwrap_or(elf::SHN_ABS),
        value: image.address(symbol.location),
        size: symbol.size,
    }
}
