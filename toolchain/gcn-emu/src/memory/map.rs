//! The global address space.

use std::cell::Cell;
use std::ops::Range;

use gcn_object::sort;

use super::Words;
use crate::View;

/// Where the emulator puts things when it is the driver too.
pub(crate) mod layout {
    pub(crate) const PACKET: u64 = 0x7e_1000_0000;
    pub(crate) const QUEUE: u64 = 0x7e_2000_0000;
    /// Below 4 GiB, since 32-bit formats keep addresses of structures in the block.
    pub(crate) const KERNARG: u64 = 0x0800_0000;
    pub(crate) const IMAGE: u64 = 0x7f_1000_0000;
    /// Above all that a process maps, so that it is free under a real driver too.
    pub(crate) const SCRATCH: u64 = 0xff00_1000_0000;
    /// How far from there an address is taken to be meant for scratch memory.
    pub(crate) const SCRATCH_SPAN: u64 = 1 << 38;
    /// Keeps the low half of a buffer's address from being zero, which would hide mistakes.
    pub(crate) const BUFFER_OFFSET: u64 = 0x10_0000;
    /// The first address of buffers, the least gap between two, and the end of their room.
    pub(crate) const BUFFERS: (u64, u64, u64) = ((1 << 40) + BUFFER_OFFSET, 1 << 35, 1 << 47);
    /// The same for a kernel with 32-bit pointers.
    pub(crate) const NARROW_BUFFERS: (u64, u64, u64) = (1 << 28, 1 << 22, 1 << 32);

    /// Which of its work-item's bytes lies at an offset of a wave's scratch memory.
    pub(crate) fn scratch_byte(offset: u64) -> u64 {
        offset / (4 * crate::wave::LANES as u64) * 4 + offset % 4
    }
}

/// The high halves of the flat addresses that stand for LDS and for scratch memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Apertures {
    pub(crate) shared: u32,
    pub(crate) private: u32,
}

impl Apertures {
    /// What Linux gives a gfx9 process.
    pub(crate) const DEFAULT: Apertures = Apertures { shared: 1 << 16, private: 2 << 16 };
    /// Their offset in `amd_queue_t`, where code for gfx7 and gfx8 looks.
    pub(crate) const IN_QUEUE: usize = 0x40;

    pub(crate) fn to_bytes(self) -> [u8; 8] {
        (u64::from(self.shared) | u64::from(self.private) << 32).to_le_bytes()
    }

    /// `None` unless both are set.
    pub(crate) fn from_bytes(bytes: [u8; 8]) -> Option<Apertures> {
        let both = u64::from_le_bytes(bytes);
        let (shared, private) = (both as u32, (both >> 32) as u32);
        (shared != 0 && private != 0).then_some(Apertures { shared, private })
    }
}

/// An argument that points into a region.
#[derive(Clone, Debug)]
pub(crate) struct Pointer {
    pub(crate) name: String,
    pub(crate) bytes: Range<usize>,
    pub(crate) element_size: usize,
}

impl Pointer {
    /// The element at an offset of the region, which may lie outside: `y[1000]`.
    pub(crate) fn element(&self, offset: i64) -> String {
        let index = (offset - self.bytes.start as i64).div_euclid(self.element_size as i64);
        format!("{}[{index}]", self.name)
    }

    pub(crate) fn length(&self) -> usize {
        self.bytes.len() / self.element_size
    }
}

/// What a region holds.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    /// One buffer, or several that overlap.
    Arguments(Vec<Pointer>),
    /// Part of the code object.
    Image,
    Other(&'static str),
}

/// A range of global addresses that has memory behind it.
pub(crate) struct Region<'a> {
    pub(crate) address: u64,
    pub(crate) length: usize,
    pub(crate) words: Words<'a>,
    pub(crate) writable: bool,
    /// Whether code that was decoded from here stays valid.
    pub(crate) holds_code: bool,
    pub(crate) contents: Contents,
}

impl<'a> Region<'a> {
    pub(crate) fn new(address: u64, view: View<'a>, writable: bool, contents: Contents) -> Self {
        let holds_code = !writable && matches!(contents, Contents::Image);
        Region { address, length: view.len(), words: view.words(), writable, holds_code, contents }
    }

