//! The format of a typed buffer instruction.

use std::fmt;

use crate::{Target, TargetSet};

/// How an element lies in memory, and how its components are converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferFormat {
    /// DFMT, below 16.
    pub data: u8,
    /// NFMT, below 8.
    pub number: u8,
}

impl BufferFormat {
    /// What an instruction has that names no format.
    pub const DEFAULT: BufferFormat = BufferFormat { data: 1, number: 0 };
    /// What every data format's name starts with.
    pub const DATA_PREFIX: &str = "BUF_DATA_FORMAT_";
    /// What every number format's name starts with.
    pub const NUMBER_PREFIX: &str = "BUF_NUM_FORMAT_";

    /// The data formats, from 0 on.
    #[rustfmt::skip]
    pub const DATA_NAMES: [&str; 16] = [
        "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2",
        "2_10_10_10", "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
    ];

    /// The number formats, from 0 on.
    pub const fn number_names(target: Target) -> [&'static str; 8] {
        let sixth = if target.is(TargetSet::GFX6_7) { "SNORM_OGL" } else { "RESERVED_6" };
        ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", sixth, "FLOAT"]
    }

    /// Reads the field.
    pub const fn from_bits(bits: u32) -> BufferFormat {
        BufferFormat { data: bits as u8 & 15, number: bits as u8 >> 4 & 7 }
    }

    /// The field.
    pub const fn bits(self) -> u32 {
        self.data as u32 | (self.number as u32) << 4
    }

    pub(crate) fn print(self, target: Target, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (data, number) = (Self::DATA_PREFIX, Self::NUMBER_PREFIX);
        let data_name = Self::DATA_NAMES[usize::from(self.data)];
        let number_name = Self::number_names(target)[usize::from(self.number)];
        match (self.data == Self::DEFAULT.data, self.number == Self::DEFAULT.number) {
            (_, true) => write!(f, "[{data}{data_name}]"),
            (true, false) => write!(f, "[{number}{number_name}]"),
            (false, false) => write!(f, "[{data}{data_name},{number}{number_name}]"),
        }
    }
}
