//! How floats of 8 to 64 bits are laid out.

use gcn_isa::OperandType;

use super::{Rounding, Unrounded, power_of_two};

/// A binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub(crate) fraction_bits: u32,
    exponent_bits: u32,
    pub(crate) bias: i32,
}

impl Format {
    /// gfx942's E4M3. Like [`Self::BF8`] it has no infinity, and -0 is its one NaN.
    pub(crate) const FP8: Format = Format { fraction_bits: 3, exponent_bits: 4, bias: 8 };
    /// gfx942's E5M2.
    pub(crate) const BF8: Format = Format { fraction_bits: 2, exponent_bits: 5, bias: 16 };
    pub(crate) const HALF: Format = Format::ieee(5, 10);
    pub(crate) const SINGLE: Format = Format::ieee(8, 23);
    pub(crate) const DOUBLE: Format = Format::ieee(11, 52);

    const fn ieee(exponent_bits: u32, fraction_bits: u32) -> Format {
        Format { fraction_bits, exponent_bits, bias: (1 << (exponent_bits - 1)) - 1 }
    }

    /// The format of an operand that is one float.
    pub(crate) fn of(ty: OperandType) -> Option<Format> {
        match ty {
            OperandType::F16 => Some(Format::HALF),
            OperandType::F32 => Some(Format::SINGLE),
            OperandType::F64 => Some(Format::DOUBLE),
            _ => None,
        }
    }

    pub(crate) const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    pub(crate) const fn infinity(self) -> u64 {
        self.sign() - self.smallest_normal()
    }

    /// The bits of the largest finite value.
    pub(crate) const fn largest(self) -> u64 {
        self.infinity() - 1
    }

    pub(crate) const fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub(crate) const fn one(self) -> u64 {
        (self.bias as u64) << self.fraction_bits
    }

    /// The bit that makes a NaN quiet.
    pub(crate) const fn quiet(self) -> u64 {
        self.smallest_normal() / 2
    }

    /// What an invalid operation gives.
    pub(crate) const fn default_nan(self) -> u64 {
        self.sign() | self.infinity() | self.quiet()
    }

    pub(crate) const fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    pub(crate) const fn biased_exponent(self, bits: u64) -> i32 {
        (self.magnitude(bits) >> self.fraction_bits) as i32
    }

    pub(crate) const fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    pub(crate) const fn is_signalling(self, bits: u64) -> bool {
        self.is_nan(bits) && bits & self.quiet() == 0
    }

    pub(crate) const fn flush(self, bits: u64) -> u64 {
        if self.biased_exponent(bits) == 0 { bits & self.sign() } else { bits }
    }

    /// The quiet NaN of format `to` with the sign and the leading payload of this one.
    pub(crate) const fn convert_nan(self, bits: u64, to: Format) -> u64 {
        let payload = bits << (64 - self.fraction_bits) >> (64 - to.fraction_bits);
        to.with_sign(to.infinity() | to.quiet() | payload, bits & self.sign() != 0)
    }

    pub(crate) const fn with_sign(self, magnitude: u64, negative: bool) -> u64 {
        if negative { magnitude | self.sign() } else { magnitude }
    }

    /// The value of a half, a float or a double. A NaN's payload is not to be relied on.
    #[inline]
    pub(crate) fn value(self, bits: u64) -> f64 {
        match self {
            Format::HALF => half_to_single(bits as u32).into(),
            Format::SINGLE => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The half, float or double for `value`, which is no NaN.
    pub(crate) fn round(self, value: f64, rounding: Rounding) -> u64 {
        match (self, rounding) {
            (Format::DOUBLE, _) => value.to_bits(),
            (Format::SINGLE, Rounding::Nearest) => (value as f32).to_bits().into(),
            _ if value.is_infinite() => self.with_sign(self.infinity(), value < 0.0),
            _ => Unrounded::from(value).round(self, rounding),
        }
    }

    /// The value of an 8-bit float.
    #[inline(always)]
    pub(crate) fn byte_value(self, byte: u32) -> f32 {
        let magnitude = widen(byte & 0x7f, self);
        match byte & 0xff {
            0x80 => f32::from_bits(Format::SINGLE.default_nan() as u32),
            _ => f32::from_bits(magnitude.to_bits() | (byte & 0x80) << 24),
        }
    }

    /// The 8-bit float for `value`. Too large a one gives NaN, or the largest if it `saturates`.
    pub(crate) fn round_to_byte(self, value: f64, rounding: Rounding, saturates: bool) -> u64 {
        if value.is_nan() {
            return self.sign();
        }
        match Unrounded::from(value.clamp(f64::MIN, f64::MAX)).round_magnitude(self, rounding) {
            0 => 0,
            magnitude if magnitude >= self.sign() && !saturates => self.sign(),
            magnitude => self.with_sign(magnitude.min(self.sign() - 1), value < 0.0),
        }
    }
}

/// The value of a finite magnitude of a narrow format, found without denormal arithmetic, which
/// some hosts are slow at.
#[inline(always)]
fn widen(magnitude: u32, format: Format) -> f32 {
    let Format { fraction_bits, bias, .. } = format;
    if magnitude >> fraction_bits == 0 {
        magnitude as i32 as f32 * power_of_two(1 - bias - fraction_bits as i32) as f32
    } else {
        f32::from_bits((magnitude << (23 - fraction_bits)) + (((127 - bias) as u32) << 23))
    }
}

/// The float that equals the half in the low 16 bits. It vectorises.
#[inline(always)]
pub(crate) fn half_to_single(bits: u32) -> f32 {
    let magnitude = bits & 0x7fff;
    let special = if magnitude >= 0x7c00 { 0x7f80_0000 } else { 0 };
    f32::from_bits(widen(magnitude, Format::HALF).to_bits() | special | (bits & 0x8000) << 16)
}

/// The half nearest to `x`. A NaN becomes quiet. It vectorises.
#[inline(always)]
pub(crate) fn single_to_half(x: f32) -> u32 {
    const SMALLEST_NORMAL: u32 = 113 << 23;
    let magnitude = x.abs().to_bits();
    let half = if magnitude < SMALLEST_NORMAL {
        // The last place of 0.5 is that of a denormal half, so the sum does the rounding.
        (x.abs() + 0.5).to_bits().wrapping_sub(0.5f32.to_bits())
    } else if x.is_nan() {
        magnitude >> 13 & 0x1ff | 0x7e00
    } else {
        let rounded = magnitude + 0xfff + (magnitude >> 13 & 1);
        ((rounded - (112 << 23)) >> 13).min(0x7c00)
    };
    half | x.to_bits() >> 16 & 0x8000
}
