//! What an expression evaluates to.

use std::rc::Rc;

use gcn_isa::{Bank, Register, Target};
use gcn_object::Format;

use super::abi::Loadable;
use super::ast::Ident;
use super::late::Late;
use super::name::Symbol;
use super::scalar::Scalar;

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// Arithmetic has 128 bits. The type, where there is one, gives `!` and the methods a width.
    Integer(i128, Option<Scalar>),
    Float(f64, Option<Scalar>),
    Bool(bool),
    Text(Symbol),
    Array(Rc<[Value]>),
    Range(Rc<Steps>),
    Register(Register),
    /// The `v` of `v[0:3]`.
    Bank(Bank, Ident),
    /// `-v0`.
    Neg(Rc<Value>),
    /// `|v0|`.
    Abs(Rc<Value>),
    /// `vmcnt(0)`, `sext(v0)` and their kin.
    Call(Symbol, Rc<[Value]>),
    /// A name that nothing declares: a mnemonic, `off`, `gfx803`, or a mistake.
    Word(Ident),
    Late(Rc<Late>),
    /// `arg(x)` and its kin.
    Loadable(Loadable),
    Target(Target),
    Format(Format),
}

/// The integers of a range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    pub(super) first: i128,
    pub(super) step: i128,
    pub(super) count: i128,
}

impl Steps {
    pub(super) fn at(self, index: i128) -> i128 {
        self.first.wrapping_add(self.step.wrapping_mul(index))
    }
}

impl Value {
    pub(super) const fn integer(value: i128) -> Value {
        Value::Integer(value, None)
    }

    /// What it is, for "expected .., found ..".
    pub(super) fn describe(&self) -> &'static str {
        match self {
            Value::Integer(..) => "an integer",
            Value::Float(..) => "a float",
            Value::Bool(_) => "a `bool`",
            Value::Text(_) => "a string",
            Value::Array(_) => "an array",
            Value::Range(_) => "a range",
            Value::Register(_) => "a register",
            Value::Neg(_) | Value::Abs(_) | Value::Call(..) => "an operand with a modifier",
            Value::Word(_) | Value::Bank(..) => "a name",
            Value::Late(late) if late.needs_rustc => "a value that only rustc knows",
            Value::Late(_) => "a value that depends on a label",
            Value::Loadable(_) => "the operands of a scalar load",
            Value::Target(_) => "a target",
            Value::Format(_) => "a format",
        }
    }

    /// The value in Rust's syntax, if it has one.
    pub(super) fn to_rust(&self) -> Option<String> {
        Some(match self {
            Value::Integer(value, _) => value.to_string(),
            Value::Bool(value) => value.to_string(),
            Value::Float(value, Some(Scalar::F32)) if value.is_finite() => {
                format!("{:?}", *value as f32)
            }
            Value::Float(value, Some(Scalar::F32)) => {
                format!("::core::primitive::f32::from_bits({})", (*value as f32).to_bits())
            }
            Value::Float(value, _) if value.is_finite() => format!("{value:?}"),
            Value::Float(value, _) => {
                format!("::core::primitive::f64::from_bits({})", value.to_bits())
            }
            Value::Array(elements) => {
                let elements: Option<Vec<_>> = elements.iter().map(Value::to_rust).collect();
                format!("[{}]", elements?.join(", "))
            }
            _ => return None,
        })
    }

    /// Its type in Rust, if the source gave it one.
    pub(super) fn rust_type(&self) -> Option<String> {
        match self {
            Value::Integer(_, ty) | Value::Float(_, ty) => ty.map(|ty| ty.to_string()),
            Value::Bool(_) => Some("bool".to_owned()),
            Value::Array(all) => Some(format!("[{}; {}]", all.first()?.rust_type()?, all.len())),
            _ => None,
        }
    }

    /// How many values it is made of, counting no further than `limit`.
    pub(super) fn weight(&self, limit: u64) -> u64 {
        match self {
            Value::Neg(inner) | Value::Abs(inner) => 1 + inner.weight(limit.saturating_sub(1)),
            Value::Array(parts) | Value::Call(_, parts) => {
                let mut sum = 1;
                for part in parts.iter() {
                    if sum > limit {
                        break;
                    }
                    sum += part.weight(limit - sum);
                }
                sum
            }
            _ => 1,
        }
    }

    /// How many arrays and modifiers lie inside each other in it.
    pub(super) fn depth(&self) -> u32 {
        match self {
            Value::Neg(inner) | Value::Abs(inner) => 1 + inner.depth(),
            Value::Array(parts) | Value::Call(_, parts) => {
                1 + parts.iter().map(Value::depth).max().unwrap_or(0)
            }
            _ => 0,
        }
    }
}
