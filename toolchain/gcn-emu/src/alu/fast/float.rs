//! Float operations that round to nearest, without output modifiers.
//!
//! Each gives the same bits as its exact form, or declines. A NaN result always declines.
//! `v_div_fmas` is right only while VCC asks for no scaling.

use gcn_isa::{Opcode, op};

use super::{Provided, Unscaled, lanewise};
use crate::alu::{Kernel, Level};
use crate::float::{
    Format, Rounding, elementary, flush, half_to_single, power_of_two, single_to_half,
};
use crate::mode::Mode;

macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident { $($opcode:ident |$($source:ident: $ty:ty),*| $body:expr;)* })*) => {
        $($(#[$doc])* fn $name(level: Level, opcode: Opcode) -> Option<Kernel> {
            Some(match opcode {
                $(op::$opcode => lanewise!(level, |$($source: $ty),*| $body),)*
                _ => return None,
            })
        })*
    };
}

pub(in crate::alu) fn kernel(level: Level, opcode: Opcode, mode: Mode) -> Option<Kernel> {
    let nearest = |format| mode.rounding(format) == Rounding::Nearest;
    let flushes = |format| (mode.flushes_sources(format), mode.flushes_results(format));
    let single = match flushes(Format::SINGLE) {
        _ if !nearest(Format::SINGLE) => return None,
        (false, false) => single_with_denormals(level, opcode),
        (true, true) => single_flushed(level, opcode),
        _ => return None,
    };
    let plain = nearest(Format::DOUBLE) && flushes(Format::DOUBLE) == (false, false);
    let opcode = match opcode {
        op::v_div_fmas_f64 => op::v_fma_f64,
        op::v_div_fmas_f32 if single.is_none() => {
            return single_with_denormals(level, op::v_fma_f32);
        }
        other => other,
    };
    single
        .or_else(|| single_in_any_mode(level, opcode))
        .or_else(|| double_and_half(level, opcode).filter(|_| plain && !mode.saturates()))
}

/// `clamp` on a float, in the mode that turns NaN into 0.
pub(in crate::alu) fn clamp_kernel(level: Level) -> Kernel {
    lanewise!(level, |a: f32| if a > 0.0 { a.to_bits().min(1f32.to_bits()) } else { 0 })
}

