//! What a kernel takes of a compute unit, and how many of its waves fit.

use std::fmt;

use gcn_isa::{Target, TargetSet};

use crate::Header;

const SIMDS: u32 = 4;
const LDS_PER_UNIT: u32 = 64 << 10;
/// A workgroup of several waves needs one of these.
const BARRIERS: u32 = 16;

/// What a kernel takes of the hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// SGPRs, with VCC and the other extras.
    pub sgprs: u32,
    /// VGPRs.
    pub vgprs: u32,
    /// AGPRs.
    pub agprs: u32,
    /// Bytes of LDS per workgroup, without what a launch adds.
    pub lds: u32,
    /// Bytes of GDS per dispatch.
    pub gds: u32,
    /// Bytes of scratch per work-item.
    pub scratch: u32,
    /// The waves that a SIMD can hold at once.
    pub occupancy: u32,
    /// What keeps `occupancy` from being higher.
    pub limited_by: Limit,
}

/// What limits the occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Nothing: the SIMD is full.
    Hardware,
    /// The VGPRs and AGPRs.
    Vgprs,
    /// The SGPRs.
    Sgprs,
    /// The LDS.
    Lds,
    /// The size of a workgroup, since only whole ones fit.
    WorkgroupSize,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hardware => "the hardware",
            Self::Vgprs => "VGPRs",
            Self::Sgprs => "SGPRs",
            Self::Lds => "LDS",
            Self::WorkgroupSize => "the workgroup size",
        })
    }
}

impl Resources {
    /// The resources of a kernel that is launched with `workgroup` work-items in a workgroup.
    #[doc(hidden)]
    pub fn new(target: Target, header: &Header, workgroup: u32) -> Self {
        let limits =
            [Limit::Hardware, Limit::Vgprs, Limit::Sgprs, Limit::WorkgroupSize, Limit::Lds];
        let waves = |limit: &Limit| limit.waves(target, header, workgroup);
        let limited_by = limits.into_iter().min_by_key(waves).unwrap_or(Limit::Hardware);
        Self {
            sgprs: header.sgprs.into(),
            vgprs: header.vgprs.into(),
            agprs: header.agprs.into(),
            lds: header.lds,
            gds: header.gds,
            scratch: header.scratch,
            occupancy: waves(&limited_by),
            limited_by,
        }
    }

    /// For generated code: the counts from `sgprs` to `occupancy`, in the order of the fields.
    #[doc(hidden)]
    pub const fn from_parts(counts: [u32; 7], limited_by: Limit) -> Self {
        let [sgprs, vgprs, agprs, lds, gds, scratch, occupancy] = counts;
        Self { sgprs, vgprs, agprs, lds, gds, scratch, occupancy, limited_by }
    }
}

impl Limit {
    /// The waves per SIMD that this limit alone allows.
    #[doc(hidden)]
    pub fn waves(self, target: Target, header: &Header, workgroup: u32) -> u32 {
        let most = if target.is(TargetSet::CDNA2_UP) { 8 } else { 10 };
        let per_group = workgroup.div_ceil(64).max(1);
        let of_groups = |groups: u32| groups.saturating_mul(per_group).div_ceil(SIMDS);
        let waves = match self {
            Self::Hardware => most,
            Self::Vgprs => vector_file(target) / u32::from(header.vector_file(target)),
            Self::Sgprs if target.is(TargetSet::SGPR_INIT_BUG) => scalar_file(target) / 96,
            Self::Sgprs if target.is(TargetSet::GFX6_7) => {
                scalar_file(target) / u32::from(header.allocated_sgprs(target))
            }
            Self::Sgprs => scalar_file(target) / u32::from(header.sgprs.max(1)),
            Self::Lds if header.lds == 0 => most,
            Self::Lds => {
                let granule = Header::lds_granule(target);
                of_groups(LDS_PER_UNIT / granule / header.lds.div_ceil(granule))
            }
            Self::WorkgroupSize if per_group == 1 => most,
            Self::WorkgroupSize => of_groups((most * SIMDS / per_group).min(BARRIERS)),
        };
        waves.min(most)
    }

    /// The most registers, or bytes of LDS, with which `waves` fit on a SIMD. For VGPRs on gfx90a
    /// and later, that counts the AGPRs too.
    #[doc(hidden)]
    pub fn budget(self, target: Target, waves: u32, workgroup: u32) -> Option<u32> {
        let waves = waves.clamp(1, 64);
        let round_down = |amount: u32, granule: u32| amount / granule * granule;
        match self {
            Self::Vgprs => {
                Some(round_down(vector_file(target) / waves, Header::vector_granule(target).into()))
            }
            Self::Sgprs => {
                let granule = if target.is(TargetSet::GFX6_7) { 8 } else { 1 };
                Some(round_down(scalar_file(target) / waves, granule))
            }
            Self::Lds => {
                let groups = ((waves - 1) * SIMDS + 1).div_ceil(workgroup.div_ceil(64).max(1));
                Some(round_down(LDS_PER_UNIT / groups, Header::lds_granule(target)))
            }
            Self::Hardware | Self::WorkgroupSize => None,
        }
    }
}

fn vector_file(target: Target) -> u32 {
    if target.is(TargetSet::CDNA2_UP) { 512 } else { 256 }
}

fn scalar_file(target: Target) -> u32 {
    if target.is(TargetSet::GFX6_7) { 512 } else { 800 }
}
