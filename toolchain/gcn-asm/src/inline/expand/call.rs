//! Calls of macros.

use super::{BuiltInMacro, Expander};
use crate::inline::ast::{Expr, Ident, Macro};
use crate::inline::evaluate::{Fault, Meaning, Outcome, fail_with};
use crate::inline::program::{ItemKind, Link};
use crate::inline::scope::{ScopeId, Space};
use crate::inline::value::Value;
use crate::suggest::closest;

impl<'a> Expander<'a> {
    pub(super) fn call(&mut self, name: Ident, arguments: &'a [Expr]) -> Outcome<()> {
        let scopes = &self.evaluator.scopes;
        let mut found = scopes.find(name.symbol, Space::Macro);
        if found.is_none() {
            if let Some(built_in) = BuiltInMacro::named(self.text(name.symbol)) {
                return self.built_in(built_in, name, arguments);
            }
            found = scopes.find_in_kernel(name.symbol, Space::Macro);
        }
        match found.map(|id| (&scopes[id], scopes.scope_of(id))) {
            Some((&Meaning::Macro(definition), scope)) => {
                self.call_defined(definition, scope, name, arguments)
            }
            _ if self.evaluator.is_partial => Err(Fault::Inherited),
            _ => {
                let text = self.text(name.symbol);
                let defined = scopes.symbols(&[Space::Macro]).map(|symbol| self.text(symbol));
                let help = match closest(
                    text,
                    defined.chain(BuiltInMacro::names().map(|it| it as &str)),
                ) {
                    Some(other) => format!("did you mean `{other}!`?"),
                    None => format!(
                        "define it with `macro {text}(..) {{ .. }}`; Rust's macros are not expanded here"
                    ),
                };
                fail_with(name.span, format!("unknown macro `{text}!`"), help)
            }
        }
    }

    fn call_defined(
        &mut self,
        definition: &'a Macro,
        scope: ScopeId,
        name: Ident,
        arguments: &'a [Expr],
    ) -> Outcome<()> {
        let parameters = definition.parameters.as_ref().ok_or(Fault::Inherited)?;
        if arguments.len() != parameters.len() {
            let names: Vec<_> = parameters.iter().map(|it| self.text(it.symbol)).collect();
            return self.wrong_count(name, &names, arguments.len());
        }
        let mut names = Vec::with_capacity(arguments.len());
        for (parameter, argument) in parameters.iter().zip(arguments) {
            names.push((parameter.symbol, self.meaning_of(argument)));
        }
        self.push(ItemKind::Call, Vec::new());
        let outer = (self.origin.call, self.evaluator.scopes.kernel);
        self.origin.call = Some(self.program.calls.len() as u32);
        self.program
            .calls
            .push(Link { name: Ident { span: self.origin.span, ..name }, previous: outer.0 });
        self.evaluator.scopes.kernel = outer.1.or(Some(self.evaluator.scopes.current));
        let outcome = self.private_block(&definition.body, scope, &names);
        (self.origin.call, self.evaluator.scopes.kernel) = outer;
        outcome
    }

    /// What a name that is given this value stands for.
    pub(super) fn meaning_of(&mut self, value: &'a Expr) -> Meaning<'a> {
        let (outcome, argument) =
            (self.evaluator.value(value), self.evaluator.named_argument(value));
        // An argument may have the name of an entry register that is not loaded.
        if let (Err(Fault::New(_)), Some(_), Some(symbol)) =
            (&outcome, argument, value.word(self.evaluator.tokens))
        {
            return Meaning::Value(Value::Word(Ident { symbol, span: value.span }), argument);
        }
        self.evaluator
            .recover(outcome)
            .map_or(Meaning::Broken, |value| Meaning::Value(value, argument))
    }

    pub(super) fn wrong_count<T>(
        &self,
        name: Ident,
        parameters: &[&str],
        found: usize,
    ) -> Outcome<T> {
        let (text, wanted) = (self.text(name.symbol), parameters.len());
        let message = format!(
            "`{text}!` takes {wanted} argument{}, not {found}",
            if wanted == 1 { "" } else { "s" }
        );
        fail_with(
            self.origin.span,
            message,
            format!("the form is `{text}!({})`", parameters.join(", ")),
        )
    }
}
