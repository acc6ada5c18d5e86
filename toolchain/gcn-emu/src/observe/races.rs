//! The rule `race`.
//!
//! Each piece of memory remembers its last write and two other accesses. The pieces are lines of
//! 64 bytes and, once an access covers only part of a line, equal parts of it too.

use super::findings::{Finding, Scene};
use super::order::{Local, Order, Scope, Serial, WAVES};
use super::runs::runs;
use super::sites::SiteId;
use crate::memory::{Operation, Space, Touch};
use crate::{Rule, WaveId};

const LINE: usize = 64;
const LINES_IN_PAGE: usize = 64;
const SITE_BITS: u32 = 24;

/// How memory is accessed. As an integer, a bit of a set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u8)]
enum Kind {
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
    fn rivals(self) -> u8 {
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

    fn releases(self) -> bool {
        matches!(self, Kind::Atomic | Kind::CoherentWrite)
    }

    fn noun(self) -> &'static str {
        match self {
            Kind::Atomic => "an atomic update",
            Kind::CoherentWrite | Kind::Write => "a write",
            _ => "a read",
        }
    }
}

/// One access.
#[derive(Clone, Copy, Default)]
struct Stamp {
    time_and_site: u64,
    wave: Serial,
    kind: Kind,
    /// The first lane of its run, the low bits of that lane's offset, and the bytes per lane.
    lane: u8,
    start: u8,
    width: u8,
}

impl Stamp {
    fn time(&self) -> u64 {
        self.time_and_site >> SITE_BITS
    }

    fn site(&self) -> SiteId {
        self.time_and_site as SiteId % (1 << SITE_BITS)
    }

    fn workgroup(&self) -> Serial {
        self.wave / WAVES as Serial
    }

    fn lane_at(&self, offset: usize) -> usize {
        usize::from(self.lane + (offset as u8).wrapping_sub(self.start) / self.width)
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Stamp,
    others: [Stamp; 2],
}

#[derive(Clone, Default)]
struct Line {
    /// The accesses that covered all of it.
    whole: Cell,
    /// Empty, or the other accesses, in cells for equal parts of it.
    parts: Box<[Cell]>,
    /// The time of the latest of those.
    latest: u64,
}

impl Line {
    /// The parts for some bytes, which are split off if need be, and the size of each.
    #[inline(always)]
    fn parts(&mut self, start: usize, end: usize) -> (&mut [Cell], usize) {
        let needed = LINE >> (start | end).trailing_zeros();
        if needed > self.parts.len() {
            self.split(needed);
        }
        let shift = LINE.ilog2() - self.parts.len().trailing_zeros();
        (&mut self.parts[start >> shift..end >> shift], 1 << shift)
    }

    #[inline(never)]
    fn split(&mut self, count: usize) {
        let old = |part: usize| self.parts.get(part * self.parts.len() / count).copied();
        self.parts = (0..count).map(|part| old(part).unwrap_or_default()).collect();
    }
}

/// The past accesses to one memory.
#[derive(Default)]
pub(super) struct History {
    /// The lines of the first 64 KiB, and so all of LDS.
    near: Vec<Line>,
    pages: Vec<Option<Box<[Line; LINES_IN_PAGE]>>>,
}

impl History {
    const NEAR: usize = 1024;

    #[inline(always)]
    fn line(&mut self, offset: usize) -> &mut Line {
        let index = offset / LINE;
        if index < self.near.len() { &mut self.near[index] } else { self.far_line(index) }
    }

    #[inline(never)]
    fn far_line(&mut self, index: usize) -> &mut Line {
        if index < Self::NEAR {
            self.near.resize(index + 1, Line::default());
            return &mut self.near[index];
        }
        let page = index / LINES_IN_PAGE;
        if self.pages.len() <= page {
            self.pages.resize(page + 1, None);
        }
        &mut self.pages[page].get_or_insert_with(blank_page)[index % LINES_IN_PAGE]
    }
}

#[inline(never)]
fn blank_page() -> Box<[Line; LINES_IN_PAGE]> {
    Box::new(std::array::from_fn(|_| Line::default()))
}

/// One wave's access, as it is compared with the past.
struct Visit<'a> {
    order: &'a Order,
    local: &'a Local,
    wave: usize,
    /// All stamps before this time come first: in LDS, those before the last barrier.
    floor: u64,
    /// From this time on, nothing has been acquired from other waves.
    ceiling: u64,
    barrier: u64,
    stamp: Stamp,
    rivals: u8,
    /// The time of the latest release at the bytes.
    latest_release: u64,
    /// The first race: the offset, this access and the other.
    race: Option<(usize, Stamp, Stamp)>,
}

