//! The transcendental functions, to about 48 bits.
//!
//! They use only the four basic operations, so they vectorise, and they do not depend on the
//! host's maths library.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use super::power_of_two;

/// Adding this rounds a small double to an integer, and leaves that in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The reciprocals of the factorials, from that of 0 on.
const INVERSE_FACTORIALS: [f64; 20] = {
    let (mut terms, mut n) = ([1.0; 20], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// 2 to the power `x`. Results far outside a float's range stay outside it.
#[inline(always)]
pub(crate) fn exp2(x: f64) -> f64 {
    let x = x.clamp(-200.0, 200.0);
    let whole = x + ROUNDER;
    let t = (x - (whole - ROUNDER)) * LN_2;
    let mut sum = 0.0;
    for n in (0..12).rev() {
        sum = sum * t + INVERSE_FACTORIALS[n];
    }
    sum * power_of_two(whole.to_bits() as i32)
}

/// The logarithm to base 2 of a double that is positive, finite and normal.
#[inline(always)]
pub(crate) fn log2(x: f64) -> f64 {
    let exponent = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i64 >> 52;
    let near_one = f64::from_bits(x.to_bits().wrapping_sub((exponent << 52) as u64));
    let s = (near_one - 1.0) / (near_one + 1.0);
    let mut sum = 0.0;
    for n in (0..9).rev() {
        sum = sum * (s * s) + 2.0 / f64::from(2 * n + 1);
    }
    f64::from(exponent as i32) + s * sum * LOG2_E
}

/// The sine of `turns` full circles.
#[inline(always)]
pub(crate) fn sin(turns: f64) -> f64 {
    let reduced = turns - turns.round_ties_even();
    let folded = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    if turns == 0.0 { turns } else { small_sin(folded) }
}

/// The cosine of `turns` full circles.
#[inline(always)]
pub(crate) fn cos(turns: f64) -> f64 {
    small_sin(0.25 - (turns - turns.round_ties_even()).abs())
}

/// The sine of at most a quarter of a circle.
#[inline(always)]
fn small_sin(turns: f64) -> f64 {
    let t = turns * TAU;
    let mut sum = 0.0;
    for n in (0..10).rev() {
        sum = INVERSE_FACTORIALS[2 * n + 1] - sum * (t * t);
    }
    sum * t
}
