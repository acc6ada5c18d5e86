//! How a number becomes an inline constant or a literal, for each type of operand.

use gcn_isa::{Inline, OperandType, Target};

/// The ways in which an operand can hold a number.
#[derive(Clone, Copy)]
pub(super) struct Constant {
    pub(super) inline: Option<Inline>,
    pub(super) literal: Option<u32>,
    /// Whether it holds all of a double.
    pub(super) exact: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Misfit {
    Range,
    FloatRange,
    NoLiteral,
}

/// The width of one value of this type.
pub(super) fn width(ty: OperandType) -> u32 {
    match ty {
        OperandType::B16 | OperandType::F16 => 16,
        _ if ty.has_wide_constants() => 64,
        _ => 32,
    }
}

/// Reads `0xffff_ffff_ffff_fff0` as -16, as an assembler with 64-bit arithmetic does.
pub(super) fn as_64_bits(value: i128) -> i128 {
    if value >> 63 == 1 { value as i64 as i128 } else { value }
}

fn fits(value: i128, bits: u32) -> bool {
    value >= -(1 << (bits - 1)) && value < 1 << bits
}

/// The inline constant that an operand of type `ty` reads as `bits`, sign-extended.
fn inline(target: Target, ty: OperandType, bits: i64) -> Option<Inline> {
    match Inline::from_integer(bits) {
        None => {
            Inline::from_float_bits(target, ty, bits as u64 & u64::MAX >> (64 - float_width(ty)))
        }
        integer => integer,
    }
}

/// A 16-bit integer operand is given floats as 32 bits.
fn float_width(ty: OperandType) -> u32 {
    if matches!(ty, OperandType::B16) { 32 } else { width(ty) }
}

pub(super) fn integer(target: Target, ty: OperandType, value: i128) -> Result<Constant, Misfit> {
    let value = as_64_bits(value);
    if !fits(value, width(ty)) {
        return Err(Misfit::Range);
    }
    let (bits, literal) = match ty {
        OperandType::F16 => (value as i16 as i64, value as u16 as u32),
        OperandType::F64 if fits(value, 32) && !(-16..=64).contains(&value) => {
            ((value as i64) << 32, value as u32)
        }
        _ if ty.has_wide_constants() => (value as i64, value as u32),
        _ => (value as i32 as i64, value as u32),
    };
    let literal = if fits(value, 32) { Some(literal) } else { None };
    Ok(Constant { inline: inline(target, ty, bits), literal, exact: true })
}

pub(super) fn float(target: Target, ty: OperandType, value: f64) -> Result<Constant, Misfit> {
    let (bits, literal) = match ty {
        OperandType::F16 | OperandType::PkF16 => {
            let half = half(value).ok_or(Misfit::FloatRange)?;
            (i64::from(half), Some(half.into()))
        }
        OperandType::F64 => (value.to_bits() as i64, Some((value.to_bits() >> 32) as u32)),
        OperandType::B16 if half(value).is_none() => return Err(Misfit::FloatRange),
        _ if ty.has_wide_constants() => (value.to_bits() as i64, None),
        _ => {
            let single = single(value).ok_or(Misfit::FloatRange)?;
            (i64::from(single), Some(single))
        }
    };
    let exact = !ty.has_wide_constants() || bits as u32 == 0;
    let truncated = || literal.and_then(|high| inline(target, ty, i64::from(high) << 32));
    match inline(target, ty, bits) {
        None if !exact => Ok(Constant { inline: truncated(), literal, exact }),
        inline => Ok(Constant { inline, literal, exact: true }),
    }
}

/// The nearest float, unless that is infinite, or tiny and inexact.
fn single(value: f64) -> Option<u32> {
    let single = value as f32;
    (single.is_normal() || f64::from(single) == value || value.is_nan()).then(|| single.to_bits())
}

/// The nearest half float, unless that is infinite, or tiny and inexact.
pub(crate) fn half(value: f64) -> Option<u16> {
    const INFINITY: u16 = 0x7c00;
    let sign = u16::from(value.is_sign_negative()) << 15;
    if !value.is_finite() {
        return Some(sign | INFINITY | u16::from(value.is_nan()) << 9);
    }
    let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(-14, 16);
    let units = value.abs() * 2f64.powi(10 - exponent);
    let rounded = units.round_ties_even();
    // The implicit leading one, and any carry out of the mantissa, add to the exponent.
    let bits = f64::from((exponent + 14) << 10) + rounded;
    let underflows = bits < 1024.0 && rounded != units;
    (bits < f64::from(INFINITY) && !underflows).then_some(sign | bits as u16)
}