operations! {
    fn single_with_denormals {
        v_add_f32 |a: f32, b: f32| a + b;
        v_sub_f32 |a: f32, b: f32| a - b;
        v_mul_f32 |a: f32, b: f32| a * b;
        v_fma_f32 |a: f32, b: f32, c: f32| a.mul_add(b, c);
        v_min_f32 |a: f32, b: f32| extreme(a, b, a < b, a.to_bits() | b.to_bits());
        v_max_f32 |a: f32, b: f32| extreme(a, b, a > b, a.to_bits() & b.to_bits());
        v_ldexp_f32 |a: f32, by: i32| scale(a, by);
    }

    fn single_flushed {
        v_add_f32 |a: f32, b: f32| flush(flush(a) + flush(b));
        v_sub_f32 |a: f32, b: f32| flush(flush(a) - flush(b));
        v_mul_f32 |a: f32, b: f32| flush(flush(a) * flush(b));
        v_fma_f32 |a: f32, b: f32, c: f32| flush(flush(a).mul_add(flush(b), flush(c)));
        v_mad_f32 |a: f32, b: f32, c: f32| flush(flush(flush(a) * flush(b)) + flush(c));
        v_min_f32 |a: f32, b: f32| extreme(a, b, a < b, a.to_bits() | b.to_bits()).flushed();
        v_max_f32 |a: f32, b: f32| extreme(a, b, a > b, a.to_bits() & b.to_bits()).flushed();
        v_ldexp_f32 |a: f32, by: i32| flush(scale(flush(a), by));
        v_div_fmas_f32 |a: f32, b: f32, c: f32| flush(a.mul_add(b, c));
        v_rcp_f32 |a: f32| flush(1.0 / flush(a));
        v_sqrt_f32 |a: f32| flush(a).sqrt();
        v_rsq_f32 |a: f32| (1.0 / f64::from(flush(a)).sqrt()) as f32;
        v_exp_f32 |a: f32| flush(elementary::exp2(a.into()) as f32);
        v_log_f32 |a: f32| Provided(elementary::log2(a.into()) as f32, a.is_normal() & (a > 0.0));
    }

    /// These decline denormals, unless flushing would make no difference.
    fn single_in_any_mode {
        v_med3_f32 |a: f32, b: f32, c: f32| {
            let [x, y, z] = [ordered(a.to_bits()), ordered(b.to_bits()), ordered(c.to_bits())];
            let median = ordered(x.min(y).max(x.max(y).min(z)) as u32);
            Provided(median as u32, is_ordinary(a) & is_ordinary(b) & is_ordinary(c))
        };
        v_cvt_f32_i32 |a: i32| (a as f32).to_bits();
        v_cvt_f32_u32 |a: u32| (a as f32).to_bits();
        v_cvt_i32_f32 |a: f32| truncate(a.into(), i32::MIN.into(), i32::MAX.into());
        v_cvt_u32_f32 |a: f32| truncate(a.into(), 0.0, u32::MAX.into());
        v_trunc_f32 |a: f32| a.trunc();
        v_rndne_f32 |a: f32| a.round_ties_even();
        v_floor_f32 |a: f32| Provided(a.floor(), is_ordinary(a));
        v_ceil_f32 |a: f32| Provided(a.ceil(), is_ordinary(a));
        v_fract_f32 |a: f32| Provided(a - a.floor(), is_ordinary(a) & (a - a.floor() < 1.0));
        v_sin_f32 |a: f32| Provided(elementary::sin(a.into()) as f32, is_ordinary(a) & (a.abs() <= 256.0));
        v_cos_f32 |a: f32| Provided(elementary::cos(a.into()) as f32, a.abs() <= 256.0);
        v_frexp_mant_f32 |a: f32| Provided(a.to_bits() & 0x807f_ffff | 0x3f00_0000, a.is_normal());
        v_frexp_exp_i32_f32 |a: f32| Provided((a.to_bits() >> 23 & 0xff).wrapping_sub(126), a.is_normal());
        v_div_scale_f32 |a: f32, divisor: f32, dividend: f32|
            Unscaled(a.to_bits(), is_ordinary(a) & is_moderate(divisor.into()) & is_moderate(dividend.into()));
        v_div_fixup_f32 |quotient: f32, divisor: f32, dividend: f32| Provided(
            quotient.copysign(divisor * dividend),
            quotient.is_normal() & is_moderate(divisor.into()) & is_moderate(dividend.into()),
        );
    }

    fn double_and_half {
        v_add_f64 |a: f64, b: f64| a + b;
        v_mul_f64 |a: f64, b: f64| a * b;
        v_fma_f64 |a: f64, b: f64, c: f64| a.mul_add(b, c);
        v_min_f64 |a: f64, b: f64| Provided(if a < b { a } else { b }, differ_or_match(a, b));
        v_max_f64 |a: f64, b: f64| Provided(if a > b { a } else { b }, differ_or_match(a, b));
        v_rcp_f64 |a: f64| 1.0 / a;
        v_rsq_f64 |a: f64| 1.0 / a.sqrt();
        v_rndne_f64 |a: f64| a.round_ties_even();
        v_floor_f64 |a: f64| a.floor();
        v_ldexp_f64 |a: f64, by: i32| Provided(a * power_of_two(by), (by.unsigned_abs() < 1023) & !a.is_nan());
        v_div_scale_f64 |a: f64, divisor: f64, dividend: f64|
            Unscaled(a.to_bits(), !a.is_nan() & is_moderate(divisor) & is_moderate(dividend));
        v_div_fixup_f64 |quotient: f64, divisor: f64, dividend: f64| Provided(
            quotient.copysign(divisor * dividend),
            quotient.is_finite() & is_moderate(divisor) & is_moderate(dividend),
        );
        v_cvt_f64_i32 |a: i32| f64::from(a).to_bits();
        v_cvt_f64_u32 |a: u32| f64::from(a).to_bits();
        v_cvt_i32_f64 |a: f64| truncate(a, i32::MIN.into(), i32::MAX.into());
        v_cvt_f64_f32 |a: f32| Provided(f64::from(a), is_ordinary(a));
        v_cvt_f32_f64 |a: f64| Provided(a as f32, is_ordinary(a as f32));

        v_cvt_f32_f16 |a: u32| half_to_single(a);
        v_cvt_f16_f32 |a: f32| half(a);
        v_pack_b32_f16 |a: u32, b: u32| a & 0xffff | b << 16;
        v_min_f16 |a: u32, b: u32| half_extreme(a, b, ordered(a << 16) < ordered(b << 16));
        v_max_f16 |a: u32, b: u32| half_extreme(a, b, ordered(a << 16) > ordered(b << 16));
        // A float has over twice the bits of a half, so rounding these twice does no harm.
        v_add_f16 |a: u32, b: u32| half(half_to_single(a) + half_to_single(b));
        v_sub_f16 |a: u32, b: u32| half(half_to_single(a) - half_to_single(b));
        v_mul_f16 |a: u32, b: u32| half(half_to_single(a) * half_to_single(b));
        v_fma_f16 |a: u32, b: u32, c: u32|
            half(sum_rounded_to_odd(half_to_single(a) * half_to_single(b), half_to_single(c)));
    }
}

