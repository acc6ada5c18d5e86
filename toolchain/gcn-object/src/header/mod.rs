//! What a kernel asks of the hardware, and the structures in which formats record it.

mod fields;
mod float_mode;
mod index;
mod raw;
mod registers;
mod user_sgprs;

use gcn_isa::{Generation, Target, TargetSet};

pub use fields::HeaderField;
pub use float_mode::{Denormals, FloatMode, Rounding};
pub use raw::{HeaderKind, RawHeader};
pub use registers::ExtraSgprs;
pub use user_sgprs::{Preload, UserSgpr, UserSgprs};

use crate::error::ensure;
use crate::{Result, UserData};

/// A kernel's registers, memory and entry state, whatever the format.
///
/// The register counts of a header that was read are exact if the file has them, and else are
/// what the hardware allocates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// SGPRs, with the [`ExtraSgprs`].
    pub sgprs: u16,
    /// VGPRs, without AGPRs.
    pub vgprs: u16,
    /// AGPRs.
    pub agprs: u16,
    /// Bytes of LDS per workgroup, without what a launch adds.
    pub lds: u32,
    /// Bytes of GDS per dispatch.
    pub gds: u32,
    /// Bytes of scratch per work-item.
    pub scratch: u32,
    /// The stack may grow past `scratch`.
    pub dynamic_stack: bool,
    /// The values loaded from s0 on.
    pub user_sgprs: UserSgprs,
    /// The arguments loaded after `user_sgprs`.
    pub preload: Preload,
    /// What Catalyst loads in place of `user_sgprs`.
    pub user_data: Vec<UserData>,
    /// The SGPR of the first group id, if that does not directly follow the user SGPRs.
    pub user_sgpr_count: Option<u8>,
    /// Whether the workgroup's id in x, y and z is loaded.
    pub group_ids: [bool; 3],
    /// Whether the SGPR with the wave's place in its workgroup is loaded.
    pub group_info: bool,
    /// Whether the wave gets scratch memory and, before gfx942, an SGPR with its offset.
    pub scratch_offset: bool,
    /// The last axis whose work-item id is loaded.
    pub last_local_id: crate::Axis,
    /// The initial MODE register.
    pub float_mode: FloatMode,
    /// The bits of `COMPUTE_PGM_RSRC1` to `3` that no other field covers: priority, debugging,
    /// traps and exceptions.
    pub other_bits: [u32; 3],
}

impl Header {
    /// The most bytes of GDS.
    pub const MAX_GDS: u32 = 64 << 10;
    /// The most bytes of scratch per work-item.
    pub const MAX_SCRATCH: u32 = 131_056;

    /// AMD's user SGPRs, the ids in x and LLVM's float mode; no registers or memory.
    pub fn new(target: Target) -> Self {
        Self {
            user_sgprs: UserSgprs::standard(target),
            group_ids: [true, false, false],
            float_mode: FloatMode::LLVM,
            ..Self::default()
        }
    }

    /// The most bytes of LDS for one workgroup.
    pub const fn max_lds(target: Target) -> u32 {
        if matches!(target.generation(), Generation::Gfx6) { 32 << 10 } else { 64 << 10 }
    }

    /// The unit in which LDS is allocated, in bytes.
    pub const fn lds_granule(target: Target) -> u32 {
        if matches!(target.generation(), Generation::Gfx6) { 256 } else { 512 }
    }

    /// Explains what the target cannot provide.
    pub fn check(&self, target: Target) -> Result<()> {
        let gds = if target.is(TargetSet::CDNA2_UP) { 0 } else { Self::MAX_GDS };
        let agprs = if target.is(TargetSet::CDNA) { 256 } else { 0 };
        for (what, asked, most) in [
            ("SGPRs", self.sgprs.into(), Self::max_sgprs(target).into()),
            ("VGPRs", self.vgprs.into(), 256),
            ("AGPRs", self.agprs.into(), agprs),
            ("user SGPRs", self.first_system_sgpr().into(), 16),
            ("bytes of LDS", self.lds, Self::max_lds(target)),
            ("bytes of GDS", self.gds, gds),
            ("bytes of scratch per work-item", self.scratch, Self::MAX_SCRATCH),
        ] {
            ensure!(
                asked <= most,
                "the header asks for {asked} {what}, but {target} allows {most}"
            );
        }
        for user_sgpr in self.user_sgprs.iter() {
            ensure!(user_sgpr.exists_on(target), "{target} cannot load `{}`", user_sgpr.name());
        }
        ensure!(
            self.preload.dwords == 0 || target.is(TargetSet::CDNA2_UP),
            "{target} cannot preload arguments; {} can",
            TargetSet::CDNA2_UP
        );
        Ok(())
    }
}
