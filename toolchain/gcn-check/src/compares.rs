//! `unused_compare`: a compare whose result is overwritten before any path reads it.

use gcn_isa::Traits;

use crate::program::{Exit, Program, Step, Use};
use crate::report::name_of;
use crate::{Finding, Rule};

/// A result that is still untouched after so many instructions is taken to be used.
const SEARCH_LIMIT: usize = 1024;

pub(crate) fn check(program: &Program<'_>, findings: &mut Vec<Finding>) {
    let mut search =
        Search { program, entered: vec![usize::MAX; program.blocks.len()], work: Vec::new() };
    for (block, range) in program.blocks.iter().map(|block| block.steps.clone()).enumerate() {
        for index in range {
            let step = &program.steps[index];
            let traits = step.instruction.traits();
            // A subroutine's result may be for another caller.
            if traits.has(Traits::COMPARE)
                && !traits.has(Traits::WRITES_EXEC)
                && !step.in_call
                && let Some(result) = program.uses(step).last()
                && let Some(other) = search.overwriter(block, index, result)
            {
                let register = name_of(result.register);
                let message = format!(
                    "the result of `{}` in `{register}` is overwritten before it is read",
                    step.mnemonic()
                );
                findings.push(
                    Finding::new(Rule::UnusedCompare, "overwritten", step.offset, message)
                        .because(
                            other.offset,
                            format!("`{}` overwrites `{register}` here", other.mnemonic()),
                        )
                        .help("move the compare after that instruction, or remove it"),
                );
            }
        }
    }
}

struct Search<'a> {
    program: &'a Program<'a>,
    /// For each block, the last compare whose search entered it.
    entered: Vec<usize>,
    /// Blocks, each with the step at which to go on.
    work: Vec<(usize, usize)>,
}

impl<'a> Search<'a> {
    /// A step that overwrites the result, unless some path may read it.
    fn overwriter(&mut self, block: usize, compare: usize, result: &Use) -> Option<&'a Step> {
        let program = self.program;
        let (mut found, mut budget) = (None, SEARCH_LIMIT);
        self.work.clear();
        self.work.push((block, compare + 1));
        'paths: while let Some((block, first)) = self.work.pop() {
            let block = &program.blocks[block];
            for step in &program.steps[first..block.steps.end] {
                budget = budget.checked_sub(1)?;
                for used in program.uses(step) {
                    if !used.writes
                        && (used.span.overlaps(result.span)
                            || step.is_indexed(Traits::INDEXED_SOURCE))
                    {
                        return None;
                    }
                    if used.writes
                        && !used.merges
                        && used.span.has(result.span.first)
                        && used.span.has(result.span.end - 1)
                    {
                        found = found.or(Some(step));
                        continue 'paths;
                    }
                }
            }
            if !matches!(program.steps[block.steps.end - 1].exit, Exit::Plain | Exit::Return) {
                return None;
            }
            for &next in &block.successors {
                if std::mem::replace(&mut self.entered[next], compare) != compare {
                    self.work.push((next, program.blocks[next].steps.start));
                }
            }
        }
        found
    }
}
