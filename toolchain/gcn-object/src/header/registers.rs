//! How register counts are rounded, and `COMPUTE_PGM_RSRC1` to `3`, which hold them.

use gcn_isa::{Target, TargetSet};

use crate::{Axis, FloatMode, Header};

/// The special registers that live at the end of a wave's SGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExtraSgprs {
    /// The code uses VCC.
    pub vcc: bool,
    /// The code uses FLAT_SCRATCH.
    pub flat_scratch: bool,
    /// XNACK may be on.
    pub xnack: bool,
}

impl ExtraSgprs {
    /// How many SGPRs they take. Each has a fixed place, so the lowest one decides.
    pub const fn count(self, target: Target) -> u16 {
        let later = target.is(TargetSet::GFX8_9);
        if target.is(TargetSet::GFX942) || self.flat_scratch && later {
            6
        } else if self.flat_scratch && target.is(TargetSet::GFX7) || self.xnack && later {
            4
        } else if self.vcc {
            2
        } else {
            0
        }
    }
}

/// The bits of the three registers that the fields of [`Header`] cover.
const COVERED: [u32; 3] = [0x04af_f3ff, 0x00ff_9fbf, 0x3f];

impl Header {
    /// The most SGPRs that a header can declare, extras included.
    pub const fn max_sgprs(target: Target) -> u16 {
        if target.is(TargetSet::SGPR_INIT_BUG) {
            96
        } else if target.is(TargetSet::GFX6_7) {
            104
        } else {
            112
        }
    }

    /// The SGPRs that a wave gets, extras included.
    pub fn allocated_sgprs(&self, target: Target) -> u16 {
        if target.is(TargetSet::SGPR_INIT_BUG) { 96 } else { round_up(self.sgprs, 8) }
    }

    /// The VGPRs that a wave can address.
    pub fn allocated_vgprs(&self, target: Target) -> u16 {
        let shared = if target.is(TargetSet::GFX908) { self.agprs } else { 0 };
        round_up(self.vgprs.max(shared), 4)
    }

    /// The AGPRs that a wave can address.
    pub fn allocated_agprs(&self, target: Target) -> u16 {
        if target.is(TargetSet::GFX908) {
            self.allocated_vgprs(target)
        } else {
            self.vector_file(target) - self.allocated_vgprs(target)
        }
    }

    /// What a wave takes of the file of vector registers. From gfx90a on, its AGPRs lie in that
    /// file too, from `accum_offset`, which is [`Header::allocated_vgprs`].
    pub fn vector_file(&self, target: Target) -> u16 {
        let vgprs = self.allocated_vgprs(target);
        let agprs = if target.is(TargetSet::CDNA2_UP) { self.agprs } else { 0 };
        round_up(vgprs.saturating_add(agprs), Self::vector_granule(target))
    }

    /// The unit in which vector registers are allocated.
    pub const fn vector_granule(target: Target) -> u16 {
        if target.is(TargetSet::CDNA2_UP) { 8 } else { 4 }
    }

    /// `COMPUTE_PGM_RSRC1` to `3`. The LDS field is zero, since most drivers fill it in.
    pub(crate) fn program_resources(&self, target: Target) -> [u32; 3] {
        let blocks = |count: u16, granule: u16| u32::from(count / granule - 1);
        let mode = self.float_mode;
        let first = blocks(self.vector_file(target), Self::vector_granule(target))
            | blocks(self.allocated_sgprs(target), 8) << 6
            | (mode.register() & 0xff) << 12
            | u32::from(mode.dx10_clamp) << 21
            | u32::from(mode.ieee) << 23
            | u32::from(mode.fp16_overflow) << 26;
        let [x, y, z] = self.group_ids.map(u32::from);
        let second = u32::from(self.scratch_offset)
            | u32::from(self.first_system_sgpr()) << 1
            | (x << 7 | y << 8 | z << 9)
            | u32::from(self.group_info) << 10
            | (self.last_local_id as u32) << 11;
        let unified = target.is(TargetSet::CDNA2_UP);
        let third = if unified { blocks(self.allocated_vgprs(target), 4) } else { 0 };
        let other = self.other_bits;
        [first | other[0], second | other[1], third | other[2]]
    }

    /// The LDS field of `COMPUTE_PGM_RSRC2`, for the drivers that read it.
    pub fn lds_field(&self, target: Target) -> u32 {
        self.lds.div_ceil(Self::lds_granule(target)) << 15
    }

    /// All that the three registers say.
    pub fn from_program_resources(target: Target, registers: [u32; 3]) -> Self {
        let [first, second, third] = registers;
        let bit = |register: u32, index: u32| register >> index & 1;
        let file = ((first & 0x3f) as u16 + 1) * Self::vector_granule(target);
        let (vgprs, agprs) = if target.is(TargetSet::CDNA2_UP) {
            let accum_offset = (((third & 0x3f) as u16 + 1) * 4).min(file);
            (accum_offset, (file - accum_offset).min(256))
        } else {
            (file, if target.is(TargetSet::GFX908) { file } else { 0 })
        };
        let mode =
            first >> 12 & 0xff | bit(first, 21) << 8 | bit(first, 23) << 9 | bit(first, 26) << 23;
        Self {
            sgprs: ((first >> 6 & 0xf) as u16 + 1) * 8,
            vgprs,
            agprs,
            lds: (second >> 15 & 0x1ff) * Self::lds_granule(target),
            user_sgpr_count: Some((second >> 1 & 0x1f) as u8),
            group_ids: [7, 8, 9].map(|index| bit(second, index) != 0),
            group_info: bit(second, 10) != 0,
            scratch_offset: bit(second, 0) != 0,
            last_local_id: Axis::ALL[(second as usize >> 11 & 3).min(2)],
            float_mode: FloatMode::from_register(mode),
            other_bits: [0, 1, 2].map(|index| registers[index] & !COVERED[index]),
            ..Self::default()
        }
    }

    /// Takes the exact counts that a file gives beside the registers, where they round to the same.
    pub(crate) fn refine_counts(&mut self, target: Target, sgprs: u16, vgprs: u16, agprs: u16) {
        if sgprs != 0 && round_up(sgprs, 8) == self.sgprs {
            self.sgprs = sgprs;
        }
        let exact = Self { vgprs, agprs, ..Self::default() };
        let allocated =
            |header: &Self| (header.allocated_vgprs(target), header.vector_file(target));
        let has_agprs = agprs == 0 || target.is(TargetSet::CDNA);
        if vgprs != 0 && has_agprs && allocated(&exact) == allocated(self) {
            (self.vgprs, self.agprs) = (vgprs, agprs);
        }
    }
}

/// At least one granule is always allocated.
fn round_up(count: u16, granule: u16) -> u16 {
    count.clamp(1, 1 << 15).next_multiple_of(granule)
}
