//! Operators and casts.

use std::cmp::Ordering;
use std::rc::Rc;

use gcn_isa::Target;
use gcn_object::Format;

use super::{Evaluator, Outcome, fail, fail_with};
use crate::inline::Diagnostic;
use crate::inline::abi::{BuiltIn, Loadable};
use crate::inline::ast::{Binary, Expr, ExprKind, Ident, Unary};
use crate::inline::header::{format_named, target_named};
use crate::inline::late::Late;
use crate::inline::limits::LATE_OPERATORS;
use crate::inline::name::Role;
use crate::inline::scalar::{Family, Scalar};
use crate::inline::scope::Space;
use crate::inline::token::Span;
use crate::inline::value::Value;

pub(super) const OVERFLOW: &str = "the result does not fit a signed 128-bit integer";

/// An operator that gives an integer.
pub(in crate::inline) fn arithmetic(
    operator: Binary,
    a: i128,
    b: i128,
) -> Result<i128, &'static str> {
    let result = match operator {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::Divide | Binary::Remainder if b == 0 => return Err("this divides by zero"),
        Binary::Divide => a.checked_div(b),
        Binary::Remainder => a.checked_rem(b),
        Binary::ShiftLeft | Binary::ShiftRight if !(0..128).contains(&b) => {
            return Err("a shift must be by 0 to 127 bits");
        }
        Binary::ShiftLeft => Some(a << b).filter(|shifted| shifted >> b == a),
        Binary::ShiftRight => Some(a >> b),
        Binary::BitAnd => Some(a & b),
        Binary::BitXor => Some(a ^ b),
        Binary::BitOr => Some(a | b),
        _ => return Err("this operator gives no integer"),
    };
    result.ok_or(OVERFLOW)
}

/// The orders for which a comparison holds: less, equal and greater.
fn holds_for(operator: Binary) -> Option<[bool; 3]> {
    Some(match operator {
        Binary::Equal => [false, true, false],
        Binary::NotEqual => [true, false, true],
        Binary::Less => [true, false, false],
        Binary::LessOrEqual => [true, true, false],
        Binary::Greater => [false, false, true],
        Binary::GreaterOrEqual => [false, true, true],
        _ => return None,
    })
}

