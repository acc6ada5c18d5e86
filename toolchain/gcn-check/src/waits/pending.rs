//! The memory operations that may not have finished, and the waits that prove they have.

use gcn_isa::{Counter, Target, Waitcnt};

use crate::slots::{Slots, Span};

/// Operations that share a counter and an order of completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Queue {
    Memory,
    Lds,
    Gds,
    Scalar,
    /// A flat operation that may go to LDS, as each of its counters sees it.
    FlatMemory,
    FlatLds,
    /// The reading of an operation's VGPRs.
    StoreSources,
    GdsSources,
    ExportSources,
}

impl Queue {
    pub(super) const fn counter(self) -> Counter {
        match self {
            Queue::Memory | Queue::FlatMemory => Counter::Vm,
            Queue::Lds | Queue::Gds | Queue::Scalar | Queue::FlatLds => Counter::Lgkm,
            Queue::StoreSources | Queue::GdsSources | Queue::ExportSources => Counter::Exp,
        }
    }

    /// Whether an operation finishes before the later ones of its queue.
    pub(super) const fn is_ordered(self) -> bool {
        !matches!(self, Queue::Scalar | Queue::FlatMemory | Queue::FlatLds)
    }
}

/// An operation's place in a queue.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub(super) queue: Queue,
    /// The fewest operations that certainly finish later. A wait for this count proves it done.
    pub(super) later: u8,
}

impl Position {
    pub(super) const fn newest(queue: Queue) -> Position {
        Position { queue, later: 0 }
    }

    const fn is_done(self, wait: Waitcnt) -> bool {
        matches!(wait.get(self.queue.counter()), Some(count) if count <= self.later)
    }
}

/// What an operation has yet to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Fill(Span),
    Read(Span),
    WriteLds,
    /// The latest load into LDS, and the earliest.
    LoadLds,
    FirstLoadLds,
    /// Only that a scalar load is under way.
    ScalarLoad,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    /// The index of the step that issued it.
    pub(super) step: usize,
    pub(super) effect: Effect,
    pub(super) position: Position,
    /// For the reading of sources, the place of the whole operation, whose end implies it.
    pub(super) whole: Option<Position>,
    /// It is pending only if a flat address lies in LDS, and nothing suggests that.
    pub(super) doubtful: bool,
}

impl Operation {
    fn is_like(&self, other: &Operation) -> bool {
        self.position.queue as u8 == other.position.queue as u8
            && self.effect == other.effect
            && self.doubtful == other.doubtful
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pending {
    pub(super) operations: Vec<Operation>,
    /// The registers that the operations fill or read.
    pub(super) registers: Slots,
    /// Whether anything may have been put into LDS.
    pub(super) lds_filled: bool,
}

impl Pending {
    pub(super) const fn nothing(lds_filled: bool) -> Pending {
        Pending { operations: Vec::new(), registers: Slots::NONE, lds_filled }
    }

    /// Counts one more operation in a queue. A wave stalls while a counter is full, so an
    /// operation with that many after it has finished.
    pub(super) fn count(&mut self, queue: Queue, target: Target) {
        let limit = queue.counter().limit(target);
        let mut full = false;
        for operation in &mut self.operations {
            let position = match &mut operation.whole {
                Some(whole) if whole.queue as u8 == queue as u8 => whole,
                _ => &mut operation.position,
            };
            if position.queue as u8 == queue as u8 {
                position.later += 1;
                full |= position.later >= limit;
            }
        }
        if full {
            self.retire(|position| position.queue == queue && position.later >= limit);
        }
    }

    pub(super) fn add(&mut self, new: Operation) {
        match self.operations.iter_mut().find(|old| old.is_like(&new)) {
            Some(_) if matches!(new.effect, Effect::FirstLoadLds) => {}
            Some(old) => *old = new,
            None => self.push(new),
        }
    }

    fn push(&mut self, operation: Operation) {
        if let Effect::Fill(span) | Effect::Read(span) = operation.effect {
            self.registers.insert(span);
        }
        self.operations.push(operation);
    }

    pub(super) fn wait(&mut self, wait: Waitcnt) {
        self.retire(|position| position.is_done(wait));
    }

    fn retire(&mut self, is_done: impl Fn(Position) -> bool) {
        self.registers = Slots::NONE;
        self.operations.retain(|operation| {
            let done = is_done(operation.position) || operation.whole.is_some_and(&is_done);
            match operation.effect {
                Effect::Fill(span) | Effect::Read(span) if !done => self.registers.insert(span),
                Effect::FirstLoadLds if done => self.lds_filled = true,
                _ => {}
            }
            !done
        });
    }

    pub(super) fn join(&mut self, other: &Pending) -> bool {
        let mut changed = other.lds_filled && !self.lds_filled;
        self.lds_filled |= other.lds_filled;
        for (index, new) in other.operations.iter().enumerate() {
            // Paths that parted a short while ago have their operations in the same order.
            let found = match self.operations.get(index) {
                Some(old) if old.is_like(new) => Some(index),
                _ => self.operations.iter().position(|old| old.is_like(new)),
            };
            let Some(old) = found.map(|index| &mut self.operations[index]) else {
                self.push(*new);
                changed = true;
                continue;
            };
            if new.position.later < old.position.later {
                (old.step, old.position, changed) = (new.step, new.position, true);
            }
            if let (Some(old), Some(new)) = (&mut old.whole, new.whole)
                && new.later < old.later
            {
                (old.later, changed) = (new.later, true);
            }
        }
        changed
    }
}
