//! The values of expressions.

mod constant;
mod index;
mod method;
mod name;
mod operator;
mod undefined;

use std::rc::Rc;

pub(super) use constant::Globals;
use gcn_isa::Target;
use gcn_object::Format;
pub(super) use operator::arithmetic;

use super::Diagnostic;
use super::abi::Abi;
use super::ast::{Constant, Expr, ExprKind, Macro};
use super::error::{advised, plain};
use super::limits::{EXPANSION_DEPTH, STATEMENTS, SYNTAX_DEPTH, VALUES_PER_STATEMENT};
use super::program::LabelId;
use super::registers::RegisterSet;
use super::scalar::Scalar;
use super::scope::Scopes;
use super::token::{Span, Tokens};
use super::value::{Steps, Value};

/// Why there is no value.
#[derive(Debug)]
pub(super) enum Fault {
    New(Box<Diagnostic>),
    /// It depends on a declaration whose error has been reported.
    Inherited,
}

pub(super) type Outcome<T> = Result<T, Fault>;

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Fault {
        Fault::New(Box::new(diagnostic))
    }
}

pub(super) fn fail<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Fault::New(plain(span, message.into())))
}

pub(super) fn fail_with<T>(
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Outcome<T> {
    Err(Fault::New(advised(span, message.into(), help.into())))
}

/// What a declared name stands for.
#[derive(Clone)]
pub(super) enum Meaning<'a> {
    /// A value, and the kernel's argument whose name it was given, if any.
    Value(Value, Option<usize>),
    /// A constant that nothing has needed yet.
    Constant(&'a Constant),
    /// A constant whose definition is being evaluated.
    Evaluating,
    Macro(&'a Macro),
    Label(LabelId),
    /// A label that stands in an inner block.
    InnerLabel(LabelId),
    /// The declaration has an error.
    Broken,
}

pub(super) struct Evaluator<'a> {
    pub(super) tokens: &'a Tokens,
    pub(super) scopes: Scopes<Meaning<'a>>,
    /// What `target` and `format` are, once a binary has been chosen.
    pub(super) binary: Option<(Target, Format)>,
    /// What the entry registers and arguments are, once its header is known.
    pub(super) abi: Option<&'a Abi<'a>>,
    /// The registers that were named by number.
    pub(super) numbered: RegisterSet,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// A limit was passed, so nothing more is expanded.
    pub(super) is_exhausted: bool,
    /// Some items were lost to a syntax error, so an unknown name may be one of them.
    pub(super) is_partial: bool,
    /// The type of the constant that is being defined, which its literals take on.
    literal_type: Option<Scalar>,
    budget: u64,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    fn empty(tokens: &'a Tokens, is_partial: bool) -> Self {
        Evaluator {
            tokens,
            scopes: Scopes::new(tokens.names.len()),
            binary: None,
            abi: None,
            numbered: RegisterSet::default(),
            diagnostics: Vec::new(),
            is_exhausted: false,
            is_partial,
            literal_type: None,
            budget: STATEMENTS * VALUES_PER_STATEMENT,
            depth: 0,
        }
    }

    /// Records an error, so that evaluation can go on.
    pub(super) fn recover<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(Fault::New(diagnostic)) => self.diagnostics.push(*diagnostic),
            Err(Fault::Inherited) => {}
        }
        None
    }

    /// Counts so many values against the limit.
    pub(super) fn spend(&mut self, values: u64, span: Span) -> Outcome<()> {
        if values <= self.budget {
            self.budget -= values;
            return Ok(());
        }
        let message = format!("this expands to more than the limit of {STATEMENTS} statements");
        self.give_up(span, message, "repeat at run time, with a label and a branch")
    }

    pub(super) fn descend(&mut self, span: Span) -> Outcome<()> {
        if self.depth < EXPANSION_DEPTH {
            self.depth += 1;
            return Ok(());
        }
        let message =
            format!("macros, blocks and constants nest more than {EXPANSION_DEPTH} deep here");
        self.give_up(span, message, "a macro that calls itself needs an `if` that ends it")
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub(super) fn give_up<T>(&mut self, span: Span, message: String, help: &str) -> Outcome<T> {
        self.budget = 0;
        if std::mem::replace(&mut self.is_exhausted, true) {
            Err(Fault::Inherited)
        } else {
            fail_with(span, message, help)
        }
    }

    pub(super) fn value(&mut self, expr: &'a Expr) -> Outcome<Value> {
        match &expr.kind {
            ExprKind::Register(register) => {
                self.numbered.add(*register);
                Ok(Value::Register(*register))
            }
            ExprKind::Name(symbol) => self.name(*symbol, expr.span),
            ExprKind::Integer(value, ty) => Ok(Value::Integer(*value, *ty)),
            _ => {
                self.spend(1, expr.span)?;
                self.descend(expr.span)?;
                let value = self.compound(expr);
                self.ascend();
                value
            }
        }
    }

    fn compound(&mut self, expr: &'a Expr) -> Outcome<Value> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Register(_) | ExprKind::Name(_) | ExprKind::Integer(..) => self.value(expr),
            ExprKind::Float(value, ty) => Ok(Value::Float(*value, *ty)),
            ExprKind::Bool(value) => Ok(Value::Bool(*value)),
            ExprKind::Text(text) => Ok(Value::Text(*text)),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, span),
            ExprKind::Cast(operand, ty) => self.cast(operand, *ty),
            ExprKind::Index(parts) => self.index(&parts[0], &parts[1], None, span),
            ExprKind::Part(parts) => self.index(&parts[0], &parts[1], Some(&parts[2]), span),
            ExprKind::Tail(parts) => self.tail(&parts[0], &parts[1], span),
            ExprKind::SizeOf(ty) => {
                Ok(Value::Integer(self.size_of(ty)?.into(), Some(Scalar::USIZE)))
            }
            ExprKind::Call(name, arguments) => self.call(*name, arguments, span),
            ExprKind::Method(receiver, name, arguments) => self.method(receiver, *name, arguments),
            ExprKind::List(elements) => self.list(elements, span),
            ExprKind::Repeat(parts) => self.repeat(&parts[0], &parts[1], span),
            ExprKind::Range { bounds, inclusive } => self.range(bounds, *inclusive),
            ExprKind::Choice(parts) => {
                let taken = if self.condition(&parts[0])? { 1 } else { 2 };
                self.value(&parts[taken])
            }
            ExprKind::Rust(braces) => self.rust_block(*braces),
            ExprKind::Flag(_) | ExprKind::Keyed(..) => {
                fail(span, "expected a value, found a modifier")
            }
        }
    }

    fn values(&mut self, all: &'a [Expr]) -> Outcome<Rc<[Value]>> {
        all.iter().map(|element| self.value(element)).collect()
    }

    fn list(&mut self, elements: &'a [Expr], span: Span) -> Outcome<Value> {
        let array = Value::Array(self.values(elements)?);
        self.admit(array, span)
    }

    fn repeat(&mut self, element: &'a Expr, count: &'a Expr, span: Span) -> Outcome<Value> {
        let (element, count) = (self.value(element)?, self.count(count)?);
        self.spend(count.saturating_mul(VALUES_PER_STATEMENT), span)?;
        self.admit(Value::Array(vec![element; count as usize].into()), span)
    }

    /// Holds a value that is made of others to the limits.
    fn admit(&mut self, value: Value, span: Span) -> Outcome<Value> {
        self.spend(value.weight(self.budget), span)?;
        if value.depth() > SYNTAX_DEPTH {
            return fail(span, format!("this value nests more than {SYNTAX_DEPTH} deep"));
        }
        Ok(value)
    }

    fn range(&mut self, [start, end]: &'a [Expr; 2], inclusive: bool) -> Outcome<Value> {
        let (first, end) = (self.integer(start)?, self.integer(end)?);
        let count = end.saturating_sub(first).saturating_add(inclusive.into()).max(0);
        Ok(Value::Range(Rc::new(Steps { first, step: 1, count })))
    }

    pub(super) fn integer(&mut self, expr: &'a Expr) -> Outcome<i128> {
        match self.value(expr)? {
            Value::Integer(value, _) => Ok(value),
            other => self.mismatch("an integer", &other, expr.span),
        }
    }

    /// An integer that is not negative.
    pub(super) fn count(&mut self, expr: &'a Expr) -> Outcome<u64> {
        match self.integer(expr)? {
            count @ ..0 => fail(expr.span, format!("expected a count, found {count}")),
            count => Ok(u64::try_from(count).unwrap_or(u64::MAX)),
        }
    }

    pub(super) fn condition(&mut self, expr: &'a Expr) -> Outcome<bool> {
        match self.value(expr)? {
            Value::Bool(value) => Ok(value),
            other => self.mismatch("a `bool`", &other, expr.span),
        }
    }

    pub(super) fn text(&mut self, expr: &'a Expr) -> Outcome<&'a str> {
        match self.value(expr)? {
            Value::Text(text) => Ok(self.tokens.names.text(text)),
            other => self.mismatch("a string", &other, expr.span),
        }
    }

    /// The error for a value of the wrong kind.
    pub(super) fn mismatch<T>(&self, wanted: &str, found: &Value, span: Span) -> Outcome<T> {
        Err(self.unwanted(wanted, found, span))
    }

    fn unwanted(&self, wanted: &str, found: &Value, span: Span) -> Fault {
        let message = format!("expected {wanted}, found {}", found.describe());
        let help = match found {
            Value::Word(word) | Value::Bank(_, word) => return self.undefined(*word),
            Value::Late(late) if late.needs_rustc => {
                "`const { .. }` can fill only a literal, an offset or data, directly or through a `let`; \
                 for anything else, move the constant into `gcn_kernel!`"
            }
            Value::Integer(..) if wanted.contains("bool") => "compare it: `x != 0`",
            Value::Integer(..) if wanted.contains("float") => {
                "convert it with `as f32`, or write `1.0` for `1`"
            }
            Value::Float(..) if wanted.contains("integer") => {
                "convert it with `as u32` or `.to_bits()`"
            }
            Value::Bool(_) if wanted.contains("integer") || wanted.contains("operand") => {
                "convert it with `as u32`; `true` is 1 in Rust, but -1 in LLVM"
            }
            Value::Register(_) if !wanted.contains("GPR") => {
                "what a register holds is known only at run time"
            }
            _ => return Fault::New(plain(span, message)),
        };
        Fault::New(advised(span, message, help.to_owned()))
    }
}
