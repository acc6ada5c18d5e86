//! The methods of Rust's numbers, ranges and arrays that the assembler has too.

use std::rc::Rc;

use super::operator::{OVERFLOW, arithmetic};
use super::{Evaluator, Outcome, fail, fail_with};
use crate::inline::ast::{Binary, Expr, Ident};
use crate::inline::scalar::Scalar;
use crate::inline::value::{Steps, Value};
use crate::suggest::did_you_mean;

const OF_INTEGERS: &[&str] = &[
    "abs",
    "abs_diff",
    "count_ones",
    "div_ceil",
    "ilog2",
    "is_multiple_of",
    "is_power_of_two",
    "isqrt",
    "leading_zeros",
    "max",
    "min",
    "next_multiple_of",
    "next_power_of_two",
    "pow",
    "rem_euclid",
    "reverse_bits",
    "rotate_left",
    "rotate_right",
    "saturating_sub",
    "swap_bytes",
    "trailing_zeros",
    "wrapping_add",
    "wrapping_mul",
    "wrapping_neg",
    "wrapping_sub",
];
const OF_FLOATS: &[&str] = &[
    "abs", "ceil", "cos", "exp", "exp2", "floor", "ln", "log2", "max", "min", "powf", "powi",
    "recip", "round", "sin", "sqrt", "to_bits",
];
const OF_RANGES: &[&str] = &["len", "rev", "step_by"];
const OF_ARRAYS: &[&str] = &["iter", "len", "rev"];

/// `None` if there is no such method for these arguments.
type Called = Option<Result<Value, &'static str>>;

impl<'a> Evaluator<'a> {
    pub(super) fn method(
        &mut self,
        receiver: &'a Expr,
        name: Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Value> {
        let (value, arguments) = (self.value(receiver)?, self.values(arguments)?);
        let text = self.tokens.names.text(name.symbol);
        if let Some(Value::Word(word)) = arguments.iter().find(|it| matches!(it, Value::Word(_))) {
            return Err(self.undefined(*word));
        }
        let (called, known) = match (&value, text, &arguments[..]) {
            (&Value::Integer(value, ty), ..) => {
                let ty = ty.or(self.literal_type.filter(|ty| ty.is_integer()));
                (of_integer(value, ty, text, &arguments), OF_INTEGERS)
            }
            (&Value::Float(value, ty), ..) => {
                (of_float(value, ty.or(self.float_type()), text, &arguments), OF_FLOATS)
            }
            (Value::Range(steps), ..) => (of_range(**steps, text, &arguments), OF_RANGES),
            (Value::Array(all), "len", []) => return Ok(Value::integer(all.len() as i128)),
            (Value::Array(_), "iter", []) => return Ok(value),
            (Value::Array(all), "rev", []) => {
                return self.admit(Value::Array(all.iter().rev().cloned().collect()), name.span);
            }
            (Value::Array(_), ..) => (None, OF_ARRAYS),
            (Value::Register(register), "len", []) => {
                return Ok(Value::integer(register.count().into()));
            }
            (Value::Register(_), ..) => (None, &["len"][..]),
            (_, "len", []) if self.named_argument(receiver).is_some() => {
                let help = format!(
                    "load it: `s_load_dword count, len({})`",
                    self.tokens.quote(receiver.span)
                );
                return fail_with(
                    receiver.span.to(name.span),
                    "a slice's length is known only at run time",
                    help,
                );
            }
            _ => return self.mismatch("a number, a range or an array", &value, receiver.span),
        };
        match called {
            Some(result) => result.or_else(|why| fail(receiver.span.to(name.span), why)),
            None if known.contains(&text) || text == "from_bits" => {
                fail(name.span, format!("`{text}` does not take these arguments"))
            }
            None => {
                let help = did_you_mean(text, known)
                    .unwrap_or_else(|| format!("it has `{}`", known.join("`, `")));
                fail_with(
                    name.span,
                    format!("the assembler knows no method `{text}` of {}", value.describe()),
                    help,
                )
            }
        }
    }
}

fn of_integer(a: i128, ty: Option<Scalar>, name: &str, arguments: &[Value]) -> Called {
    const NOT_POSITIVE: &str = "this method needs a positive number";
    const NO_TYPE: &str = "this method needs to know the type: write `(x as u32)`";
    let b = match arguments {
        [] => None,
        [Value::Integer(b, _)] => Some(*b),
        _ => return None,
    };
    let result = match (name, b) {
        ("abs", None) => a.checked_abs().ok_or(OVERFLOW),
        ("abs_diff", Some(b)) => a.abs_diff(b).try_into().or(Err(OVERFLOW)),
        ("isqrt", None) => a.checked_isqrt().ok_or(NOT_POSITIVE),
        ("is_multiple_of", Some(b)) => {
            return Some(Ok(Value::Bool(a.unsigned_abs().is_multiple_of(b.unsigned_abs()))));
        }
        ("saturating_sub", Some(b)) => ty
            .map(Scalar::range)
            .ok_or(NO_TYPE)
            .map(|range| a.saturating_sub(b).clamp(*range.start(), *range.end())),
        ("min", Some(b)) => Ok(a.min(b)),
        ("max", Some(b)) => Ok(a.max(b)),
        ("pow", Some(b)) => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)).ok_or(OVERFLOW),
        ("ilog2", None) => a.checked_ilog2().map(i128::from).ok_or(NOT_POSITIVE),
        ("is_power_of_two", None) => return Some(Ok(Value::Bool(a > 0 && a & (a - 1) == 0))),
        ("next_power_of_two", None) => {
            i128::try_from((a.max(0) as u128).next_power_of_two()).or(Err(OVERFLOW))
        }
        ("div_ceil" | "next_multiple_of" | "rem_euclid", Some(..=0)) => Err(NOT_POSITIVE),
        ("rem_euclid", Some(b)) => Ok(a.rem_euclid(b)),
        ("div_ceil", Some(b)) => Ok(a.div_euclid(b) + i128::from(a % b != 0)),
        ("next_multiple_of", Some(b)) => arithmetic(Binary::Add, a, (b - a.rem_euclid(b)) % b),
        ("count_ones", None) if a >= 0 => Ok(a.count_ones().into()),
        ("trailing_zeros", None) if a != 0 => Ok(a.trailing_zeros().into()),
        _ => match ty.filter(|ty| ty.bits <= 64) {
            Some(ty) => Ok(ty.wrap(of_bits(a as u64, ty.bits, name, b.map(|b| b as u64))?.into())),
            None => of_bits(0, 64, name, b.map(|_| 0)).map(|_| Err(NO_TYPE))?,
        },
    };
    Some(result.map(|result| Value::Integer(result, ty)))
}

