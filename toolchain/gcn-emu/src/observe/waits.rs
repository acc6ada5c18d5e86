//! The rule `missing_wait`.
//!
//! The emulator finishes every load at once. This keeps the loads that a GPU need not have
//! finished, until an `s_waitcnt` proves that it has.

use gcn_isa::{Counter, Encoding, Field, Instruction, Mode, Waitcnt};

use super::effects::Effects;
use super::findings::{Finding, Scene};
use super::sites::SiteId;
use super::slot::Slots;
use crate::Rule;
use crate::memory::{Event, Space, Touch};
use crate::wave::lanes_of;

/// A kind of operation whose members finish in order, or else one that has no order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Vector,
    Lds,
    Gds,
    Scalar,
}

impl Stream {
    fn counter(self) -> Counter {
        if self == Stream::Vector { Counter::Vm } else { Counter::Lgkm }
    }

    pub(super) fn of(instruction: &Instruction) -> Option<Stream> {
        match instruction.encoding() {
            Encoding::Ds if instruction.flag(Field::Gds) => Some(Stream::Gds),
            Encoding::Ds => Some(Stream::Lds),
            encoding if encoding.is_smem() => Some(Stream::Scalar),
            encoding => encoding.is_vmem().then_some(Stream::Vector),
        }
    }
}

#[derive(Clone, Copy)]
struct Pending {
    site: SiteId,
    stream: Stream,
    /// Its number in its stream.
    number: u64,
    /// Whether the stream's own counter has yet to prove it finished.
    counted: bool,
    /// Whether it needs `lgkmcnt(0)`, as a scalar load does, and a flat one that reached LDS.
    unordered: bool,
    registers: Slots,
    lanes: u64,
    /// The start and the end of the bytes of LDS that it fills.
    lds: (u32, u32),
}

/// The pending loads of one wave.
#[derive(Default)]
pub(super) struct Waits {
    pending: Vec<Pending>,
    /// The registers of all of them.
    registers: Slots,
    /// How many operations each stream has had.
    issued: [u64; 4],
    fills_lds: bool,
}

impl Waits {
    pub(super) fn reset(&mut self) {
        self.retain(|_| false);
    }

    #[inline(always)]
    fn retain(&mut self, mut keep: impl FnMut(&mut Pending) -> bool) {
        let (mut registers, mut fills_lds, mut kept) = (Slots::default(), false, 0);
        for index in 0..self.pending.len() {
            let pending = &mut self.pending[index];
            if keep(pending) {
                registers.add(&pending.registers);
                fills_lds |= pending.lds.0 < pending.lds.1;
                self.pending[kept] = *pending;
                kept += 1;
            }
        }
        self.pending.truncate(kept);
        (self.registers, self.fills_lds) = (registers, fills_lds);
    }

    #[inline(always)]
    pub(super) fn wait(&mut self, wait: Waitcnt) {
        if self.pending.is_empty() {
            return;
        }
        let (vm, lgkm, issued) = (wait.get(Counter::Vm), wait.get(Counter::Lgkm), self.issued);
        self.retain(|pending| {
            let count = if pending.stream == Stream::Vector { vm } else { lgkm };
            let younger = issued[pending.stream as usize] - pending.number;
            pending.counted &= count.is_none_or(|count| younger < count.into());
            pending.unordered &= lgkm != Some(0);
            pending.counted || pending.unordered
        });
    }

    /// Checks an instruction that is about to use its registers in these lanes.
    #[inline(always)]
    pub(super) fn check(&mut self, scene: &mut Scene<'_, '_>, effects: &Effects, lanes: u64) {
        if self.may_clash(effects) {
            self.check_each(scene, effects, lanes);
        }
    }

    /// Whether a pending load has one of the registers, in any lane.
    #[inline(always)]
    pub(super) fn may_clash(&self, effects: &Effects) -> bool {
        !self.pending.is_empty() && self.registers.intersects(&effects.used)
    }

