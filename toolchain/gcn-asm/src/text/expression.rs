//! Parses expressions, with the precedence of GNU as, and computes them on the way.

use std::ops::RangeInclusive;

use gcn_isa::{Generation, TargetSet};

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, Span, excerpt};
use super::literal::{self, Literal};
use super::value::{Operator, Sign, Specifier, Value};
use super::{Dialect, limits};
use crate::suggest::did_you_mean;

const ZERO: Value = Value::Integer(0);

/// The binary operator that comes next: its length, how tightly it binds, and what it does.
#[inline]
fn operator_at(cursor: &Cursor<'_>, dialect: Dialect) -> Option<(usize, u8, Operator)> {
    use Operator::*;
    use Sign::{Signed, Unsigned};
    let clrx = matches!(dialect, Dialect::Clrx);
    Some(match cursor.rest().as_bytes() {
        [b'/', b'/', ..] if clrx => (2, 6, Divide(Unsigned)),
        [b'%', b'%', ..] if clrx => (2, 6, Remainder(Unsigned)),
        [b'>', b'>', b'>', ..] if clrx => (3, 6, ShiftRight(Signed)),
        [b'<', b'=', b'@', ..] if clrx => (3, 3, LessOrEqual(Unsigned)),
        [b'>', b'=', b'@', ..] if clrx => (3, 3, GreaterOrEqual(Unsigned)),
        [b'<', b'@', ..] if clrx => (2, 3, Less(Unsigned)),
        [b'>', b'@', ..] if clrx => (2, 3, Greater(Unsigned)),
        [b'|', b'|', ..] => (2, 1 + clrx as u8, LogicalOr),
        [b'&', b'&', ..] => (2, 2, LogicalAnd),
        [b'<', b'<', ..] => (2, 6, ShiftLeft),
        [b'>', b'>', ..] => (2, 6, ShiftRight(Unsigned)),
        [b'=', b'=', ..] => (2, 3, Equal),
        [b'!', b'=', ..] | [b'<', b'>', ..] => (2, 3, NotEqual),
        [b'<', b'=', ..] => (2, 3, LessOrEqual(Signed)),
        [b'>', b'=', ..] => (2, 3, GreaterOrEqual(Signed)),
        [b'<', ..] => (1, 3, Less(Signed)),
        [b'>', ..] => (1, 3, Greater(Signed)),
        [b'+', ..] => (1, 4, Add),
        [b'-', ..] => (1, 4, Subtract),
        [b'|', ..] => (1, 5, Or),
        [b'!', ..] => (1, 5, OrNot),
        [b'^', ..] => (1, 5, Xor),
        [b'&', ..] => (1, 5, And),
        [b'*', ..] => (1, 6, Multiply),
        [b'/', ..] => (1, 6, Divide(Signed)),
        [b'%', ..] => (1, 6, Remainder(Signed)),
        _ => return None,
    })
}

/// Whether what comes next would carry on an expression that has a name before it.
#[inline]
pub(super) fn continues(cursor: &Cursor<'_>, dialect: Dialect) -> bool {
    matches!(cursor.peek(), b'@' | b'?' | b'(') || operator_at(cursor, dialect).is_some()
}

