//! All the memory that one wave reaches, and the checks of its bounds.

use super::host::{Rows, lanewise, per_host};
use super::transfer::{self, Operation, Transfer};
use super::{Apertures, BYTE, Map, Resources, Turn, Words, layout};
use crate::trap::{Attempt, Trap, Trapped};
use crate::wave::{Lanes, Wave, lanes_of};

/// One memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// The region with this index in the [`Map`].
    Global(usize),
    Lds,
    Gds,
    Scratch,
}

/// The part of LDS or GDS that an instruction may reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub(crate) space: Space,
    /// What is added to each address.
    pub(crate) base: u32,
    /// How many bytes from there on M0 allows.
    pub(crate) size: u32,
}

impl Share {
    pub(crate) const LDS: Share = Share { space: Space::Lds, base: 0, size: u32::MAX };
}

/// A transfer that some lanes made in one memory.
pub(crate) struct Touch {
    /// Each lane's distance from `base`.
    pub(crate) offsets: Lanes,
    pub(crate) base: usize,
    pub(crate) mask: u64,
    pub(crate) space: Space,
    pub(crate) transfer: Transfer,
}

/// What an instruction did to memory, for whoever observes the run.
#[expect(clippy::large_enum_variant, reason = "nearly all are touches")]
pub(crate) enum Event {
    Touch(Touch),
    /// A lane's address lay outside a share, so that it read zero or wrote nothing.
    Dropped {
        share: Share,
        lane: usize,
        address: u32,
        transfer: Transfer,
    },
    /// The wave used global wave sync, and was perhaps let go by other waves.
    Synchronised {
        acquires: bool,
    },
}

pub(crate) struct Bus<'a> {
    pub(crate) map: &'a Map<'a>,
    pub(crate) apertures: Apertures,
    pub(crate) lds: Words<'a>,
    pub(crate) gds: Words<'a>,
    /// The wave's own part of scratch memory, and its global address.
    pub(crate) scratch: Words<'a>,
    pub(crate) scratch_address: u64,
    /// What `s_memtime` reads.
    pub(crate) clock: u64,
    /// How often the wave has done what a wave does that waits for another workgroup.
    pub(crate) polls: u64,
    pub(crate) resources: &'a Resources,
    pub(crate) turn: Turn,
    /// Is filled only if the run is observed.
    pub(crate) events: Option<Vec<Event>>,
}

/// Each lane's 64-bit address: its own two dwords, plus a displacement.
#[derive(Clone, Copy)]
pub(super) struct Addresses<'a> {
    pub(super) low: &'a Lanes,
    pub(super) high: &'a Lanes,
    pub(super) displacement: u64,
}

impl<'a> Addresses<'a> {
    /// Unsigned offsets from one address.
    pub(super) fn based(base: u64, offsets: &'a Lanes) -> Addresses<'a> {
        Addresses { low: offsets, high: &Lanes::ZERO, displacement: base }
    }

    #[inline(always)]
    pub(super) fn of(&self, lane: usize) -> u64 {
        let own = u64::from(self.low[lane]) | u64::from(self.high[lane]) << 32;
        own.wrapping_add(self.displacement)
    }
}

/// Up to 4 GiB of one memory, so that offsets within it fit a lane.
struct Window<'a> {
    space: Space,
    words: Words<'a>,
    /// Its offset in that memory.
    base: usize,
    address: u64,
    /// The highest offset at which the transfer fits.
    last: u32,
}

