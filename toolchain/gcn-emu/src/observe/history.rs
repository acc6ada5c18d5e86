//! What a memory remembers of the accesses to it.
//!
//! Each piece remembers its last write and two other accesses. The pieces are lines of 64 bytes
//! and, once an access covers only part of a line, equal parts of it too.

use super::order::{Serial, WAVES};
use super::runs::Run;
use super::sites::SiteId;
use crate::memory::{Operation, Touch};

pub(super) const LINE: usize = 64;
const LINES: usize = 64;
pub(super) const PAGE: usize = LINE * LINES;
const SITE_BITS: u32 = 24;

/// How memory is accessed. As an integer, a bit of a set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Kind {
    #[default]
    Nothing = 0,
    Read = 1,
    /// With `glc`, as a wave reads that polls a flag.
    CoherentRead = 2,
    Atomic = 4,
    /// With `glc`, as a wave writes that sets a flag.
    CoherentWrite = 8,
    Write = 16,
}

impl Kind {
    fn of(touch: &Touch) -> Kind {
        match (touch.transfer.operation, touch.transfer.coherent) {
            (Operation::Load { .. }, false) => Kind::Read,
            (Operation::Load { .. }, true) => Kind::CoherentRead,
            (Operation::Atomic { .. }, _) => Kind::Atomic,
            (Operation::Store { .. }, true) => Kind::CoherentWrite,
            (Operation::Store { .. }, false) => Kind::Write,
        }
    }

    /// The set of the kinds that it races with.
    pub(super) fn rivals(self) -> u8 {
        let [read, polled, atomic, flag, write] = [1, 2, 4, 8, 16];
        match self {
            Kind::Nothing => 0,
            Kind::Read => atomic | flag | write,
            Kind::CoherentRead => write,
            Kind::Atomic => read | write,
            Kind::CoherentWrite => read | flag | write,
            Kind::Write => read | polled | atomic | flag | write,
        }
    }

    pub(super) fn releases(self) -> bool {
        matches!(self, Kind::Atomic | Kind::CoherentWrite)
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Kind::Atomic => "an atomic update",
            Kind::CoherentWrite | Kind::Write => "a write",
            _ => "a read",
        }
    }
}

/// One access.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    time_and_site: u64,
    pub(super) wave: Serial,
    pub(super) kind: Kind,
    /// The first lane of its run, the low bits of that lane's offset, and the bytes per lane.
    lane: u8,
    start: u8,
    width: u8,
}

impl Stamp {
    #[inline(always)]
    pub(super) fn new(touch: &Touch, wave: Serial, time: u64, site: SiteId) -> Stamp {
        Stamp {
            time_and_site: time << SITE_BITS | (u64::from(site) % (1 << SITE_BITS)),
            wave,
            kind: Kind::of(touch),
            width: touch.transfer.bytes,
            ..Stamp::default()
        }
    }

    /// The stamp for one run of its bytes.
    #[inline(always)]
    pub(super) fn of_run(self, run: Run) -> Stamp {
        Stamp { lane: run.lane as u8, start: run.offset as u8, ..self }
    }

    pub(super) fn time(&self) -> u64 {
        self.time_and_site >> SITE_BITS
    }

    pub(super) fn site(&self) -> SiteId {
        self.time_and_site as SiteId % (1 << SITE_BITS)
    }

    pub(super) fn workgroup(&self) -> Serial {
        self.wave / WAVES as Serial
    }

    pub(super) fn lane_at(&self, offset: usize) -> usize {
        usize::from(self.lane + (offset as u8).wrapping_sub(self.start) / self.width)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub(super) write: Stamp,
    pub(super) others: [Stamp; 2],
}

/// The accesses that covered only some of a line.
#[derive(Default)]
pub(super) struct Parts {
    /// None, or one for each of some equal parts.
    pub(super) cells: Box<[Cell]>,
    /// The time of the latest.
    pub(super) latest: u64,
}

impl Parts {
    /// The cells for some bytes, which are split off if need be, and the size of each.
    #[inline(always)]
    pub(super) fn covering(&mut self, start: usize, end: usize) -> (&mut [Cell], usize) {
        let needed = LINE >> (start | end).trailing_zeros();
        if needed > self.cells.len() {
            self.split(needed);
        }
        let shift = LINE.ilog2() - self.cells.len().trailing_zeros();
        (&mut self.cells[start >> shift..end >> shift], 1 << shift)
    }

    #[inline(never)]
    fn split(&mut self, count: usize) {
        let old = |part: usize| self.cells.get(part * self.cells.len() / count).copied();
        self.cells = (0..count).map(|part| old(part).unwrap_or_default()).collect();
    }
}

pub(super) struct Page {
    /// By line, the accesses that covered all of it.
    pub(super) whole: [Cell; LINES],
    /// By line too, or empty.
    pub(super) parts: Vec<Parts>,
}

impl Page {
    /// The line of a memory's byte, within its page.
    #[inline(always)]
    pub(super) fn line(offset: usize) -> usize {
        offset / LINE % LINES
    }

    #[inline(always)]
    pub(super) fn parts_of(&mut self, line: usize) -> &mut Parts {
        if self.parts.is_empty() {
            self.parts.resize_with(LINES, Parts::default);
        }
        &mut self.parts[line]
    }
}

/// The past accesses to one memory.
#[derive(Default)]
pub(super) struct History(Vec<Option<Box<Page>>>);

impl History {
    #[inline(always)]
    pub(super) fn page(&mut self, offset: usize) -> &mut Page {
        if self.0.len() <= offset / PAGE {
            self.0.resize_with(offset / PAGE + 1, || None);
        }
        self.0[offset / PAGE].get_or_insert_with(blank_page)
    }
}

#[inline(never)]
fn blank_page() -> Box<Page> {
    Box::new(Page { whole: [Cell::default(); LINES], parts: Vec::new() })
}
