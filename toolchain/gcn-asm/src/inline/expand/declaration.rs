//! `let`: registers, LDS space and aliases.

use gcn_check::{Level, Rule};
use gcn_isa::{Bank, Register, TargetSet};
use gcn_object::Header;

use super::Expander;
use crate::inline::Diagnostic;
use crate::inline::ast::{Declaration, Expr, Ident, Type};
use crate::inline::evaluate::{Fault, Meaning, Outcome, fail, fail_with};
use crate::inline::name::Role;
use crate::inline::program::{ItemKind, Link};
use crate::inline::registers::{counted, noun};
use crate::inline::scope::Space;
use crate::inline::token::Span;
use crate::inline::value::Value;

/// That of the widest LDS access.
const LDS_ALIGNMENT: u64 = 16;

impl<'a> Expander<'a> {
    pub(super) fn declare(&mut self, names: &[Ident], declaration: &'a Declaration) {
        for &name in names {
            let value = match declaration {
                Declaration::Alias(value) => {
                    let meaning = self.alias(value);
                    self.evaluator.scopes.declare(name.symbol, Space::Value, meaning);
                    continue;
                }
                Declaration::Registers(bank, count) => self.registers(name, *bank, count.as_ref()),
                Declaration::Lds(ty) => self.lds(name, ty),
                Declaration::Broken => Err(Fault::Inherited),
            };
            let meaning = self
                .evaluator
                .recover(value)
                .map_or(Meaning::Broken, |value| Meaning::Value(value, None));
            self.evaluator.scopes.declare(name.symbol, Space::Value, meaning);
        }
    }

    fn alias(&mut self, value: &'a Expr) -> Meaning<'a> {
        let meaning = self.meaning_of(value);
        // Most words have a meaning only as an operand, but a misspelling is best shown here.
        if let Meaning::Value(Value::Word(word), None) = meaning
            && matches!(self.evaluator.tokens.names.role(word.symbol), Role::Other)
            && !matches!(self.text(word.symbol), "off")
        {
            let fault = self.evaluator.undefined(word);
            self.evaluator.recover::<()>(Err(fault));
            return Meaning::Broken;
        }
        meaning
    }

    fn registers(&mut self, name: Ident, bank: Bank, count: Option<&'a Expr>) -> Outcome<Value> {
        let (target, mut wanted) = (self.abi.target, 1);
        let most = bank.count_on(target);
        if most == 0 {
            return fail_with(
                self.origin.span,
                format!("{target} has no AGPRs"),
                format!("they exist on {}", TargetSet::CDNA),
            );
        }
        if let Some(count) = count {
            let value = self.evaluator.integer(count)?;
            let Some(value) = u16::try_from(value).ok().filter(|value| (1..=most).contains(value))
            else {
                return fail(
                    count.span,
                    format!(
                        "a `let` takes from 1 to {} on {target}, not {value}",
                        counted(most, bank)
                    ),
                );
            };
            wanted = value;
        }
        let register = self.allocate(bank, wanted, name.span)?;
        let index = self.program.variables.len() as u32;
        self.program
            .variables
            .push((Link { name, previous: self.origin.variable.replace(index) }, register));
        self.push(ItemKind::Variable(index), Vec::new());
        Ok(Value::Register(register))
    }

    /// Takes free registers until the current block ends.
    pub(super) fn allocate(&mut self, bank: Bank, count: u16, span: Span) -> Outcome<Register> {
        let target = self.abi.target;
        if let Some(register) = self.taken.first_gap(bank, count, target) {
            self.taken.add(register);
            self.allocated.add(register);
            return Ok(register);
        }
        let (free, all) = (self.taken.free(bank, target), bank.count_on(target));
        let scattered = if free >= count.into() { ", but not in an aligned row" } else { "" };
        let message = format!(
            "there is no room for {}: {free} of {target}'s {all} are free{scattered}",
            counted(count, bank)
        );
        let help =
            format!("put short-lived {}s in `{{ }}`, which frees them at its end", noun(bank));
        Err(Diagnostic {
            rule: Some(Rule::RegisterBudget.name()),
            ..Diagnostic::error(span, message).with_help(help)
        }
        .into())
    }

    fn lds(&mut self, name: Ident, ty: &'a Type) -> Outcome<Value> {
        let start = u64::from(self.program.lds).next_multiple_of(LDS_ALIGNMENT);
        let end = start.saturating_add(self.evaluator.size_of(ty)?);
        let (text, target) = (self.text(name.symbol), self.abi.target);
        let most = Header::max_lds(target);
        let Some(end) = u32::try_from(end).ok().filter(|&end| end <= most) else {
            let error = Diagnostic::error(
                name.span,
                format!("`{text}` ends at byte {end} of LDS, and {target} has {most}"),
            );
            let help = "every `let` has space of its own, also in a macro or a loop; share one through an alias";
            return Err(Diagnostic {
                rule: Some(Rule::LdsBounds.name()),
                ..error.with_help(help.to_owned())
            }
            .into());
        };
        if let Some((declared, _)) = self.settings.lds
            && (self.program.lds..end).contains(&declared)
        {
            let error = Diagnostic::error(
                name.span,
                format!("`{text}` ends at byte {end} of LDS, and the header declares {declared}"),
            );
            let help = "raise `lds`, or leave it out to get the sum of the `let`s";
            self.raise(Rule::LdsBounds, Level::Error, error.with_help(help.to_owned()));
        }
        self.program.lds = end;
        Ok(Value::integer(start.into()))
    }
}
