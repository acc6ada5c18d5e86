//! Floating-point formats, and arithmetic whose every bit is the same on every host.
//!
//! A value of any format is carried as the `f64` that equals it.

pub(crate) mod elementary;
mod format;
mod unrounded;

pub(crate) use format::{Format, half_to_single, single_to_half};
pub(crate) use unrounded::{Rounding, Unrounded};

/// 2 to the power `exponent`, which must be that of a normal double.
#[inline(always)]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits((exponent.wrapping_add(1023) as u64) << 52)
}

/// Zero with the sign of `x` if it is denormal, else `x`.
#[inline(always)]
pub(crate) fn flush(x: f32) -> f32 {
    let bits = x.to_bits();
    f32::from_bits(if bits & 0x7f80_0000 == 0 { bits & 0x8000_0000 } else { bits })
}
