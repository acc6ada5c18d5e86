//! Numbers between text and little-endian bytes.

use std::ops::RangeInclusive;

use gcn_object::Scalar;
use half::f16;
use serde_json::Value;

/// The type that Rust calls `name`.
pub(super) fn scalar(name: &str) -> Option<Scalar> {
    Scalar::ALL.into_iter().find(|scalar| scalar.name().eq_ignore_ascii_case(name))
}

/// For messages: `i8, i16, ...`.
pub(super) fn scalar_names() -> String {
    Scalar::ALL.map(Scalar::name).join(", ")
}

pub(super) fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64)
}

fn is_signed(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
}

/// An integer as Rust writes it: `-7`, `0xff`, `0b1010`, `1_000`.
pub(super) fn integer(text: &str) -> Option<i128> {
    let text = text.trim().replace('_', "").to_ascii_lowercase();
    let (sign, digits) = text.strip_prefix('-').map_or((1, &text[..]), |digits| (-1, digits));
    let prefixed = |(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix));
    let (digits, radix) =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed).unwrap_or((digits, 10));
    i128::try_from(u128::from_str_radix(digits, radix).ok()?).ok().map(|value| sign * value)
}

/// An integer within `range`. `what` says what it counts.
pub(super) fn bounded(text: &str, what: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let value = integer(text).and_then(|value| u64::try_from(value).ok());
    value.filter(|value| range.contains(value)).ok_or_else(|| {
        format!("`{text}` is not a {what} from {} to {}", range.start(), range.end())
    })
}

/// The bytes of a number. Nothing is wrapped, and no finite number becomes infinite.
pub(super) fn parse(scalar: Scalar, text: &str) -> Result<Vec<u8>, String> {
    let bits = if is_float(scalar) { float(scalar, text)? } else { whole(scalar, text)? };
    Ok(bits.to_le_bytes()[..scalar.size() as usize].to_vec())
}

fn whole(scalar: Scalar, text: &str) -> Result<u64, String> {
    let value = integer(text).ok_or_else(|| format!("`{text}` is not an integer"))?;
    let count = 1_i128 << (8 * scalar.size());
    let least = if is_signed(scalar) { -count / 2 } else { 0 };
    let most = least + count - 1;
    if !(least..=most).contains(&value) {
        return Err(format!("{text} does not fit {}, which is {least} to {most}", scalar.name()));
    }
    Ok(value as u64)
}

fn float(scalar: Scalar, text: &str) -> Result<u64, String> {
    let text = text.trim();
    let invalid = |_| format!("`{text}` is not a number such as 2.5, -1e-3, inf or nan");
    // An `f32` is read from the text, since going through an `f64` could round it twice.
    let bits = match scalar {
        Scalar::F16 => f16::from_f64(text.parse().map_err(invalid)?).to_bits().into(),
        Scalar::F32 => text.parse::<f32>().map_err(invalid)?.to_bits().into(),
        _ => text.parse::<f64>().map_err(invalid)?.to_bits(),
    };
    let overflowed = widen(scalar, bits).is_infinite() && text.contains(char::is_numeric);
    if overflowed { Err(format!("{text} is too large for {}", scalar.name())) } else { Ok(bits) }
}

fn widen(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of one element.
pub(super) fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// A short text that reads back as the same number.
pub(super) fn text(scalar: Scalar, bits: u64) -> String {
    let spare = 64 - 8 * scalar.size();
    match scalar {
        Scalar::F64 => format!("{:?}", widen(scalar, bits)),
        Scalar::F16 | Scalar::F32 => format!("{:?}", widen(scalar, bits) as f32),
        _ if is_signed(scalar) => ((bits as i64) << spare >> spare).to_string(),
        _ => bits.to_string(),
    }
}

/// JSON has no NaN or infinities, so those are strings.
pub(super) fn json(scalar: Scalar, bits: u64) -> Value {
    let text = text(scalar, bits);
    text.parse().map_or(Value::String(text), Value::Number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_as_they_went_in() {
        for (kind, given) in [
            ("i8", "-128"),
            ("u64", "18446744073709551615"),
            ("i64", "-9223372036854775808"),
            ("f16", "-0.0"),
            ("f32", "0.1"),
            ("f32", "-inf"),
            ("f64", "5e-324"),
        ] {
            let scalar = scalar(kind).unwrap();
            assert_eq!(text(scalar, bits(&parse(scalar, given).unwrap())), given);
        }
        assert_eq!(parse(Scalar::U32, "0x12_34").unwrap(), [0x34, 0x12, 0, 0]);
        assert_eq!(parse(Scalar::F16, "1").unwrap(), [0, 0x3c]);
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        for (kind, given) in [
            ("u8", "256"),
            ("u32", "-1"),
            ("i32", "2147483648"),
            ("u32", "1.5"),
            ("u32", "--1"),
            ("u32", ""),
            ("f16", "70000"),
            ("f32", "1e39"),
            ("f64", "0x10"),
        ] {
            assert!(parse(scalar(kind).unwrap(), given).is_err(), "{kind}={given}");
        }
    }
}
