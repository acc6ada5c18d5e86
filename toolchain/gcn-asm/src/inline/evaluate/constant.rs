//! `const` items, and the `const { .. }` blocks that rustc evaluates.

use std::collections::HashSet;

use super::{Evaluator, Fault, Meaning, Outcome, fail, fail_with};
use crate::inline::ast::{Constant, Expr, ExprKind, Items, Macro, Type, Unit};
use crate::inline::late::{Late, Settled};
use crate::inline::limits::LATE_OPERATORS;
use crate::inline::output::{self, Binding, RustValue};
use crate::inline::scalar::Family;
use crate::inline::scope::{BindingId, Space};
use crate::inline::token::{Kind, Span, Tokens};
use crate::inline::value::Value;
use crate::inline::{Context, Diagnostic};

/// The items that all kernels of a block see. Its constants are evaluated once.
pub(in crate::inline) struct Globals<'a> {
    pub(in crate::inline) unit: &'a Unit,
    /// Each constant, with its type in Rust and its value where they have no error.
    constants: Vec<(&'a Constant, Option<String>, Option<Value>)>,
}

impl<'a> Globals<'a> {
    pub(in crate::inline) fn new(
        tokens: &'a Tokens,
        unit: &'a Unit,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut evaluator = Evaluator::empty(tokens, unit.is_partial);
        evaluator.hoist(&unit.items);
        let (mut constants, mut seen) = (Vec::new(), HashSet::new());
        for constant in unit.items.constants.iter().filter(|it| seen.insert(it.name.symbol)) {
            let value = evaluator.name(constant.name.symbol, constant.name.span);
            let value = evaluator.recover(value);
            let ty = constant.definition.as_ref().and_then(|(ty, _)| evaluator.type_name(ty).ok());
            constants.push((constant, ty, value));
        }
        diagnostics.append(&mut evaluator.diagnostics);
        Globals { unit, constants }
    }

    pub(in crate::inline) fn for_rust(&self, tokens: &Tokens) -> Vec<output::Constant> {
        (self.constants.iter())
            .map(|(constant, ty, value)| output::Constant {
                prefix: tokens.pieces(constant.prefix.clone()),
                name: tokens.piece(constant.name.span.first),
                ty: ty.clone().unwrap_or("u32".to_owned()),
                value: value.as_ref().and_then(Value::to_rust),
            })
            .collect()
    }
}

impl<'a> Evaluator<'a> {
    /// An evaluator that sees the block's items.
    pub(in crate::inline) fn new(context: Context<'a>) -> Self {
        let Globals { unit, constants } = context.globals;
        let mut evaluator = Evaluator::empty(context.tokens, unit.is_partial);
        for (constant, _, value) in constants {
            let meaning =
                value.clone().map_or(Meaning::Broken, |value| Meaning::Value(value, None));
            evaluator.scopes.declare(constant.name.symbol, Space::Value, meaning);
        }
        for definition in unit.items.macros.iter().rev() {
            evaluator.scopes.declare(
                definition.name.symbol,
                Space::Macro,
                Meaning::Macro(definition),
            );
        }
        evaluator
    }

    /// Declares a block's items, which all of it can use. Of two with one name the first stands.
    pub(in crate::inline) fn hoist(&mut self, items: &'a Items) {
        let constants =
            items.constants.iter().map(|it| (it.name, Space::Value, Meaning::Constant(it)));
        let macros = items.macros.iter().map(|it| (it.name, Space::Macro, Meaning::Macro(it)));
        for (name, space, meaning) in constants.chain(macros) {
            let earlier = self.scopes.find(name.symbol, space);
            match earlier
                .filter(|&id| self.scopes.scope_of(id) == self.scopes.current)
                .map(|id| &self.scopes[id])
            {
                Some(
                    Meaning::Constant(Constant { name: first, .. })
                    | Meaning::Macro(Macro { name: first, .. }),
                ) => self.diagnostics.push(name.defined_twice(*first, self.tokens)),
                _ => self.scopes.declare(name.symbol, space, meaning),
            }
        }
    }

    /// Evaluates a constant in the scope of its definition.
    pub(super) fn constant(&mut self, id: BindingId, constant: &'a Constant) -> Outcome<Value> {
        let Some((ty, definition)) = &constant.definition else { return Err(Fault::Inherited) };
        self.descend(constant.name.span)?;
        self.scopes[id] = Meaning::Evaluating;
        let mut element = ty;
        let scalar = loop {
            match element {
                Type::Array(inner, _) => element = inner,
                Type::Scalar(scalar) => break *scalar,
            }
        };
        let outer = (self.scopes.current, self.literal_type);
        (self.scopes.current, self.literal_type) = (self.scopes.scope_of(id), Some(scalar));
        let value = self.value(definition).and_then(|value| self.convert(&value, ty, definition));
        (self.scopes.current, self.literal_type) = outer;
        self.ascend();
        let value = self.recover(value);
        self.scopes[id] =
            value.clone().map_or(Meaning::Broken, |value| Meaning::Value(value, None));
        value.ok_or(Fault::Inherited)
    }

