//! `unportable`: what only some drivers provide.

use gcn_isa::{Encoding, Field};
use gcn_object::Header;

use crate::program::{Program, Step};
use crate::{Finding, Rule};

pub(crate) fn check(
    program: &Program<'_>,
    header: &Header,
    entry: usize,
    findings: &mut Vec<Finding>,
) {
    let uses_gds = |step: &&Step| {
        matches!(step.instruction.encoding(), Encoding::Ds) && step.instruction.flag(Field::Gds)
    };
    if let Some(step) = program.steps.iter().find(uses_gds) {
        let message =
            format!("`{}` uses GDS, which most drivers do not give to a kernel", step.mnemonic());
        let help = "use atomics in global memory, or allow this rule if your driver provides GDS";
        findings.push(Finding::new(Rule::Unportable, "gds", step.offset, message).help(help));
    }
    let lds = header.lds;
    if let Some(format) = program.code.format
        && let most = format.portable_lds(program.target)
        && (most + 1..=Header::max_lds(program.target)).contains(&lds)
    {
        let message = format!(
            "the kernel takes {lds} bytes of LDS, but some {format} drivers allow only {most}"
        );
        let help = format!("give up {} bytes, or leave {format} out of the formats", lds - most);
        findings.push(Finding::new(Rule::Unportable, "lds", entry, message).help(help));
    }
}
