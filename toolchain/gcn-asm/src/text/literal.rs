//! Numbers, characters and escapes as they are written.

use super::cursor::Cursor;
use super::fault::{Fault, Parsed, excerpt};

/// A token that starts with a digit, or with a point and a digit.
pub(super) enum Literal<'a> {
    Integer(i64),
    Float(f64),
    /// `1b` or `1f`: the digits, and whether the label comes later.
    LocalLabel(&'a str, bool),
}

pub(super) fn number<'a>(cursor: &mut Cursor<'a>) -> Parsed<Literal<'a>> {
    let start = cursor.position();
    let word = cursor.peek_word();
    if let Some(small) = small_decimal(word.as_bytes()) {
        cursor.advance(word.len());
        return Ok(Literal::Integer(small));
    }
    let token = &cursor.rest()[..token_length(cursor.rest(), word)];
    cursor.advance(token.len());
    classify(token).map_err(|problem| {
        Fault::new(cursor.since(start), format!("`{}` {problem}", excerpt(token)))
    })
}

#[inline]
fn small_decimal(digits: &[u8]) -> Option<i64> {
    if digits.len() > 18 || digits.len() > 1 && digits[0] == b'0' {
        return None;
    }
    let (mut value, mut rest) = (0, digits);
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        value = value * 10 + (*digit - b'0') as i64;
        rest = tail;
    }
    if rest.is_empty() { Some(value) } else { None }
}

/// The length of `word`, with the signed exponent that follows it if it is a float.
fn token_length(text: &str, word: &str) -> usize {
    let exponent = match word.as_bytes() {
        [b'0', b'x' | b'X', .., last] => matches!(last, b'p' | b'P'),
        [.., last] => matches!(last, b'e' | b'E'),
        [] => false,
    };
    match &text.as_bytes()[word.len()..] {
        [b'+' | b'-', digits @ ..] if exponent => {
            word.len() + 1 + digits.iter().take_while(|byte| byte.is_ascii_digit()).count()
        }
        _ => word.len(),
    }
}

fn classify(token: &str) -> Result<Literal<'_>, &'static str> {
    const MALFORMED: &str = "is not a number";
    let is_decimal = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // C's suffixes mean nothing.
    let plain = token.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match plain.as_bytes() {
        [b'0', b'x' | b'X', ..] if plain.contains(['p', 'P']) => {
            return hexadecimal_float(&plain[2..]).map(Literal::Float).ok_or(MALFORMED);
        }
        [b'0', b'x' | b'X', ..] => (&plain[2..], 16),
        [.., last @ (b'b' | b'f')] if is_decimal(&plain[..plain.len() - 1]) => {
            return Ok(Literal::LocalLabel(&plain[..plain.len() - 1], *last == b'f'));
        }
        [.., b'h' | b'H'] => (&plain[..plain.len() - 1], 16),
        [b'0', b'b' | b'B', ..] => (&plain[2..], 2),
        _ if !is_decimal(plain) => return token.parse().map(Literal::Float).or(Err(MALFORMED)),
        [b'0', ..] => (plain, 8),
        _ => (plain, 10),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(Literal::Integer(value as i64)),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            Err("does not fit in 64 bits")
        }
        Err(_) if radix == 8 => Err("is not a number: a leading 0 makes it octal"),
        Err(_) => Err(MALFORMED),
    }
}

/// The value of `1.8p3`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = exponent.parse::<i16>().ok()? as i32 - 4 * fraction.len() as i32;
    // Two steps, since one power of two may be out of range where the product is not.
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// The length of the character constant that `bytes` start with: `'a'` or `'\n'`.
pub(super) fn character_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\'', b'\\', b' '..=b'~', b'\'', ..] => Some(4),
        [b'\'', b' '..=b'~', b'\'', ..] => Some(3),
        _ => None,
    }
}

pub(super) fn character(cursor: &mut Cursor<'_>) -> Parsed<i64> {
    let bytes = cursor.rest().as_bytes();
    let Some(length) = character_length(bytes) else {
        return Err(cursor.expected("one ASCII character between single quotes"));
    };
    cursor.advance(length);
    let last = bytes[length - 2];
    Ok(if length == 4 { escaped(last).unwrap_or(last) } else { last } as i64)
}

fn escaped(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 7,
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 11,
        b'f' => 12,
        b'r' => b'\r',
        b'"' | b'\'' | b'\\' => letter,
        _ => return None,
    })
}

/// The bytes that text between quotes stands for.
pub(super) fn unescape(text: &str) -> Result<Vec<u8>, String> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(
            "this text is not UTF-8; save the file as UTF-8, or write bytes as `\\xe9`".into()
        );
    }
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (digits, radix, longest) = match escape.strip_prefix(['x', 'X']) {
            Some(digits) => (digits, 16, usize::MAX),
            None => (escape, 8, 3),
        };
        let length = digits.chars().take(longest).take_while(|c| c.is_digit(radix)).count();
        let (byte, tail) = match length {
            0 => (escape.bytes().next().and_then(escaped), escape.get(1..)),
            _ => (u8::from_str_radix(&digits[..length], radix).ok(), digits.get(length..)),
        };
        let (Some(byte), Some(tail)) = (byte, tail) else {
            let shown: String =
                escape.chars().take(escape.len() - digits.len() + length.clamp(1, 8)).collect();
            return Err(format!("`\\{shown}` is not the escape of a byte"));
        };
        bytes.push(byte);
        rest = tail;
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}
