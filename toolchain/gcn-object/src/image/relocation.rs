//! References from one place in an image to another.

use crate::error::{ensure, error};
use crate::{Location, Result};

/// How a reference is computed and stored. As an integer, its `R_AMDGPU_*` number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// `@abs32@lo`.
    Abs32Lo = 1,
    /// `@abs32@hi`.
    Abs32Hi = 2,
    /// An address of 64 bits.
    Abs64 = 3,
    /// A distance that fits 32 bits.
    Rel32 = 4,
    /// A distance of 64 bits.
    Rel64 = 5,
    /// An address that fits 32 bits.
    Abs32 = 6,
    /// `@gotpcrel`: the distance to a slot that holds the address.
    GotPcRel = 7,
    /// `@gotpcrel32@lo`.
    GotPcRel32Lo = 8,
    /// `@gotpcrel32@hi`.
    GotPcRel32Hi = 9,
    /// `@rel32@lo`.
    Rel32Lo = 10,
    /// `@rel32@hi`.
    Rel32Hi = 11,
    /// A branch: the distance from the next instruction, in dwords.
    Rel16 = 14,
}

impl RelocationKind {
    pub(crate) fn from_number(number: u32) -> Option<Self> {
        use RelocationKind::*;
        let absolute = [Abs32Lo, Abs32Hi, Abs64, Abs32];
        let relative =
            [Rel32, Rel64, Rel32Lo, Rel32Hi, Rel16, GotPcRel, GotPcRel32Lo, GotPcRel32Hi];
        absolute.into_iter().chain(relative).find(|&kind| kind as u32 == number)
    }

    /// The bytes that the value takes.
    pub const fn size(self) -> usize {
        match self {
            Self::Abs64 | Self::Rel64 => 8,
            Self::Rel16 => 2,
            _ => 4,
        }
    }

    /// Whether the value depends on where the image is loaded.
    pub const fn is_absolute(self) -> bool {
        matches!(self, Self::Abs32Lo | Self::Abs32Hi | Self::Abs64 | Self::Abs32)
    }
}

/// A reference to `target + addend`, to be stored at `place`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// The first byte of the value.
    pub place: Location,
    /// How the value is computed and stored.
    pub kind: RelocationKind,
    /// The symbol's location.
    pub target: Location,
    /// What is added to it, or to the address of its slot.
    pub addend: i64,
}

impl Relocation {
    /// Stores the value at the start of `bytes`, given the addresses of the target and the place.
    pub(crate) fn apply(&self, target: u64, place: u64, bytes: &mut [u8]) -> Result<()> {
        use RelocationKind::*;
        let origin = if self.kind.is_absolute() { 0 } else { place };
        let value = target.wrapping_add_signed(self.addend).wrapping_sub(origin) as i64;
        let size = self.kind.size();
        let (value, fits) = match self.kind {
            Abs64 | Rel64 => (value, true),
            Abs32Lo | Rel32Lo | GotPcRel32Lo => (value, true),
            Abs32Hi | Rel32Hi | GotPcRel32Hi => (value >> 32, true),
            Abs32 => (value, u32::try_from(value).is_ok()),
            Rel32 | GotPcRel => (value, i32::try_from(value).is_ok()),
            Rel16 => ((value >> 2) - 1, i16::try_from((value >> 2) - 1).is_ok()),
        };
        ensure!(fits, "the reference at {place:#x} does not fit its {size} bytes");
        let bytes = bytes.get_mut(..size);
        let bytes = bytes.ok_or_else(|| error!("the reference at {place:#x} is cut off"))?;
        bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }
}
