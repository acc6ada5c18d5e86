//! Adds the waits and nops that the checks would demand.

use gcn_isa::{
    Counter, Encoding, Field, Instruction, Opcode, Operand, Register, Target, Waitcnt, op,
};
use gcn_object::sort;

use crate::hazards::{self, Padding};
use crate::program::{Exit, Program};
use crate::waits::Goal;
use crate::{Code, Entry, Level, replay, values, waits};

/// What [`insert`] may add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Insert {
    /// `s_waitcnt`.
    pub waits: bool,
    /// `s_nop`.
    pub nops: bool,
}

/// An instruction to add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Insertion {
    /// The offset of the instruction that it goes before. It goes after any label there.
    pub before: usize,
    /// What to add.
    pub instruction: Instruction,
}

/// The weakest waits and the fewest nops with which the code that the entries reach passes the
/// checks, by rising offset.
///
/// Warnings are mended too. Before a jump to an unknown place, everything pending is waited for,
/// and so it is before every return if some call goes to an unknown place.
pub fn insert(code: &Code<'_>, entries: &[Entry<'_>], what: Insert) -> Vec<Insertion> {
    let target = code.id.target;
    let mut by_waits = Padding::new();
    let mut added = Vec::new();
    let waits = if what.waits { missing_waits(code, entries) } else { Vec::new() };
    for Wait { before, counts, refresh } in waits {
        by_waits.insert(before, 1 + u8::from(refresh));
        let instructions =
            [sopp(target, op::s_waitcnt, counts.bits()), rewrite_vcc(target).filter(|_| refresh)];
        added.extend(
            instructions.into_iter().flatten().map(|instruction| Insertion { before, instruction }),
        );
    }
    let mut padding = by_waits.clone();
    if what.nops {
        for_each_program(code, entries, &mut |program| add_nops(program, &mut padding));
    }
    for (before, states) in padding {
        let nops = hazards::nops(target, states - by_waits.get(&before).unwrap_or(&0));
        let instructions = nops.filter_map(|count| sopp(target, op::s_nop, count.into()));
        added.extend(instructions.map(|instruction| Insertion { before, instruction }));
    }
    sort::by_key(&mut added, |insertion| insertion.before);
    added
}

/// A wait to add before an offset.
struct Wait {
    before: usize,
    counts: Waitcnt,
    /// Whether VCC is written again after it.
    refresh: bool,
}

impl Wait {
    /// Makes it do for `other` too.
    fn absorb(&mut self, other: &Wait) {
        for counter in Counter::ALL {
            if let Some(count) = other.counts.get(counter)
                && self.counts.get(counter).is_none_or(|own| count < own)
            {
                self.counts = self.counts.with(counter, count);
            }
        }
        self.refresh |= other.refresh;
    }
}

/// Leaves out the functions that an earlier entry calls, as the checks do.
fn for_each_program(code: &Code<'_>, entries: &[Entry<'_>], visit: &mut dyn FnMut(&Program<'_>)) {
    let mut is_called = vec![false; code.bytes.len()];
    for &entry in entries {
        if entry.kernel.is_some() || is_called.get(entry.offset) != Some(&true) {
            let program = Program::new(code, entry);
            visit(&program);
            program.callees.iter().for_each(|&callee| is_called[callee] = true);
        }
    }
}

/// By rising offset.
fn missing_waits(code: &Code<'_>, entries: &[Entry<'_>]) -> Vec<Wait> {
    let (mut waits, mut calls_unknown) = (Vec::new(), false);
    for_each_program(code, entries, &mut |program| {
        calls_unknown |= program.steps.iter().any(|step| step.exit == Exit::UnknownCall);
        add_waits(program, Goal::Clean, &mut waits);
    });
    if calls_unknown {
        waits.clear();
        for_each_program(code, entries, &mut |it| add_waits(it, Goal::DrainedReturns, &mut waits));
    }
    // A subroutine has a demand for each call.
    sort::by_key(&mut waits, |wait| wait.before);
    waits.dedup_by(|next, kept| {
        let is_same = next.before == kept.before;
        if is_same {
            kept.absorb(next);
        }
        is_same
    });
    waits
}

fn add_waits(program: &Program<'_>, goal: Goal, waits: &mut Vec<Wait>) {
    // If an analysis does not settle, the checks that follow say so.
    let Ok(facts) = values::facts(program) else { return };
    for demand in waits::demands(program, &facts.flat, goal).unwrap_or_default() {
        let before = program.steps[demand.step].offset;
        waits.push(Wait { before, counts: demand.wait, refresh: demand.refreshes_vccz() });
    }
}

fn add_nops(program: &Program<'_>, padding: &mut Padding) {
    hazards::shortfalls(program, Level::Warning, padding);
    let clobbers = replay::clobbers(program, |offset| padding.contains_key(&offset));
    let in_clauses = clobbers.iter().filter(|clobber| clobber.is_in_clause());
    padding.extend(in_clauses.map(|clobber| (clobber.step.offset, 1)));
}

fn sopp(target: Target, opcode: Opcode, immediate: u32) -> Option<Instruction> {
    let mut instruction = Instruction::new(target, opcode, Encoding::Sopp)?;
    instruction.set_field(Field::Simm16, immediate);
    Some(instruction)
}

fn rewrite_vcc(target: Target) -> Option<Instruction> {
    let mut instruction = Instruction::new(target, op::s_mov_b64, Encoding::Sop1)?;
    for parameter in op::s_mov_b64.parameters() {
        instruction.set_operand(parameter, Some(Operand::Register(Register::VCC)));
    }
    Some(instruction)
}