    /// The argument that holds an offset, or else the nearest.
    pub(crate) fn pointer(&self, offset: i64) -> Option<&Pointer> {
        let Contents::Arguments(pointers) = &self.contents else { return None };
        pointers.iter().min_by_key(|pointer| {
            (pointer.bytes.start as i64 - offset).max(offset + 1 - pointer.bytes.end as i64).max(0)
        })
    }

    /// The place at an offset, for a message.
    pub(crate) fn describe(&self, offset: i64) -> String {
        match (self.pointer(offset), &self.contents) {
            (Some(pointer), _) => pointer.element(offset),
            (None, Contents::Other(name)) => format!("byte {offset} of {name}"),
            (None, _) => {
                let start = self.address.wrapping_sub(layout::IMAGE);
                format!("byte {:#x} of the code object", start.wrapping_add_signed(offset))
            }
        }
    }
}

/// The index of a region that is worth trying first.
#[derive(Default)]
pub(crate) struct Hint(Cell<usize>);

impl Hint {
    #[inline(always)]
    pub(super) fn region(&self) -> usize {
        self.0.get()
    }
}

/// All the regions of a dispatch, in the order of their addresses.
pub(crate) struct Map<'a> {
    pub(crate) regions: Vec<Region<'a>>,
}

impl<'a> Map<'a> {
    pub(crate) fn new(mut regions: Vec<Region<'a>>) -> Map<'a> {
        sort::by_key(&mut regions, |region| region.address);
        Map { regions }
    }

    /// The index of the region that holds the byte at `address`, and the byte's offset there.
    pub(crate) fn find(&self, address: u64) -> Option<(usize, usize)> {
        let index = self.regions.partition_point(|region| region.address <= address);
        let region = self.regions.get(index.wrapping_sub(1))?;
        let offset = address - region.address;
        (offset < region.length as u64).then_some((index - 1, offset as usize))
    }

    /// [`Map::find`] for an instruction, which as a rule hits the region that it hit last.
    #[inline(always)]
    pub(super) fn find_near(&self, hint: &Hint, address: u64) -> Option<(usize, usize)> {
        match self.try_hint(hint, address) {
            Some((_, offset)) => Some((hint.region(), offset)),
            None => self.find(address).inspect(|&(index, _)| hint.0.set(index)),
        }
    }

    /// The hinted region and the byte's offset there, if it holds the byte.
    #[inline(always)]
    pub(super) fn try_hint(&self, hint: &Hint, address: u64) -> Option<(&Region<'a>, usize)> {
        let region = self.regions.get(hint.region())?;
        let offset = address.wrapping_sub(region.address);
        (offset < region.length as u64).then_some((region, offset as usize))
    }

    /// The region that a stray address was likely meant for, and the offset from its start.
    pub(crate) fn nearest(&self, address: u64) -> Option<(&Region<'a>, i64)> {
        let candidates = self.regions.iter().map(|region| {
            let offset = address.wrapping_sub(region.address) as i64;
            let past = offset.saturating_sub(region.length as i64);
            (offset.saturating_neg().max(past), region, offset)
        });
        let near = candidates.filter(|(distance, region, _)| match region.contents {
            Contents::Arguments(_) => *distance <= 1 << 34,
            _ => *distance <= 1 << 24,
        });
        near.min_by_key(|&(distance, ..)| distance).map(|(_, region, offset)| (region, offset))
    }

    /// The bytes at an address, if one region has them all.
    pub(crate) fn read<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        let (index, offset) = self.find(address)?;
        let region = &self.regions[index];
        let mut bytes = [0; N];
        (N <= region.length - offset).then(|| region.words.read_bytes(offset, &mut bytes))?;
        Some(bytes)
    }

    /// Declares that the code in the region around `address` does not change.
    pub(crate) fn hold_code_at(&mut self, address: u64) {
        if let Some((index, _)) = self.find(address) {
            self.regions[index].holds_code = true;
        }
    }
}