    #[inline(never)]
    fn check_each(&mut self, scene: &mut Scene<'_, '_>, effects: &Effects, lanes: u64) {
        let (stream, issued) = (scene.instruction().and_then(Stream::of), self.issued);
        self.retain(|pending| {
            if !pending.may_be_unfinished(scene, issued) {
                return false;
            }
            let in_order = stream == Some(pending.stream) && !pending.unordered;
            let shared = if pending.stream == Stream::Scalar { 1 } else { pending.lanes & lanes };
            let clash = effects.uses.iter().find(|used| {
                pending.registers.contains(used.slot) && (used.mode == Mode::Read || !in_order)
            });
            let Some((used, lane)) = clash.zip(lanes_of(shared).next()) else { return true };
            scene.report(Rule::MissingWait, &|scene| {
                let name = used.slot.name(scene.job.target);
                let verb = if used.mode == Mode::Read { "read" } else { "overwritten" };
                let message = format!("{name} is {verb} while its load may be pending");
                pending.finding(scene, message, used.slot.index().ok().map(|_| lane), issued)
            });
            false
        });
    }

    /// Checks an access to LDS against the loads that go straight there.
    #[inline(always)]
    pub(super) fn check_lds(&mut self, scene: &mut Scene<'_, '_>, touch: &Touch) {
        if !self.fills_lds || scene.instruction().and_then(Stream::of) == Some(Stream::Vector) {
            return;
        }
        let issued = self.issued;
        self.retain(|pending| {
            if !pending.may_be_unfinished(scene, issued) {
                return false;
            }
            let hits = |lane: &usize| {
                let start = touch.offset(*lane) as u32;
                start < pending.lds.1 && pending.lds.0 < start + u32::from(touch.transfer.bytes)
            };
            let Some(lane) = lanes_of(touch.mask).find(hits) else { return true };
            scene.report(Rule::MissingWait, &|scene| {
                let byte = touch.offset(lane);
                let message =
                    format!("byte {byte} of LDS is used while a load into it may be pending");
                pending.finding(scene, message, Some(lane), issued)
            });
            false
        });
    }

    /// Notes an instruction of a stream that has run in the lanes of `exec`.
    #[inline(always)]
    pub(super) fn issue(
        &mut self,
        scene: &Scene<'_, '_>,
        (stream, effects): (Stream, &Effects),
        exec: u64,
        events: &[Event],
    ) {
        self.issued[stream as usize] += 1;
        let (mut unordered, mut lds) = (stream == Stream::Scalar, 0..0);
        if stream == Stream::Vector {
            for event in events {
                let Event::Touch(touch @ Touch { space: Space::Lds, mask, .. }) = event else {
                    continue;
                };
                if scene.instruction().is_some_and(|at| at.encoding() == Encoding::Flat) {
                    unordered = true;
                } else if touch.transfer.writes() {
                    lds = touch.offset(mask.trailing_zeros() as usize) as u32..touch.end() as u32;
                }
            }
        }
        let has_result =
            effects.scalar_outputs != 0 || !effects.vector_outputs.is_empty() && exec != 0;
        if !has_result && lds.is_empty() {
            return;
        }
        // A loop that never waits must not make the list grow.
        if self.pending.len() % 128 == 127 {
            let issued = self.issued;
            self.retain(|pending| pending.may_be_unfinished(scene, issued));
        }
        self.registers.add(&effects.written);
        self.fills_lds |= !lds.is_empty();
        self.pending.push(Pending {
            site: scene.site,
            stream,
            number: self.issued[stream as usize],
            counted: stream != Stream::Scalar,
            unordered,
            registers: Slots::default(),
            lanes: exec,
            lds: (lds.start, lds.end),
        });
        // Copied with the rest, they would go by way of the stack, and stall the host.
        let last = self.pending.len() - 1;
        self.pending[last].registers = effects.written;
    }
}

impl Pending {
    /// A counter cannot pass its limit, so an operation has finished once so many have followed.
    fn may_be_unfinished(&mut self, scene: &Scene<'_, '_>, issued: [u64; 4]) -> bool {
        let younger = issued[self.stream as usize] - self.number;
        self.counted &= younger < self.stream.counter().limit(scene.job.target).into();
        self.counted || self.unordered
    }

    fn finding(
        &self,
        scene: &Scene<'_, '_>,
        message: String,
        lane: Option<usize>,
        issued: [u64; 4],
    ) -> Finding {
        let counter = self.stream.counter();
        let younger = issued[self.stream as usize] - self.number;
        let mut wait = Waitcnt::none(scene.job.target);
        if self.counted {
            wait = wait.with(counter, younger as u8);
        }
        if self.unordered {
            wait = wait.with(Counter::Lgkm, 0);
        }
        let other = Some(("the load is".to_owned(), scene.site(self.site, scene.wave, None)));
        Finding { message, lane, other, help: format!("put `s_waitcnt {wait}` before it") }
    }
}
