//! A linker's work: addresses for the sections, and values for the references between them.

use std::collections::HashMap;

use crate::error::ensure;
use crate::{
    Image, Location, Relocation, RelocationKind, Result, Section, SectionId, SectionKind, sort,
};

impl Image {
    /// Gives the sections their addresses, unless some have one, and fills in every reference
    /// that does not depend on where the image is loaded. Sections keep their ids.
    pub fn link(&mut self) -> Result<()> {
        let placed = self.sections.iter().any(|section| section.address != 0);
        for section in &self.sections {
            let (name, alignment, most) = (&section.name, section.alignment, Self::MAX_ALIGNMENT);
            ensure!(
                alignment.is_power_of_two() && alignment <= most,
                "`{name}` asks for an alignment of {alignment}; it must be a power of two up to {most}"
            );
        }
        self.add_address_table(placed);
        if !placed {
            let mut order: Vec<_> = self.sections.iter_mut().collect();
            sort::by_key(&mut order, |section| section.kind);
            let mut end = 0u64;
            for section in order {
                section.address = end.next_multiple_of(section.alignment);
                end = section.address + section.bytes.len() as u64;
            }
        }
        self.check_size()?;
        for pair in self.by_address().windows(2) {
            let [first, second] = [pair[0], pair[1]].map(|id| &self.sections[id.0]);
            let apart = first.address + first.bytes.len() as u64 <= second.address;
            ensure!(apart, "the sections `{}` and `{}` overlap", first.name, second.name);
        }
        for relocation in std::mem::take(&mut self.relocations) {
            let Location { section, offset } = relocation.place;
            let room = self.bytes_from(relocation.place).len();
            let inside = room >= relocation.kind.size();
            ensure!(
                inside && relocation.target.section.0 < self.sections.len(),
                "the reference at {offset:#x} lies outside its section"
            );
            if relocation.kind.is_absolute() {
                self.relocations.push(relocation);
                continue;
            }
            let (target, place) = (self.address(relocation.target), self.address(relocation.place));
            relocation.apply(
                target,
                place,
                &mut self.sections[section.0].bytes[offset as usize..],
            )?;
        }
        Ok(())
    }

    /// The sections that are not empty, from the lowest address on.
    pub(crate) fn by_address(&self) -> Vec<SectionId> {
        let mut ids: Vec<_> = (0..self.sections.len()).map(SectionId).collect();
        ids.retain(|id| !self.sections[id.0].bytes.is_empty());
        sort::by_key(&mut ids, |id| self.sections[id.0].address);
        ids
    }

    /// Adds an empty section after all others of a linked image.
    pub(crate) fn add_last(&mut self, name: &str, kind: SectionKind, alignment: u64) -> SectionId {
        let address = self.size().next_multiple_of(alignment);
        self.sections.push(Section { address, ..Section::new(name, kind, alignment) });
        SectionId(self.sections.len() - 1)
    }

    /// Gives each target of `@gotpcrel` a slot with its address, and refers to that instead.
    fn add_address_table(&mut self, placed: bool) {
        let (mut indices, mut slots) = (HashMap::new(), Vec::new());
        let section = SectionId(self.sections.len());
        for relocation in &mut self.relocations {
            relocation.kind = match relocation.kind {
                RelocationKind::GotPcRel => RelocationKind::Rel32,
                RelocationKind::GotPcRel32Lo => RelocationKind::Rel32Lo,
                RelocationKind::GotPcRel32Hi => RelocationKind::Rel32Hi,
                _ => continue,
            };
            let target = relocation.target;
            let index = *indices.entry(target).or_insert(slots.len());
            let place = Location { section, offset: 8 * index as u64 };
            if index == slots.len() {
                slots.push(Relocation { place, kind: RelocationKind::Abs64, target, addend: 0 });
            }
            relocation.target = place;
        }
        if slots.is_empty() {
            return;
        }
        self.add_last(".got", SectionKind::Data, 8);
        let table = &mut self.sections[section.0];
        table.bytes.resize(8 * slots.len(), 0);
        if !placed {
            table.address = 0;
        }
        self.relocations.append(&mut slots);
    }
}
