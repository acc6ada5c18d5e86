//! `occupancy`: what a kernel must give up for more of its waves to fit.

use gcn_isa::{Target, TargetSet};
use gcn_object::{Kernel, Limit};

use crate::{Finding, Rule};

/// The finding, if fewer than `wanted` waves fit on a SIMD. It belongs to the header, so its
/// offset means nothing.
pub fn occupancy(target: Target, kernel: &Kernel, wanted: u32) -> Option<Finding> {
    let resources = kernel.resources(target);
    if resources.occupancy >= wanted {
        return None;
    }
    let (header, workgroup) = (&kernel.header, kernel.max_workgroup);
    let waves = |limit: Limit| limit.waves(target, header, workgroup);
    let remedy = |limit: Limit| {
        let budget = limit.budget(target, wanted, workgroup).unwrap_or(0);
        let give_up = |used: u32, what| {
            format!("give up {} of the {used} {what}", used.saturating_sub(budget).max(1))
        };
        match limit {
            Limit::Vgprs if header.agprs > 0 && target.is(TargetSet::CDNA2_UP) => {
                let used = header.allocated_vgprs(target).saturating_add(header.agprs);
                give_up(used.into(), "VGPRs and AGPRs")
            }
            Limit::Vgprs if header.agprs > header.vgprs => give_up(resources.agprs, "AGPRs"),
            Limit::Vgprs => give_up(resources.vgprs, "VGPRs"),
            Limit::Sgprs if target.is(TargetSet::SGPR_INIT_BUG) => {
                "leave this target out, since it always takes 96 SGPRs".to_owned()
            }
            Limit::Sgprs => give_up(resources.sgprs, "SGPRs"),
            Limit::Lds => give_up(resources.lds, "bytes of LDS"),
            _ => format!("choose another workgroup size than {workgroup}"),
        }
    };
    let most = waves(Limit::Hardware);
    let help = if wanted > most {
        format!("a SIMD holds at most {most} waves; lower `occupancy`")
    } else {
        let limits = [Limit::Vgprs, Limit::Sgprs, Limit::Lds, Limit::WorkgroupSize];
        let missed = limits.into_iter().filter(|&limit| waves(limit) < wanted);
        missed.map(remedy).collect::<Vec<_>>().join(", and ")
    };
    let message = format!(
        "the header asks for {wanted} waves per SIMD, but the kernel reaches {}, limited by {}",
        resources.occupancy, resources.limited_by
    );
    Some(Finding::new(Rule::Occupancy, "occupancy", 0, message).help(help))
}
