//! What a loader puts into the device's memory: sections, their symbols and relocations.

mod link;
mod relocation;

pub use relocation::{Relocation, RelocationKind};

use crate::Result;
use crate::error::{ensure, error};

/// The index of a section in its [`Image`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub usize);

/// A byte of a section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The section.
    pub section: SectionId,
    /// The offset from its start.
    pub offset: u64,
}

impl Location {
    /// The location so many bytes further on.
    pub const fn after(self, bytes: u64) -> Self {
        Self { section: self.section, offset: self.offset.wrapping_add(bytes) }
    }
}

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SectionKind {
    /// Constants, and kernel descriptors.
    ReadOnly,
    /// Instructions.
    Code,
    /// Variables.
    Data,
    /// Variables that start as zero, and take no room in the file.
    Zeroed,
}

/// A piece of the image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// Its name, such as `.text`.
    pub name: String,
    /// What it holds.
    pub kind: SectionKind,
    /// Its offset in the loaded image. Writing a code object assigns it.
    pub address: u64,
    /// A power of two.
    pub alignment: u64,
    /// Its contents, also when they are all zero.
    pub bytes: Vec<u8>,
}

impl Section {
    /// An empty section.
    pub fn new(name: &str, kind: SectionKind, alignment: u64) -> Self {
        Self { name: name.to_owned(), kind, address: 0, alignment, bytes: Vec::new() }
    }
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A label with no type.
    Label,
    /// Data, or a kernel descriptor if the name ends in `.kd`.
    Object,
    /// Code.
    Function,
    /// An `amd_kernel_code_t` and the code after it.
    Kernel,
}

/// Who can see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Only this code object.
    Local,
    /// The loader too.
    Global,
    /// The loader, unless it has another definition.
    Weak,
}

/// A name for a location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// The name.
    pub name: String,
    /// Where it points.
    pub location: Location,
    /// The bytes that it covers, or zero.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Who can see it.
    pub binding: Binding,
}

/// Sections, with their symbols and the references between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// What is loaded.
    pub sections: Vec<Section>,
    /// The symbols that are defined in them.
    pub symbols: Vec<Symbol>,
    /// The references not yet filled in. In an image that was read, these are the absolute ones.
    pub relocations: Vec<Relocation>,
}

impl Image {
    /// The most bytes that an image may span.
    pub(crate) const MAX_SIZE: u64 = 256 << 20;
    /// The most sections that are read from a file.
    pub(crate) const MAX_SECTIONS: usize = 10_000;
    /// The most that a section may be aligned to.
    pub(crate) const MAX_ALIGNMENT: u64 = 1 << 20;

    /// The section with this name, which is added if there is none.
    pub fn section_named(&mut self, name: &str, kind: SectionKind, alignment: u64) -> SectionId {
        let found = self.sections.iter().position(|section| section.name == name);
        SectionId(found.unwrap_or_else(|| {
            self.sections.push(Section::new(name, kind, alignment));
            self.sections.len() - 1
        }))
    }

    /// The offset of a location in the loaded image.
    pub fn address(&self, location: Location) -> u64 {
        let section = self.sections.get(location.section.0);
        section.map_or(0, |section| section.address).wrapping_add(location.offset)
    }

    /// The location at an offset in the loaded image. The end of a section counts as its own,
    /// unless another starts there.
    pub fn locate(&self, address: u64) -> Option<Location> {
        let within = |slack: u64| {
            self.sections.iter().enumerate().find_map(|(index, section)| {
                let offset = address.checked_sub(section.address)?;
                let location = Location { section: SectionId(index), offset };
                (offset < section.bytes.len() as u64 + slack).then_some(location)
            })
        };
        within(0).or_else(|| within(1))
    }

    /// The bytes from a location to the end of its section.
    pub fn bytes_from(&self, location: Location) -> &[u8] {
        let section = self.sections.get(location.section.0);
        let offset = usize::try_from(location.offset).ok();
        section.zip(offset).and_then(|(section, at)| section.bytes.get(at..)).unwrap_or_default()
    }

    /// The bytes that the loaded image spans.
    pub fn size(&self) -> u64 {
        let end = |section: &Section| section.address.saturating_add(section.bytes.len() as u64);
        self.sections.iter().map(end).max().unwrap_or(0)
    }

    /// The image as it lies in memory from `base` on, with every reference filled in.
    pub fn load(&self, base: u64) -> Result<Vec<u8>> {
        self.check_size()?;
        let mut memory = vec![0; self.size() as usize];
        for section in &self.sections {
            memory[section.address as usize..][..section.bytes.len()]
                .copy_from_slice(&section.bytes);
        }
        for relocation in &self.relocations {
            let place = self.address(relocation.place);
            let rest = usize::try_from(place).ok().and_then(|place| memory.get_mut(place..));
            let rest =
                rest.ok_or_else(|| error!("a relocation at {place:#x} is outside the image"))?;
            relocation.apply(
                self.address(relocation.target).wrapping_add(base),
                place.wrapping_add(base),
                rest,
            )?;
        }
        Ok(memory)
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        Self::check_span(self.size())
    }

    pub(crate) fn check_span(size: u64) -> Result<()> {
        let most = Self::MAX_SIZE >> 20;
        ensure!(size <= Self::MAX_SIZE, "the sections span {size} bytes; the limit is {most} MiB");
        Ok(())
    }

    /// Pads a section with zeros to `alignment`, and adds the parts.
    pub fn append(&mut self, id: SectionId, alignment: usize, parts: &[&[u8]]) -> Location {
        let bytes = &mut self.sections[id.0].bytes;
        let offset = bytes.len().next_multiple_of(alignment);
        bytes.resize(offset, 0);
        parts.iter().for_each(|part| bytes.extend_from_slice(part));
        Location { section: id, offset: offset as u64 }
    }
}
