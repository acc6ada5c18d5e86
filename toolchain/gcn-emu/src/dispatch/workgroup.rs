//! Runs the waves of one workgroup in turn, each until it waits or has had its slice.

use std::sync::atomic::AtomicU32;

use super::entry::Template;
use super::observer::Observer;
use super::spares::Registers;
use super::{Grid, Job};
use crate::code::{Block, Code, Flow, Line};
use crate::memory::{Bus, Event, Hint, Sums, Turn, Words, layout};
use crate::trap::Trap;
use crate::wave::{LANES, Wave};
use crate::{Report, Site, WaveId};

/// The instructions that a wave runs before the next has its turn.
const SLICE: u64 = 2048;
/// The instructions after which a workgroup lets its thread look around.
const LONG_SLICE: u64 = 1 << 20;
/// A loop that polls once in so many instructions, or more often, is taken to be waiting.
const POLLING_LOOP: u64 = 64;

/// Why a workgroup has handed its thread back.
pub(super) enum Pause {
    Ended,
    Busy,
    /// It seems to wait for another workgroup.
    Waiting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    /// Its next instruction waits for other waves.
    Blocked,
    AtBarrier,
    Ended,
}

/// A wave's registers and scratch memory. A wave that ends hands them to the next that starts,
/// while they are still in the host's cache.
struct Storage {
    registers: Registers,
    scratch: Box<[AtomicU32]>,
}

struct Member {
    state: State,
    /// The address of its next instruction.
    counter: u64,
    /// The last instruction that it executed.
    last: Line,
    turn: Turn,
    storage: Option<Storage>,
}

#[derive(Default)]
pub(super) struct Workgroup<Shadow> {
    /// Its number in the order of starting.
    pub(super) index: u64,
    pub(super) steps: u64,
    id: [u32; 3],
    size: [u32; 3],
    members: Vec<Member>,
    lds: Box<[AtomicU32]>,
    shadow: Shadow,
}

/// One thread's means to run workgroups.
pub(super) struct Core<'a, O> {
    grid: &'a Grid<'a>,
    pub(super) observer: &'a mut O,
    code: &'a mut Code,
    template: Template,
    free: Vec<Storage>,
    events: Vec<Event>,
    pub(super) sums: Sums,
    hint: Hint,
    pub(super) instructions: u64,
}

impl<'a, O: Observer> Core<'a, O> {
    pub(super) fn new(grid: &'a Grid<'a>, observer: &'a mut O, code: &'a mut Code) -> Self {
        let (template, sums) = (Template::new(grid.job), Sums::default());
        Core {
            grid,
            observer,
            code,
            template,
            free: Vec::new(),
            events: Vec::new(),
            sums,
            hint: Hint::default(),
            instructions: 0,
        }
    }

    pub(super) fn finish(mut self) {
        self.sums.flush(&self.grid.job.map);
        Registers::put(self.free.into_iter().map(|storage| storage.registers));
    }

    /// Makes `workgroup` the one with this index. LDS keeps what it held, as in a GPU.
    pub(super) fn start(&mut self, workgroup: &mut Workgroup<O::Workgroup>, index: u64) {
        let job = self.grid.job;
        let id = job.workgroup_id(index);
        let size = job.workgroup_size(id);
        (workgroup.index, workgroup.id, workgroup.size, workgroup.steps) = (index, id, size, 0);
        if workgroup.lds.is_empty() {
            workgroup.lds = bytemuck::zeroed_slice_box(job.allocated_lds() as usize / 4);
        }
        let counter = job.entry.wrapping_add(job.header.preload.skipped_code()) & !3;
        let last = Line { address: counter, instruction: None };
        let member =
            || Member { state: State::Ready, counter, last, turn: Turn::default(), storage: None };
        let waves = (size.iter().product::<u32>() as usize).div_ceil(LANES);
        workgroup.members.clear();
        workgroup.members.resize_with(waves, member);
        self.observer.start_workgroup(&mut workgroup.shadow, index, waves);
    }

    /// `is_oldest` says whether all the workgroups that this thread started before it have ended.
    pub(super) fn run(
        &mut self,
        workgroup: &mut Workgroup<O::Workgroup>,
        is_oldest: bool,
    ) -> Result<Pause, Box<Report>> {
        let (start, mut polls) = (workgroup.steps, 0);
        loop {
            let mut is_first = is_oldest;
            for index in 0..workgroup.members.len() {
                if matches!(workgroup.members[index].state, State::Ready | State::Blocked) {
                    workgroup.members[index].turn.is_first = is_first;
                    polls += self.run_wave(workgroup, index)?;
                }
                let member = &workgroup.members[index];
                is_first &= member.state == State::Ended || member.turn.has_released;
            }
            let any = |state| workgroup.members.iter().any(|member| member.state == state);
            match (any(State::Ready), any(State::Blocked), any(State::AtBarrier)) {
                (true, ..) => {}
                (false, true, _) => return Ok(Pause::Waiting),
                (false, false, true) => self.pass_barrier(workgroup),
                (false, false, false) => return Ok(Pause::Ended),
            }
            match workgroup.steps - start {
                steps @ SLICE.. if polls * POLLING_LOOP >= steps => return Ok(Pause::Waiting),
                LONG_SLICE.. => return Ok(if polls > 0 { Pause::Waiting } else { Pause::Busy }),
                _ => {}
            }
        }
    }

