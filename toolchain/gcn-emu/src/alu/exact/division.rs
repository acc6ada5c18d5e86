//! The steps of a division, and of reducing a large angle.
//!
//! `v_div_scale` keeps the steps of Newton's method clear of overflow and denormals, `v_div_fmas`
//! undoes that in its one rounding, and `v_div_fixup` gives the special cases their results.

use super::lane::Lane;
use crate::float::{Format, Rounding, Unrounded};

/// The power of two by which a source is scaled.
fn step(format: Format) -> i32 {
    if format == Format::DOUBLE { 128 } else { 64 }
}

/// The first source, scaled, and whether the quotient will need scaling back.
pub(super) fn scale(lane: &Lane) -> (u64, bool) {
    let (format, [value, divisor, dividend]) = (lane.input, lane.values());
    if divisor == 0.0 || dividend == 0.0 {
        return (format.default_nan(), false);
    }
    let [_, below, above] = lane.bits.map(|bits| format.biased_exponent(bits));
    let near_overflow = above - below >= if format == Format::DOUBLE { 768 } else { 96 };
    let denormal_reciprocal = below >= 2 * format.bias - 1;
    let fraction = |bits: u64| bits & (format.smallest_normal() - 1);
    let borrow = i32::from(fraction(lane.bits[2]) < fraction(lane.bits[1]));
    let denormal_quotient = match above {
        0 => (dividend / divisor).abs() < format.value(format.smallest_normal()),
        _ => above - below - borrow <= -format.bias,
    };
    let only = |which: f64| i32::from(value == which);
    let (steps, rescales) = match () {
        _ if near_overflow => (only(divisor), true),
        _ if below == 0 => (1, false),
        // The manuals scale up here, which would overflow.
        _ if denormal_reciprocal && denormal_quotient => (-only(divisor), true),
        _ if denormal_reciprocal => (-1, false),
        _ if denormal_quotient => (only(dividend), true),
        _ => (i32::from(above <= if format == Format::DOUBLE { 53 } else { 23 }), false),
    };
    (lane.scaled(value, steps * step(format)), rescales)
}

/// The addend is the quotient so far, so its size tells which way it was scaled.
pub(super) fn fmas(lane: &Lane) -> u64 {
    let direction = if lane.value(2).abs() >= 2.0 { 1 } else { -1 };
    lane.fused(lane.values(), i32::from(lane.vcc) * direction * step(lane.input))
}

pub(super) fn fixup(lane: &Lane) -> u64 {
    let (format, [quotient, divisor, dividend]) = (lane.input, lane.values());
    let [_, below, above] = lane.bits.map(|bits| format.biased_exponent(bits));
    let sign = if divisor.is_sign_negative() == dividend.is_sign_negative() { 1.0 } else { -1.0 };
    let vanishing = -format.bias - format.fraction_bits as i32;
    match () {
        _ if dividend.is_nan() => lane.bits[2] | format.quiet(),
        _ if divisor.is_nan() => lane.bits[1] | format.quiet(),
        _ if divisor == 0.0 && dividend == 0.0 => format.default_nan(),
        _ if divisor.is_infinite() && dividend.is_infinite() => format.default_nan(),
        _ if divisor == 0.0 || dividend.is_infinite() => lane.result(sign * f64::INFINITY),
        _ if divisor.is_infinite() || dividend == 0.0 => lane.result(sign * 0.0),
        _ if format != Format::HALF && above - below < vanishing => lane.scaled(sign, i32::MIN),
        _ if !quotient.is_finite() => lane.scaled(sign, i32::MAX),
        _ => lane.result(quotient.copysign(sign)),
    }
}

/// The first 1,201 bits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

/// 53 bits of 2/π, from the first that matters for an angle of this size on, segment by segment.
pub(super) fn trig_preop(lane: &Lane) -> u64 {
    let exponent = Format::DOUBLE.biased_exponent(lane.bits[0]);
    let skipped = (lane.bits[1] & 31) as i32 * 53 + (exponent - 1077).max(0);
    let word =
        |index| u128::from(TWO_OVER_PI.get(skipped as usize / 64 + index).copied().unwrap_or(0));
    let segment = ((word(0) << 64 | word(1)) << (skipped % 64) >> (128 - 53)) as u64;
    let scale = if exponent >= 1968 { 128 } else { 0 } - 53 - skipped;
    lane.flushed(
        Unrounded::from(segment as f64).scaled(scale).round(Format::DOUBLE, Rounding::Zero),
    )
}