    fn convert(&mut self, value: &Value, ty: &'a Type, written: &Expr) -> Outcome<Value> {
        let span = written.span;
        let scalar = match (ty, value) {
            (Type::Scalar(scalar), _) => *scalar,
            (Type::Array(element, count), Value::Array(elements)) => {
                let (count, found) = (self.count(count)?, elements.len());
                if count != found as u64 {
                    return fail(span, format!("expected {count} elements, found {found}"));
                }
                self.spend(count, span)?;
                let place = |index: usize| match &written.kind {
                    ExprKind::List(each) => &each[index],
                    _ => written,
                };
                let converted = elements
                    .iter()
                    .enumerate()
                    .map(|(index, value)| self.convert(value, element, place(index)));
                return Ok(Value::Array(converted.collect::<Outcome<_>>()?));
            }
            _ => return self.mismatch("an array", value, span),
        };
        match (scalar.family, value) {
            (Family::Bool, Value::Bool(_)) => Ok(value.clone()),
            (Family::Bool, _) => self.mismatch("a `bool`", value, span),
            (Family::Float, _) if scalar.bits == 16 => fail_with(
                span,
                "a constant cannot be an `f16`",
                "make it an `f32`: a 16-bit operand rounds it",
            ),
            (Family::Float, &Value::Float(float, _))
                if float.is_finite() && scalar.round(float).is_infinite() =>
            {
                fail(span, format!("{float:?} does not fit `{scalar}`"))
            }
            (Family::Float, &Value::Float(float, _)) => {
                Ok(Value::Float(scalar.round(float), Some(scalar)))
            }
            (Family::Float, _) => self.mismatch("a float", value, span),
            (_, &Value::Integer(integer, _)) if scalar.range().contains(&integer) => {
                Ok(Value::Integer(integer, Some(scalar)))
            }
            (_, Value::Integer(integer, _)) => {
                let help = format!("write `(..) as {scalar}` to keep its low bits");
                fail_with(span, format!("{integer} does not fit `{scalar}`"), help)
            }
            _ => self.mismatch("an integer", value, span),
        }
    }

    fn type_name(&mut self, ty: &'a Type) -> Outcome<String> {
        match ty {
            Type::Scalar(scalar) if scalar.name() == "f16" => Ok("f32".to_owned()),
            Type::Scalar(scalar) => Ok(scalar.to_string()),
            Type::Array(element, count) => {
                Ok(format!("[{}; {}]", self.type_name(element)?, self.count(count)?))
            }
        }
    }

    /// The size of a type in bytes.
    pub(in crate::inline) fn size_of(&mut self, ty: &'a Type) -> Outcome<u64> {
        match ty {
            Type::Scalar(scalar) => Ok(u64::from(scalar.bits / 8)),
            Type::Array(element, count) => {
                Ok(self.size_of(element)?.saturating_mul(self.count(count)?))
            }
        }
    }

    /// `const { .. }`, with the values of the names in it that the assembler knows.
    pub(super) fn rust_block(&mut self, braces: u32) -> Outcome<Value> {
        let (mut bindings, mut seen) = (Vec::new(), Vec::new());
        for index in braces..self.tokens.after(braces) {
            let Kind::Word(symbol) = self.tokens.kinds[index as usize] else { continue };
            let span = Span { first: index, last: index };
            self.spend(1, span)?;
            let is_declared = self.scopes.find(symbol, Space::Value).is_some();
            if seen.contains(&symbol)
                || !is_declared
                    && (self.binary.is_none() || self.tokens.names.text(symbol) != "gfx")
            {
                continue;
            }
            seen.push(symbol);
            let known = self.name(symbol, span)?;
            let value = match &known {
                Value::Late(late) => match late.settle(&[]) {
                    Ok(Settled::Rust(value)) => Some(value),
                    _ => None,
                },
                other => other.to_rust().map(RustValue::Literal),
            };
            let Some(value) = value else { continue };
            self.spend(value.weight(), span)?;
            bindings.push(Binding { name: self.tokens.piece(index), ty: known.rust_type(), value });
        }
        let block = RustValue::Block(bindings, self.tokens.piece(braces));
        if block.depth() > LATE_OPERATORS {
            return fail(
                Span { first: braces, last: braces },
                "too many `const { .. }` blocks depend on each other here",
            );
        }
        Ok(Value::Late(Late::rust(block)))
    }
}

impl RustValue {
    /// About how many tokens it takes.
    fn weight(&self) -> u64 {
        match self {
            RustValue::Literal(text) => 1 + text.len() as u64 / 8,
            RustValue::Block(bindings, _) => {
                64 + bindings.iter().map(|it| it.value.weight()).sum::<u64>()
            }
            RustValue::SizeOf(_) => 1,
            RustValue::Binary(_, operands) => 1 + operands[0].weight() + operands[1].weight(),
        }
    }

    fn depth(&self) -> u32 {
        match self {
            RustValue::Block(bindings, _) => {
                1 + bindings.iter().map(|it| it.value.depth()).max().unwrap_or(0)
            }
            RustValue::Binary(_, operands) => 1 + operands[0].depth().max(operands[1].depth()),
            _ => 0,
        }
    }
}
