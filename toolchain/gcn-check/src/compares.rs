//! `unused_compare`: a compare whose result is overwritten before any path reads it.

use gcn_isa::Traits;

use crate::fate::{Fate, Search};
use crate::program::Program;
use crate::report::name_of;
use crate::{Finding, Rule};

/// A result that is still untouched after so many instructions is taken to be used.
const SEARCH_LIMIT: usize = 1024;

pub(crate) fn check(program: &Program<'_>, findings: &mut Vec<Finding>) {
    let mut search = Search::new(program);
    for (index, step) in program.steps.iter().enumerate() {
        let mut budget = SEARCH_LIMIT;
        let traits = step.instruction.traits();
        // A subroutine's result may be for another caller.
        if traits.has(Traits::COMPARE)
            && !traits.has(Traits::WRITES_EXEC)
            && !step.in_call
            && let Some(result) = program.uses(step).last()
            && let Fate::Overwritten(other) = search.fate(index, result, &mut budget)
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
