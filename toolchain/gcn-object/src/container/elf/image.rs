//! From an ELF file's sections, symbols and relocations to an [`Image`].

use ::elf::abi as elf;

use super::{Elf, ElfSection, ElfSymbol, R_AMDGPU_RELATIVE64, STT_AMDGPU_HSA_KERNEL};
use crate::container::bytes::Reader;
use crate::error::{bail, ensure, error};
use crate::{
    Binding, Image, Location, Relocation, RelocationKind, Result, Section, SectionId, SectionKind,
    Symbol, SymbolKind,
};

/// An image under construction, and how the file's section indices map to it.
pub(crate) struct Loaded<'a> {
    elf: &'a Elf<'a>,
    ids: Vec<Option<SectionId>>,
    pub(crate) image: Image,
}

impl<'a> Loaded<'a> {
    /// The sections that take room in memory, and their symbols.
    pub(crate) fn new(elf: &'a Elf<'a>) -> Result<Self> {
        let mut loaded = Self { elf, ids: Vec::new(), image: Image::default() };
        let mut total = 0u64;
        for section in &elf.sections {
            let kind = loaded.kind_of(section);
            loaded.ids.push(kind.map(|_| SectionId(loaded.image.sections.len())));
            let Some(kind) = kind else { continue };
            let most = Image::MAX_SECTIONS;
            ensure!(
                loaded.image.sections.len() < most,
                "the file has over {most} sections to load"
            );
            total = total.saturating_add(section.size);
            let address = if elf.kind == elf::ET_REL { 0 } else { section.address };
            Image::check_span(total.max(address.saturating_add(section.size)))?;
            let bytes = match kind {
                SectionKind::Zeroed => vec![0; section.size as usize],
                _ => section.bytes.to_vec(),
            };
            let empty = Section::new(&section.name, kind, section.alignment.max(1));
            loaded.image.sections.push(Section { address, bytes, ..empty });
        }
        let mut symbols = elf.symbols(elf::SHT_SYMTAB)?;
        if symbols.is_empty() {
            symbols = elf.symbols(elf::SHT_DYNSYM)?;
        }
        loaded.image.symbols = symbols.iter().filter_map(|symbol| loaded.symbol(symbol)).collect();
        Ok(loaded)
    }

    fn kind_of(&self, section: &ElfSection<'_>) -> Option<SectionKind> {
        // ROCr goes by the segments, whatever a section's flags say.
        let in_segment = |segment: &super::Segment| {
            let start = section.offset.wrapping_sub(segment.offset);
            segment.kind == elf::PT_LOAD
                && start < segment.file_size
                && start == section.address.wrapping_sub(segment.address)
        };
        let segments = &self.elf.segments;
        if !section.has(elf::SHF_ALLOC) && !segments.iter().take(16).any(in_segment) {
            return None;
        }
        match section.kind {
            elf::SHT_NOBITS => Some(SectionKind::Zeroed),
            elf::SHT_PROGBITS if section.has(elf::SHF_EXECINSTR) => Some(SectionKind::Code),
            elf::SHT_PROGBITS if section.has(elf::SHF_WRITE) => Some(SectionKind::Data),
            elf::SHT_PROGBITS => Some(SectionKind::ReadOnly),
            elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY => Some(SectionKind::Data),
            _ => None,
        }
    }

    /// The location that a symbol's value or a relocation's offset stands for.
    fn location(&self, index: usize, value: u64) -> Option<Location> {
        let section = (*self.ids.get(index)?)?;
        let found = &self.image.sections[section.0];
        let offset = value.checked_sub(found.address)?;
        (offset <= found.bytes.len() as u64).then_some(Location { section, offset })
    }

