//! Names, and the functions that take an argument's name.

use gcn_object::Entry;

use super::{Evaluator, Fault, Meaning, Outcome, fail, fail_with};
use crate::inline::abi::{Abi, BuiltIn, Source};
use crate::inline::ast::{Expr, ExprKind, Ident};
use crate::inline::late::Late;
use crate::inline::name::Symbol;
use crate::inline::output::ArgumentKind;
use crate::inline::scope::{BindingId, Space};
use crate::inline::token::Span;
use crate::inline::value::Value;
use crate::instruction::is_operand_function;
use crate::suggest::did_you_mean;

const FUNCTIONS: [&str; 14] = [
    "arg",
    "arg_offset",
    "len",
    "vmcnt",
    "lgkmcnt",
    "expcnt",
    "abs",
    "neg",
    "sext",
    "lit",
    "hwreg",
    "sendmsg",
    "gpr_idx",
    "swizzle",
];

impl<'a> Evaluator<'a> {
    pub(in crate::inline) fn name(&mut self, symbol: Symbol, span: Span) -> Outcome<Value> {
        if let Some(id) = self.scopes.find(symbol, Space::Value) {
            return self.bound(id, symbol, span);
        }
        if let Some(id) = self.scopes.find(symbol, Space::Label) {
            return self.bound(id, symbol, span);
        }
        if let Some(built_in) = self.tokens.names.built_in(symbol) {
            return self.built_in(built_in, Ident { symbol, span });
        }
        let found = (self.scopes.find_in_kernel(symbol, Space::Value))
            .or_else(|| self.scopes.find_in_kernel(symbol, Space::Label));
        match found {
            Some(id) => self.bound(id, symbol, span),
            None => Ok(Value::Word(Ident { symbol, span })),
        }
    }

    /// The target of a branch. A label is meant even if a register or a number has its name.
    pub(in crate::inline) fn label(&mut self, expr: &'a Expr) -> Outcome<Value> {
        if let ExprKind::Name(symbol) = expr.kind
            && let Some(label) = self.scopes.find(symbol, Space::Label)
        {
            let hides =
                |id| id > label && matches!(self.scopes[id], Meaning::Value(Value::Late(_), _));
            if !self.scopes.find(symbol, Space::Value).is_some_and(hides) {
                return self.bound(label, symbol, expr.span);
            }
        }
        self.value(expr)
    }

    fn bound(&mut self, id: BindingId, symbol: Symbol, span: Span) -> Outcome<Value> {
        match &self.scopes[id] {
            Meaning::Value(value, _) => Ok(value.clone()),
            &Meaning::Constant(constant) => self.constant(id, constant),
            Meaning::Label(label) | Meaning::InnerLabel(label) => {
                Ok(Value::Late(Late::label(*label)))
            }
            Meaning::Evaluating => {
                fail(span, format!("`{}` depends on itself", self.tokens.names.text(symbol)))
            }
            Meaning::Macro(_) | Meaning::Broken => Err(Fault::Inherited),
        }
    }

    fn built_in(&mut self, built_in: BuiltIn, word: Ident) -> Outcome<Value> {
        let (name, span) = (self.tokens.names.text(word.symbol), word.span);
        match (built_in, self.binary) {
            (BuiltIn::Register(register), _) => {
                self.numbered.add(register);
                Ok(Value::Register(register))
            }
            (BuiltIn::Bank(bank), _) => Ok(Value::Bank(bank, word)),
            (BuiltIn::Entry(entry), _) => self.entry_register(entry, span).map(Value::Register),
            (BuiltIn::Launch(source), _) => {
                self.abi(name, span).map(|_| Value::Loadable(source.into()))
            }
            (BuiltIn::Gfx, Some((target, _))) => Ok(Value::integer(target.generation() as i128)),
            (BuiltIn::Target, Some((target, _))) => Ok(Value::Target(target)),
            (BuiltIn::Format, Some((_, format))) => Ok(Value::Format(format)),
            (_, None) => fail_with(
                span,
                format!("`{name}` differs between binaries, and this has one value for all"),
                "a `const` inside the kernel's body may depend on it",
            ),
        }
    }

