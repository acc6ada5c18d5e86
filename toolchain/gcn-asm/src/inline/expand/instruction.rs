//! Evaluates an instruction's operands, and hands them to the matcher that all syntaxes share.

use std::rc::Rc;

use gcn_check::{Hint, Level, Rule};
use gcn_isa::{Instruction, Role as Part, TargetSet};
use gcn_object::{Entry, UserSgpr};

use super::Expander;
use crate::inline::abi::{Loadable, Source};
use crate::inline::ast::{Expr, ExprKind, Ident};
use crate::inline::checks::{needs_gds, undeclarable_gds};
use crate::inline::evaluate::{Evaluator, Fault, Meaning, Outcome, fail_with};
use crate::inline::late::Late;
use crate::inline::name::{Operands, Role};
use crate::inline::program::{Hole, ItemKind};
use crate::inline::scope::Space;
use crate::inline::token::Span;
use crate::inline::value::Value;
use crate::instruction::{
    self, Assembled, Deferred, Dialect, Number, Symbols, Term, Value as Operand,
};
use crate::{Diagnostic, Note};

/// An instruction's operands and modifiers, and what the matcher does not keep of them.
#[derive(Default)]
pub(super) struct Terms<'a> {
    list: Vec<Term<'a>>,
    lates: Vec<Rc<Late>>,
    words: Vec<Ident>,
    load: Option<(Loadable, Span)>,
}

/// Every declared name has its value by now, so a word that must be a number is a mistake.
struct Undefined(Option<Span>);

impl Symbols for Undefined {
    fn resolve(&mut self, _: &str, place: instruction::Span) -> Option<Number> {
        self.0 = Some(place.into());
        None
    }
}

impl From<Span> for instruction::Span {
    #[inline(always)]
    fn from(Span { first, last }: Span) -> Self {
        Self { start: first, end: last }
    }
}

impl From<instruction::Span> for Span {
    fn from(instruction::Span { start, end }: instruction::Span) -> Self {
        Self { first: start, last: end }
    }
}

/// What the matcher has said, which has no notes, at the tokens that it means.
fn among_tokens(said: Diagnostic<instruction::Span>) -> Diagnostic<Span> {
    let Diagnostic { severity, rule, place, message, help, .. } = said;
    Diagnostic { rule, help, ..Diagnostic::new(severity, place.map(Span::from), message) }
}

impl<'a> Expander<'a> {
    pub(super) fn instruction(&mut self, written: Ident, mut operands: &'a [Expr]) -> Outcome<()> {
        let names = &self.evaluator.tokens.names;
        let mnemonic = match names.role(written.symbol) {
            Role::Mnemonic(_) => written,
            _ => self.passed_mnemonic(written)?,
        };
        let is_branch = matches!(names.role(mnemonic.symbol), Role::Mnemonic(Operands::Branch));
        let mut terms = Terms { list: Vec::with_capacity(operands.len() + 1), ..Terms::default() };
        let mut is_whole = true;
        self.evaluator.spend(operands.len() as u64 / 8, written.span)?;
        while let [operand, rest @ ..] = operands {
            operands = rest;
            if let Err(fault) = self.operand(operand, is_branch && rest.is_empty(), &mut terms) {
                self.evaluator.recover::<()>(Err(fault));
                is_whole = false;
            }
        }
        if !is_whole {
            return Err(Fault::Inherited);
        }
        self.assemble(names.text(mnemonic.symbol), mnemonic.span, terms)
    }

    /// The mnemonic that a macro's parameter stands for. Any other word is left to the matcher.
    fn passed_mnemonic(&self, written: Ident) -> Outcome<Ident> {
        let (scopes, text) = (&self.evaluator.scopes, self.text(written.symbol));
        match scopes.find(written.symbol, Space::Value).map(|id| &scopes[id]) {
            Some(Meaning::Value(Value::Word(word), _)) => Ok(*word),
            Some(Meaning::Value(other, _)) => {
                let message =
                    format!("expected an instruction, and `{text}` is {}", other.describe());
                fail_with(
                    written.span,
                    message,
                    "if it is an operand of the instruction before it, put a comma there",
                )
            }
            Some(Meaning::Broken) => Err(Fault::Inherited),
            _ if scopes.find(written.symbol, Space::Macro).is_some()
                || super::BuiltInMacro::named(text).is_some() =>
            {
                fail_with(
                    written.span,
                    format!("`{text}` is a macro"),
                    format!("call it as `{text}!(..)`"),
                )
            }
            _ => Ok(written),
        }
    }

