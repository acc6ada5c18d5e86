//! `missing_wait` and `barrier_without_wait`.
//!
//! The state is the list of operations that may be pending, each with the number of operations
//! that finish after it. Where an instruction needs one of them, the analysis notes the weakest
//! wait that would do and goes on as if it stood there. So one mistake gives one finding, and the
//! same notes tell `insert` what to add.

mod message;
mod pending;

use gcn_isa::{Encoding, Field, Role, TargetSet, Traits, Waitcnt, op};
use pending::{Effect, Operation, Pending, Position, Queue};

use crate::flow::{Analysis, Unsettled, solve};
use crate::program::{Exit, Program, Step, Use};
use crate::report::{add_hidden, may_hide_more};
use crate::values::Reach;
use crate::{Finding, Level};

/// Why an instruction must wait.
#[derive(Clone, Copy, Debug)]
enum Reason {
    Register(Use),
    Barrier,
    LdsRead,
    /// On gfx6 and gfx7 the return of a scalar load can spoil VCCZ.
    Vccz,
    /// Unknown code follows, which may use any register.
    Leaving,
}

/// A wait that is missing before a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub(crate) step: usize,
    pub(crate) wait: Waitcnt,
    reason: Reason,
    operation: Operation,
}

impl Demand {
    /// Whether VCC must be written again after the wait.
    pub(crate) fn refreshes_vccz(&self) -> bool {
        matches!(self.reason, Reason::Vccz)
    }

    fn level(&self, program: &Program<'_>) -> Level {
        match self.reason {
            Reason::Register(_) if !self.operation.doubtful => Level::Error,
            // Without a header, a caller may have filled LDS.
            Reason::LdsRead if program.kernel.is_some() => Level::Error,
            _ => Level::Warning,
        }
    }

    /// Whether this explains the wait better than `new`, which may need a `stricter` one.
    fn outranks(&self, new: &Demand, stricter: bool) -> bool {
        let rank = |demand: &Demand| {
            (matches!(demand.reason, Reason::Register(_)), !demand.operation.doubtful)
        };
        rank(self) > rank(new) || rank(self) == rank(new) && !stricter
    }
}

/// Which waits count as missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Those without which there is an error.
    NoError,
    /// Those without which there is an error or a warning.
    Clean,
    /// Also those with which a subroutine leaves nothing pending, since unknown callers may use it.
    DrainedReturns,
}

/// `flat` says where each flat operation goes, by rising step.
pub(crate) fn check(
    program: &Program<'_>,
    flat: &[(usize, Reach)],
    findings: &mut Vec<Finding>,
) -> Result<(), Unsettled> {
    let run = |goal| -> Result<Vec<_>, Unsettled> {
        let demands = demands(program, flat, goal)?;
        Ok(demands.iter().filter_map(|demand| demand.finding(program)).collect())
    };
    let mut found = run(Goal::Clean)?;
    if may_hide_more(&found)
        && let Ok(second_run) = run(Goal::NoError)
    {
        add_hidden(&mut found, second_run);
    }
    findings.append(&mut found);
    Ok(())
}

/// The missing waits.
pub(crate) fn demands(
    program: &Program<'_>,
    flat: &[(usize, Reach)],
    goal: Goal,
) -> Result<Vec<Demand>, Unsettled> {
    solve(program, &Waits { program, flat, goal })
}

struct Waits<'a> {
    program: &'a Program<'a>,
    flat: &'a [(usize, Reach)],
    goal: Goal,
}

impl Analysis for Waits<'_> {
    type State = Pending;
    type Output = Demand;

    fn entry(&self) -> Pending {
        Pending::nothing(false)
    }

    fn unknown(&self) -> Pending {
        Pending::nothing(true)
    }

    fn join(&self, state: &mut Pending, other: &Pending) -> bool {
        state.join(other)
    }

    fn weight(&self, state: &Pending) -> usize {
        8 + state.operations.len()
    }

    fn step(&self, index: usize, state: &mut Pending, output: &mut Vec<Demand>) {
        let step = &self.program.steps[index];
        let queue = self.queue(index, step);
        if !state.operations.is_empty() {
            if let op::s_waitcnt = step.instruction.opcode() {
                let bits = step.instruction.field(Field::Simm16);
                return state.wait(Waitcnt::from_bits(self.program.target, bits));
            }
            if let Some(demand) = self.demand(index, step, queue, state) {
                state.wait(demand.wait);
                output.push(demand);
            }
        }
        if let Some(queue) = queue {
            self.issue(index, step, queue, state);
        }
    }
}

