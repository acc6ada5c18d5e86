//! Parses what follows a mnemonic into the terms that the instruction matcher takes.

use gcn_isa::{Bank, Register};

use super::assembler::Assembler;
use super::cursor::{Cursor, is_name_byte};
use super::expression::continues;
use super::fault::{Fault, Parsed, Span, excerpt};
use super::value::Value;
use super::{Dialect, clrx};
use crate::instruction::{self, Deferred, Number, Term, Value as Written};

impl Assembler<'_> {
    /// Reads terms up to the end of the statement.
    pub(super) fn terms<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        terms: &mut Vec<Term<'a>>,
    ) -> Parsed {
        while !cursor.is_at_end() {
            let start = cursor.position();
            if let Some((register, length)) = numbered_register(cursor.rest_bytes()) {
                cursor.advance(length);
                terms.push(Term { value: Written::Register(register), place: cursor.since(start) });
                cursor.eat(b',');
                continue;
            }
            let term = self.term(cursor)?;
            if !cursor.eat(b',')
                && matches!(term.value, Written::Call(..))
                && cursor.eat(b'&')
                && cursor.is_at_end()
            {
                return Err(cursor.expected("a counter"));
            }
            terms.push(term);
        }
        Ok(())
    }

    #[inline]
    fn term<'a>(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Term<'a>> {
        let start = cursor.position();
        let value = match cursor.peek() {
            _ if cursor.is_at_name() => self.named_term(cursor)?,
            b'-' if self.is_negation(*cursor) => {
                cursor.advance(1);
                Written::Neg(self.inner(cursor)?)
            }
            b'|' => self.between_bars(cursor)?,
            b'[' => Written::List(self.list(cursor, b']')?),
            b'{' => Written::List(self.list(cursor, b'}')?),
            b'"' if self.depth > 0 => Written::Text(cursor.quoted()?),
            _ if matches!(self.dialect(), Dialect::Clrx) => match clrx::odd_number(cursor) {
                Some(value) => value,
                None => self.computed(cursor)?,
            },
            _ => self.computed(cursor)?,
        };
        Ok(Term { value, place: cursor.since(start) })
    }

    fn inner<'a>(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Box<Term<'a>>> {
        self.nested(|this| this.term(cursor)).map(Box::new)
    }

    #[inline]
    fn named_term<'a>(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Written<'a>> {
        let start = *cursor;
        let name = cursor.word();
        if let Some(register) = self.register_named(name, start.position(), cursor)? {
            return Ok(Written::Register(register));
        }
        match cursor.peek() {
            b':' => {
                cursor.advance(1);
                if cursor.peek() != b'[' || !name.starts_with("offset") {
                    return Ok(Written::Keyed(name, self.inner(cursor)?));
                }
                // An offset is never a list, so brackets here group as parentheses do.
                let start = cursor.position();
                let value = self.computed(cursor)?;
                Ok(Written::Keyed(name, Box::new(Term { value, place: cursor.since(start) })))
            }
            b'(' if instruction::is_operand_function(name) => {
                Ok(Written::Call(name, self.list(cursor, b')')?))
            }
            _ if continues(cursor, self.dialect()) => {
                *cursor = start;
                self.computed(cursor)
            }
            _ => Ok(Written::Name(name)),
        }
    }

    fn computed<'a>(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Written<'a>> {
        Ok(match self.expression(cursor)? {
            Value::Register(register) => Written::Register(register),
            value => Written::Number(self.number(value)),
        })
    }

    #[inline]
    pub(super) fn number(&mut self, value: Value) -> Number {
        match value {
            Value::Integer(value) => Number::Integer(value as i128),
            Value::Distance(value) if self.dialect() == Dialect::Clrx => {
                Number::Integer(value as i128)
            }
            Value::Float(value) => Number::Float(value),
            _ => {
                self.deferred.push(value);
                Number::Deferred(Deferred(self.deferred.len() as u32 - 1))
            }
        }
    }

    /// Whether the `-` that comes next is the modifier, and not the sign of a number.
    fn is_negation(&self, mut cursor: Cursor<'_>) -> bool {
        cursor.advance(1);
        if !cursor.is_at_name() {
            return matches!(cursor.peek(), b'|' | b'[');
        }
        match (cursor.word(), cursor.peek()) {
            (name, b'(') => instruction::is_operand_function(name),
            (name, b'[') if Bank::from_prefix(name).is_some() => true,
            (name, _) => Register::parse(name).or_else(|| self.alias(name)).is_some(),
        }
    }

    fn between_bars<'a>(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Written<'a>> {
        cursor.advance(1);
        let start = cursor.position();
        let value = match self.register(cursor)? {
            Some(register) => Written::Register(register),
            None if cursor.rest().starts_with("lit(") || cursor.peek() == b'[' => {
                self.inner(cursor)?.value
            }
            None => {
                let value = self.primary(cursor)?;
                Written::Number(self.number(value))
            }
        };
        let place = cursor.since(start);
        cursor.expect(b'|')?;
        Ok(Written::Abs(Box::new(Term { value, place })))
    }

    fn list<'a>(&mut self, cursor: &mut Cursor<'a>, close: u8) -> Parsed<Vec<Term<'a>>> {
        cursor.advance(1);
        let mut terms = Vec::new();
        while !cursor.eat(close) {
            if !terms.is_empty() && !cursor.eat(b',') {
                return Err(cursor.expected(&format!("`,` or `{}`", close as char)));
            }
            terms.push(self.nested(|this| this.term(cursor))?);
        }
        Ok(terms)
    }

    /// Reads a register, if one comes next.
    pub(super) fn register(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Option<Register>> {
        let start = *cursor;
        let name = cursor.word();
        let register = self.register_named(name, start.position(), cursor)?;
        if register.is_none() {
            *cursor = start;
        }
        Ok(register)
    }

    /// The register that starts with `name`, which has been read.
    #[inline]
    fn register_named(
        &mut self,
        name: &str,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Option<Register>> {
        if cursor.peek() == b'[' {
            let whole =
                Bank::from_prefix(name).and_then(|bank| Register::new(bank, 0, bank.capacity()));
            let special = || Register::parse(name).filter(|_| self.dialect() == Dialect::Clrx);
            if let Some(whole) = whole.or_else(|| self.alias(name)).or_else(special) {
                return self.nested(|this| this.part_of(whole, start, cursor)).map(Some);
            }
        }
        if let Some(register) = Register::parse(name) {
            return Ok(Some(register));
        }
        let prefix = name.trim_end_matches(|last: char| last.is_ascii_digit());
        match Bank::from_prefix(prefix) {
            Some(bank) if prefix.len() < name.len() && !self.symbols.is_defined(name) => {
                let message = format!("there is no register `{}`", excerpt(name));
                Err(Fault::new(cursor.since(start), message)
                    .help(format!("the last is `{prefix}{}`", bank.capacity() - 1)))
            }
            _ => Ok(self.alias(name)),
        }
    }

    fn alias(&self, name: &str) -> Option<Register> {
        if !matches!(self.dialect(), Dialect::Clrx) {
            return None;
        }
        match self.symbols[self.symbols.find(name)?].value {
            Some(Value::Register(register)) => Some(register),
            _ => None,
        }
    }

    /// `[first]` or `[first:last]` of `whole`.
    fn part_of(
        &mut self,
        whole: Register,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Register> {
        cursor.advance(1);
        let first = self.integer(cursor)?;
        let last = if cursor.eat(b':') { self.integer(cursor)? } else { first };
        cursor.expect(b']')?;
        let count = whole.count() as i64;
        let message = if last < first {
            format!("this range of registers runs backwards, from {first} to {last}")
        } else if first < 0 || last >= count {
            let outside = if first < 0 { first } else { last };
            format!(
                "the register index {outside} is out of range: it must be from 0 to {}",
                count - 1
            )
        } else {
            return Ok(whole.part(first as u16, (last - first + 1) as u16).unwrap_or(whole));
        };
        Err(Fault::new(cursor.since(start), message))
    }

    /// A statement with the names of registers and modifiers in small letters, unless the source
    /// has defined them as they are written.
    pub(super) fn in_small_letters(&self, statement: &str) -> String {
        let mut folded = statement.to_owned();
        let mut start = 0;
        for word in statement
            .split(|character: char| !character.is_ascii() || !is_name_byte(character as u8))
        {
            let end = start + word.len();
            let small = word.to_ascii_lowercase();
            let rest = statement[end..].trim_start();
            let is_keyword = small != word
                && match rest.as_bytes().first() {
                    Some(b'[') => Bank::from_prefix(&small).is_some(),
                    Some(b'(') => instruction::is_operand_function(&small),
                    Some(b':') => instruction::is_modifier_key(&small),
                    _ => {
                        Register::parse(&small).is_some()
                            || small == "off"
                            || instruction::is_modifier_flag(&small)
                    }
                };
            if is_keyword && !self.symbols.is_defined(word) {
                folded[start..end].make_ascii_lowercase();
            }
            start = end + statement[end..].chars().next().map_or(0, char::len_utf8);
        }
        folded
    }
}

/// The register, and its length, if `bytes` start with the likes of `v1,` or `s[2:3]`. Nine
/// operands in ten do, and they need no parser of expressions.
#[inline(always)]
fn numbered_register(bytes: &[u8]) -> Option<(Register, usize)> {
    let (bank, rest) = match bytes {
        [b'v', rest @ ..] => (Bank::Vgpr, rest),
        [b's', rest @ ..] => (Bank::Sgpr, rest),
        _ => return None,
    };
    let (first, last, rest) = match rest {
        [b'[', rest @ ..] => {
            let (first, [b':', rest @ ..]) = index(rest)? else { return None };
            let (last, [b']', rest @ ..]) = index(rest)? else { return None };
            (first, last, rest)
        }
        _ => match index(rest)? {
            (only, rest @ ([] | [b',', ..] | [b' ', b'a'..=b'z', ..])) => (only, only, rest),
            _ => return None,
        },
    };
    Some((Register::new(bank, first, (last + 1).saturating_sub(first))?, bytes.len() - rest.len()))
}

/// A number of at most three digits, and what follows. A leading zero would make it octal.
#[inline(always)]
fn index(bytes: &[u8]) -> Option<(u16, &[u8])> {
    const ZERO: u16 = b'0' as u16;
    match *bytes {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ref rest @ ..] => {
            Some((a as u16 * 100 + b as u16 * 10 + c as u16 - 111 * ZERO, rest))
        }
        [a @ b'1'..=b'9', b @ b'0'..=b'9', ref rest @ ..] => {
            Some((a as u16 * 10 + b as u16 - 11 * ZERO, rest))
        }
        [a @ b'0'..=b'9', ref rest @ ..] => Some((a as u16 - ZERO, rest)),
        _ => None,
    }
}

impl instruction::Symbols for Assembler<'_> {
    fn resolve(&mut self, name: &str, _: Span) -> Option<Number> {
        let value = self.value_of(name);
        Some(self.number(value))
    }
}