    /// Waves that have ended do not hold a barrier up.
    fn pass_barrier(&mut self, workgroup: &mut Workgroup<O::Workgroup>) {
        let mut waves =
            workgroup.members.iter().map(|member| (member.last, member.state == State::Ended));
        self.observer.barrier(&mut workgroup.shadow, &mut waves);
        for member in &mut workgroup.members {
            if member.state == State::AtBarrier {
                member.state = State::Ready;
            }
        }
    }

    fn storage(&mut self) -> Storage {
        self.free.pop().unwrap_or_else(|| {
            let mut registers = Registers::take();
            Template::prepare(self.grid.job, registers.wave());
            let dwords = self.grid.job.scratch_per_lane() as usize / 4 * LANES;
            Storage { registers, scratch: bytemuck::zeroed_slice_box(dwords) }
        })
    }

    /// Gives a wave its turn, and returns how often it polled.
    fn run_wave(
        &mut self,
        workgroup: &mut Workgroup<O::Workgroup>,
        index: usize,
    ) -> Result<u64, Box<Report>> {
        let (Grid { job, step_limit, .. }, member) = (self.grid, &mut workgroup.members[index]);
        let mut storage = member.storage.take().unwrap_or_else(|| {
            let mut storage = self.storage();
            self.template.start(job, workgroup.id, workgroup.size, index, storage.registers.wave());
            storage
        });
        let mut bus = Bus {
            map: &job.map,
            apertures: job.apertures,
            lds: Words::private(&workgroup.lds),
            gds: Words::shared(&self.grid.gds),
            scratch: Words::private(&storage.scratch),
            scratch_address: layout::SCRATCH + (index * size_of_val(&*storage.scratch)) as u64,
            clock: self.instructions,
            polls: 0,
            resources: &self.grid.resources,
            turn: member.turn,
            events: O::WATCHES.then_some(&mut self.events),
            sums: &mut self.sums,
            hint: &self.hint,
        };
        let (wave, shadow) = (storage.registers.wave(), &mut workgroup.shadow);
        let slice = SLICE.min(step_limit - workgroup.steps);
        let (steps, trap) =
            interpret(job, self.code, member, wave, (slice, O::WATCHES), |block, wave, steps| {
                bus.clock = bus.clock.max(self.instructions + steps);
                self.observer.run(shadow, index, block, wave, &mut bus)
            });
        let polls = bus.polls;
        member.turn = bus.turn;
        self.instructions += steps;
        // Waiting counts towards the limit, or a deadlock would take too long to find.
        workgroup.steps += steps + if member.state == State::Blocked { POLLING_LOOP } else { 0 };
        match member.state {
            State::Ended => self.free.push(storage),
            _ => member.storage = Some(storage),
        }
        let trap = match trap {
            Some(trap) => trap,
            None if workgroup.steps <= *step_limit => return Ok(polls),
            None if member.state == State::Blocked => Trap::Blocked,
            None => Trap::StepLimit(*step_limit),
        };
        let place = job.place(member.last.address, member.last.instruction);
        let wave = WaveId { workgroup: workgroup.id, wave: index as u8 };
        Err(Box::new(trap.report(job, Site { place, wave, lane: None })))
    }
}

/// Runs blocks until the wave waits, ends, traps or has run more than `slice` instructions, and
/// returns how many it has run.
#[inline(always)]
fn interpret(
    job: &Job<'_>,
    code: &mut Code,
    member: &mut Member,
    wave: &mut Wave,
    (slice, watched): (u64, bool),
    mut run: impl FnMut(&mut Block, &mut Wave, u64) -> Result<Flow, super::Stopped>,
) -> (u64, Option<Trap>) {
    let (mut steps, mut id) = (0, code.at(job, member.counter, wave.mode()));
    // The instruction before a jump to nowhere says more than the place that it led to.
    let mut previous = None;
    loop {
        let block = &mut code[id];
        let flow = run(block, wave, steps);
        steps += u64::from(block.length);
        let mut last = block.steps.len();
        let (state, next, trap) = match flow {
            Ok(Flow::To(next)) if steps <= slice => {
                (previous, id) = (Some(id), code.after(job, id, next, wave.mode()));
                continue;
            }
            Ok(Flow::To(next)) => (State::Ready, next, None),
            Ok(flow @ (Flow::Barrier | Flow::End)) => {
                let state = if matches!(flow, Flow::End) { State::Ended } else { State::AtBarrier };
                (member.state, member.counter) = (state, block.end);
                // Only the sanitizer and the step limit ask where the wave was.
                if watched || steps > slice {
                    member.last = block.lines[last];
                }
                return (steps, None);
            }
            Ok(Flow::Trap(trap)) => (State::Ready, block.end, Some(trap)),
            Err((line, trap)) => {
                last = line;
                steps -= (block.lines.len() - 1 - line) as u64;
                let trap = Some(*trap).filter(|trap| !matches!(trap, Trap::Blocked));
                (State::Blocked, block.lines[line].address, trap)
            }
        };
        (member.state, member.counter) = (state, next);
        match (trap, last.checked_sub(1), previous) {
            (Some(Trap::NoCode(_)), Some(before), _) => member.last = block.lines[before],
            (Some(Trap::NoCode(_)), None, previous) => {
                member.last = previous.and_then(|id| code.last_line(id)).unwrap_or(member.last);
            }
            _ => member.last = block.lines[last],
        }
        return (steps, trap);
    }
}