impl Assembler<'_> {
    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Value> {
        let start = cursor.position();
        let first = self.primary(cursor)?;
        // Operands need no commas, and `1.0 -1.0` are two.
        let is_float = matches!(first, Value::Float(_)) && cursor.follows_blank();
        if is_float || matches!(cursor.peek(), 0 | b',' | b']' | b':' | b')') {
            return Ok(first);
        }
        let value = self.operations(cursor, start, first, 1)?;
        if cursor.peek() == b'?' && self.dialect() == Dialect::Clrx {
            return self.nested(|this| this.choice(cursor, start, value));
        }
        Ok(value)
    }

    /// An expression whose value is needed at once.
    pub(super) fn integer(&mut self, cursor: &mut Cursor<'_>) -> Parsed<i64> {
        let start = cursor.position();
        let value = self.expression(cursor)?;
        self.symbols.integer(value, cursor.since(start), false)
    }

    /// An [`integer`](Self::integer) that must lie in a range. `what` says what it is.
    pub(super) fn integer_in(
        &mut self,
        cursor: &mut Cursor<'_>,
        range: RangeInclusive<i64>,
        what: &str,
    ) -> Parsed<i64> {
        let start = cursor.position();
        let value = self.integer(cursor)?;
        if range.contains(&value) {
            return Ok(value);
        }
        let message =
            format!("{what} must be from {} to {}, not {value}", range.start(), range.end());
        Err(Fault::new(cursor.since(start), message))
    }

    /// Runs `parse` one level further inside brackets.
    #[inline]
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::EXPRESSION_DEPTH {
            let limit = format_args!("{} levels", limits::EXPRESSION_DEPTH);
            return Err(Fault::limit("this expression is nested too deeply", limit));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    #[inline]
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Parsed<Value> {
        self.symbols.operate(operator, left, right).map_err(|message| Fault::new(span, message))
    }

    /// Applies to `left` the operators that follow and bind at least as tightly as `weakest`.
    fn operations(
        &mut self,
        cursor: &mut Cursor<'_>,
        start: usize,
        mut left: Value,
        weakest: u8,
    ) -> Parsed<Value> {
        while let Some((length, strength, operator)) = operator_at(cursor, self.dialect())
            && strength >= weakest
        {
            cursor.advance(length);
            let right_start = cursor.position();
            let right = self.primary(cursor)?;
            let right = match cursor.peek() {
                0 | b',' | b']' | b':' | b')' => right,
                _ => self.operations(cursor, right_start, right, strength + 1)?,
            };
            left = self.operate(operator, left, right, cursor.since(start))?;
        }
        Ok(left)
    }

    /// `? a : b`.
    fn choice(&mut self, cursor: &mut Cursor<'_>, start: usize, condition: Value) -> Parsed<Value> {
        cursor.advance(1);
        let then = self.expression(cursor)?;
        cursor.expect(b':')?;
        let otherwise = self.expression(cursor)?;
        self.select(condition, then, otherwise, cursor.since(start))
    }

    fn select(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
        span: Span,
    ) -> Parsed<Value> {
        if let Some(condition) = condition.integer() {
            return Ok(if condition != 0 { then } else { otherwise });
        }
        let mask = self.operate(Operator::NotEqual, condition, ZERO, span)?;
        let change = self.operate(Operator::Xor, then, otherwise, span)?;
        let change = self.operate(Operator::And, change, mask, span)?;
        self.operate(Operator::Xor, otherwise, change, span)
    }

    /// An expression with no binary operator outside parentheses.
    pub(super) fn primary(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Value> {
        let start = cursor.position();
        match cursor.peek() {
            _ if cursor.is_at_name() => self.named(cursor),
            b'0'..=b'9' | b'.' => match literal::number(cursor)? {
                Literal::Integer(value) => Ok(Value::Integer(value)),
                Literal::Float(value) => Ok(Value::Float(value)),
                Literal::LocalLabel(digits, later) => {
                    self.local_label(digits, later, cursor.since(start))
                }
            },
            open @ (b'(' | b'[') => self.nested(|this| {
                cursor.advance(1);
                let value = this.expression(cursor)?;
                cursor.expect(if open == b'(' { b')' } else { b']' })?;
                Ok(value)
            }),
            sign @ (b'-' | b'+' | b'~' | b'!') => {
                cursor.advance(1);
                let value = self.nested(|this| this.primary(cursor))?;
                self.unary(sign, value, cursor.since(start))
            }
            b'\'' => literal::character(cursor).map(Value::Integer),
            b'"' => self.named(cursor),
            b'%' if self.dialect() == Dialect::Clrx => {
                cursor.advance(1);
                match self.register(cursor)? {
                    Some(register) => Ok(Value::Register(register)),
                    None if cursor.is_at_name() => Err(cursor.expected("a register")),
                    None => self.nested(|this| this.primary(cursor)),
                }
            }
            // It keeps a symbol such as `s0` from being taken for a register.
            b'@' if self.dialect() == Dialect::Clrx => {
                cursor.advance(1);
                self.nested(|this| this.primary(cursor))
            }
            b'%' => Err(cursor.expected("a value").help(super::hints::TRY_CLRX.to_owned())),
            _ => Err(cursor.expected("a value")),
        }
    }

    fn unary(&mut self, sign: u8, value: Value, span: Span) -> Parsed<Value> {
        match (sign, value) {
            (b'+', _) => Ok(value),
            (b'-', Value::Float(value)) => Ok(Value::Float(-value)),
            (b'-', _) => self.operate(Operator::Subtract, ZERO, value, span),
            (b'~', _) => self.operate(Operator::OrNot, ZERO, value, span),
            _ => {
                let truth = self.operate(Operator::Equal, value, ZERO, span)?;
                self.operate(Operator::Subtract, ZERO, truth, span)
            }
        }
    }

    fn local_label(&mut self, digits: &str, later: bool, span: Span) -> Parsed<Value> {
        self.uses_symbols = true;
        let id = self.symbols.id(digits);
        if later {
            return Ok(self.symbols.next_value(id));
        }
        self.symbols[id]
            .value
            .ok_or_else(|| Fault::new(span, format!("no label `{digits}:` comes before")))
    }

    /// The value of a symbol, or of `.`.
    #[inline]
    pub(super) fn value_of(&mut self, name: &str) -> Value {
        self.uses_symbols = true;
        if name == "." {
            return Value::Address(self.sections.here());
        }
        self.update_if_counter(name);
        self.symbols.value(name)
    }

    fn named(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Value> {
        let start = cursor.position();
        let name = cursor.name("a value")?;
        if cursor.peek() == b'(' && is_function(name) {
            return self.nested(|this| this.call(cursor, name, start));
        }
        let value = self.value_of(name);
        if cursor.peek() != b'@' {
            return Ok(value);
        }
        let specifier_start = cursor.position() + 1;
        while cursor.eat(b'@') {
            cursor.word();
        }
        let written = cursor.text_since(specifier_start);
        let specifier = Specifier::named(written).ok_or_else(|| {
            Fault::new(
                cursor.since(specifier_start),
                format!("unknown kind of reference `{}`", excerpt(written)),
            )
            .help(did_you_mean(written, Specifier::ALL.map(|row| row.0)))
        })?;
        self.operate(Operator::Specify(specifier), value, ZERO, cursor.since(start))
    }

    /// The functions with which compilers sum up the resources of a call graph.
    fn call(&mut self, cursor: &mut Cursor<'_>, name: &str, start: usize) -> Parsed<Value> {
        cursor.advance(1);
        let mut arguments = vec![self.expression(cursor)?];
        while cursor.eat(b',') {
            arguments.push(self.expression(cursor)?);
        }
        cursor.expect(b')')?;
        let span = cursor.since(start);
        match (name, arguments.as_slice()) {
            ("max", _) => self.reduce(Operator::Max, &arguments, span),
            ("or", _) => self.reduce(Operator::Or, &arguments, span),
            ("alignto", &[value, unit]) => self.operate(Operator::AlignTo, value, unit, span),
            ("totalnumvgprs", &[agprs, vgprs]) => self.total_vgprs(agprs, vgprs, span),
            ("extrasgprs", &[vcc, flat_scratch, xnack]) => {
                self.extra_sgprs([vcc, flat_scratch, xnack], span)
            }
            _ => {
                let count = if name == "extrasgprs" { 3 } else { 2 };
                Err(Fault::new(span, format!("`{name}` takes {count} arguments")))
            }
        }
    }

    /// Combines by halves, which keeps a long list of later symbols shallow.
    fn reduce(&mut self, operator: Operator, values: &[Value], span: Span) -> Parsed<Value> {
        if let [only] = values {
            return Ok(*only);
        }
        let (left, right) = values.split_at(values.len() / 2);
        let (left, right) =
            (self.reduce(operator, left, span)?, self.reduce(operator, right, span)?);
        self.operate(operator, left, right, span)
    }

    fn total_vgprs(&mut self, agprs: Value, vgprs: Value, span: Span) -> Parsed<Value> {
        let larger = self.operate(Operator::Max, agprs, vgprs, span)?;
        if !self.target()?.is(TargetSet::CDNA2_UP) {
            return Ok(larger);
        }
        let aligned = self.operate(Operator::AlignTo, vgprs, Value::Integer(4), span)?;
        let unified = self.operate(Operator::Add, aligned, agprs, span)?;
        self.select(agprs, unified, larger, span)
    }

    pub(super) fn extra_sgprs(
        &mut self,
        [vcc, flat_scratch, xnack]: [Value; 3],
        span: Span,
    ) -> Parsed<Value> {
        let target = self.target()?;
        let (for_xnack, for_flat_scratch) =
            if target.generation() < Generation::Gfx8 { (0, 4) } else { (4, 6) };
        let flat_scratch =
            if target.is(TargetSet::GFX942) { Value::Integer(1) } else { flat_scratch };
        let mut most = ZERO;
        for (used, count) in [(vcc, 2), (xnack, for_xnack), (flat_scratch, for_flat_scratch)] {
            let count = self.select(used, Value::Integer(count), ZERO, span)?;
            most = self.operate(Operator::Max, most, count, span)?;
        }
        Ok(most)
    }
}

fn is_function(name: &str) -> bool {
    matches!(name, "max" | "or" | "alignto" | "totalnumvgprs" | "extrasgprs")
}
