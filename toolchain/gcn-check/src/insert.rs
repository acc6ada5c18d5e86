//! Adds the waits and nops that the checks would demand.

use std::collections::BTreeMap;

use gcn_isa::{
    Counter, Encoding, Field, Instruction, Opcode, Operand, Register, Target, Waitcnt, op,
};

use crate::flow::Unsettled;
use crate::hazards::{self, Padding};
use crate::program::Program;
use crate::{Code, Entry, Insert, Insertion, replay, values, waits};

/// The weakest waits and the fewest nops with which the code passes the checks, by rising offset.
///
/// Warnings are mended too. Before a jump to an unknown place, everything pending is waited for.
pub fn insert(code: &Code<'_>, entry: Entry<'_>, what: Insert) -> Vec<Insertion> {
    let program = Program::new(code, entry);
    // If the analysis does not settle, the checks that follow say so.
    let mut added = if what.waits { add_waits(&program).unwrap_or_default() } else { Vec::new() };
    if what.nops {
        add_nops(&program, &mut added);
    }
    added.sort_by_key(|insertion| insertion.before);
    added
}

fn add_waits(program: &Program<'_>) -> Result<Vec<Insertion>, Unsettled> {
    let target = program.target;
    // A subroutine has a demand for each call.
    let mut merged: BTreeMap<usize, (Waitcnt, bool)> = BTreeMap::new();
    for demand in waits::demands(program, &values::facts(program)?.flat)? {
        let (wait, refresh) =
            merged.entry(program.steps[demand.step].offset).or_insert((demand.wait, false));
        for counter in Counter::ALL {
            let counts = [wait.get(counter), demand.wait.get(counter)];
            *wait = wait.with(counter, counts.into_iter().flatten().min().unwrap_or(u8::MAX));
        }
        *refresh |= demand.refreshes_vccz();
    }
    let mut added = Vec::new();
    for (before, (wait, refresh)) in merged {
        let instructions =
            [sopp(target, op::s_waitcnt, wait.bits()), rewrite_vcc(target).filter(|_| refresh)];
        added.extend(
            instructions.into_iter().flatten().map(|instruction| Insertion { before, instruction }),
        );
    }
    Ok(added)
}

fn add_nops(program: &Program<'_>, added: &mut Vec<Insertion>) {
    let mut by_waits = Padding::new();
    added.iter().for_each(|insertion| *by_waits.entry(insertion.before).or_default() += 1);
    let mut padding = by_waits.clone();
    hazards::shortfalls(program, &mut padding);
    let clobbers = replay::clobbers(program, |offset| padding.contains_key(&offset));
    padding.extend(
        clobbers
            .iter()
            .filter(|clobber| clobber.is_in_clause())
            .map(|clobber| (clobber.load.offset, 1)),
    );
    for (before, states) in padding {
        let nops = hazards::nops(program.target, states - by_waits.get(&before).unwrap_or(&0));
        let instructions = nops.filter_map(|count| sopp(program.target, op::s_nop, count.into()));
        added.extend(instructions.map(|instruction| Insertion { before, instruction }));
    }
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
