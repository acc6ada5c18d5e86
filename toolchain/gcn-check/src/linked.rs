//! A section of a code object, as the checks need it.

use std::ops::Range;

use gcn_object::{
    CodeObject, HeaderKind, Kernel, Location, Metadata, RelocationKind, SectionId, SymbolKind, sort,
};

use crate::{Code, Entry, Hint};

/// A code section with its references filled in as far as the checks follow them. It serves for
/// an object that was read, and for one whose sections have no addresses yet.
#[derive(Clone, Debug)]
pub struct Linked<'a> {
    object: &'a CodeObject,
    section: SectionId,
    bytes: Vec<u8>,
    data: Vec<Range<usize>>,
    hints: Vec<(usize, Hint)>,
    pointers: Vec<(i64, i64)>,
}

impl<'a> Linked<'a> {
    /// A section of `object`, with the data ranges and the hints that its source gave.
    pub fn new(
        object: &'a CodeObject,
        section: SectionId,
        data: &[Range<usize>],
        hints: &[(usize, Hint)],
    ) -> Self {
        let bytes = object.image.bytes_from(Location { section, offset: 0 }).to_vec();
        let (data, hints) = (data.to_vec(), hints.to_vec());
        let mut linked = Linked { object, section, bytes, data, hints, pointers: Vec::new() };
        linked.mark_data();
        linked.resolve();
        sort::by_key(&mut linked.hints, |hint| hint.0);
        sort::ascending(&mut linked.pointers);
        linked
    }

    /// The section, to be checked by every rule.
    pub fn code(&self) -> Code<'_> {
        Code {
            format: Some(self.object.format),
            data: &self.data,
            hints: &self.hints,
            pointers: &self.pointers,
            is_compiled: self.object.metadata.as_ref().is_some_and(is_compilers),
            ..Code::new(self.object.id, &self.bytes)
        }
    }

    /// The section's kernels, then its other functions.
    pub fn entries(&self) -> Vec<Entry<'a>> {
        let mut entries: Vec<_> =
            self.kernels().map(|kernel| Entry::kernel(index(kernel.entry), kernel)).collect();
        let mut starts: Vec<_> = entries.iter().map(|entry| entry.offset).collect();
        starts.extend(self.kernels().filter_map(|kernel| self.own(kernel.header_location?)));
        sort::ascending(&mut starts);
        for symbol in &self.object.image.symbols {
            if let (SymbolKind::Function, Some(offset)) = (symbol.kind, self.own(symbol.location))
                && starts.binary_search(&offset).is_err()
            {
                entries.push(Entry::fragment(offset));
            }
        }
        starts.extend(entries.iter().map(|entry| entry.offset));
        sort::ascending(&mut starts);
        for entry in &mut entries {
            let next = starts.partition_point(|&start| start <= entry.offset);
            entry.end = starts.get(next).copied().unwrap_or(usize::MAX);
        }
        entries
    }

    fn kernels(&self) -> impl Iterator<Item = &'a Kernel> + use<'a> {
        let section = self.section;
        self.object.kernels.iter().filter(move |kernel| kernel.entry.section == section)
    }

    /// The offset of a location in this section.
    fn own(&self, location: Location) -> Option<usize> {
        (location.section == self.section).then(|| index(location))
    }

    fn mark_data(&mut self) {
        for kernel in self.kernels() {
            let entry = index(kernel.entry);
            self.data.push(entry..entry);
            if let Some(header) = kernel.header_location.and_then(|header| self.own(header))
                && header < entry
            {
                // `amd_kernel_code_t` is the only header that lies among the code.
                let end = header.saturating_add(HeaderKind::KernelCode.size());
                self.data.push(header..entry.min(end));
            }
        }
    }

    fn resolve(&mut self) {
        use RelocationKind::*;
        let image = &self.object.image;
        let base = image.address(Location { section: self.section, offset: 0 });
        for relocation in &image.relocations {
            let target = self.own(relocation.target).map(|offset| offset as i64);
            let Some(place) = self.own(relocation.place) else {
                if let (Abs64, Some(target)) = (relocation.kind, target) {
                    let slot = image.address(relocation.place).wrapping_sub(base) as i64;
                    self.pointers.push((slot, target.wrapping_add(relocation.addend)));
                }
                continue;
            };
            let distance = |to: i64| to.wrapping_add(relocation.addend).wrapping_sub(place as i64);
            match (relocation.kind, target) {
                (Rel16, Some(target)) => self.patch(place, (distance(target) >> 2) - 1, 2),
                (Rel32 | Rel32Lo, Some(target)) => self.patch(place, distance(target), 4),
                (GotPcRel | GotPcRel32Lo, Some(target)) => {
                    // The table has no place yet, so its slot gets one far before the section.
                    let slot = -(1 << 30) - 8 * self.pointers.len() as i64;
                    self.pointers.push((slot, target));
                    self.patch(place, distance(slot), 4);
                }
                (Rel16, None) => self.hints.push((place, Hint::Unknown)),
                _ => self.hints.push((place.saturating_sub(4), Hint::Unknown)),
            }
        }
    }

    fn patch(&mut self, place: usize, value: i64, size: usize) {
        if let Some(bytes) = self.bytes.get_mut(place..place.saturating_add(size)) {
            bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
}

/// Only a register allocator has reason to say how much it spilled.
fn is_compilers(metadata: &Metadata) -> bool {
    let Some(Metadata::Array(kernels)) = metadata.get("amdhsa.kernels") else { return false };
    let keys = [".sgpr_spill_count", ".vgpr_spill_count"];
    kernels.iter().any(|kernel| keys.iter().all(|key| kernel.get(key).is_some()))
}

fn index(location: Location) -> usize {
    usize::try_from(location.offset).unwrap_or(usize::MAX)
}