impl Provided<f32> {
    #[inline(always)]
    fn flushed(self) -> Provided<f32> {
        Provided(flush(self.0), self.1)
    }
}

/// `a` if it `wins`, else `b`. Zeros are equal whatever their signs, so `tie` settles those.
#[inline(always)]
fn extreme(a: f32, b: f32, wins: bool, tie: u32) -> Provided<f32> {
    let other = if a == b { f32::from_bits(tie) } else { b };
    Provided(if wins { a } else { other }, !a.is_nan() & !b.is_nan())
}

/// An integer that orders as the float does, with -0 below +0. It is its own inverse.
#[inline(always)]
fn ordered(bits: u32) -> i32 {
    (bits ^ (bits as i32 >> 31) as u32 >> 1) as i32
}

#[inline(always)]
fn half_extreme(a: u32, b: u32, wins: bool) -> Provided<u32> {
    Provided((if wins { a } else { b }) & 0xffff, (a & 0x7fff).max(b & 0x7fff) <= 0x7c00)
}

/// Whether the two are neither NaN nor zeros of different signs.
#[inline(always)]
fn differ_or_match(a: f64, b: f64) -> bool {
    (a < b) | (a > b) | (a == b) & (a.to_bits() == b.to_bits())
}

#[inline(always)]
fn scale(a: f32, by: i32) -> f32 {
    (f64::from(a) * power_of_two(by.clamp(-300, 300))) as f32
}

/// What `as` would give, in a form that vectorises.
#[inline(always)]
fn truncate(a: f64, least: f64, most: f64) -> u32 {
    let whole = if a.is_nan() { 0.0 } else { a.clamp(least, most).trunc() };
    (whole + 1.5 * power_of_two(52)).to_bits() as u32
}

/// Whether `a` is neither denormal nor NaN.
#[inline(always)]
fn is_ordinary(a: f32) -> bool {
    (a.abs() >= f32::MIN_POSITIVE) | (a == 0.0)
}

/// Whether a division of two such values needs neither scaling nor a special result.
#[inline(always)]
fn is_moderate(a: f64) -> bool {
    (a.abs() > power_of_two(-47)) & (a.abs() < power_of_two(47))
}

#[inline(always)]
fn half(a: f32) -> Provided<u32> {
    Provided(single_to_half(a), !a.is_nan())
}

/// The sum, with its last bit set if it is inexact, so that it can be rounded again.
#[inline(always)]
fn sum_rounded_to_odd(a: f32, b: f32) -> f32 {
    let sum = a + b;
    let from_b = sum - a;
    let error = (a - (sum - from_b)) + (b - from_b);
    let inexact = error.abs() > 0.0;
    let too_large = inexact & ((error < 0.0) != (sum < 0.0));
    f32::from_bits(sum.to_bits().wrapping_sub(too_large.into()) | u32::from(inexact))
}
