//! `#[kernel(..)]`: its keys, and the words that their values are made of.

mod plan;
mod settings;

pub(super) use plan::{Plan, format_named, target_named};
pub(super) use settings::Settings;

use super::Diagnostic;
use super::ast::{Expr, ExprKind};
use super::evaluate::{Evaluator, Outcome, fail, fail_with};
use super::token::Span;
use super::value::Value;
use crate::suggest::did_you_mean;

/// The keys whose value is the same for every binary.
const OF_PLAN: [&str; 3] = ["targets", "formats", "source"];

const OF_BINARY: [&str; 22] = [
    "sgprs",
    "vgprs",
    "agprs",
    "lds",
    "gds",
    "scratch",
    "workgroup_size",
    "max_workgroup_size",
    "occupancy",
    "user_sgprs",
    "group_ids",
    "local_ids",
    "xnack",
    "sram_ecc",
    "denormals",
    "ieee",
    "dx10_clamp",
    "insert",
    "driver_build",
    "dialect",
    "defines",
    "include_dirs",
];

/// The elements of a list. One alone needs no brackets.
fn elements(value: &Expr) -> &[Expr] {
    match &value.kind {
        ExprKind::List(elements) => elements,
        _ => std::slice::from_ref(value),
    }
}

impl<'a> Evaluator<'a> {
    /// A word of the header's own vocabulary, which no constant shadows. It may be in quotes.
    fn keyword(&mut self, written: &'a Expr) -> Outcome<&'a str> {
        let names = &self.tokens.names;
        match &written.kind {
            ExprKind::Name(word) | ExprKind::Text(word) => Ok(names.text(*word)),
            ExprKind::Choice(parts) => {
                let taken = if self.condition(&parts[0])? { 1 } else { 2 };
                self.keyword(&parts[taken])
            }
            ExprKind::Bool(on) => Ok(if *on { "on" } else { "off" }),
            _ => fail(
                written.span,
                format!("expected a name, found `{}`", self.tokens.quote(written.span)),
            ),
        }
    }

    fn one_of<T: Copy>(&mut self, written: &'a Expr, choices: &[(&str, T)]) -> Outcome<T> {
        let mut names = Vec::new();
        for choice in choices {
            names.push(choice.0);
        }
        Ok(choices[self.position(written, &names)?].1)
    }

    fn position(&mut self, written: &'a Expr, names: &[&str]) -> Outcome<usize> {
        let word = self.keyword(written)?;
        if let Some(index) = names.iter().position(|name| name.eq_ignore_ascii_case(word)) {
            return Ok(index);
        }
        let help = did_you_mean(word, names)
            .unwrap_or_else(|| format!("it is one of `{}`", names.join("`, `")));
        let quoted = self.tokens.quote(written.span);
        fail_with(written.span, format!("`{quoted}` is not a value of this key"), help)
    }

    fn some_of<T: Copy>(&mut self, written: &'a Expr, choices: &[(&str, T)]) -> Outcome<Vec<T>> {
        let mut chosen = Vec::new();
        for element in elements(written) {
            chosen.push(self.one_of(element, choices)?);
        }
        Ok(chosen)
    }

    fn switch(&mut self, written: &'a Expr) -> Outcome<bool> {
        match self.value(written)? {
            Value::Bool(on) => Ok(on),
            _ => self
                .one_of(written, &[("on", true), ("off", false), ("true", true), ("false", false)]),
        }
    }

    /// Each distinct element that has no error.
    fn listed<T: PartialEq>(
        &mut self,
        list: &'a Expr,
        parse: fn(&str, Span) -> Outcome<T>,
    ) -> Vec<(T, Span)> {
        let mut all: Vec<(T, Span)> = Vec::new();
        if elements(list).is_empty() {
            self.diagnostics
                .push(Diagnostic::error(list.span, "the list is empty, so nothing would be built"));
        }
        for element in elements(list) {
            let parsed = self.keyword(element).and_then(|word| parse(word, element.span));
            if let Some(new) =
                self.recover(parsed).filter(|new| all.iter().all(|old| old.0 != *new))
            {
                all.push((new, element.span));
            }
        }
        all
    }
}