impl<'a> Evaluator<'a> {
    pub(super) fn unary(&mut self, operator: Unary, operand: &'a Expr) -> Outcome<Value> {
        let (value, span) = (self.value(operand)?, operand.span);
        match (operator, value) {
            (_, Value::Word(word)) => Err(self.undefined(word)),
            (Unary::Abs, value) => self.admit(Value::Abs(Rc::new(value)), span),
            (Unary::Negate, Value::Integer(value, ty)) => value
                .checked_neg()
                .map_or_else(|| fail(span, OVERFLOW), |value| Ok(Value::Integer(value, ty))),
            (Unary::Negate, Value::Float(value, ty)) => Ok(Value::Float(-value, ty)),
            (Unary::Negate, Value::Late(late)) => {
                self.late(Binary::Subtract, Late::integer(0), late, span)
            }
            (Unary::Negate, Value::Neg(inner)) => Ok(Value::clone(&inner)),
            (Unary::Negate, value @ (Value::Register(_) | Value::Abs(_) | Value::Call(..))) => {
                self.admit(Value::Neg(Rc::new(value)), span)
            }
            (Unary::Not, Value::Bool(value)) => Ok(Value::Bool(!value)),
            (_, Value::Integer(value, ty)) => {
                let fits = |ty: &Scalar| ty.is_integer() && ty.range().contains(&value);
                let ty = ty.or(self.literal_type).filter(fits);
                Ok(Value::Integer(ty.map_or(!value, |ty| ty.wrap(!value)), ty))
            }
            (_, Value::Late(late)) => self.late(Binary::BitXor, Late::integer(-1), late, span),
            (_, other) => self.mismatch("a number", &other, span),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        [left, right]: &'a [Expr; 2],
        span: Span,
    ) -> Outcome<Value> {
        match operator {
            Binary::And => return Ok(Value::Bool(self.condition(left)? && self.condition(right)?)),
            Binary::Or => return Ok(Value::Bool(self.condition(left)? || self.condition(right)?)),
            _ => {}
        }
        let (a, b) = (self.value(left)?, self.value(right)?);
        if let Some(holds) = holds_for(operator) {
            self.doubt_generation(left, &b, right.span);
            self.doubt_generation(right, &a, left.span);
            let is_equality = matches!(operator, Binary::Equal | Binary::NotEqual);
            return Ok(Value::Bool(
                match self.order([&a, &b], [left.span, right.span], is_equality)? {
                    Some(order) => holds[(order as i8 + 1) as usize],
                    None => operator == Binary::NotEqual,
                },
            ));
        }
        match (a, b) {
            (Value::Integer(a, ty), Value::Integer(b, other)) => {
                let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
                match arithmetic(operator, a, b) {
                    Ok(result) => {
                        Ok(Value::Integer(result, if is_shift { ty } else { ty.or(other) }))
                    }
                    Err(why) => fail(span, why),
                }
            }
            (Value::Float(a, ty), Value::Float(b, other)) => {
                float(operator, a, b, ty.or(other).or(self.float_type()), span)
            }
            (Value::Late(a), Value::Late(b)) => self.late(operator, a, b, span),
            (Value::Late(a), Value::Integer(b, _)) => {
                self.late(operator, a, Late::integer(b), span)
            }
            (Value::Integer(a, _), Value::Late(b)) => {
                self.late(operator, Late::integer(a), b, span)
            }
            (Value::Loadable(start), Value::Integer(bytes, _)) if operator == Binary::Add => {
                match u16::try_from(bytes.saturating_add(start.skip.into())) {
                    Ok(skip) => Ok(Value::Loadable(Loadable { skip: skip.into(), ..start })),
                    Err(_) => {
                        fail(right.span, format!("{bytes} bytes further on lies no argument"))
                    }
                }
            }
            (Value::Register(_), _) => fail_with(
                left.span,
                "expected a number, found a register",
                "pick from a range of registers with `name[i]`, or by number with `v[i]`",
            ),
            (Value::Float(..), other) => self.mismatch("a float", &other, right.span),
            (Value::Integer(..) | Value::Late(_), other) => {
                self.mismatch("an integer", &other, right.span)
            }
            (other, _) => self.mismatch("a number", &other, left.span),
        }
    }

    /// The type that floats without a suffix have in the constant that is being defined.
    pub(super) fn float_type(&self) -> Option<Scalar> {
        self.literal_type.filter(|&ty| ty == Scalar::F32)
    }

    /// Warns of `gfx >= 900`, which is never true.
    fn doubt_generation(&mut self, written: &Expr, other: &Value, span: Span) {
        if let (&ExprKind::Name(name), &Value::Integer(number @ 100.., _)) = (&written.kind, other)
            && matches!(self.tokens.names.built_in(name), Some(BuiltIn::Gfx))
            && self.scopes.find(name, Space::Value).is_none()
        {
            let message = format!("`gfx` is the generation, from 6 to 9, and never {number}");
            let help = "write `gfx >= 9`, or name a processor: `target == gfx803`";
            self.diagnostics.push(Diagnostic::warning(span, message).with_help(help.to_owned()));
        }
    }

    /// `None` for values that differ, but have no order.
    fn order(
        &self,
        [a, b]: [&Value; 2],
        [left, right]: [Span; 2],
        is_equality: bool,
    ) -> Outcome<Option<Ordering>> {
        let same = |equal: bool| equal.then_some(Ordering::Equal);
        let text = |word: &Ident| self.tokens.names.text(word.symbol);
        let target = |word: &Ident| -> Outcome<Target> { target_named(text(word), word.span) };
        let format = |word: &Ident| -> Outcome<Format> { format_named(text(word), word.span) };
        Ok(match (a, b) {
            (Value::Integer(a, _), Value::Integer(b, _)) => a.partial_cmp(b),
            (Value::Float(a, ty), Value::Float(b, other)) => {
                let ty = ty.or(*other).unwrap_or(Scalar::F64);
                ty.round(*a).partial_cmp(&ty.round(*b))
            }
            (Value::Bool(a), Value::Bool(b)) => a.partial_cmp(b),
            (Value::Target(a), Value::Word(b)) => a.partial_cmp(&target(b)?),
            (Value::Word(a), Value::Target(b)) => target(a)?.partial_cmp(b),
            (Value::Format(a), Value::Word(b)) if is_equality => same(*a == format(b)?),
            (Value::Word(a), Value::Format(b)) if is_equality => same(format(a)? == *b),
            (Value::Register(a), Value::Register(b)) if is_equality => same(a == b),
            (Value::Text(a), Value::Text(b)) if is_equality => {
                same(self.tokens.names.text(*a) == self.tokens.names.text(*b))
            }
            (Value::Word(a), Value::Word(b))
                if is_equality && self.is_mnemonic(*a) && self.is_mnemonic(*b) =>
            {
                same(a.symbol == b.symbol)
            }
            (Value::Format(_), _) if !is_equality => {
                return fail_with(left, "formats have no order", "compare with `==` or `!=`");
            }
            (
                Value::Integer(..)
                | Value::Float(..)
                | Value::Bool(_)
                | Value::Target(_)
                | Value::Format(_),
                _,
            ) => {
                return self.mismatch(a.describe(), b, right);
            }
            _ => return self.mismatch("a number", a, left),
        })
    }

    fn is_mnemonic(&self, word: Ident) -> bool {
        matches!(self.tokens.names.role(word.symbol), Role::Mnemonic(_))
    }

    fn late(&self, operator: Binary, a: Rc<Late>, b: Rc<Late>, span: Span) -> Outcome<Value> {
        let late = Late::binary(operator, a, b);
        if late.operators > LATE_OPERATORS {
            return fail(
                span,
                format!("more than {LATE_OPERATORS} operators wait for a label or for rustc here"),
            );
        }
        Ok(Value::Late(late))
    }

    pub(super) fn cast(&mut self, operand: &'a Expr, ty: Scalar) -> Outcome<Value> {
        // Under a cast, Rust computes with floats in `f64`.
        let outer =
            std::mem::replace(&mut self.literal_type, Some(ty).filter(|ty| ty.is_integer()));
        let value = self.value(operand);
        self.literal_type = outer;
        let integer = |value| Ok(Value::Integer(value, Some(ty)));
        match (value?, ty.family) {
            (_, Family::Bool) => {
                fail_with(operand.span, "nothing can be cast to `bool`", "compare it: `x != 0`")
            }
            (_, Family::Float) if ty.bits == 16 => fail_with(
                operand.span,
                "nothing can be cast to `f16`",
                "a 16-bit operand rounds a float by itself",
            ),
            (Value::Integer(value, _), Family::Float) if ty.bits == 32 => {
                Ok(Value::Float((value as f32).into(), Some(ty)))
            }
            (Value::Integer(value, _), Family::Float) => Ok(Value::Float(value as f64, Some(ty))),
            (Value::Float(value, _), Family::Float) => Ok(Value::Float(ty.round(value), Some(ty))),
            (Value::Integer(value, _), _) => integer(ty.wrap(value)),
            (Value::Float(value, _), _) => {
                integer((value as i128).clamp(*ty.range().start(), *ty.range().end()))
            }
            (Value::Bool(value), Family::Signed | Family::Unsigned) => integer(value.into()),
            (Value::Late(late), Family::Unsigned) => {
                self.late(Binary::BitAnd, late, Late::integer(*ty.range().end()), operand.span)
            }
            (other, _) => self.mismatch("a number", &other, operand.span),
        }
    }
}

fn float(operator: Binary, a: f64, b: f64, ty: Option<Scalar>, span: Span) -> Outcome<Value> {
    let round = |value| ty.unwrap_or(Scalar::F64).round(value);
    let (a, b) = (round(a), round(b));
    let result = match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Remainder => a % b,
        _ => {
            return fail_with(
                span,
                format!("`{}` does not take floats", operator.facts().0),
                "take their bits with `.to_bits()`",
            );
        }
    };
    Ok(Value::Float(round(result), ty))
}