    fn operand(&mut self, operand: &'a Expr, is_label: bool, terms: &mut Terms<'a>) -> Outcome<()> {
        let place = operand.span;
        let value = match &operand.kind {
            ExprKind::Flag(flag) => Operand::Name(self.text(*flag)),
            ExprKind::Keyed(key, value) => {
                let evaluated = self.evaluator.value(value)?;
                Operand::Keyed(
                    self.text(*key),
                    Box::new(terms.term(&evaluated, value.span, &mut self.evaluator)?),
                )
            }
            _ => {
                let value = if is_label {
                    self.evaluator.label(operand)?
                } else {
                    self.evaluator.value(operand)?
                };
                return self.add(&value, place, terms);
            }
        };
        terms.list.push(Term { value, place: place.into() });
        Ok(())
    }

    fn add(&mut self, value: &Value, place: Span, terms: &mut Terms<'a>) -> Outcome<()> {
        let &Value::Loadable(loadable) = value else {
            let term = terms.term(value, place, &mut self.evaluator)?;
            terms.list.push(term);
            return Ok(());
        };
        let (base, bytes) = self.abi.locate(loadable);
        if bytes % 4 != 0 {
            let message = format!(
                "this lies at byte {bytes} in {}, and a scalar load starts at a whole dword",
                self.abi.format
            );
            return fail_with(place, message, "`load_arg!(sgprs, x)` extracts any argument");
        }
        let base = self.intact(Entry::User(base))?;
        terms.list.push(Term { value: Operand::Register(base), place: place.into() });
        terms.list.push(Term {
            value: Operand::Number(Number::Integer(self.scalar_offset(bytes))),
            place: place.into(),
        });
        terms.load = Some((loadable, place));
        Ok(())
    }

    /// A scalar load's offset in the target's unit.
    pub(super) fn scalar_offset(&self, bytes: u32) -> i128 {
        (if self.abi.target.is(TargetSet::GFX6_7) { bytes / 4 } else { bytes }).into()
    }

    /// An instruction of a built-in macro.
    pub(super) fn emit(&mut self, mnemonic: &str, operands: &[Value]) -> Outcome<()> {
        let (mut terms, place) = (Terms::default(), self.origin.span);
        for operand in operands {
            self.add(operand, place, &mut terms)?;
        }
        self.assemble(mnemonic, place, terms)
    }

    fn assemble(&mut self, mnemonic: &str, place: Span, terms: Terms<'a>) -> Outcome<()> {
        if let Some((_, place)) = terms.load
            && !mnemonic.to_ascii_lowercase().starts_with("s_load_")
            && instruction::shape(mnemonic).is_some()
        {
            let written = self.evaluator.tokens.quote(place);
            let help = format!("load it first: `s_load_dword sgpr, {written}`");
            return fail_with(
                place,
                format!("`{written}` gives the base and the offset of a scalar load"),
                help,
            );
        }
        let assembled = self.encode(mnemonic, place, &terms)?;
        if let Some(warning) = assembled.warning {
            self.raise(Rule::SuspiciousLiteral, Level::Warning, among_tokens(*warning));
        }
        let (instruction, mut hint) = (assembled.instruction, assembled.hint);
        if let Some((loadable, place)) = terms.load {
            self.check_load(&instruction, loadable, place)?;
            hint = (self.abi.locate(loadable).0 == UserSgpr::Kernarg).then_some(Hint::Kernarg);
        }
        if needs_gds(&instruction) && !self.abi.format.declares_gds() {
            return Err(undeclarable_gds(self.origin.span, self.abi.format).into());
        }
        let mut holes = Vec::new();
        if !assembled.fixups.is_empty() {
            holes.extend(assembled.fixups.iter().map(|fixup| Hole {
                value: terms.lates[fixup.deferred.0 as usize].clone(),
                span: fixup.place.into(),
                bit: fixup.slot.shift.into(),
                width: fixup.slot.width.into(),
                range: (fixup.slot.min.into(), fixup.slot.max.into()),
                branch: fixup.slot.is_branch.then_some(fixup.slot),
            }));
        }
        self.push(ItemKind::Instruction(instruction, hint), holes);
        Ok(())
    }

