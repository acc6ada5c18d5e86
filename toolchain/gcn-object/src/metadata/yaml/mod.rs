//! YAML, in which assembly files and HSA v2 hold the metadata.

mod compiled;
mod general;
mod print;

use crate::{Error, Metadata};

/// The line, counted from 1, and the cause.
type Located<T> = Result<T, (Option<usize>, Error)>;

impl Metadata {
    /// Parses the body of `.amdgpu_metadata` or `.amd_amdgpu_hsa_metadata`. The error comes with
    /// the line of the text, counted from 1, where that is known.
    pub fn from_yaml(text: &str) -> Result<Self, (Option<usize>, Error)> {
        compiled::read(text).map_or_else(|| general::read(text), Ok)
    }
}

/// What an unquoted scalar is, if not text.
fn plain(text: &str) -> Option<Metadata> {
    match text.as_bytes() {
        b"" | b"~" | b"null" => Some(Metadata::Null),
        b"true" | b"True" | b"TRUE" => Some(Metadata::Bool(true)),
        b"false" | b"False" | b"FALSE" => Some(Metadata::Bool(false)),
        [b'0'..=b'9' | b'-' | b'+' | b'.', ..] => number(text),
        _ => None,
    }
}

fn number(text: &str) -> Option<Metadata> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', b'o', ..] => (8, &digits[2..]),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, digits),
    };
    let integer = u64::from_str_radix(digits, radix).ok().map(|value| sign * i128::from(value));
    match integer {
        Some(value) if value >= i64::MIN.into() => Some(Metadata::Integer(value)),
        _ => text.parse().ok().filter(|value: &f64| value.is_finite()).map(Metadata::Float),
    }
}