impl<'a> Bus<'a> {
    /// The window that holds one lane's access.
    #[inline(always)]
    fn window(&self, attempt: Attempt) -> Trapped<Window<'a>> {
        let Attempt { address, bytes, writes, .. } = attempt;
        let (space, words, offset, length) = match self.map.find(address) {
            Some((index, offset)) => {
                let region = &self.map.regions[index];
                if writes && !region.writable {
                    return Err(Box::new(Trap::ReadOnly(attempt)));
                }
                (Space::Global(index), region.words, offset, region.length)
            }
            None => {
                let offset = address.wrapping_sub(self.scratch_address).min(u32::MAX.into());
                (Space::Scratch, self.scratch, offset as usize, 4 * self.scratch.len())
            }
        };
        if bytes > length.saturating_sub(offset) {
            return Err(self.out_of_bounds(attempt));
        }
        let base = offset >> 31 << 31;
        let last = (length - base - bytes).min(u32::MAX as usize) as u32;
        let address = address - (offset - base) as u64;
        Ok(Window { space, words: words.from(base / 4), base, address, last })
    }

    #[cold]
    fn out_of_bounds(&self, attempt: Attempt) -> Box<Trap> {
        Box::new(match attempt.address.abs_diff(layout::SCRATCH) < layout::SCRATCH_SPAN {
            true => Trap::OutOfScratch(attempt, self.scratch_address, 4 * self.scratch.len()),
            false => Trap::OutOfBounds(attempt),
        })
    }

    #[inline(always)]
    pub(super) fn record(&mut self, touch: impl FnOnce() -> Touch) {
        if let Some(events) = &mut self.events {
            events.push(Event::Touch(touch()));
        }
    }

    /// A transfer to memory in which a lane's consecutive dwords lie apart. `address` takes a
    /// distance from the first byte, and gives the lanes' offsets from `base`.
    pub(super) fn swizzled(
        &mut self,
        transfer: Transfer,
        base: u64,
        address: &dyn Fn(u32) -> Lanes,
        mask: u64,
        wave: &mut Wave,
    ) -> Trapped {
        for (distance, part) in transfer.dwords() {
            let offsets = address(distance);
            let straddles = |lane: &usize| offsets[*lane] as usize % 4 + part.size() > 4;
            let aligned = offsets.iter().fold(0, |all, offset| all | offset) % 4 == 0;
            let straddling = match part.operation {
                _ if aligned => 0,
                Operation::Atomic { .. } => 0,
                _ => lanes_of(mask).filter(straddles).fold(0, |all, lane| all | 1 << lane),
            };
            global(self, &part, Addresses::based(base, &offsets), mask & !straddling, wave)?;
            if straddling != 0 {
                self.bytewise(part, base, &|byte| address(distance + byte), straddling, wave)?;
            }
        }
        Ok(())
    }

    fn bytewise(
        &mut self,
        transfer: Transfer,
        base: u64,
        address: &dyn Fn(u32) -> Lanes,
        mask: u64,
        wave: &mut Wave,
    ) -> Trapped {
        let mut values = Lanes::ZERO;
        for byte in 0..transfer.bytes {
            let operation = match transfer.operation {
                Operation::Store { from, shift } => {
                    Operation::Store { from, shift: shift + 8 * byte }
                }
                _ => Transfer::load(BYTE, 1).operation,
            };
            let (part, offsets) =
                (Transfer { operation, bytes: 1, ..transfer }, address(byte.into()));
            global(self, &part, Addresses::based(base, &offsets), mask, wave)?;
            values = lanewise(|lane| values[lane] | wave[BYTE][lane] << (8 * byte));
        }
        if let Operation::Load { into, placement } = transfer.operation {
            for lane in lanes_of(mask) {
                wave[into][lane] = placement.merge(wave[into][lane], values[lane], transfer.size());
            }
        }
        Ok(())
    }
}

per_host! {
    /// A transfer at global addresses. The lanes that hit one memory go together.
    pub(super) fn global<host>(
        bus: &mut Bus<'_>,
        transfer: &Transfer,
        addresses: Addresses<'_>,
        mask: u64,
        wave: &mut Wave,
    ) -> Trapped {
        let (bytes, writes, mut left) = (transfer.size(), transfer.writes(), mask);
        let attempt = |lane| Attempt { address: addresses.of(lane), bytes, writes, lane };
        if let Operation::Atomic { result, .. } = transfer.operation {
            bus.polls += u64::from(result.is_some());
            let displacement = addresses.displacement as u32;
            let misaligned = |lane: usize| addresses.low[lane].wrapping_add(displacement) & (bytes as u32 - 1) != 0;
            if let Some(lane) = lanes_of(mask & host.lanes_where(misaligned)).next() {
                return Err(Box::new(Trap::Misaligned(attempt(lane))));
            }
        } else {
            bus.polls += u64::from(transfer.coherent && !writes);
        }
        while let Some(lane) = lanes_of(left).next() {
            let Window { space, words, base, address, last } = bus.window(attempt(lane))?;
            let start = address.wrapping_sub(addresses.displacement);
            let (low, high) = (start as u32, (start >> 32) as u32);
            let offsets = lanewise(#[inline(always)] |lane| addresses.low[lane].wrapping_sub(low));
            let mask = left & host.lanes_where(#[inline(always)] |lane| {
                let borrow = u32::from(addresses.low[lane] < low);
                (addresses.high[lane].wrapping_sub(borrow) == high) & (offsets[lane] <= last)
            });
            transfer::run(transfer, words, &offsets, mask, wave);
            bus.record(|| Touch { offsets, base, mask, space, transfer: *transfer });
            left &= !mask;
        }
        Ok(())
    }
}

per_host! {
    /// A transfer in LDS or GDS, at the addresses `(lanes + offset) & alignment`.
    pub(super) fn shared<host>(
        bus: &mut Bus<'_>,
        transfer: &Transfer,
        share: Share,
        addresses: (&Lanes, u32, u32),
        mask: u64,
        wave: &mut Wave,
    ) {
        let (lanes, offset, alignment) = addresses;
        let words = if share.space == Space::Lds { bus.lds } else { bus.gds };
        let room = share.size.min((4 * words.len() as u32).saturating_sub(share.base));
        let starts = (room + 1).saturating_sub(transfer.bytes.into());
        let offsets = lanewise(#[inline(always)] |lane| lanes[lane].wrapping_add(offset) & alignment);
        let inside = mask & host.lanes_where(#[inline(always)] |lane| offsets[lane] < starts);
        if inside != 0 {
            let (base, space) = (share.base as usize, share.space);
            transfer::run(transfer, words.from(base / 4), &offsets, inside, wave);
            bus.record(|| Touch { offsets, base, mask: inside, space, transfer: *transfer });
        }
        if let Some(lane) = lanes_of(mask & !inside).next() {
            transfer.drop_lanes(wave, mask & !inside);
            if let Some(events) = &mut bus.events {
                let (address, transfer) = (offsets[lane], *transfer);
                events.push(Event::Dropped { share, lane, address, transfer });
            }
        }
    }
}