    fn encode(&self, mnemonic: &str, place: Span, terms: &Terms<'a>) -> Outcome<Assembled> {
        let (target, mut undefined) = (self.abi.target, Undefined(None));
        let assembled = instruction::assemble(
            target,
            Dialect::Inline,
            mnemonic,
            place.into(),
            &terms.list,
            &mut undefined,
        );
        assembled.map_err(|error| {
            let mut error = Box::new(among_tokens(*error));
            let is_undefined =
                error.place == undefined.0 && error.message.ends_with("is not defined");
            let word =
                terms.words.iter().find(|word| is_undefined && Some(word.span) == error.place);
            if let Some(word) = word {
                return self.evaluator.undefined(*word);
            }
            // These write a carry before gfx9, and none from then on.
            if let Some(stem @ ("v_add" | "v_sub" | "v_subrev")) = mnemonic.strip_suffix("_u32")
                && error.message.contains("operands")
            {
                let message =
                    format!("`{stem}_co_u32 vdst, vcc, src0, src1` works on every target");
                error.notes.push(Note { message, place: None });
            }
            self.program.name_registers(&mut error, &self.origin, self.evaluator.tokens);
            Fault::New(error)
        })
    }

    fn check_load(&self, load: &Instruction, loadable: Loadable, place: Span) -> Outcome<()> {
        let bytes = 4 * load.register(Part::Dst).map_or(1, |data| u32::from(data.count()));
        if matches!(loadable.source, Source::GridSize(_) | Source::GroupSize(_)) {
            return Ok(());
        }
        match self.abi.unlike_formats(loadable, bytes) {
            Some([one, other]) => {
                let message = format!(
                    "this load covers several arguments, which do not lie alike in {one} and {other}"
                );
                fail_with(place, message, "load each on its own, or with `load_arg!`")
            }
            None => Ok(()),
        }
    }
}

impl<'a> Terms<'a> {
    fn term(
        &mut self,
        value: &Value,
        place: Span,
        evaluator: &mut Evaluator<'a>,
    ) -> Outcome<Term<'a>> {
        let names = &evaluator.tokens.names;
        let value = match value {
            Value::Register(register) => Operand::Register(*register),
            Value::Integer(value, _) => Operand::Number(Number::Integer(*value)),
            Value::Float(value, _) => Operand::Number(Number::Float(*value)),
            Value::Word(word) => {
                self.words.push(*word);
                return Ok(Term {
                    value: Operand::Name(names.text(word.symbol)),
                    place: word.span.into(),
                });
            }
            Value::Late(late) => {
                self.lates.push(late.clone());
                Operand::Number(Number::Deferred(Deferred(self.lates.len() as u32 - 1)))
            }
            Value::Text(text) => Operand::Text(names.text(*text)),
            Value::Neg(inner) => Operand::Neg(Box::new(self.term(inner, place, evaluator)?)),
            Value::Abs(inner) => Operand::Abs(Box::new(self.term(inner, place, evaluator)?)),
            Value::Call(name, arguments) => {
                Operand::Call(names.text(*name), self.terms(arguments, place, evaluator)?)
            }
            Value::Array(elements) => Operand::List(self.terms(elements, place, evaluator)?),
            other => return evaluator.mismatch("an operand", other, place),
        };
        Ok(Term { value, place: place.into() })
    }

    fn terms(
        &mut self,
        values: &[Value],
        place: Span,
        evaluator: &mut Evaluator<'a>,
    ) -> Outcome<Vec<Term<'a>>> {
        evaluator.spend(values.len() as u64, place)?;
        values.iter().map(|value| self.term(value, place, evaluator)).collect()
    }
}