/// The methods whose result depends on the width. The bits above it come out as they may.
fn of_bits(a: u64, width: u32, name: &str, b: Option<u64>) -> Option<u64> {
    let unused = 64 - width;
    let a = a << unused >> unused;
    let rotate =
        |by: u64| ((u128::from(a) << width | u128::from(a)) >> (by % u64::from(width))) as u64;
    Some(match (name, b) {
        ("count_ones", None) => a.count_ones().into(),
        ("trailing_zeros", None) => a.trailing_zeros().min(width).into(),
        ("leading_zeros", None) => (a.leading_zeros() - unused).into(),
        ("reverse_bits", None) => a.reverse_bits() >> unused,
        ("swap_bytes", None) => a.swap_bytes() >> unused,
        ("wrapping_neg", None) => a.wrapping_neg(),
        ("wrapping_add", Some(b)) => a.wrapping_add(b),
        ("wrapping_sub", Some(b)) => a.wrapping_sub(b),
        ("wrapping_mul", Some(b)) => a.wrapping_mul(b),
        ("rotate_right", Some(b)) => rotate(b),
        ("rotate_left", Some(b)) => rotate(b.wrapping_neg()),
        _ => return None,
    })
}

fn of_float(a: f64, ty: Option<Scalar>, name: &str, arguments: &[Value]) -> Called {
    let result = match (name, arguments, ty) {
        ("to_bits", [], Some(Scalar::F32)) => {
            return Some(Ok(Value::Integer((a as f32).to_bits().into(), Some(Scalar::U32))));
        }
        ("to_bits", [], Some(Scalar::F64)) => {
            return Some(Ok(Value::Integer(a.to_bits().into(), Some(Scalar::U64))));
        }
        ("to_bits", [], _) => {
            return Some(Err("this method needs to know the type: write `1.5f32`"));
        }
        ("from_bits", &[Value::Integer(bits, _)], Some(Scalar::F32)) => {
            f32::from_bits(bits.try_into().ok()?).into()
        }
        ("from_bits", &[Value::Integer(bits, _)], _) => f64::from_bits(bits.try_into().ok()?),
        ("abs", [], _) => a.abs(),
        ("ceil", [], _) => a.ceil(),
        ("floor", [], _) => a.floor(),
        ("round", [], _) => a.round(),
        ("powi", &[Value::Integer(power, _)], _) => a.powi(power.try_into().ok()?),
        ("powf", &[Value::Float(power, _)], _) => a.powf(power),
        ("sin", [], _) => a.sin(),
        ("cos", [], _) => a.cos(),
        ("exp", [], _) => a.exp(),
        ("exp2", [], _) => a.exp2(),
        ("ln", [], _) => a.ln(),
        ("log2", [], _) => a.log2(),
        ("recip", [], _) => a.recip(),
        ("sqrt", [], _) => a.sqrt(),
        ("min", &[Value::Float(b, _)], _) => a.min(b),
        ("max", &[Value::Float(b, _)], _) => a.max(b),
        _ => return None,
    };
    Some(Ok(Value::Float(ty.unwrap_or(Scalar::F64).round(result), ty)))
}

fn of_range(steps: Steps, name: &str, arguments: &[Value]) -> Called {
    let Steps { first, step, count } = steps;
    let steps = match (name, arguments) {
        ("len", []) => return Some(Ok(Value::integer(count))),
        ("rev", []) => Steps { first: steps.at(count - 1), step: step.wrapping_neg(), count },
        ("step_by", &[Value::Integer(..=0, _)]) => {
            return Some(Err("a step must be positive; count down with `.rev()`"));
        }
        ("step_by", &[Value::Integer(by, _)]) => Steps {
            first,
            step: step.wrapping_mul(by),
            count: count / by + i128::from(count % by != 0),
        },
        _ => return None,
    };
    Some(Ok(Value::Range(Rc::new(steps))))
}
