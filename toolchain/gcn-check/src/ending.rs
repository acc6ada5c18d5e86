//! `falls_off_end`: paths that leave the kernel's code.

use gcn_isa::{Traits, op};

use crate::program::{Exit, Program, Step};
use crate::{Finding, Rule};

pub(crate) fn check(program: &Program<'_>, entry: usize, findings: &mut Vec<Finding>) {
    let new = |kind, offset, message| Finding::new(Rule::FallsOffEnd, kind, offset, message);
    if program.steps.is_empty() {
        let message = "the kernel has no instruction at its entry".to_owned();
        findings.push(new("empty", entry, message).help("a kernel needs at least `s_endpgm`"));
    }
    for block in program.certain_blocks() {
        let steps = program.steps_of(block);
        let Some(last) = steps.last().filter(|last| last.exit == Exit::Astray) else { continue };
        let after = last.offset + last.instruction.size();
        let goes_on = block
            .successors
            .iter()
            .any(|&next| program.steps[program.blocks[next].steps.start].offset == after);
        let traits = last.instruction.traits();
        if traits.has(Traits::BRANCH) && (goes_on || !traits.has(Traits::CONDITIONAL)) {
            let message =
                format!("`{}` goes to a place that holds no instruction", last.mnemonic());
            findings.push(
                new("branch", last.offset, message)
                    .help("put `s_endpgm` there, or correct the label"),
            );
            continue;
        }
        let is_end =
            after >= program.code.bytes.len() || program.code.data.contains(&(after..after));
        let whither = if is_end { "past the end of the kernel" } else { "into data" };
        // Alignment pads with nops, which have no place in the source.
        let is_padding = |step: &&Step| {
            step.instruction.opcode() == op::s_nop && step.instruction.immediate() == 0
        };
        let last = steps.iter().rfind(|step| !is_padding(step)).unwrap_or(&steps[0]);
        let message = format!("execution runs on {whither} after `{}`", last.mnemonic());
        findings.push(
            new("end", last.offset, message).help("end the path with `s_endpgm` or a branch"),
        );
    }
}
