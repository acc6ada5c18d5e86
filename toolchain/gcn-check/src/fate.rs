//! What becomes of an instruction's result.

use gcn_isa::Traits;

use crate::program::{Exit, Program, Step, Use};
use crate::slots::EXEC;

#[derive(Clone, Copy)]
pub(crate) enum Fate<'a> {
    /// Some path may read it, or the search gave up.
    Used,
    /// No path reads it, and on one this step overwrites it.
    Overwritten(&'a Step),
    /// It stays unread until the wave ends.
    Left,
}

pub(crate) struct Search<'a> {
    program: &'a Program<'a>,
    /// How many searches there have been.
    count: usize,
    /// For each block, the last search that entered it.
    entered: Vec<usize>,
    /// Blocks, each with the step at which to go on.
    work: Vec<(usize, usize)>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(program: &'a Program<'a>) -> Self {
        Search { program, count: 0, entered: vec![0; program.blocks.len()], work: Vec::new() }
    }

    /// Follows every path from the step with this index, which writes `result`. Each step on the
    /// way takes one from `budget`.
    pub(crate) fn fate(&mut self, index: usize, result: &Use, budget: &mut usize) -> Fate<'a> {
        let program = self.program;
        let mut overwriter = None;
        self.count += 1;
        self.work.clear();
        self.work.push((program.block_of(index), index + 1));
        'paths: while let Some((block, first)) = self.work.pop() {
            let block = &program.blocks[block];
            for step in &program.steps[first..block.steps.end] {
                if *budget == 0 {
                    return Fate::Used;
                }
                *budget -= 1;
                for used in program.uses(step) {
                    if may_need(step, used, result) {
                        return Fate::Used;
                    }
                    if replaces(used, result) {
                        overwriter = overwriter.or(Some(step));
                        continue 'paths;
                    }
                }
            }
            if !matches!(program.steps[block.steps.end - 1].exit, Exit::Plain | Exit::Return) {
                return Fate::Used;
            }
            for &next in &block.successors {
                if std::mem::replace(&mut self.entered[next], self.count) != self.count {
                    self.work.push((next, program.blocks[next].steps.start));
                }
            }
        }
        overwriter.map_or(Fate::Left, Fate::Overwritten)
    }
}

#[inline(always)]
const fn may_need(step: &Step, used: &Use, result: &Use) -> bool {
    if used.writes {
        // With other lanes on, a later write may leave some of a vector as it is.
        used.span.first & !1 == EXEC && !result.span.is_scalar()
    } else {
        used.span.overlaps(result.span) || step.is_indexed(Traits::INDEXED_SOURCE)
    }
}

#[inline(always)]
const fn replaces(used: &Use, result: &Use) -> bool {
    used.writes
        && !used.merges
        && used.span.has(result.span.first)
        && used.span.has(result.span.end - 1)
}
