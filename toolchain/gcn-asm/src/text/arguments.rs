//! Reads the arguments of macro calls and loops.

use std::fmt::Write;
use std::ops::Range;

use super::Dialect;
use super::assembler::Assembler;
use super::body::Arguments;
use super::cursor::{Cursor, is_name_byte, quoted_length};
use super::fault::{Fault, Parsed, excerpt};
use super::literal::character_length;
use super::macros::Macro;
use crate::suggest::did_you_mean;

impl Assembler<'_> {
    /// Reads those of a call.
    pub(super) fn arguments(
        &mut self,
        called: &Macro,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Arguments> {
        let text = String::with_capacity(cursor.rest().len());
        let mut arguments =
            Arguments { text, values: vec![0..0; called.parameters.len()], ..Arguments::default() };
        let mut next = Some(0);
        while !cursor.is_at_end() {
            let start = cursor.position();
            let position = match keyword(called, cursor)? {
                Some(position) => {
                    next = None;
                    Some(position)
                }
                None => next.inspect(|position| next = Some(position + 1)),
            };
            let Some((position, parameter)) =
                position.and_then(|at| Some((at, called.parameters.get(at)?)))
            else {
                let message = match position {
                    Some(_) => {
                        format!("too many arguments: the macro takes {}", called.parameters.len())
                    }
                    None => "an argument with no name may not follow one with a name".to_owned(),
                };
                cursor.take_rest();
                return Err(Fault::new(cursor.since(start), message));
            };
            let value = self.argument(cursor, &mut arguments.text, parameter.is_variadic)?;
            if !value.is_empty() {
                arguments.values[position] = value;
            }
            cursor.eat(b',');
        }
        Ok(arguments)
    }

    /// Appends the next argument to `out`, and tells where it is.
    pub(super) fn argument(
        &mut self,
        cursor: &mut Cursor<'_>,
        out: &mut String,
        is_variadic: bool,
    ) -> Parsed<Range<usize>> {
        let start = out.len();
        match cursor.peek() {
            b'%' if self.macros.alternate => {
                cursor.advance(1);
                _ = write!(out, "{}", self.integer(cursor)?);
            }
            b'<' if self.macros.alternate && bracketed(cursor, out) => {}
            _ if is_variadic => out.push_str(cursor.take_rest()),
            _ => self.plain_argument(cursor, out)?,
        }
        Ok(start..out.len())
    }

    /// An argument ends at a comma, or at a blank that has no operator on either side.
    pub(super) fn plain_argument(&self, cursor: &mut Cursor<'_>, out: &mut String) -> Parsed {
        let clrx = self.dialect() == Dialect::Clrx;
        let (start, mut depth) = (cursor.position(), 0usize);
        while !cursor.is_at_end() && (depth > 0 || cursor.peek() != b',') {
            let rest = cursor.rest();
            let length = match rest.as_bytes() {
                bytes @ [b'"', ..] => quoted_length(bytes).unwrap_or(1),
                bytes @ [b'\'', ..] => character_length(bytes).unwrap_or(1),
                bytes => sum_length(bytes).max(rest.chars().next().map_or(1, char::len_utf8)),
            };
            match cursor.peek() {
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                b'[' if clrx => depth += 1,
                b']' if clrx => depth = depth.saturating_sub(1),
                _ => {}
            }
            match cursor.peek() {
                // Without its quotes it is code, which has no other blanks than those of ASCII.
                b'"' if length > 1 => out.push_str(&rest[1..length - 1].replace('\u{a0}', " ")),
                _ => out.push_str(&rest[..length]),
            }
            let was_operator = is_operator(rest.as_bytes()[length - 1], clrx);
            cursor.advance(length);
            if cursor.follows_blank() && depth > 0 {
                out.push_str(&rest[length..rest.len() - cursor.rest().len()]);
            } else if cursor.follows_blank() && !was_operator && !is_operator(cursor.peek(), clrx) {
                break;
            }
        }
        if depth > 0 {
            Err(Fault::new(cursor.since(start), "this argument has a `(` that is not closed"))
        } else {
            Ok(())
        }
    }
}

pub(super) fn append(text: &mut String, value: &str) -> Range<usize> {
    text.push_str(value);
    text.len() - value.len()..text.len()
}

/// The length of the names, numbers and commonest operators that `bytes` start with.
fn sum_length(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let [byte, tail @ ..] = rest
        && (is_name_byte(*byte) || matches!(byte, b'+' | b'-' | b'*'))
    {
        rest = tail;
    }
    bytes.len() - rest.len()
}

fn is_operator(byte: u8, clrx: bool) -> bool {
    match byte {
        b'+' | b'-' | b'~' | b'/' | b'*' | b'=' | b'|' | b'^' | b'&' | b'!' | b'<' | b'>' => true,
        b'%' | b'?' | b':' => clrx,
        _ => false,
    }
}

/// Reads `name =`, if that comes next, and gives the parameter's position.
fn keyword(called: &Macro, cursor: &mut Cursor<'_>) -> Parsed<Option<usize>> {
    let mut ahead = *cursor;
    let name = ahead.word();
    if name.is_empty() || ahead.peek() != b'=' || ahead.peek_at(1) == b'=' {
        return Ok(None);
    }
    let Some(&position) = called.positions.get(name) else {
        let fault = Fault::new(
            ahead.since(cursor.position()),
            format!("the macro has no parameter `{}`", excerpt(name)),
        );
        return Err(fault.help(did_you_mean(name, called.positions.keys())));
    };
    ahead.advance(1);
    *cursor = ahead;
    Ok(Some(position))
}

/// Reads `<text>`, in which `!` quotes the next character, if it is closed.
fn bracketed(cursor: &mut Cursor<'_>, out: &mut String) -> bool {
    let start = out.len();
    let mut characters = cursor.rest().char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '>' => {
                cursor.advance(at + 1);
                return true;
            }
            '!' => out.extend(characters.next().map(|(_, quoted)| quoted)),
            _ => out.push(character),
        }
    }
    out.truncate(start);
    false
}