impl Visit<'_> {
    #[inline(always)]
    fn follows(&self, past: &Stamp) -> bool {
        let time = past.time();
        time < self.floor
            || past.wave == self.stamp.wave
            || time < self.barrier && self.is_mate(past)
            || time < self.ceiling && self.order.precedes(past.wave, time, self.local, self.wave)
    }

    #[inline(always)]
    fn is_mate(&self, past: &Stamp) -> bool {
        past.workgroup() == self.stamp.workgroup()
    }

    #[cold]
    fn note_race(&mut self, cell: &Cell, stamp: Stamp, offset: usize) {
        let races = |past: &&Stamp| past.kind as u8 & self.rivals != 0 && !self.follows(past);
        let past = [&cell.write, &cell.others[0], &cell.others[1]].into_iter().find(races);
        self.race = self.race.or(past.map(|past| (offset, stamp, *past)));
    }

    /// `KIND` is the stamp's kind if that is a common one that acquires nothing, and else 0.
    #[inline(always)]
    fn touch<const KIND: u8>(&mut self, history: &mut History, touch: &Touch) {
        runs(
            touch,
            #[inline(always)]
            |run| {
                let stamp = Stamp { lane: run.lane as u8, start: run.offset as u8, ..self.stamp };
                let (mut offset, end) = (run.offset, run.offset + run.bytes);
                while offset < end {
                    let count = (LINE - offset % LINE).min(end - offset);
                    self.line::<KIND>(history.line(offset), stamp, offset, count);
                    offset += count;
                }
            },
        );
    }

    #[inline(always)]
    fn line<const KIND: u8>(&mut self, line: &mut Line, stamp: Stamp, offset: usize, count: usize) {
        self.compare::<KIND>(&line.whole, stamp, offset);
        if count == LINE {
            if line.latest >= self.floor {
                for (index, part) in line.parts.iter().enumerate() {
                    self.compare::<KIND>(
                        part,
                        stamp,
                        offset + ((index * LINE) >> line.parts.len().ilog2()),
                    );
                }
            }
            return self.record::<KIND>(&mut line.whole, stamp);
        }
        line.latest = stamp.time();
        let (parts, size) = line.parts(offset % LINE, offset % LINE + count);
        for (index, part) in parts.iter_mut().enumerate() {
            self.compare::<KIND>(part, stamp, offset + index * size);
            self.record::<KIND>(part, stamp);
        }
    }

    #[inline(always)]
    fn compare<const KIND: u8>(&mut self, cell: &Cell, stamp: Stamp, offset: usize) {
        let Cell { write, others: [first, second] } = cell;
        let races = |past: &Stamp| past.kind as u8 & self.rivals != 0 && !self.follows(past);
        // Most cells have seen nothing since the last barrier, or only accesses of the same kind.
        let is_rival =
            |past: &Stamp| (past.kind as u8 & self.rivals != 0) & (past.time() >= self.floor);
        if is_rival(write) | is_rival(first) | is_rival(second)
            && (races(write) || races(first) || races(second))
        {
            self.note_race(cell, stamp, offset);
        }
        if KIND == 0 && stamp.kind != Kind::CoherentWrite {
            for past in [write, first, second].into_iter().filter(|past| past.kind.releases()) {
                self.latest_release = self.latest_release.max(past.time() + 1);
            }
        }
    }

    #[inline(always)]
    fn record<const KIND: u8>(&self, cell: &mut Cell, stamp: Stamp) {
        let kind = if KIND == 0 { stamp.kind as u8 } else { KIND };
        if kind >= Kind::CoherentWrite as u8 {
            return cell.write = stamp;
        }
        let [first, second] = &cell.others;
        // What stays must be able to race with any later write that this access cannot race with:
        // best another workgroup's access, else another wave's.
        let is_better = self.floor == 1
            && self.is_mate(first)
            && !self.is_mate(second)
            && !self.follows(second);
        let mut replaced = usize::from(!(self.follows(first) | is_better));
        // A poll must not push out the release that it is waiting for.
        let release =
            |index: usize| cell.others[index].kind.releases().then(|| cell.others[index].time());
        if kind == Kind::CoherentRead as u8 && release(replaced) > release(1 - replaced) {
            replaced = 1 - replaced;
        }
        let [first, second] = &mut cell.others;
        if replaced == 0 { *first = stamp } else { *second = stamp }
    }
}

