//! `register_budget`: registers past the header's counts.

use gcn_isa::{Bank, Target, TargetSet};
use gcn_object::{ExtraSgprs, Header};

use crate::program::Program;
use crate::{Finding, Rule, Usage};

pub(crate) fn check(
    program: &Program<'_>,
    header: &Header,
    reserved: ExtraSgprs,
    findings: &mut Vec<Finding>,
) {
    let target = program.target;
    let steps = || program.certain_blocks().flat_map(|block| program.steps_of(block));
    let mut usage = Usage::default();
    for block in program.certain_blocks() {
        for step in program.steps_of(block) {
            let mut uses = program.uses(step);
            while let [used, rest @ ..] = uses {
                usage.count(used.register);
                uses = rest;
            }
        }
    }
    let used = usage.extras(program.code.id);
    let extras = ExtraSgprs {
        vcc: used.vcc || reserved.vcc,
        flat_scratch: used.flat_scratch || reserved.flat_scratch,
        xnack: used.xnack || reserved.xnack,
    };
    let most_sgprs = Header::max_sgprs(target);
    // From gfx90a on the AGPRs are the end of one file, which VGPRs may fill if no AGPR is used.
    let shares = target.is(TargetSet::CDNA2_UP) && usage.agprs == 0 && header.agprs > 0;
    let vgprs = if shares {
        header.allocated_vgprs(target).saturating_add(header.agprs).min(256)
    } else {
        header.vgprs
    };
    for (bank, what, needed, declared, most, extra) in [
        (Bank::Sgpr, "SGPRs", usage.sgprs, header.sgprs, most_sgprs, extras.count(target)),
        (Bank::Vgpr, "VGPRs", usage.vgprs, vgprs, 256, 0),
        (Bank::Agpr, "AGPRs", usage.agprs, header.agprs, 256, 0),
    ] {
        let free = declared.min(most).saturating_sub(extra);
        if needed <= free {
            continue;
        }
        let past = |step| {
            let mut registers = program.uses(step).iter().map(|used| used.register);
            Some((
                step,
                registers.find(|register| register.bank() == bank && register.end() > free)?,
            ))
        };
        let Some((step, register)) = steps().filter_map(past).min_by_key(|(step, _)| step.offset)
        else {
            continue;
        };
        let limit = match declared > most {
            true => format!("the target's limit of {most} {what}"),
            false => format!("the header's {declared} {what}"),
        };
        let taken = match extra {
            0 => String::new(),
            _ => format!(", of which the last {extra} are for {}", names(extras, target)),
        };
        let help = match (needed + extra, extra) {
            (total, _) if total > most => format!("use {} fewer {what}", total - most),
            (total, 0) => format!("declare {total} {what}, or use lower registers"),
            (total, _) => format!(
                "declare {total} {what} ({needed} without the extras), or use lower registers"
            ),
        };
        let message = format!("`{register}` lies past {limit}{taken}");
        findings.push(Finding::new(Rule::RegisterBudget, what, step.offset, message).help(help));
    }
}

/// The extras, with those that only lie between the ones in use.
fn names(extras: ExtraSgprs, target: Target) -> &'static str {
    match extras.count(target) {
        2 => "vcc",
        4 if target.is(TargetSet::GFX7) => "vcc and flat_scratch",
        4 => "vcc and xnack_mask",
        _ => "vcc, xnack_mask and flat_scratch",
    }
}
