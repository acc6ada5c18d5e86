//! Places in an instruction for values that come later.

use std::ops::RangeInclusive;

use gcn_isa::Bits;

use super::{Deferred, Span};

/// A value that the front end must put in once it knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixup {
    pub(crate) deferred: Deferred,
    pub(crate) slot: Slot,
    pub(crate) place: Span,
}

/// A run of bits in an instruction, counted from the lowest bit of its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) shift: u8,
    pub(crate) width: u8,
    /// The smallest and the largest value that the instruction would read as written.
    pub(crate) min: i64,
    pub(crate) max: i64,
    /// It holds a branch's distance: see [`Slot::patch_branch`].
    pub(crate) is_branch: bool,
}

impl Slot {
    pub(super) fn field(bits: Bits, range: RangeInclusive<i64>) -> Slot {
        let (min, max) = range.into_inner();
        Slot { shift: bits.shift, width: bits.width, min, max, is_branch: false }
    }

    pub(super) fn literal(range: RangeInclusive<i64>) -> Slot {
        let (min, max) = range.into_inner();
        Slot { shift: 32, width: 32, min, max, is_branch: false }
    }

    /// Whether it is the dword after the instruction, which alone can take a relocation.
    pub(crate) fn is_literal(self) -> bool {
        self.width == 32
    }

    /// Writes `value` into the instruction at the start of `code`, or says why it does not fit.
    pub(crate) fn patch(self, code: &mut [u8], value: i128) -> Result<(), String> {
        if !(i128::from(self.min)..=i128::from(self.max)).contains(&value) {
            return Err(format!(
                "{value} does not fit here: the range is {} to {}",
                self.min, self.max
            ));
        }
        let mask = ((1u64 << self.width) - 1) << self.shift;
        let bits = (value as u64) << self.shift & mask;
        for (byte, (mask, bits)) in
            code.iter_mut().zip(mask.to_le_bytes().iter().zip(bits.to_le_bytes()))
        {
            *byte = *byte & !mask | bits;
        }
        Ok(())
    }

    /// Aims the branch at the start of `code` at the place `distance` bytes from that start.
    pub(crate) fn patch_branch(self, code: &mut [u8], distance: i64) -> Result<(), String> {
        if distance % 4 != 0 {
            return Err("the branch's target is not aligned to 4 bytes".to_owned());
        }
        match i16::try_from(distance / 4 - 1) {
            Ok(dwords) => self.patch(code, dwords.into()),
            Err(_) => Err(format!(
                "the target is {} bytes away, and a branch reaches 131072; jump with `s_setpc_b64`",
                distance.unsigned_abs()
            )),
        }
    }
}
