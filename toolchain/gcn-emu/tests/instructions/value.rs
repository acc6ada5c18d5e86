//! The numbers in a case.

use gcn_isa::OperandType;

/// The bits of the half that equals `value`, which must be one.
pub(crate) fn half(value: f64) -> u64 {
    let sign = if value.is_sign_negative() { 0x8000 } else { 0 };
    if value.is_infinite() {
        return sign | 0x7c00;
    }
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(-14);
    let units = value.abs() * 2f64.powi(10 - exponent);
    assert!(units.fract() == 0.0 && exponent < 16, "{value} is no half");
    sign | ((((exponent + 14) as u64) << 10) + units as u64)
}

/// The dwords of a value for an operand of type `ty`.
pub(crate) fn parse(text: &str, ty: OperandType) -> Vec<u32> {
    use OperandType::*;
    let Some(parts) = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) else {
        let bits = number(text, ty);
        return (0..ty.dwords().min(2)).map(|dword| (bits >> (32 * dword)) as u32).collect();
    };
    let parts = parts.split(',');
    if ty.dwords() > 1 {
        return parts.map(|part| number(part, F32) as u32).collect();
    }
    vec![parts.rev().fold(0, |word, part| word << 16 | number(part, F16) as u32 & 0xffff)]
}

fn number(text: &str, ty: OperandType) -> u64 {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let plain = digits.replace('_', "");
    let integer = plain
        .strip_prefix("0x")
        .map_or(plain.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok());
    if let Some(integer) = integer {
        return if negative { integer.wrapping_neg() } else { integer };
    }
    let magnitude = match digits.strip_prefix("2^") {
        Some(power) => 2f64.powi(power.parse().unwrap()),
        None => digits.parse().unwrap_or_else(|_| panic!("`{text}` is no number")),
    };
    let value = if negative { -magnitude } else { magnitude };
    match ty {
        OperandType::F16 | OperandType::B16 => half(value),
        _ if ty.dwords() == 2 => value.to_bits(),
        _ => (value as f32).to_bits().into(),
    }
}

/// A value for each lane, from a list such as `0..15,7*16,x*32`. An `x` stands for none.
pub(crate) fn lanes(list: &str) -> Vec<Option<u32>> {
    let one = |text: &str| (text != "x").then(|| number(text, OperandType::B32) as u32);
    let item = |item: &str| {
        let (item, times) =
            item.split_once('*').map_or((item, 1), |(item, times)| (item, times.parse().unwrap()));
        let values: Vec<_> = match item
            .split_once("..")
            .map(|(first, last)| (one(first).unwrap(), one(last).unwrap()))
        {
            Some((first, last)) if first <= last => (first..=last).map(Some).collect(),
            Some((first, last)) => (last..=first).rev().map(Some).collect(),
            None => vec![one(item)],
        };
        values.repeat(times)
    };
    list.split(',').flat_map(item).collect()
}