impl Waits<'_> {
    /// The queue that a step enters.
    fn queue(&self, index: usize, step: &Step) -> Option<Queue> {
        let instruction = &step.instruction;
        match instruction.encoding() {
            Encoding::Smrd | Encoding::Smem => Some(Queue::Scalar),
            Encoding::Ds if instruction.flag(Field::Gds) => Some(Queue::Gds),
            Encoding::Ds if instruction.opcode() != op::ds_nop => Some(Queue::Lds),
            Encoding::Exp => Some(Queue::ExportSources),
            Encoding::Flat if self.reach(index) == Reach::Lds => Some(Queue::FlatMemory),
            Encoding::Mimg => Some(Queue::Memory),
            encoding if encoding.is_vmem() && instruction.traits().has(Traits::MEMORY) => {
                Some(Queue::Memory)
            }
            _ => None,
        }
    }

    fn reach(&self, index: usize) -> Reach {
        let found = self.flat.binary_search_by_key(&index, |flat| flat.0);
        found.map_or(Reach::Memory, |found| self.flat[found].1)
    }

    fn demand(
        &self,
        index: usize,
        step: &Step,
        queue: Option<Queue>,
        state: &Pending,
    ) -> Option<Demand> {
        let mut demand: Option<Demand> = None;
        let mut need = |reason, operation: &Operation| {
            let Position { queue, later } = operation.position;
            let wait = demand.map_or(Waitcnt::none(self.program.target), |demand| demand.wait);
            let stricter = wait.get(queue.counter()).is_none_or(|count| later < count);
            let wait = if stricter { wait.with(queue.counter(), later) } else { wait };
            let new = Demand { step: index, wait, reason, operation: *operation };
            if self.goal == Goal::NoError && new.level(self.program) == Level::Warning {
                return;
            }
            demand = Some(match demand {
                Some(old) if old.outranks(&new, stricter) => Demand { wait, ..old },
                _ => new,
            });
        };
        let mut uses = self.program.uses(step);
        while let [used, rest @ ..] = uses {
            if state.registers.has_any(used.span) {
                let conflicts = |operation: &&Operation| conflicts(operation, used, queue);
                state
                    .operations
                    .iter()
                    .filter(conflicts)
                    .for_each(|found| need(Reason::Register(*used), found));
            }
            uses = rest;
        }
        if let Some(reason) = self.reason_to_drain(step, queue, state) {
            let concerned = |operation: &&Operation| match (reason, operation.effect) {
                (Reason::Barrier, Effect::WriteLds) => !operation.doubtful,
                (Reason::Barrier, Effect::LoadLds) => !state.lds_filled,
                (Reason::LdsRead, Effect::LoadLds) | (Reason::Vccz, Effect::ScalarLoad) => true,
                (Reason::Leaving, effect) => effect != Effect::ScalarLoad,
                _ => false,
            };
            state.operations.iter().filter(concerned).for_each(|found| need(reason, found));
        }
        demand
    }

    /// Why a step depends on operations with which it shares no register.
    fn reason_to_drain(
        &self,
        step: &Step,
        queue: Option<Queue>,
        state: &Pending,
    ) -> Option<Reason> {
        let reads_lds =
            matches!(queue, Some(Queue::Lds)) && step.instruction.traits().has(Traits::LOAD);
        match step.instruction.opcode() {
            op::s_barrier if !self.program.has_one_wave() => Some(Reason::Barrier),
            op::s_cbranch_vccz | op::s_cbranch_vccnz
                if self.program.target.is(TargetSet::GFX6_7) =>
            {
                Some(Reason::Vccz)
            }
            // Once LDS holds something, a read may be meant for that while the next load runs.
            _ if reads_lds && !state.lds_filled => Some(Reason::LdsRead),
            _ if step.leaves()
                || self.goal == Goal::DrainedReturns && step.exit == Exit::Return =>
            {
                Some(Reason::Leaving)
            }
            _ => None,
        }
    }

    fn issue(&self, index: usize, step: &Step, queue: Queue, state: &mut Pending) {
        let (instruction, target) = (&step.instruction, self.program.target);
        let stores = instruction.traits().has(Traits::STORE.or(Traits::ATOMIC));
        let uses = self.program.uses(step);
        let operation = |effect, queue| Operation {
            step: index,
            effect,
            position: Position::newest(queue),
            whole: None,
            doubtful: false,
        };
        if queue.is_ordered() {
            state.count(queue, target);
        }
        let flat = instruction.encoding() == Encoding::Flat;
        let doubtful = flat && self.reach(index) == Reach::Unknown;
        let mut add = |effect| {
            state.add(operation(effect, queue));
            if doubtful {
                state.add(Operation { doubtful, ..operation(effect, Queue::FlatMemory) });
            }
            if doubtful || queue == Queue::FlatMemory {
                state.add(Operation { doubtful, ..operation(effect, Queue::FlatLds) });
            }
        };
        uses.iter().filter(|used| used.writes).for_each(|used| add(Effect::Fill(used.span)));
        match queue {
            Queue::Lds | Queue::FlatMemory if stores => {
                add(Effect::WriteLds);
                state.lds_filled = true;
            }
            Queue::Memory
                if !stores
                    && (instruction.flag(Field::Lds)
                        || instruction.traits().has(Traits::LDS_DMA)) =>
            {
                add(Effect::LoadLds);
                add(Effect::FirstLoadLds);
            }
            Queue::Scalar if target.is(TargetSet::GFX6_7) => add(Effect::ScalarLoad),
            _ => {}
        }
        let sources = match queue {
            Queue::Memory if stores && target.is(TargetSet::GFX6) => Queue::StoreSources,
            Queue::Gds => Queue::GdsSources,
            Queue::ExportSources => queue,
            _ => return,
        };
        let whole = (sources != queue).then(|| Position::newest(queue));
        if whole.is_some() {
            state.count(sources, target);
        }
        for used in uses.iter().filter(|used| !used.writes && !used.span.is_scalar()) {
            if sources != Queue::StoreSources || used.role == Some(Role::Data) {
                state.add(Operation { whole, ..operation(Effect::Read(used.span), sources) });
            }
        }
    }
}

/// Whether a step that enters `queue` must wait for an operation on account of one use.
fn conflicts(operation: &Operation, used: &Use, queue: Option<Queue>) -> bool {
    match operation.effect {
        Effect::Fill(span) if span.overlaps(used.span) => {
            let earlier = operation.position.queue;
            !(used.writes && queue == Some(earlier) && earlier.is_ordered())
        }
        Effect::Read(span) => used.writes && span.overlaps(used.span),
        _ => false,
    }
}
