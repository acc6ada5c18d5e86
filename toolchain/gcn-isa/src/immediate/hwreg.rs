//! The operand of `s_getreg_b32` and `s_setreg_b32`.

use std::fmt;

use crate::{Target, TargetSet};

/// Some bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hwreg {
    /// Which register, below 64.
    pub id: u8,
    /// The first bit, below 32.
    pub offset: u8,
    /// How many bits, from 1 to 32.
    pub size: u8,
}

impl Hwreg {
    /// The id of the float mode, and of GPR indexing and VSKIP.
    pub const MODE: u8 = 1;
    /// The id of the wave's status.
    pub const STATUS: u8 = 2;
    /// The id of the trap status.
    pub const TRAPSTS: u8 = 3;
    /// The id of the wave's place on the chip.
    pub const HW_ID: u8 = 4;
    /// The id of the wave's register allocation.
    pub const GPR_ALLOC: u8 = 5;
    /// The id of the workgroup's LDS allocation.
    pub const LDS_ALLOC: u8 = 6;
    /// The id of the flat apertures.
    pub const SH_MEM_BASES: u8 = 15;

    /// Each register's name, id and targets.
    pub const NAMES: &[(&str, u8, TargetSet)] = &[
        ("HW_REG_MODE", Self::MODE, TargetSet::ALL),
        ("HW_REG_STATUS", Self::STATUS, TargetSet::ALL),
        ("HW_REG_TRAPSTS", Self::TRAPSTS, TargetSet::ALL),
        ("HW_REG_HW_ID", Self::HW_ID, TargetSet::ALL),
        ("HW_REG_GPR_ALLOC", Self::GPR_ALLOC, TargetSet::ALL),
        ("HW_REG_LDS_ALLOC", Self::LDS_ALLOC, TargetSet::ALL),
        ("HW_REG_IB_STS", 7, TargetSet::ALL),
        ("HW_REG_SH_MEM_BASES", Self::SH_MEM_BASES, TargetSet::GFX9),
        ("HW_REG_TBA_LO", 16, TargetSet::GFX9),
        ("HW_REG_TBA_HI", 17, TargetSet::GFX9),
        ("HW_REG_TMA_LO", 18, TargetSet::GFX9),
        ("HW_REG_TMA_HI", 19, TargetSet::GFX9),
        ("HW_REG_XCC_ID", 20, TargetSet::GFX942),
        ("HW_REG_SQ_PERF_SNAPSHOT_DATA", 21, TargetSet::GFX942),
        ("HW_REG_SQ_PERF_SNAPSHOT_DATA1", 22, TargetSet::GFX942),
        ("HW_REG_SQ_PERF_SNAPSHOT_PC_LO", 23, TargetSet::GFX942),
        ("HW_REG_SQ_PERF_SNAPSHOT_PC_HI", 24, TargetSet::GFX942),
    ];

    /// Reads an immediate.
    pub const fn from_bits(bits: u32) -> Hwreg {
        Hwreg {
            id: bits as u8 & 63,
            offset: (bits >> 6) as u8 & 31,
            size: (bits >> 11 & 31) as u8 + 1,
        }
    }

    /// The immediate.
    pub const fn bits(self) -> u32 {
        self.id as u32 | (self.offset as u32) << 6 | (self.size as u32 - 1) << 11
    }

    pub(crate) fn print(self, target: Target, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMES.iter().find(|(_, id, targets)| *id == self.id && target.is(*targets)) {
            Some((name, ..)) => write!(f, "hwreg({name}")?,
            None => write!(f, "hwreg({}", self.id)?,
        }
        if (self.offset, self.size) != (0, 32) {
            write!(f, ", {}, {}", self.offset, self.size)?;
        }
        f.write_str(")")
    }
}
