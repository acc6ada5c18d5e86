//! The spellings of numbers that only CLRX has.

use crate::instruction::{self, Number, Value as Written};
use crate::text::cursor::Cursor;

/// Reads an operand that starts with a digit and is no expression: a format such as `8_8`, or a
/// float with a letter for its width, which gives its bits whatever the operand's type.
pub(in crate::text) fn odd_number<'a>(cursor: &mut Cursor<'a>) -> Option<Written<'a>> {
    let token = cursor.rest().split([' ', '\t', ',', ')', ']', '|']).next()?;
    let value =
        if token.contains('_') && token.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'_')) {
            Written::Name(token)
        } else {
            let digits = token.strip_suffix(['h', 'H', 's', 'S', 'l', 'L'])?;
            let float = digits.parse().ok().filter(|float: &f64| float.is_finite())?;
            Written::Number(match token.as_bytes()[digits.len()].to_ascii_lowercase() {
                b'h' => Number::Integer(instruction::half(float)?.into()),
                b's' => Number::Integer(
                    Some(float as f32).filter(|single| single.is_finite())?.to_bits().into(),
                ),
                _ => Number::Float(f64::from_bits((float.to_bits() + (1 << 31)) >> 32 << 32)),
            })
        };
    cursor.advance(token.len());
    Some(value)
}
