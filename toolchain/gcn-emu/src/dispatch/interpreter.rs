//! Runs one wave, block after block.

use super::workgroup::{Member, State};
use super::{Job, Stopped};
use crate::code::{Block, BlockId, Code, Flow};
use crate::trap::Trap;
use crate::wave::Wave;

/// Runs blocks until the wave waits, ends, traps or has run more than `slice` instructions, and
/// returns how many it has run.
#[inline(always)]
pub(super) fn interpret(
    job: &Job<'_>,
    code: &mut Code,
    member: &mut Member,
    wave: &mut Wave,
    (slice, watched): (u64, bool),
    mut run: impl FnMut(&mut Block, &mut Wave) -> Result<Flow, Stopped>,
) -> (u64, Option<Box<Trap>>) {
    let (mut steps, mut id) = (0, code.at(job, member.counter, wave.mode()));
    let mut previous = BlockId::NONE;
    loop {
        let block = &mut code[id];
        let flow = run(block, wave);
        steps += u64::from(block.length);
        (member.state, member.counter) = match flow {
            Ok(Flow::Along(side, next)) if steps <= slice => {
                (previous, id) = (id, code.after(job, id, side, next));
                continue;
            }
            Ok(Flow::To(next)) if steps <= slice => {
                (previous, id) = (id, code.at(job, next, wave.mode()));
                continue;
            }
            Ok(Flow::Along(_, next) | Flow::To(next)) => (State::Ready, next),
            Ok(Flow::Barrier) => (State::AtBarrier, block.end),
            Ok(Flow::End) => (State::Ended, block.end),
            Err(stopped) => return stop(code, [previous, id], stopped, steps, member),
        };
        // Only the sanitizer and the step limit ask where the wave was.
        if watched || steps > slice {
            member.last = block.lines[block.steps.len()];
        }
        return (steps, None);
    }
}

/// Leaves a wave at the line of a block that has trapped. `steps` includes the whole block.
#[cold]
fn stop(
    code: &Code,
    [previous, id]: [BlockId; 2],
    (line, trap): Stopped,
    steps: u64,
    member: &mut Member,
) -> (u64, Option<Box<Trap>>) {
    let lines = &code[id].lines;
    (member.state, member.counter) = (State::Blocked, lines[line].address);
    member.last = match (*trap, line.checked_sub(1)) {
        // The instruction before a jump to nowhere says more than the place that it led to.
        (Trap::NoCode(_), Some(before)) => lines[before],
        (Trap::NoCode(_), None) => code.last_line(previous).unwrap_or(member.last),
        _ => lines[line],
    };
    let skipped = (lines.len() - 1 - line) as u64;
    (steps - skipped, Some(trap).filter(|trap| !matches!(**trap, Trap::Blocked)))
}
