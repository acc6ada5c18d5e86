//! The rule `race`.
//!
//! Each piece of memory remembers its last write and two other accesses. A piece is 64 bytes at
//! first, and is split when an access covers only part of it.

use super::findings::{Finding, Scene};
use super::order::{Local, Order, Scope, Serial, WAVES};
use super::runs::{Run, runs};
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
    whole: Cell,
    /// Empty, or the cells of the line's equal parts.
    parts: Box<[Cell]>,
}

impl Line {
    /// The cells of some bytes, which are split off if need be, and the size of each.
    #[inline(always)]
    fn cells(&mut self, start: usize, end: usize) -> (&mut [Cell], usize) {
        let needed = LINE >> (start | end).trailing_zeros();
        if needed == 1 && self.parts.is_empty() {
            return (std::slice::from_mut(&mut self.whole), LINE);
        }
        if needed > self.parts.len() {
            self.split(needed);
        }
        let shift = LINE.ilog2() - self.parts.len().trailing_zeros();
        (&mut self.parts[start >> shift..end >> shift], 1 << shift)
    }

    #[inline(never)]
    fn split(&mut self, count: usize) {
        let old =
            |part: usize| self.parts.get(part * self.parts.len() / count).unwrap_or(&self.whole);
        self.parts = (0..count).map(|part| *old(part)).collect();
    }
}

/// The past accesses to one memory.
#[derive(Default)]
pub(super) struct History(Vec<Option<Box<[Line; LINES_IN_PAGE]>>>);

impl History {
    #[inline(always)]
    fn line(&mut self, offset: usize) -> &mut Line {
        let page = offset / LINE / LINES_IN_PAGE;
        if self.0.len() <= page {
            self.0.resize(page + 1, None);
        }
        &mut self.0[page].get_or_insert_with(blank_page)[offset / LINE % LINES_IN_PAGE]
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
    /// Whether the memory is the workgroup's own, so that other workgroups' stamps are stale.
    is_lds: bool,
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
        past.kind == Kind::Nothing
            || self.is_lds && past.workgroup() != self.stamp.workgroup()
            || self.order.precedes(past.wave, past.time(), self.local, self.wave)
    }

    #[inline(always)]
    fn run(&mut self, history: &mut History, run: Run) {
        (self.stamp.lane, self.stamp.start) = (run.lane as u8, run.offset as u8);
        let (mut offset, end) = (run.offset, run.offset + run.bytes);
        while offset < end {
            let start = offset % LINE;
            let (cells, size) = history.line(offset).cells(start, LINE.min(start + end - offset));
            for cell in cells {
                self.cell(cell, offset);
                offset += size;
            }
        }
    }

    #[inline(always)]
    fn cell(&mut self, cell: &mut Cell, offset: usize) {
        for past in [&cell.write, &cell.others[0], &cell.others[1]] {
            if past.kind as u8 & self.rivals != 0 && !self.follows(past) && self.race.is_none() {
                self.race = Some((offset, self.stamp, *past));
            }
        }
        if matches!(self.stamp.kind, Kind::Write | Kind::CoherentWrite) {
            return cell.write = self.stamp;
        }
        let [first, second] = &cell.others;
        if self.stamp.kind != Kind::Read {
            for past in [&cell.write, first, second].into_iter().filter(|past| past.kind.releases())
            {
                self.latest_release = self.latest_release.max(past.time() + 1);
            }
        }
        // What stays must be able to race with any later write that this access cannot race with:
        // best another workgroup's access, else another wave's.
        let is_mate = |past: &Stamp| past.workgroup() == self.stamp.workgroup();
        let mut replaced = match self.follows(first)
            || !self.follows(second) && is_mate(first) && !is_mate(second)
        {
            true => 0,
            false => 1,
        };
        // A poll must not push out the release that it is waiting for.
        let release =
            |index: usize| cell.others[index].kind.releases().then(|| cell.others[index].time());
        if self.stamp.kind == Kind::CoherentRead && release(replaced) > release(1 - replaced) {
            replaced = 1 - replaced;
        }
        cell.others[replaced] = self.stamp;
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
        time_and_site: order.now << SITE_BITS | u64::from(scene.site) % (1 << SITE_BITS),
        wave: local.serial(wave),
        kind,
        width: touch.transfer.bytes,
        ..Stamp::default()
    };
    let mut visit = Visit {
        order,
        local,
        wave,
        is_lds,
        stamp,
        rivals: kind.rivals(),
        latest_release: 0,
        race: None,
    };
    runs(
        touch,
        #[inline(always)]
        |run| visit.run(history, run),
    );
    let Visit { latest_release, race, .. } = visit;
    if let Some((offset, this, other)) = race {
        scene.report(Rule::Race, &|scene| describe(scene, touch.space, offset, &this, &other));
    }
    let scope = if is_lds { Scope::Workgroup } else { Scope::Dispatch };
    let returns = !matches!(touch.transfer.operation, Operation::Atomic { result: None, .. });
    if latest_release > 0 && returns {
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
