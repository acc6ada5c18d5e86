//! Adds the waits and nops that the checks would demand.

use std::collections::{BTreeMap, BTreeSet};

use gcn_isa::{
    Counter, Encoding, Field, Instruction, Opcode, Operand, Register, Target, Waitcnt, op,
};

use crate::flow::Unsettled;
use crate::hazards::{self, Padding};
use crate::program::{Exit, Program};
use crate::{Code, Entry, Insert, Insertion, replay, values, waits};

/// The weakest waits and the fewest nops with which the code that the entries reach passes the
/// checks, by rising offset.
///
/// Warnings are mended too. Before a jump to an unknown place, everything pending is waited for,
/// and so it is before every return if some call goes to an unknown place.
pub fn insert(code: &Code<'_>, entries: &[Entry<'_>], what: Insert) -> Vec<Insertion> {
    let target = code.id.target;
    let mut waits = Waits::new();
    let mut by_waits = Padding::new();
    let mut added = Vec::new();
    if what.waits {
        let mut calls_unknown = false;
        // If the analysis does not settle, the checks that follow say so.
        for_each_program(code, entries, |program| {
            calls_unknown |= program.steps.iter().any(|step| step.exit == Exit::UnknownCall);
            _ = add_waits(program, false, &mut waits);
        });
        if calls_unknown {
            waits.clear();
            for_each_program(code, entries, |program| _ = add_waits(program, true, &mut waits));
        }
    }
    for (before, (wait, refresh)) in waits {
        by_waits.insert(before, 1 + u8::from(refresh));
        let instructions =
            [sopp(target, op::s_waitcnt, wait.bits()), rewrite_vcc(target).filter(|_| refresh)];
        added.extend(
            instructions.into_iter().flatten().map(|instruction| Insertion { before, instruction }),
        );
    }
    let mut padding = by_waits.clone();
    if what.nops {
        for_each_program(code, entries, |program| add_nops(program, &mut padding));
    }
    for (before, states) in padding {
        let nops = hazards::nops(target, states - by_waits.get(&before).unwrap_or(&0));
        let instructions = nops.filter_map(|count| sopp(target, op::s_nop, count.into()));
        added.extend(instructions.map(|instruction| Insertion { before, instruction }));
    }
    added.sort_by_key(|insertion| insertion.before);
    added
}

/// The wait before each offset, and whether VCC is written again after it.
type Waits = BTreeMap<usize, (Waitcnt, bool)>;

/// Leaves out the functions that an earlier entry calls, as the checks do.
fn for_each_program(code: &Code<'_>, entries: &[Entry<'_>], mut visit: impl FnMut(&Program<'_>)) {
    let mut called = BTreeSet::new();
    for &entry in entries {
        if entry.kernel.is_some() || !called.contains(&entry.offset) {
            let program = Program::new(code, entry);
            visit(&program);
            called.extend(program.callees);
        }
    }
}

fn add_waits(
    program: &Program<'_>,
    drains_returns: bool,
    waits: &mut Waits,
) -> Result<(), Unsettled> {
    // A subroutine has a demand for each call.
    for demand in waits::demands(program, &values::facts(program)?.flat, drains_returns)? {
        let offset = program.steps[demand.step].offset;
        let (wait, refresh) = waits.entry(offset).or_insert((demand.wait, false));
        for counter in Counter::ALL {
            let counts = [wait.get(counter), demand.wait.get(counter)];
            *wait = wait.with(counter, counts.into_iter().flatten().min().unwrap_or(u8::MAX));
        }
        *refresh |= demand.refreshes_vccz();
    }
    Ok(())
}

fn add_nops(program: &Program<'_>, padding: &mut Padding) {
    hazards::shortfalls(program, padding);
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