/// Checks and records an access by wave `wave` of a workgroup.
#[inline(always)]
pub(super) fn check(
    scene: &mut Scene<'_, '_>,
    touch: &Touch,
    history: &mut History,
    order: &mut Order,
    (local, wave): (&mut Local, usize),
) {
    let (kind, is_lds) = (Kind::of(touch), touch.space == Space::Lds);
    let stamp = Stamp {
        time_and_site: order.now << SITE_BITS | (u64::from(scene.site) % (1 << SITE_BITS)),
        wave: local.serial(wave),
        kind,
        width: touch.transfer.bytes,
        ..Stamp::default()
    };
    let (barrier, ceiling) = local.bounds(wave);
    let (floor, rivals) = (if is_lds { barrier } else { 1 }, kind.rivals());
    let mut visit = Visit {
        order,
        local,
        wave,
        floor,
        ceiling,
        barrier,
        stamp,
        rivals,
        latest_release: 0,
        race: None,
    };
    match touch.transfer.operation {
        _ if kind == Kind::Read => visit.touch::<{ Kind::Read as u8 }>(history, touch),
        _ if kind == Kind::Write => visit.touch::<{ Kind::Write as u8 }>(history, touch),
        // Without a result it acquires nothing.
        Operation::Atomic { result: None, .. } => {
            visit.touch::<{ Kind::Atomic as u8 }>(history, touch)
        }
        _ => visit.touch::<0>(history, touch),
    }
    let Visit { latest_release, race, .. } = visit;
    if let Some((offset, this, other)) = race {
        if is_lds {
            scene.findings.overtake(other.site());
        }
        scene.report(Rule::Race, &|scene| describe(scene, touch.space, offset, &this, &other));
    }
    let scope = if is_lds { Scope::Workgroup } else { Scope::Dispatch };
    if latest_release > 0 {
        local.acquire(wave, scope, latest_release);
    }
    if kind.releases() {
        order.release(local, wave, scope);
    }
}

fn describe(
    scene: &Scene<'_, '_>,
    space: Space,
    offset: usize,
    this: &Stamp,
    other: &Stamp,
) -> Finding {
    let place = match space {
        Space::Global(index) => scene.job.map.regions[index].describe(offset as i64),
        Space::Gds => format!("byte {offset} of GDS"),
        _ => format!("byte {offset} of LDS"),
    };
    let (who, help) = match this.workgroup() == other.workgroup() {
        true => (
            "wave",
            "put `s_barrier` between the two, after a wait for the first, or make both atomic",
        ),
        false => (
            "workgroup",
            "workgroups run in any order: give each its own elements, or make both atomic",
        ),
    };
    let workgroup = scene.job.workgroup_id(other.workgroup().into());
    let wave = WaveId { workgroup, wave: (other.wave % WAVES as Serial) as u8 };
    Finding {
        message: format!(
            "{} of {place} races with {} by another {who}",
            this.kind.noun(),
            other.kind.noun()
        ),
        lane: Some(this.lane_at(offset)),
        other: Some((
            "the other access is".to_owned(),
            scene.site(other.site(), wave, Some(other.lane_at(offset))),
        )),
        help: help.to_owned(),
    }
}
