//! The values of Rust's literals.

use super::{Parsed, fail, fail_with};
use crate::inline::ast::ExprKind;
use crate::inline::scalar::{Family, Scalar};
use crate::inline::token::Span;

pub(super) fn value(text: &str, span: Span) -> Parsed<ExprKind> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16, span),
        [b'0', b'o', ..] => integer(&text[2..], 8, span),
        [b'0', b'b', ..] => integer(&text[2..], 2, span),
        [b'0'..=b'9', ..] => decimal(text, span),
        [b'b', b'\'', byte, b'\''] => Ok(ExprKind::Integer(i128::from(*byte), Some(Scalar::U8))),
        _ => fail(span, "expected a number or a string"),
    }
}

fn decimal(text: &str, span: Span) -> Parsed<ExprKind> {
    let mut rest = text.as_bytes();
    while let [b'0'..=b'9' | b'_', tail @ ..] = rest {
        rest = tail;
    }
    match rest {
        [b'f' | b'b'] => numeric_label(span),
        [b'.' | b'e' | b'E' | b'f', ..] => float(text, span),
        _ if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) => {
            let digits = Some(text.trim_start_matches('0'))
                .filter(|digits| !digits.is_empty())
                .unwrap_or("0");
            let message = format!("`{text}` is decimal in Rust, but octal in LLVM");
            fail_with(span, message, format!("write `{digits}`, or `0o{digits}` for octal"))
        }
        _ => integer(text, 10, span),
    }
}

pub(super) fn numeric_label<T>(span: Span) -> Parsed<T> {
    fail_with(
        span,
        "numeric labels are for files only",
        "give the label a name; one in a macro or a loop is private to each use",
    )
}

fn integer(text: &str, radix: u8, span: Span) -> Parsed<ExprKind> {
    let (mut value, mut rest) = (0u128, text.as_bytes());
    while let [byte, tail @ ..] = rest {
        let digit = match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'f' => byte - b'a' + 10,
            b'A'..=b'F' => byte - b'A' + 10,
            b'_' => {
                rest = tail;
                continue;
            }
            _ => break,
        };
        if digit >= radix {
            break;
        }
        value = value.saturating_mul(radix as u128).saturating_add(digit as u128);
        rest = tail;
    }
    if value > i128::MAX as u128 {
        return fail(span, "this number does not fit a signed 128-bit integer");
    }
    let value = value as i128;
    if rest.is_empty() && !text.is_empty() {
        return Ok(ExprKind::Integer(value, None));
    }
    let suffix = &text[text.len() - rest.len()..];
    match Scalar::named(suffix) {
        // The minus of `-128i8` is a token of its own.
        Some(ty)
            if ty.is_integer() && (ty.range().contains(&value) || ty.range().contains(&-value)) =>
        {
            Ok(ExprKind::Integer(value, Some(ty)))
        }
        Some(ty) if ty.is_integer() => fail(span, format!("{value} does not fit `{ty}`")),
        _ => fail(span, format!("`{suffix}` is not a suffix that an integer can have")),
    }
}

fn float(text: &str, span: Span) -> Parsed<ExprKind> {
    let (digits, suffix) = text.split_at(text.find('f').unwrap_or(text.len()));
    let ty = Scalar::named(suffix).filter(|ty| ty.family == Family::Float);
    match digits.replace('_', "").parse::<f64>().map(|value| ty.map_or(value, |ty| ty.round(value)))
    {
        Ok(value) if value.is_infinite() => fail(span, "this number is too large for a float"),
        Ok(value) if ty.is_some() || suffix.is_empty() => Ok(ExprKind::Float(value, ty)),
        _ => fail_with(
            span,
            format!("`{text}` is not a number"),
            "write a float as `1.5`, `1e-3` or `1.5f32`",
        ),
    }
}

/// The contents of a plain or raw string literal.
pub(super) fn string(text: &str) -> Option<String> {
    if let Some(raw) = text.strip_prefix('r') {
        return Some(raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.to_owned());
    }
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    let mut contents = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        contents.push_str(before);
        let code = |digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        let (escape, tail) = after.split_at_checked(1)?;
        let character;
        (character, rest) = match escape {
            "n" => (Some('\n'), tail),
            "r" => (Some('\r'), tail),
            "t" => (Some('\t'), tail),
            "0" => (Some('\0'), tail),
            "\\" | "\"" | "'" => (escape.chars().next(), tail),
            "\n" | "\r" => (None, tail.trim_start()),
            "x" => (Some(code(tail.get(..2)?)?), &tail[2..]),
            "u" => {
                let (digits, tail) = tail.strip_prefix('{')?.split_once('}')?;
                (Some(code(digits)?), tail)
            }
            _ => return None,
        };
        contents.extend(character);
    }
    Some(contents + rest)
}