    fn symbol(&self, symbol: &ElfSymbol) -> Option<Symbol> {
        let kind = match symbol.kind {
            elf::STT_NOTYPE => SymbolKind::Label,
            elf::STT_OBJECT => SymbolKind::Object,
            elf::STT_FUNC => SymbolKind::Function,
            STT_AMDGPU_HSA_KERNEL => SymbolKind::Kernel,
            _ => return None,
        };
        let binding = match symbol.binding {
            elf::STB_LOCAL => Binding::Local,
            elf::STB_WEAK => Binding::Weak,
            _ => Binding::Global,
        };
        let location = self.location(symbol.section.into(), symbol.value)?;
        let name = Some(symbol.name.clone()).filter(|name| !name.is_empty())?;
        Some(Symbol { name, location, size: symbol.size, kind, binding })
    }

    /// Adds the relocations of the chosen tables that are still to be applied.
    pub(crate) fn read_relocations(&mut self, chosen: fn(&ElfSection<'_>) -> bool) -> Result<()> {
        let linked = self.elf.kind != elf::ET_REL;
        let symbols = self.elf.symbols(if linked { elf::SHT_DYNSYM } else { elf::SHT_SYMTAB })?;
        for table in self.elf.sections.iter().filter(|table| chosen(table)) {
            let applies = match linked {
                true => table.has(elf::SHF_ALLOC),
                false => self.ids.get(table.info as usize).is_some_and(Option::is_some),
            };
            if !applies || ![elf::SHT_REL, elf::SHT_RELA].contains(&table.kind) {
                continue;
            }
            let mut reader = Reader::new(&table.bytes, "a table of relocations");
            while !reader.rest().is_empty() {
                self.read_relocation(table, &mut reader, &symbols)?;
            }
        }
        Ok(())
    }

    fn read_relocation(
        &mut self,
        table: &ElfSection<'_>,
        reader: &mut Reader<'_>,
        symbols: &[ElfSymbol],
    ) -> Result<()> {
        let word = self.elf.width.bytes() as u64;
        let signed = |value: u64, size: u64| (value << (64 - 8 * size)) as i64 >> (64 - 8 * size);
        let (offset, info) = (reader.number(word)?, reader.number(word)?);
        let addend = (table.kind == elf::SHT_RELA).then(|| reader.number(word)).transpose()?;
        let type_bits = if word == 8 { 32 } else { 8 };
        let (number, symbol) = ((info & ((1 << type_bits) - 1)) as u32, info >> type_bits);
        if number == 0 {
            return Ok(());
        }
        let place = match self.elf.kind {
            elf::ET_REL => self.location(table.info as usize, offset),
            _ => self.image.locate(offset),
        };
        let place =
            place.ok_or_else(|| error!("the relocation at {offset:#x} is in no section"))?;
        let kind = match number {
            R_AMDGPU_RELATIVE64 => RelocationKind::Abs64,
            _ => RelocationKind::from_number(number)
                .ok_or_else(|| error!("the relocation at {offset:#x} has unknown type {number}"))?,
        };
        let mut stored = Reader::new(self.image.bytes_from(place), "the place of a relocation");
        let stored = signed(stored.number(kind.size() as u64)?, kind.size() as u64);
        let mut addend = addend.map_or(stored, |addend| signed(addend, word));
        let target = if number == R_AMDGPU_RELATIVE64 {
            let target = self.image.locate(addend as u64).unwrap_or(place);
            addend = addend.wrapping_sub(self.image.address(target) as i64);
            target
        } else {
            let Some(symbol) = symbols.get(symbol as usize) else {
                bail!("the relocation at {offset:#x} names symbol {symbol}, which does not exist")
            };
            let name = &symbol.name;
            ensure!(
                symbol.section != elf::SHN_UNDEF,
                "the code refers to `{name}`, which the code object does not define"
            );
            self.location(symbol.section.into(), symbol.value)
                .ok_or_else(|| error!("the code refers to `{name}`, which is not loaded"))?
        };
        self.image.relocations.push(Relocation { place, kind, target, addend });
        Ok(())
    }
}
