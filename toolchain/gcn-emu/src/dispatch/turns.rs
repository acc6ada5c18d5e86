//! Runs the waves of one workgroup in turn, each until it waits or has had its slice.

use super::Grid;
use super::entry::Template;
use super::interpreter::interpret;
use super::observer::Observer;
use super::spares::Registers;
use super::workgroup::{Member, State, Workgroup};
use crate::code::{Block, Code};
use crate::memory::{Bus, Event, Hint, Sums, Turn, Words, layout};
use crate::trap::Trap;
use crate::wave::Wave;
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

/// One thread's means to run workgroups.
pub(super) struct Core<'a, O> {
    grid: &'a Grid<'a>,
    pub(super) observer: &'a mut O,
    code: &'a mut Code,
    template: Template,
    free: Vec<Registers>,
    events: Vec<Event>,
    sums: Sums,
    hint: Hint,
    clock: u64,
    pub(super) instructions: u64,
}

impl<'a, O: Observer> Core<'a, O> {
    pub(super) fn new(grid: &'a Grid<'a>, observer: &'a mut O, code: &'a mut Code) -> Self {
        Core {
            grid,
            observer,
            code,
            template: Template::new(grid.job),
            free: Vec::new(),
            events: Vec::new(),
            sums: Sums::default(),
            hint: Hint::default(),
            clock: 0,
            instructions: 0,
        }
    }

    /// Carries out the additions that it has saved up.
    pub(super) fn flush(&mut self) {
        self.sums.flush(&self.grid.job.map);
    }

    pub(super) fn finish(mut self) {
        self.flush();
        Registers::put(self.free.into_iter());
    }

    /// `is_oldest` says whether all the workgroups that this thread started before it have ended.
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        workgroup: &mut Workgroup<O::Workgroup>,
        is_oldest: bool,
    ) -> Result<Pause, Box<Report>> {
        let Workgroup { id, size, steps, members, lds, scratch, shadow, .. } = workgroup;
        let &Grid { job, step_limit, .. } = self.grid;
        let (start, dwords) = (*steps, job.scratch_dwords());
        let mut bus = Bus {
            map: &job.map,
            apertures: job.apertures,
            lds: Words::private(lds),
            gds: Words::shared(&self.grid.gds),
            scratch: Words::private(&[]),
            scratch_address: layout::SCRATCH,
            clock: self.clock,
            polls: 0,
            resources: &self.grid.resources,
            turn: Turn::default(),
            events: O::WATCHES.then_some(&mut self.events),
            sums: &mut self.sums,
            hint: &self.hint,
        };
        let pause = loop {
            let (mut is_first, mut states) = (is_oldest, 0);
            for (index, member) in members.iter_mut().enumerate() {
                if matches!(member.state, State::Ready | State::Blocked) {
                    let mut registers = member.registers.take().unwrap_or_else(|| {
                        let mut registers = self.free.pop().unwrap_or_else(|| Registers::take(job));
                        self.template.start(id, size, index, registers.wave());
                        registers
                    });
                    if dwords > 0 {
                        bus.scratch = Words::private(&scratch[index * dwords..][..dwords]);
                        bus.scratch_address = layout::SCRATCH + (4 * index * dwords) as u64;
                    }
                    bus.turn = Turn { is_first, ..member.turn };
                    let slice = (SLICE.min(step_limit - *steps), O::WATCHES);
                    let run = |block: &mut Block, wave: &mut Wave| {
                        let flow = self.observer.run(shadow, index, block, wave, &mut bus);
                        bus.clock += u64::from(block.length);
                        flow
                    };
                    let (ran, trap) =
                        interpret(job, self.code, member, registers.wave(), slice, run);
                    member.turn = bus.turn;
                    self.instructions += ran;
                    *steps += ran;
                    match member.state {
                        State::Ended => self.free.push(registers),
                        state => {
                            member.registers = Some(registers);
                            // Waiting counts too, or a deadlock would take too long to find.
                            *steps += u64::from(state == State::Blocked) * POLLING_LOOP;
                        }
                    }
                    if trap.is_some() || *steps > step_limit {
                        let wave = WaveId { workgroup: *id, wave: index as u8 };
                        return Err(report(self.grid, member, wave, trap));
                    }
                }
                is_first &= member.state == State::Ended || member.turn.has_released;
                states |= 1 << member.state as u8;
            }
            let any = |state| states & 1 << state as u8 != 0;
            match (any(State::Ready), any(State::Blocked), any(State::AtBarrier)) {
                (true, ..) => {}
                (false, true, _) => break Pause::Waiting,
                (false, false, true) => pass_barrier(members, self.observer, shadow),
                (false, false, false) => break Pause::Ended,
            }
            match *steps - start {
                steps @ SLICE.. if bus.polls * POLLING_LOOP >= steps => break Pause::Waiting,
                LONG_SLICE.. => break if bus.polls > 0 { Pause::Waiting } else { Pause::Busy },
                _ => {}
            }
        };
        self.clock = bus.clock;
        Ok(pause)
    }
}

/// Waves that have ended do not hold a barrier up.
fn pass_barrier<O: Observer>(members: &mut [Member], observer: &mut O, shadow: &mut O::Workgroup) {
    let mut waves = members.iter().map(|member| (member.last, member.state == State::Ended));
    observer.barrier(shadow, &mut waves);
    for member in members.iter_mut().filter(|member| member.state == State::AtBarrier) {
        member.state = State::Ready;
    }
}

/// Without a trap, the wave's workgroup has passed the step limit.
#[cold]
fn report(grid: &Grid<'_>, member: &Member, wave: WaveId, trap: Option<Box<Trap>>) -> Box<Report> {
    let trap = match trap {
        Some(trap) => *trap,
        None if member.state == State::Blocked => Trap::Blocked,
        None => Trap::StepLimit(grid.step_limit),
    };
    let place = grid.job.place(member.last.address, member.last.instruction);
    Box::new(trap.report(grid.job, Site { place, wave, lane: None }))
}
