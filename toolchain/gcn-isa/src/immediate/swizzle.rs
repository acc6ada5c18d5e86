//! The offset of `ds_swizzle_b32`.

use std::fmt;

use crate::{Target, TargetSet};

/// Which lane each lane reads, within its half of the wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Swizzle {
    /// Two bits for each lane of four.
    QuadPerm(u8),
    /// The lane's own number, put through three 5-bit masks in turn.
    #[allow(missing_docs, reason = "they are named for what they do")]
    Bitmask { and: u8, or: u8, xor: u8 },
    /// The butterflies of an FFT, with a 5-bit mask. From gfx9 on.
    Fft(u8),
    /// A rotation. From gfx9 on.
    Rotate {
        /// Whether it goes to the right.
        right: bool,
        /// By how many lanes.
        amount: u8,
        /// The bits of the lane's number that stay.
        mask: u8,
    },
}

impl Swizzle {
    /// Reads the offset.
    pub const fn from_bits(target: Target, bits: u32) -> Swizzle {
        let (low, middle, high) =
            (bits as u8 & 31, (bits >> 5) as u8 & 31, (bits >> 10) as u8 & 31);
        match bits {
            ..0x8000 => Swizzle::Bitmask { and: low, or: middle, xor: high },
            0xe000.. if target.is(TargetSet::GFX9) => Swizzle::Fft(low),
            0xc000.. if target.is(TargetSet::GFX9) => {
                Swizzle::Rotate { right: high & 1 != 0, amount: middle, mask: low }
            }
            _ => Swizzle::QuadPerm(bits as u8),
        }
    }

    /// The offset.
    pub const fn bits(self) -> u32 {
        match self {
            Swizzle::QuadPerm(lanes) => 0x8000 | lanes as u32,
            Swizzle::Bitmask { and, or, xor } => and as u32 | (or as u32) << 5 | (xor as u32) << 10,
            Swizzle::Fft(mask) => 0xe000 | mask as u32,
            Swizzle::Rotate { right, amount, mask } => {
                0xc000 | (right as u32) << 10 | (amount as u32) << 5 | mask as u32
            }
        }
    }

    /// Prints the symbolic form where there is one that gives the same bits, else the number.
    pub(crate) fn print(bits: u32, target: Target, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Swizzle::from_bits(target, bits) {
            swizzle if swizzle.bits() != bits => write!(f, "{bits}"),
            Swizzle::QuadPerm(lanes) => {
                let [a, b, c, d] = [0, 2, 4, 6].map(|shift| lanes >> shift & 3);
                write!(f, "swizzle(QUAD_PERM,{a},{b},{c},{d})")
            }
            Swizzle::Fft(mask) => write!(f, "swizzle(FFT,{mask})"),
            Swizzle::Rotate { right, amount, mask: 0 } => {
                write!(f, "swizzle(ROTATE,{},{amount})", u8::from(right))
            }
            Swizzle::Bitmask { and: 31, or: 0, xor } if xor.is_power_of_two() => {
                write!(f, "swizzle(SWAP,{xor})")
            }
            Swizzle::Bitmask { and: 31, or: 0, xor } if xor > 0 && (xor + 1).is_power_of_two() => {
                write!(f, "swizzle(REVERSE,{})", xor + 1)
            }
            Swizzle::Bitmask { and, or, xor: 0 }
                if and < 31 && (32 - and).is_power_of_two() && or < 32 - and =>
            {
                write!(f, "swizzle(BROADCAST,{},{or})", 32 - and)
            }
            Swizzle::Bitmask { and, or, xor } if and & or == 0 && xor & !and == 0 => {
                let letter = |bit: u8| match (and >> bit & 1, (or | xor) >> bit & 1) {
                    (0, 0) => '0',
                    (0, _) => '1',
                    (_, 0) => 'p',
                    _ => 'i',
                };
                write!(
                    f,
                    "swizzle(BITMASK_PERM,\"{}\")",
                    (0..5).rev().map(letter).collect::<String>()
                )
            }
            _ => write!(f, "{bits}"),
        }
    }
}
