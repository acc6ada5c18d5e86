//! The rule `race`.

use super::backlog::Backlog;
use super::findings::{Finding, Scene};
use super::history::{Cell, History, Kind, LINE, PAGE, Page, Stamp};
use super::order::{Local, Order, Scope, Serial, WAVES};
use super::runs::runs;
use crate::memory::{Operation, Space, Touch};
use crate::{Rule, WaveId};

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
                let (stamp, end) = (self.stamp.of_run(run), run.offset + run.bytes);
                let mut offset = run.offset;
                while offset < end {
                    let (page, stop) = (history.page(offset), end.min((offset | (PAGE - 1)) + 1));
                    while offset < stop {
                        let count = (LINE - offset % LINE).min(stop - offset);
                        self.line::<KIND>(page, stamp, offset, count);
                        offset += count;
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn line<const KIND: u8>(&mut self, page: &mut Page, stamp: Stamp, offset: usize, count: usize) {
        let line = Page::line(offset);
        self.compare::<KIND>(&page.whole[line], stamp, offset);
        if count == LINE {
            if let Some(parts) = page.parts.get(line).filter(|parts| parts.latest >= self.floor) {
                for (index, part) in parts.cells.iter().enumerate() {
                    let start = offset + ((index * LINE) >> parts.cells.len().ilog2());
                    self.compare::<KIND>(part, stamp, start);
                }
            }
            return self.record::<KIND>(&mut page.whole[line], stamp);
        }
        let parts = page.parts_of(line);
        parts.latest = parts.latest.max(stamp.time());
        let (cells, size) = parts.covering(offset % LINE, offset % LINE + count);
        for (index, part) in cells.iter_mut().enumerate() {
            self.compare::<KIND>(part, stamp, offset + index * size);
            self.record::<KIND>(part, stamp);
        }
    }

    #[inline(always)]
    fn compare<const KIND: u8>(&mut self, cell: &Cell, stamp: Stamp, offset: usize) {
        let Cell { write, others: [first, second] } = cell;
        let races = |past: &Stamp| past.kind as u8 & self.rivals != 0 && !self.follows(past);
        // Most cells have seen nothing, or only accesses of the same kind.
        if (write.kind as u8 | first.kind as u8 | second.kind as u8) & self.rivals != 0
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
        let is_better = || {
            self.floor == 1 && self.is_mate(first) && !self.is_mate(second) && !self.follows(second)
        };
        let mut replaced = usize::from(!(self.follows(first) || is_better()));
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

impl<'a> Visit<'a> {
    #[inline(always)]
    fn new(stamp: Stamp, space: Space, order: &'a Order, local: &'a Local, wave: usize) -> Self {
        let (barrier, ceiling) = local.bounds(wave);
        let (floor, rivals) = (if space == Space::Lds { barrier } else { 1 }, stamp.kind.rivals());
        let (latest_release, race) = (0, None);
        Visit { order, local, wave, floor, ceiling, barrier, stamp, rivals, latest_release, race }
    }
}

/// The past of a memory. That of LDS has a backlog.
pub(super) type Past<'a> = (&'a mut History, Option<&'a mut Backlog>);

/// Checks and records an access by the scene's wave.
#[inline(always)]
pub(super) fn check(
    scene: &mut Scene<'_, '_>,
    touch: &Touch,
    (history, backlog): Past<'_>,
    order: &mut Order,
    local: &mut Local,
) {
    let wave = usize::from(scene.wave.wave);
    let stamp = Stamp::new(touch, local.serial(wave), order.now, scene.site);
    let scope = if touch.space == Space::Lds { Scope::Workgroup } else { Scope::Dispatch };
    let acquires = match touch.transfer.operation {
        Operation::Atomic { result, .. } => result.is_some(),
        _ => stamp.kind == Kind::CoherentRead,
    };
    let is_deferred = backlog.is_some_and(|backlog| {
        let is_deferred = backlog.note(stamp, touch, acquires);
        if !is_deferred {
            catch_up(backlog, history, order, local);
        }
        is_deferred
    });
    if !is_deferred {
        let visit = Visit::new(stamp, touch.space, order, local, wave);
        if let latest_release @ 1.. = visit_history(scene, visit, touch, history) {
            local.acquire(wave, scope, latest_release);
        }
    }
    if stamp.kind.releases() {
        order.release(local, wave, scope);
    }
}

/// Records the accesses that were put off. They are known to race with nothing before them.
#[inline(never)]
fn catch_up(backlog: &mut Backlog, history: &mut History, order: &Order, local: &Local) {
    for (stamp, touch) in backlog.drain() {
        let visit = Visit::new(stamp, Space::Lds, order, local, stamp.wave as usize % WAVES);
        // What the wave has acquired since then says nothing about them.
        Visit { rivals: 0, ceiling: 0, ..visit }.touch::<0>(history, &touch);
    }
}

/// Reports the first race, and returns the time of the latest release that the access acquires.
#[inline(never)]
fn visit_history(
    scene: &mut Scene<'_, '_>,
    mut visit: Visit<'_>,
    touch: &Touch,
    history: &mut History,
) -> u64 {
    match (visit.stamp.kind, touch.transfer.operation) {
        (Kind::Read, _) => visit.touch::<{ Kind::Read as u8 }>(history, touch),
        (Kind::Write, _) => visit.touch::<{ Kind::Write as u8 }>(history, touch),
        // Without a result it acquires nothing.
        (_, Operation::Atomic { result: None, .. }) => {
            visit.touch::<{ Kind::Atomic as u8 }>(history, touch)
        }
        _ => visit.touch::<0>(history, touch),
    }
    if let Some((offset, this, other)) = visit.race {
        if touch.space == Space::Lds {
            scene.findings.overtake(other.site());
        }
        scene.report(Rule::Race, &|scene| describe(scene, touch.space, offset, &this, &other));
    }
    visit.latest_release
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
