//! Products and sums in integers, rounded once in any direction.

use super::Format;

/// A direction of rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    /// To the nearest value, and in a tie to the even one.
    Nearest,
    Up,
    Down,
    Zero,
}

/// The finite value `significand * 2^exponent`.
///
/// If a sum had too many bits, its lowest is set for those that were lost. That bit lies far
/// below any that a format keeps, so rounding gives what it would give for the true sum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unrounded {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl From<f64> for Unrounded {
    fn from(value: f64) -> Unrounded {
        let biased = Format::DOUBLE.biased_exponent(value.to_bits());
        let fraction = value.to_bits() & ((1 << 52) - 1);
        Unrounded {
            negative: value.is_sign_negative(),
            significand: (fraction | u64::from(biased != 0) << 52).into(),
            exponent: biased.max(1) - 1075,
        }
    }
}

impl Unrounded {
    /// `a * b + c`, all finite. The rounding decides only the sign of a sum that cancels.
    pub(crate) fn fused(a: f64, b: f64, c: f64, rounding: Rounding) -> Unrounded {
        let (a, b) = (Unrounded::from(a), Unrounded::from(b));
        let product = Unrounded {
            negative: a.negative != b.negative,
            significand: a.significand * b.significand,
            exponent: a.exponent + b.exponent,
        };
        product.normalised().plus(Unrounded::from(c).normalised(), rounding)
    }

    /// Moves the leading bit to bit 125, which leaves room for a carry. Zero sorts lowest.
    fn normalised(self) -> Unrounded {
        let shift = self.significand.leading_zeros() - 2;
        let exponent = if self.significand == 0 { -0x10000 } else { self.exponent - shift as i32 };
        Unrounded { significand: self.significand << shift, exponent, ..self }
    }

    fn plus(self, other: Unrounded, rounding: Rounding) -> Unrounded {
        let larger = (self.exponent, self.significand) >= (other.exponent, other.significand);
        let (large, small) = if larger { (self, other) } else { (other, self) };
        let aligned = shift_sticky(small.significand, (large.exponent - small.exponent) as u32);
        if large.negative == small.negative {
            return Unrounded { significand: large.significand + aligned, ..large };
        }
        let significand = large.significand - aligned;
        let negative = if significand == 0 { rounding == Rounding::Down } else { large.negative };
        Unrounded { negative, significand, ..large }
    }

    /// The value times 2 to the power `exponent`.
    pub(crate) fn scaled(self, exponent: i32) -> Unrounded {
        Unrounded { exponent: self.exponent + exponent.clamp(-0x2000, 0x2000), ..self }
    }

    /// The power of two of the leading bit. The value must not be zero.
    pub(crate) fn leading_exponent(self) -> i32 {
        self.exponent + 127 - self.significand.leading_zeros() as i32
    }

    /// The bits of the half, float or double that this rounds to.
    pub(crate) fn round(self, format: Format, rounding: Rounding) -> u64 {
        let overflows = rounding == Rounding::Nearest || self.rounds_away(rounding);
        let limit = if overflows { format.infinity() } else { format.largest() };
        format.with_sign(self.round_magnitude(format, rounding).min(limit), self.negative)
    }

    fn rounds_away(self, rounding: Rounding) -> bool {
        rounding == if self.negative { Rounding::Down } else { Rounding::Up }
    }

    /// The bits without the sign, in an exponent field that is as wide as it needs to be.
    pub(super) fn round_magnitude(self, format: Format, rounding: Rounding) -> u64 {
        if self.significand == 0 {
            return 0;
        }
        let biased = (self.leading_exponent() + format.bias).max(1);
        let last_place = biased - format.bias - format.fraction_bits as i32;
        // Two more bits are kept: the half, and whether anything lies below it.
        let extended = match last_place - 2 - self.exponent {
            dropped @ 0.. => shift_sticky(self.significand, dropped as u32),
            missing => self.significand << -missing,
        } as u64;
        let (kept, rest) = (extended >> 2, extended & 3);
        let increment = match rounding {
            Rounding::Nearest => rest + (kept & 1) > 2,
            _ => rest != 0 && self.rounds_away(rounding),
        };
        ((biased.min(0x800) as u64 - 1) << format.fraction_bits) + kept + u64::from(increment)
    }
}

fn shift_sticky(value: u128, by: u32) -> u128 {
    let kept = value.unbounded_shr(by);
    kept | u128::from(kept.unbounded_shl(by) != value)
}
