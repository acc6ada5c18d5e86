//! Sub-dword addressing.

use crate::{Encoding, Field, Instruction};

/// The part of a register that an SDWA operand uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "these are the manuals' names")]
pub enum SdwaSelect {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    Dword,
}

impl SdwaSelect {
    /// The names, from 0 on.
    pub const NAMES: &[&str] =
        &["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];

    const fn from_bits(bits: u32) -> SdwaSelect {
        match bits {
            0 => Self::Byte0,
            1 => Self::Byte1,
            2 => Self::Byte2,
            3 => Self::Byte3,
            4 => Self::Word0,
            5 => Self::Word1,
            _ => Self::Dword,
        }
    }

    /// The number of the part's lowest bit, and how many bits it has.
    pub const fn shift_and_width(self) -> (u32, u32) {
        match self {
            Self::Dword => (0, 32),
            Self::Word0 => (0, 16),
            Self::Word1 => (16, 16),
            byte => (8 * byte as u32, 8),
        }
    }
}

/// What becomes of the destination's other bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SdwaUnused {
    /// They are cleared.
    Pad,
    /// Those above get the sign, and those below are cleared.
    Sext,
    /// They stay.
    Preserve,
}

impl SdwaUnused {
    /// The names, from 0 on.
    pub const NAMES: &[&str] = &["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
}

/// The selections of an SDWA instruction. [`Field::Sext`] says which sources are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sdwa {
    /// The part of the destination that is written. For a compare it is `Dword`.
    pub dst: SdwaSelect,
    /// What becomes of the rest.
    pub unused: SdwaUnused,
    /// The parts of the two sources that are read.
    pub src: [SdwaSelect; 2],
}

impl Instruction {
    /// The selections, if the format is SDWA.
    pub fn sdwa(&self) -> Option<Sdwa> {
        let select = |field| match self.locate(field) {
            Some(_) => SdwaSelect::from_bits(self.field(field)),
            None => SdwaSelect::Dword,
        };
        matches!(self.encoding(), Encoding::Sdwa).then(|| Sdwa {
            dst: select(Field::DstSel),
            unused: match self.field(Field::DstUnused) {
                0 => SdwaUnused::Pad,
                1 => SdwaUnused::Sext,
                _ => SdwaUnused::Preserve,
            },
            src: [select(Field::Src0Sel), select(Field::Src1Sel)],
        })
    }
}
