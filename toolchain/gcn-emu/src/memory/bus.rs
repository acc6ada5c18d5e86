//! All the memory that one wave reaches, and the checks of its bounds.

use super::rows::{self, Pattern};
use super::transfer::{self, Operation, Transfer};
use super::{Apertures, Hint, Map, Resources, Turn, Words, layout};
use super::{Event, Offsets, Sums, Touch};
use crate::host::{Host, per_host};
use crate::trap::{Attempt, Trap, Trapped};
use crate::wave::{Lanes, ROWS, Wave, lanes_of};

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
    pub(crate) sums: &'a mut Sums,
    /// For the instructions that have none of their own.
    pub(crate) hint: &'a Hint,
    /// Is filled only if the run is observed.
    pub(crate) events: Option<&'a mut Vec<Event>>,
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

    /// The offsets and the address that they count from, if they are evenly spaced.
    #[inline(always)]
    pub(super) fn pattern(&self, host: impl Host) -> Option<(Pattern, u64)> {
        let (pattern, high) = (Pattern::of(host, self.low)?, self.high[0]);
        let origin = self.displacement.wrapping_add(u64::from(high) << 32);
        host.follows(self.high, [high; ROWS], 0).then_some((pattern, origin))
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
    fn window(&self, hint: &Hint, attempt: Attempt) -> Trapped<Window<'a>> {
        let Attempt { address, bytes, writes, .. } = attempt;
        let (space, words, offset, length) = match self.map.find_near(hint, address) {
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

    /// Loads or stores in all lanes at once if all hit one memory, and else returns false.
    #[inline(always)]
    pub(super) fn global_rows(
        &mut self,
        host: impl Host,
        (transfer, hint): (&Transfer, &Hint),
        pattern: &Pattern,
        origin: u64,
        wave: &mut Wave,
    ) -> bool {
        let (lowest, highest, writes) = (pattern.lowest(), pattern.highest(), transfer.writes());
        if highest > u32::MAX.into() {
            return false;
        }
        let (address, span) =
            (origin.wrapping_add(lowest.into()), highest as usize - lowest as usize);
        let attempt = Attempt { address, bytes: span + transfer.size(), writes, lane: 0 };
        let Ok(Window { space, words, base, address: start, .. }) = self.window(hint, attempt)
        else {
            return false;
        };
        let first = address - start;
        // An atomic gets this far for the hint's sake.
        let is_atomic = matches!(transfer.operation, Operation::Atomic { .. });
        if is_atomic || first + span as u64 > u32::MAX.into() {
            return false;
        }
        let offsets = pattern.plus((first as u32).wrapping_sub(lowest));
        rows::run(host, transfer, words, &offsets, wave);
        self.polls += u64::from(transfer.coherent && !writes);
        self.record(|| Touch::even(space, base, offsets, *transfer));
        true
    }

    /// A share's memory, and how many bytes of it may be reached.
    #[inline(always)]
    fn share(&self, share: Share) -> (Words<'a>, u32) {
        let words = if share.space == Space::Lds { self.lds } else { self.gds };
        (words, share.size.min((4 * words.len() as u32).saturating_sub(share.base)))
    }

    /// [`shared`] for all lanes, at evenly spaced addresses.
    #[inline(always)]
    pub(super) fn shared_rows(
        &mut self,
        host: impl Host,
        transfer: &Transfer,
        share: Share,
        (pattern, alignment): (Pattern, u32),
        wave: &mut Wave,
    ) {
        let (words, room) = self.share(share);
        if pattern.low_bits() & !alignment != 0
            || pattern.highest() + u64::from(transfer.bytes) > room.into()
        {
            return uneven(self, transfer, share, (&pattern, alignment), wave);
        }
        let (base, space) = (share.base as usize, share.space);
        rows::run(host, transfer, words.from(base / 4), &pattern, wave);
        self.record(|| Touch::even(space, base, pattern, *transfer));
    }

    #[cold]
    fn out_of_bounds(&self, attempt: Attempt) -> Box<Trap> {
        Box::new(match attempt.address.abs_diff(layout::SCRATCH) < layout::SCRATCH_SPAN {
            true => Trap::OutOfScratch(attempt, self.scratch_address, 4 * self.scratch.len()),
            false => Trap::OutOfBounds(attempt),
        })
    }

    #[inline(always)]
    pub(crate) fn forget_events(&mut self) {
        if let Some(events) = &mut self.events {
            events.clear();
        }
    }

    /// What has been recorded.
    #[inline(always)]
    pub(crate) fn events(&self) -> &[Event] {
        self.events.as_ref().map_or(&[], |events| events)
    }

    #[inline(always)]
    pub(super) fn record(&mut self, touch: impl FnOnce() -> Touch) {
        if let Some(events) = &mut self.events {
            events.push(Event::Touch(touch()));
        }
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
        let hint = bus.hint;
        if mask == u64::MAX
            && let Some((pattern, origin)) = addresses.pattern(host)
            && bus.global_rows(host, (transfer, hint), &pattern, origin, wave)
        {
            return Ok(());
        }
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
            let Window { space, words, base, address, last } = bus.window(hint, attempt(lane))?;
            let start = address.wrapping_sub(addresses.displacement);
            let (low, high) = (start as u32, (start >> 32) as u32);
            let offsets = Lanes::from_fn(#[inline(always)] |lane| addresses.low[lane].wrapping_sub(low));
            let mask = left & host.lanes_where(#[inline(always)] |lane| {
                let borrow = u32::from(addresses.low[lane] < low);
                (addresses.high[lane].wrapping_sub(borrow) == high) & (offsets[lane] <= last)
            });
            let now = match (transfer.deferred_amounts(), space) {
                (Some(amounts), Space::Global(region)) if bus.events.is_none() => {
                    bus.sums.add((region, base), &offsets, &wave[amounts], mask)
                }
                _ => mask,
            };
            transfer::run(host, transfer, words, &offsets, now, wave);
            let kept = || match Pattern::of(host, &offsets) {
                Some(pattern) if mask == u64::MAX => Offsets::Even(pattern),
                _ => Offsets::scattered(&offsets, mask),
            };
            bus.record(|| Touch { offsets: kept(), base, mask, space, transfer: *transfer });
            left &= !mask;
        }
        Ok(())
    }
}

#[cold]
fn uneven(
    bus: &mut Bus<'_>,
    transfer: &Transfer,
    share: Share,
    (pattern, alignment): (&Pattern, u32),
    wave: &mut Wave,
) {
    shared(bus, transfer, share, (&pattern.lanes(), 0, alignment), u64::MAX, wave);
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
        let (words, room) = bus.share(share);
        let starts = (room + 1).saturating_sub(transfer.bytes.into());
        let offsets = Lanes::from_fn(#[inline(always)] |lane| lanes[lane].wrapping_add(offset) & alignment);
        let inside = mask & host.lanes_where(#[inline(always)] |lane| offsets[lane] < starts);
        if inside != 0 {
            let (base, space) = (share.base as usize, share.space);
            transfer::run(host, transfer, words.from(base / 4), &offsets, inside, wave);
            let kept = || Offsets::scattered(&offsets, inside);
            bus.record(|| Touch { offsets: kept(), base, mask: inside, space, transfer: *transfer });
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