    pub(in crate::inline) fn entry_register(
        &self,
        entry: Entry,
        span: Span,
    ) -> Outcome<gcn_isa::Register> {
        let found = self.abi(entry.name(), span)?.register(entry);
        found.or_else(|(message, help)| fail_with(span, message, help))
    }

    fn abi(&self, name: &str, span: Span) -> Outcome<&'a Abi<'a>> {
        self.abi.map_or_else(
            || fail(span, format!("`{name}` has a meaning only in a kernel's body")),
            Ok,
        )
    }

    pub(super) fn call(
        &mut self,
        name: Ident,
        arguments: &'a [Expr],
        span: Span,
    ) -> Outcome<Value> {
        let text = self.tokens.names.text(name.symbol);
        if is_operand_function(text) {
            let call = Value::Call(name.symbol, self.values(arguments)?);
            return self.admit(call, span);
        }
        if !matches!(name.symbol, Symbol::ARG | Symbol::ARG_OFFSET | Symbol::LEN) {
            let help = match text {
                "min" | "max" => Some(format!("write `a.{text}(b)`")),
                _ => did_you_mean(text, FUNCTIONS),
            };
            let help =
                help.unwrap_or("rustc can call a `const fn` inside `const { .. }`".to_owned());
            return fail_with(name.span, format!("unknown function `{text}`"), help);
        }
        let abi = self.abi(text, name.span)?;
        let [argument] = arguments else {
            return fail(span, format!("`{text}` takes the name of one argument"));
        };
        let index = self.argument(argument)?;
        match name.symbol {
            Symbol::ARG => Ok(Value::Loadable(Source::Argument(index).into())),
            Symbol::LEN => self.length(index, argument.span),
            _ => Ok(Value::integer(abi.locate(Source::Argument(index).into()).1.into())),
        }
    }

    /// `len(x)`, for the argument with this index.
    pub(in crate::inline) fn length(&self, index: usize, span: Span) -> Outcome<Value> {
        let declared = &self.abi("len", span)?.signature.declared[index];
        let name = &declared.argument.name;
        match declared.len {
            Some(index) => Ok(Value::Loadable(Source::Argument(index).into())),
            None if declared.is_slice() => fail_with(
                span,
                format!("the launch does not pass the length of `{name}`"),
                format!("name it directly somewhere: `len({name})`"),
            ),
            None => fail_with(
                span,
                format!("`{name}` is not a slice, and has no length"),
                "pass the number as an argument of its own",
            ),
        }
    }

    /// The index of the argument that `expr` names, directly or as a macro's parameter.
    pub(in crate::inline) fn named_argument(&self, expr: &Expr) -> Option<usize> {
        let symbol = expr.word(self.tokens)?;
        let symbol = match self.scopes.find(symbol, Space::Value).map(|id| &self.scopes[id]) {
            Some(Meaning::Value(_, Some(index))) => return Some(*index),
            Some(Meaning::Value(Value::Word(word), _)) => word.symbol,
            _ => symbol,
        };
        self.abi?.signature.declared.iter().position(|declared| declared.symbol.0 == symbol.0)
    }

    pub(in crate::inline) fn argument(&mut self, expr: &'a Expr) -> Outcome<usize> {
        let declared = &self.abi("arg", expr.span)?.signature.declared;
        if let Some(index) = self.named_argument(expr) {
            let is_broken = declared[index].argument.kind == ArgumentKind::Unknown;
            return if is_broken { Err(Fault::Inherited) } else { Ok(index) };
        }
        let span = match self.value(expr)? {
            Value::Word(word) | Value::Bank(_, word) => word.span,
            _ => expr.span,
        };
        let written = self.tokens.quote(span);
        let names: Vec<_> = declared.iter().map(|it| it.argument.name.as_str()).collect();
        let help = did_you_mean(&written, &names).unwrap_or_else(|| match names[..] {
            [] => "it takes none".to_owned(),
            _ => format!("it takes `{}`", names.join("`, `")),
        });
        fail_with(span, format!("the kernel has no argument `{written}`"), help)
    }
}
