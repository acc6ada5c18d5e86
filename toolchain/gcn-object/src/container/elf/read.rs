//! Reading ELF files of either class.

use std::borrow::Cow;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};

use super::{Elf, ElfSection, ElfSymbol, Note, Segment};
use crate::container::bytes::{Reader, text};
use crate::error::{bail, ensure, error};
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
        match bytes {
            [0x7f, b'E', b'L', b'F', elf::ELFCLASS32, elf::ELFDATA2LSB, ..] => {
                Self::read_class::<FileHeader32<LE>>(bytes, PointerWidth::Bits32)
            }
            [0x7f, b'E', b'L', b'F', elf::ELFCLASS64, elf::ELFDATA2LSB, ..] => {
                Self::read_class::<FileHeader64<LE>>(bytes, PointerWidth::Bits64)
            }
            _ => bail!("there is no little-endian ELF header where the format has one"),
        }
    }

    fn read_class<H: FileHeader<Endian = LE>>(
        bytes: &'a [u8],
        width: PointerWidth,
    ) -> Result<Self> {
        let size = bytes.len();
        let broken = |cause| error!("the ELF file of {size} bytes is cut off or damaged: {cause}");
        let header = H::parse(bytes).map_err(broken)?;
        let table = header.section_headers(LE, bytes).map_err(broken)?;
        ensure!(!table.is_empty(), "the ELF file has no section headers, which drivers need");
        let names = table.get(usize::from(header.e_shstrndx(LE)));
        let names = names.ok_or_else(|| error!("the ELF file has no table of section names"))?;
        let mut names = Names::new(names.data(LE, bytes).map_err(broken)?);
        let mut sections = Vec::new();
        let mut stored = 0;
        for section in table {
            let unused = section.sh_type(LE) == elf::SHT_NULL;
            let contents = if unused { &[] } else { section.data(LE, bytes).map_err(broken)? };
            stored += contents.len();
            ensure!(stored <= 2 * size, "the sections of the ELF file overlap");
            let alignment: u64 = section.sh_addralign(LE).into();
            ensure!(
                alignment == 0 || alignment.is_power_of_two() && alignment <= Image::MAX_ALIGNMENT,
                "a section asks for an alignment of {alignment} bytes"
            );
            sections.push(ElfSection {
                name: names.get(section.sh_name(LE))?,
                kind: section.sh_type(LE),
                flags: section.sh_flags(LE).into(),
                address: section.sh_addr(LE).into(),
                offset: section.sh_offset(LE).into(),
                link: section.sh_link(LE),
                info: section.sh_info(LE),
                alignment,
                entry_size: section.sh_entsize(LE).into(),
                bytes: Cow::Borrowed(contents),
                size: section.sh_size(LE).into(),
            });
        }
        let segments = header.program_headers(LE, bytes).map_err(broken)?.iter();
        let segments = segments.map(|segment| Segment {
            kind: segment.p_type(LE),
            flags: segment.p_flags(LE),
            offset: segment.p_offset(LE).into(),
            address: segment.p_vaddr(LE).into(),
            physical_address: segment.p_paddr(LE).into(),
            file_size: segment.p_filesz(LE).into(),
            memory_size: segment.p_memsz(LE).into(),
            alignment: segment.p_align(LE).into(),
        });
        Ok(Self {
            width,
            os_abi: header.e_ident().os_abi,
            abi_version: header.e_ident().abi_version,
            kind: header.e_type(LE),
            machine: header.e_machine(LE),
            flags: header.e_flags(LE),
            sections,
            segments: segments.collect(),
            table_after: None,
        })
    }

    /// The symbols of the first table of this section type; none if there is no such table.
    pub(crate) fn symbols(&self, kind: u32) -> Result<Vec<ElfSymbol>> {
        let Some(table) = self.sections.iter().find(|section| section.kind == kind) else {
            return Ok(Vec::new());
        };
        let names = self.sections.get(table.link as usize);
        let names = names.ok_or_else(|| error!("the symbol table has no string table"))?;
        let names = Names::new(&names.bytes);
        match self.width {
            PointerWidth::Bits32 => symbols::<elf::Sym32<LE>>(&table.bytes, names),
            PointerWidth::Bits64 => symbols::<elf::Sym64<LE>>(&table.bytes, names),
        }
    }

    /// The bytes that a symbol covers, where its value is an offset in its section.
    pub(crate) fn contents(&self, symbol: &ElfSymbol) -> Result<&[u8]> {
        let section = self.sections.get(usize::from(symbol.section));
        let bytes = section.map_or(&[][..], |section| &section.bytes);
        let contents = Reader::new(bytes, "its section").at(symbol.value).take(symbol.size);
        contents.map_err(|cause| error!("symbol `{}`: {cause}", symbol.name))
    }

    /// The notes of all note sections.
    pub(crate) fn notes(&self) -> Result<Vec<Note<'_>>> {
        let mut notes = Vec::new();
        for section in self.sections.iter().filter(|section| section.kind == elf::SHT_NOTE) {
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

fn symbols<S: Sym<Endian = LE>>(table: &[u8], mut names: Names<'_>) -> Result<Vec<ElfSymbol>> {
    let entries: &[S] = object::pod::slice_from_all_bytes(table)
        .map_err(|()| error!("the symbol table ends within a symbol"))?;
    let symbol = |entry: &S| {
        Ok(ElfSymbol {
            name: names.get(entry.st_name(LE))?,
            binding: entry.st_bind(),
            kind: entry.st_type(),
            other: entry.st_other(),
            section: entry.st_shndx(LE),
            value: entry.st_value(LE).into(),
            size: entry.st_size(LE).into(),
        })
    };
    entries.iter().map(symbol).collect()
}
