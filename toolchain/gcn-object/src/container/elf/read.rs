//! Reading ELF files of either class.

use std::borrow::Cow;

use elf::ElfBytes;
use elf::abi::{SHT_NOBITS, SHT_NOTE, SHT_NULL};
use elf::endian::LittleEndian;
use elf::file::Class;
use elf::parse::ParseAt;
use elf::section::SectionHeader;
use elf::symbol::{Symbol, SymbolTable};

use super::{Elf, ElfSection, ElfSymbol, Note, Segment};
use crate::container::bytes::{Reader, text};
use crate::error::{ensure, error};
use crate::{Image, PointerWidth, Result};

/// A string table. Names may share their bytes, so what they add up to is limited.
struct Names<'a> {
    table: &'a [u8],
    budget: usize,
}

impl<'a> Names<'a> {
    fn new(table: &'a [u8]) -> Self {
        Self { table, budget: table.len().saturating_mul(16).saturating_add(1 << 20) }
    }

    fn get(&mut self, offset: u32) -> Result<String> {
        let rest = self.table.get(offset as usize..);
        let name = text(rest.ok_or_else(|| error!("a name lies outside its string table"))?);
        let left = self.budget.checked_sub(name.len());
        self.budget = left.ok_or_else(|| error!("the names in a string table overlap"))?;
        Ok(name)
    }
}

impl<'a> Elf<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self> {
        let size = bytes.len();
        let file = ElfBytes::<LittleEndian>::minimal_parse(bytes).map_err(|cause| {
            error!("the ELF file of {size} bytes is cut off or damaged: {cause}")
        })?;
        let contents = |section: &SectionHeader| match section.sh_type {
            SHT_NULL | SHT_NOBITS => Ok(&[][..]),
            _ if section.sh_size == 0 => Ok(&[][..]),
            _ => Reader::new(bytes, "the ELF file").at(section.sh_offset).take(section.sh_size),
        };
        let table = file.section_headers().filter(|table| !table.is_empty());
        let table = table
            .ok_or_else(|| error!("the ELF file has no section headers, which drivers need"))?;
        let names = table.get(file.ehdr.e_shstrndx.into());
        let names = names.map_err(|_| error!("the ELF file has no table of section names"))?;
        let mut names = Names::new(contents(&names)?);
        let mut elf = Self {
            width: match file.ehdr.class {
                Class::ELF32 => PointerWidth::Bits32,
                Class::ELF64 => PointerWidth::Bits64,
            },
            os_abi: file.ehdr.osabi,
            abi_version: file.ehdr.abiversion,
            kind: file.ehdr.e_type,
            machine: file.ehdr.e_machine,
            flags: file.ehdr.e_flags,
            ..Self::default()
        };
        let mut stored = 0;
        for section in table {
            let (contents, alignment) = (contents(&section)?, section.sh_addralign);
            stored += contents.len();
            ensure!(stored <= 2 * size, "the sections of the ELF file overlap");
            ensure!(
                alignment == 0 || alignment.is_power_of_two() && alignment <= Image::MAX_ALIGNMENT,
                "a section asks for an alignment of {alignment} bytes"
            );
            elf.sections.push(ElfSection {
                name: names.get(section.sh_name)?,
                kind: section.sh_type,
                flags: section.sh_flags,
                address: section.sh_addr,
                offset: section.sh_offset,
                link: section.sh_link,
                info: section.sh_info,
                alignment,
                entry_size: section.sh_entsize,
                bytes: Cow::Borrowed(contents),
                size: section.sh_size,
            });
        }
        let Some(segments) = file.segments() else { return Ok(elf) };
        for segment in segments {
            elf.segments.push(Segment {
                kind: segment.p_type,
                flags: segment.p_flags,
                offset: segment.p_offset,
                address: segment.p_vaddr,
                physical_address: segment.p_paddr,
                file_size: segment.p_filesz,
                memory_size: segment.p_memsz,
                alignment: segment.p_align,
            });
        }
        Ok(elf)
    }

    /// The symbols of the first table of this section type; none if there is no such table.
    pub(crate) fn symbols(&self, kind: u32) -> Result<Vec<ElfSymbol>> {
        let Some(table) = self.sections.iter().find(|section| section.kind == kind) else {
            return Ok(Vec::new());
        };
        let names = self.sections.get(table.link as usize);
        let names = names.ok_or_else(|| error!("the symbol table has no string table"))?;
        let mut names = Names::new(&names.bytes);
        let class = if self.width == PointerWidth::Bits64 { Class::ELF64 } else { Class::ELF32 };
        ensure!(
            table.bytes.len().is_multiple_of(Symbol::size_for(class)),
            "the symbol table ends within a symbol"
        );
        let mut symbols = Vec::new();
        for entry in SymbolTable::new(LittleEndian, class, &table.bytes) {
            symbols.push(ElfSymbol {
                name: names.get(entry.st_name)?,
                binding: entry.st_bind(),
                kind: entry.st_symtype(),
                other: entry.st_other,
                section: entry.st_shndx,
                value: entry.st_value,
                size: entry.st_size,
            });
        }
        Ok(symbols)
    }

    /// Reads the bytes that symbols cover, where their values are offsets in their sections.
    /// Symbols may share their bytes, so what they add up to is limited.
    pub(crate) fn contents<'s>(&'s self) -> impl FnMut(&ElfSymbol) -> Result<&'s [u8]> {
        let mut room: u64 = self.sections.iter().map(|section| section.bytes.len() as u64).sum();
        move |symbol| {
            let section = self.sections.get(usize::from(symbol.section));
            let bytes = section.map_or(&[][..], |section| &section.bytes);
            let contents = Reader::new(bytes, "its section").at(symbol.value).take(symbol.size);
            let contents = contents.map_err(|cause| error!("symbol `{}`: {cause}", symbol.name))?;
            room = room.checked_sub(symbol.size).ok_or_else(|| error!("the symbols overlap"))?;
            Ok(contents)
        }
    }

    /// The notes of all note sections.
    pub(crate) fn notes(&self) -> Result<Vec<Note<'_>>> {
        let mut notes = Vec::new();
        for section in self.sections.iter().filter(|section| section.kind == SHT_NOTE) {
            let mut reader = Reader::new(&section.bytes, "a section of notes");
            while reader.rest().len() >= 12 {
                let [owner, size, kind] = reader.words()?;
                let owner = reader.take(owner.into())?;
                reader.align(4);
                let owner = owner.strip_suffix(&[0]).unwrap_or(owner);
                notes.push(Note { owner, kind, bytes: reader.take(size.into())? });
                reader.align(4);
            }
        }
        Ok(notes)
    }
}
