//! Parts of register ranges and of arrays.

use gcn_isa::Register;

use super::{Evaluator, Outcome, fail, fail_with};
use crate::inline::ast::Expr;
use crate::inline::token::Span;
use crate::inline::value::Value;

impl<'a> Evaluator<'a> {
    /// `base[first]`, `base[first:last]` or `base[first..end]`.
    pub(super) fn index(
        &mut self,
        base: &'a Expr,
        first: &'a Expr,
        last: Option<&'a Expr>,
        span: Span,
    ) -> Outcome<Value> {
        let whole = self.value(base)?;
        let (start, end, is_range) = match (self.value(first)?, last) {
            (Value::Integer(start, _), None) => (start, start, false),
            (Value::Integer(start, _), Some(last)) => (start, self.integer(last)?, true),
            (Value::Range(steps), None) if steps.step == 1 => {
                (steps.first, steps.at(steps.count - 1), true)
            }
            (other, _) => return self.mismatch("an integer", &other, first.span),
        };
        self.part(whole, base, [start, end], is_range, span)
    }

    /// `base[first..]`.
    pub(super) fn tail(&mut self, base: &'a Expr, first: &'a Expr, span: Span) -> Outcome<Value> {
        let (whole, start) = (self.value(base)?, self.integer(first)?);
        if let Value::Bank(..) = whole {
            return fail_with(span, "this range has no end", "name the last register too");
        }
        let last = self.length_of(&whole, base)? - 1;
        self.part(whole, base, [start, last.max(start)], true, span)
    }

    fn length_of(&self, whole: &Value, base: &Expr) -> Outcome<i128> {
        Ok(match whole {
            Value::Bank(bank, _) => bank.capacity() as i128,
            Value::Register(register) => register.count() as i128,
            Value::Array(elements) => elements.len() as i128,
            Value::Integer(..) => {
                return fail_with(
                    base.span,
                    "a number cannot be indexed",
                    "LDS space is named by its offset in bytes: write `tile + 4 * i`",
                );
            }
            other => return self.mismatch("registers or an array", other, base.span),
        })
    }

    fn part(
        &mut self,
        whole: Value,
        base: &Expr,
        [start, end]: [i128; 2],
        is_range: bool,
        span: Span,
    ) -> Outcome<Value> {
        let length = self.length_of(&whole, base)?;
        if end < start {
            return fail_with(
                span,
                format!("this range runs backwards, from {start} to {end}"),
                "`[first:last]` names both ends",
            );
        }
        if start < 0 || end >= length {
            let (index, name) = (if start < 0 { start } else { end }, self.tokens.quote(base.span));
            let help = match length {
                0 => "it is empty".to_owned(),
                1 => "its only index is 0".to_owned(),
                _ => format!("its indices run from 0 to {}", length - 1),
            };
            return fail_with(span, format!("index {index} is out of range for `{name}`"), help);
        }
        let (offset, count) = (start as u16, (end - start + 1) as u16);
        let part = match whole {
            Value::Register(register) => register.part(offset, count),
            Value::Bank(bank, _) => {
                Register::new(bank, offset, count).inspect(|it| self.numbered.add(*it))
            }
            Value::Array(elements) if is_range => {
                return self
                    .admit(Value::Array(elements[start as usize..=end as usize].into()), span);
            }
            Value::Array(elements) => return Ok(elements[start as usize].clone()),
            _ => None,
        };
        part.map_or_else(
            || fail(span, "there are no such registers"),
            |part| Ok(Value::Register(part)),
        )
    }
}
