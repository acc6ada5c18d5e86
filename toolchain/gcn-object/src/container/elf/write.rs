//! Writing ELF files of either class.

use ::elf::abi as elf;

use super::{Elf, ElfSection, ElfSymbol, Segment};
use crate::PointerWidth;
use crate::container::bytes::Writer;

/// Names in the order given, after an empty one.
pub(crate) struct StringTable(pub(crate) Vec<u8>);

impl StringTable {
    pub(crate) fn new() -> Self {
        Self(vec![0])
    }

    pub(crate) fn add(&mut self, name: &str) -> u32 {
        if name.is_empty() {
            return 0;
        }
        let offset = self.0.len() as u32;
        self.0.c_string(name);
        offset
    }
}

/// A symbol table and its names.
pub(crate) struct SymbolTable {
    pub(crate) entries: Vec<u8>,
    pub(crate) names: Vec<u8>,
    width: PointerWidth,
}

impl SymbolTable {
    /// The table of a null symbol and then `symbols`.
    pub(crate) fn new(width: PointerWidth, symbols: &[ElfSymbol]) -> Self {
        let (mut entries, mut names) = (Vec::new(), StringTable::new());
        for symbol in [&ElfSymbol::default()].into_iter().chain(symbols) {
            entries.words(&[names.add(&symbol.name)]);
            if width == PointerWidth::Bits32 {
                entries.words(&[symbol.value as u32, symbol.size as u32]);
            }
            entries.extend([symbol.binding << 4 | symbol.kind, symbol.other]);
            entries.number(2, symbol.section.into());
            if width == PointerWidth::Bits64 {
                entries.number(8, symbol.value);
                entries.number(8, symbol.size);
            }
        }
        Self { entries, names: names.0, width }
    }

    /// `.symtab`, given the index of its string table.
    pub(crate) fn section(&self, names: u32, alignment: u64) -> ElfSection<'_> {
        ElfSection {
            link: names,
            entry_size: if self.width == PointerWidth::Bits64 { 24 } else { 16 },
            ..ElfSection::new(".symtab", elf::SHT_SYMTAB, 0, alignment, &self.entries[..])
        }
    }
}

/// Appends a note.
pub(crate) fn note(notes: &mut Vec<u8>, owner: &str, kind: u32, bytes: &[u8]) {
    notes.words(&[owner.len() as u32 + 1, bytes.len() as u32, kind]);
    notes.c_string(owner);
    notes.pad(4);
    notes.extend_from_slice(bytes);
    notes.pad(4);
}

impl Elf<'_> {
    /// The sizes of the file's header, a program header and a section header.
    const fn header_sizes(&self) -> [usize; 3] {
        match self.width {
            PointerWidth::Bits32 => [52, 32, 40],
            PointerWidth::Bits64 => [64, 56, 64],
        }
    }

    /// Fills in `.shstrtab`, and gives each section without an offset the next free one. The
    /// segments must be there already, though their fields may be set afterwards.
    pub(crate) fn lay_out(&mut self) {
        let mut names = StringTable::new();
        self.sections.iter().for_each(|section| _ = names.add(&section.name));
        if let Some(index) = self.index_of(".shstrtab") {
            self.sections[index].size = names.0.len() as u64;
            self.sections[index].bytes = names.0.into();
        }
        let [header, segment, entry] = self.header_sizes();
        let mut end = (header + segment * self.segments.len()) as u64;
        let (word, table) = (self.width.bytes() as u64, (entry * self.sections.len()) as u64);
        for (index, section) in self.sections.iter_mut().enumerate().skip(1) {
            if section.offset == 0 {
                section.offset = end.next_multiple_of(section.alignment.max(1));
            }
            end = end.max(section.offset + section.bytes.len() as u64);
            if self.table_after == Some(index) {
                end = end.next_multiple_of(word) + table;
            }
        }
    }

    /// The file, after [`Elf::lay_out`].
    pub(crate) fn write(&self) -> Vec<u8> {
        let word = self.width.bytes();
        let [header, segment, section] = self.header_sizes();
        let ends = || self.sections.iter().map(|part| part.offset as usize + part.bytes.len());
        let before = self.table_after.map_or(usize::MAX, |index| index + 1);
        let table = ends().take(before).fold(header, usize::max).next_multiple_of(word);
        let segments = if self.segments.is_empty() { [0, 0] } else { [header, segment] };
        let names = self.index_of(".shstrtab").unwrap_or(0);

        let mut file = elf::ELFMAGIC.to_vec();
        file.extend([word as u8 / 4, elf::ELFDATA2LSB, 1, self.os_abi, self.abi_version]);
        file.pad(16);
        file.words(&[u32::from(self.kind) | u32::from(self.machine) << 16, 1]);
        [0, segments[0], table].into_iter().for_each(|value| file.number(word, value as u64));
        file.words(&[self.flags]);
        for value in [header, segments[1], self.segments.len(), section, self.sections.len(), names]
        {
            file.number(2, value as u64);
        }
        self.segments.iter().for_each(|segment| self.write_segment(&mut file, segment));
        file.resize(table, 0);
        let mut names = StringTable::new();
        for section in &self.sections {
            file.words(&[names.add(&section.name), section.kind]);
            for value in [section.flags, section.address, section.offset, section.size] {
                file.number(word, value);
            }
            file.words(&[section.link, section.info]);
            file.number(word, section.alignment);
            file.number(word, section.entry_size);
        }
        file.resize(ends().fold(file.len(), usize::max), 0);
        for section in &self.sections {
            file[section.offset as usize..][..section.bytes.len()].copy_from_slice(&section.bytes);
        }
        file
    }

    fn write_segment(&self, file: &mut Vec<u8>, segment: &Segment) {
        let Segment { kind, flags, offset, address, file_size, memory_size, alignment, .. } =
            *segment;
        let word = self.width.bytes();
        file.words(&[kind, flags][..word / 4]);
        for value in [offset, address, segment.physical_address, file_size, memory_size] {
            file.number(word, value);
        }
        if self.width == PointerWidth::Bits32 {
            file.words(&[flags]);
        }
        file.number(word, alignment);
    }
}
