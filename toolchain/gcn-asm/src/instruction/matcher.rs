//! One attempt to fit the terms to one format.

use std::ops::RangeInclusive;

use gcn_check::Hint;
use gcn_isa::{Class, Encoding, Field, Instruction, Parameter, Register, Role, TargetSet, Traits};

use super::{Assembled, Deferred, Dialect, Fixup, Number, Slot, Span, Symbols, Term, Value};
use crate::Diagnostic;

/// The terms do not fit. A matcher that explains has kept the reason.
#[derive(Clone, Copy)]
pub(super) struct Refused(pub(super) ());

pub(super) type Fit<T = ()> = Result<T, Refused>;

/// Gives up. Most refusals only lead on to the next format, so the words are built on demand.
macro_rules! refuse {
    ($matcher:expr, $place:expr, $message:expr $(, $help:expr)? $(,)?) => {{
        if $matcher.explains {
            let error = $crate::Diagnostic::error($place, $message);
            $matcher.error = Some(Box::new(error$(.with_help($help))?));
        }
        return Err($crate::instruction::matcher::Refused(()));
    }};
}
pub(super) use refuse;

pub(super) struct Matcher<'s> {
    pub(super) instruction: Instruction,
    pub(super) dialect: Dialect,
    /// The mnemonic's place.
    pub(super) place: Span,
    /// The three sources' places, for the errors that concern several operands.
    pub(super) source_places: [Span; 3],
    /// What the literal dword is waiting for.
    pub(super) deferred_literal: Option<Deferred>,
    /// The VGPRs seen so far are a whole address, and need no base.
    pub(super) whole_address: bool,
    /// An operand has already settled whether the data are in VGPRs or AGPRs.
    pub(super) has_data: bool,
    /// How many sources are not in vector registers.
    pub(super) scalar_sources: u8,
    /// One of them is `lds_direct`.
    pub(super) reads_lds: bool,
    pub(super) fixups: Vec<Fixup>,
    pub(super) hint: Option<Hint>,
    pub(super) warning: Option<Box<Diagnostic<Span>>>,
    pub(super) explains: bool,
    pub(super) error: Option<Box<Diagnostic<Span>>>,
    symbols: &'s mut dyn Symbols,
}

impl<'s> Matcher<'s> {
    pub(super) fn new(
        instruction: Instruction,
        dialect: Dialect,
        place: Span,
        symbols: &'s mut dyn Symbols,
        explains: bool,
    ) -> Self {
        Matcher {
            instruction,
            dialect,
            place,
            source_places: [place; 3],
            deferred_literal: None,
            whole_address: false,
            has_data: false,
            scalar_sources: 0,
            reads_lds: false,
            fixups: Vec::new(),
            hint: None,
            warning: None,
            explains,
            error: None,
            symbols,
        }
    }

    #[inline]
    pub(super) fn fill(&mut self, terms: &[Term<'_>]) -> Fit {
        let parameters = self.instruction.opcode().parameters();
        match (self.instruction.encoding(), parameters) {
            (Encoding::Sopp, [Parameter { class: Class::Waitcnt, .. }]) => {
                return self.counters(terms);
            }
            (Encoding::Mtbuf, _) if self.has_early_format(terms) => {
                return self.early_format(terms);
            }
            _ => {}
        }
        self.operands_and_modifiers(terms)
    }

    pub(super) fn operands_and_modifiers(&mut self, terms: &[Term<'_>]) -> Fit {
        let most = self.instruction.opcode().parameters().len();
        let (operands, modifiers) = terms.split_at(self.count_operands(terms, most));
        self.modifiers(modifiers)?;
        self.operands(operands)
    }

    #[inline]
    pub(super) fn finish(mut self) -> Result<Assembled, Box<Diagnostic<Span>>> {
        self.explains = true;
        if let Err(refused) = self.legality() {
            return Err(self.complaint(refused));
        }
        let Matcher { instruction, fixups, hint, warning, .. } = self;
        Ok(Assembled { instruction, fixups, hint, warning })
    }

    pub(super) fn complaint(self, _: Refused) -> Box<Diagnostic<Span>> {
        self.error.unwrap_or_else(|| Box::new(Diagnostic::error(self.place, "invalid operands")))
    }

    /// The mnemonic, for messages.
    pub(super) fn name(&self) -> &'static str {
        self.instruction.opcode().mnemonic(self.instruction.target())
    }

    /// Whether `written` is the keyword `name`.
    pub(super) fn spells(&self, written: &str, name: &str) -> bool {
        written.len() == name.len()
            && (written == name
                || matches!(self.dialect, Dialect::Clrx) && written.eq_ignore_ascii_case(name))
    }

    /// A flag's name is a symbol where an operand must stand, as in `s_branch done`.
    fn count_operands(&self, terms: &[Term<'_>], most: usize) -> usize {
        let fewest = most.saturating_sub(!self.instruction.encoding().is_valu() as usize);
        let mut count = 0;
        while count < most && count < terms.len() {
            match &terms[count].value {
                Value::Keyed(..) => break,
                Value::Name(name) if count >= fewest && self.is_flag(name) => break,
                Value::Register(Register::SCC) if count >= fewest && self.lacks_soffset(terms) => {
                    break;
                }
                _ => count += 1,
            }
        }
        count
    }

    /// Whether `scc` in the last operand's place is the cache bit, and not a buffer's offset.
    fn lacks_soffset(&self, terms: &[Term<'_>]) -> bool {
        let to_lds = matches!(terms, [.., Term { value: Value::Name("lds"), .. }]);
        self.is_flag("scc") && (to_lds || self.instruction.parameter(Role::SOffset).is_none())
    }

    pub(super) fn operands(&mut self, terms: &[Term<'_>]) -> Fit {
        let all = self.instruction.opcode().parameters();
        let mut parameters = self.instruction.written_parameters();
        // LLVM 14 and CLRX name the registers that a load into LDS does not write.
        if terms.len() > parameters.len()
            && self.instruction.flag(Field::Lds)
            && (self.instruction.encoding() == Encoding::Mubuf || self.dialect == Dialect::Clrx)
        {
            parameters = all;
        }
        let implies_vcc = terms.len() + 1 == parameters.len() && self.may_omit_vcc(terms);
        if terms.len() != parameters.len() && !implies_vcc {
            self.check_count(terms, parameters)?;
        }
        if let (Encoding::Exp, true, [_, a, b, c, d]) =
            (self.instruction.encoding(), self.instruction.flag(Field::Compr), terms)
        {
            self.same_twice(a, b)?;
            self.same_twice(c, d)?;
        }
        let mut terms = terms;
        while let [parameter, rest @ ..] = parameters {
            parameters = rest;
            match terms {
                _ if implies_vcc && matches!(parameter.class, Class::Mask) => {
                    self.scalar_sources += 1
                }
                [term, rest @ ..] => {
                    self.operand(parameter, term)?;
                    terms = rest;
                }
                [] if matches!(parameter.class, Class::ScalarOffset) => {
                    self.omit_scalar_offset()?
                }
                [] => {}
            }
        }
        Ok(())
    }

    fn same_twice(&mut self, first: &Term<'_>, second: &Term<'_>) -> Fit {
        if self.registers_in(first)? != self.registers_in(second)? {
            refuse!(self, second.place, "a compressed export names each of its two sources twice");
        }
        Ok(())
    }

    fn may_omit_vcc(&self, terms: &[Term<'_>]) -> bool {
        let instruction = &self.instruction;
        // Before gfx9 these have the names of gfx9's additions that leave VCC alone.
        let misleads = instruction.traits().has(Traits::CARRY_OUT)
            && !instruction.target().is(TargetSet::GFX9);
        let wrapped = matches!(
            terms,
            [
                Term {
                    value: Value::Abs(_) | Value::Neg(_) | Value::Call("neg" | "abs" | "sext", _),
                    ..
                },
                ..
            ]
        );
        let masks = instruction.opcode().parameters().iter().filter(|p| p.class == Class::Mask);
        matches!(instruction.encoding(), Encoding::Vop2 | Encoding::Vopc)
            && masks.count() == 1
            && !misleads
            && !wrapped
    }

    fn check_count(&mut self, terms: &[Term<'_>], parameters: &[Parameter]) -> Fit {
        let optional = matches!(
            parameters,
            [.., Parameter { class: Class::Optional | Class::ScalarOffset, .. }]
        );
        if optional && terms.len() + 1 == parameters.len() {
            return Ok(());
        }
        let extra = terms.get(parameters.len());
        if let Some(term @ Term { value: Value::Name(_), .. }) = extra {
            return self.unexpected(term);
        }
        let returns = self.instruction.traits().has(Traits::ATOMIC)
            && matches!(self.instruction.encoding(), Encoding::Flat | Encoding::Global);
        refuse!(
            self,
            extra.map_or(self.place, |term| term.place),
            self.wrong_count(parameters.len(), terms.len()),
            if self.instruction.traits().has(Traits::CARRY_OUT) && extra.is_none() {
                format!("it also writes a carry: {}", self.usage())
            } else if returns {
                "an atomic has a result operand if, and only if, it has `glc` (`sc0` on gfx942)"
                    .to_owned()
            } else {
                self.usage()
            }
        )
    }

    fn wrong_count(&self, wanted: usize, found: usize) -> String {
        let plural = if wanted == 1 { "" } else { "s" };
        format!("`{}` takes {wanted} operand{plural}, not {found}", self.name())
    }

    pub(super) fn usage(&self) -> String {
        let (name, parameters) = (self.name(), self.instruction.opcode().parameters());
        let words: Vec<_> = parameters.iter().map(Parameter::to_string).collect();
        format!("the form is `{}`", format!("{name} {}", words.join(", ")).trim_end())
    }

    #[inline]
    fn operand(&mut self, parameter: &Parameter, term: &Term<'_>) -> Fit {
        match parameter.role {
            Role::Immediate => return self.immediate(parameter, term),
            Role::Src0 => self.source_places[0] = term.place,
            Role::Src1 => self.source_places[1] = term.place,
            Role::Src2 => self.source_places[2] = term.place,
            _ => {}
        }
        match &term.value {
            _ if matches!(parameter.class, Class::ScalarOffset) => {
                self.scalar_offset(parameter, term)
            }
            Value::Register(register) => self.register(parameter, *register, term.place),
            Value::Name(name)
                if self.spells(name, "off") && !parameter.class.admits_constants() =>
            {
                self.off(parameter, term.place)
            }
            _ => self.source(parameter, term),
        }
    }

    /// The registers that `term` names, on its own or as a list.
    pub(super) fn registers_in(&mut self, term: &Term<'_>) -> Fit<Option<Register>> {
        match &term.value {
            Value::Register(register) => Ok(Some(*register)),
            Value::List(items) => self.register_list(items, term.place).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn number(&mut self, term: &Term<'_>) -> Fit<Number> {
        match &term.value {
            Value::Number(number) => Ok(*number),
            Value::Name(name) => match self.symbols.resolve(name, term.place) {
                Some(number) => Ok(number),
                None => refuse!(
                    self,
                    term.place,
                    format!("`{name}` is not defined"),
                    self.symbols.suggest(name)
                ),
            },
            Value::Call("lit", inner)
                if inner.len() == 1 && self.instruction.encoding().is_smem() =>
            {
                self.number(&inner[0])
            }
            _ => refuse!(self, term.place, "expected a number", self.usage()),
        }
    }

    /// An integer that is known now. `what` names it in the error.
    pub(super) fn integer(
        &mut self,
        term: &Term<'_>,
        what: &str,
        range: RangeInclusive<i64>,
    ) -> Fit<i64> {
        let (min, max) = (*range.start(), *range.end());
        match self.number(term)? {
            Number::Integer(value) => {
                let value = super::constant::as_64_bits(value);
                if value < min as i128 || value > max as i128 {
                    refuse!(
                        self,
                        term.place,
                        format!("{value} is out of range for {what}"),
                        if min == max {
                            format!("it must be {min}")
                        } else {
                            format!("it must be from {min} to {max}")
                        }
                    );
                }
                Ok(value as i64)
            }
            Number::Float(_) => refuse!(self, term.place, format!("{what} must be an integer")),
            Number::Deferred(_) => refuse!(
                self,
                term.place,
                format!("{what} must be known here"),
                "use a number, or a constant that is defined above".to_owned()
            ),
        }
    }

    /// Puts an integer into `field`, now or by a fixup.
    pub(super) fn integer_field(
        &mut self,
        field: Field,
        term: &Term<'_>,
        what: &str,
        range: RangeInclusive<i64>,
    ) -> Fit {
        if let (Number::Deferred(deferred), Some(bits)) =
            (self.number(term)?, self.instruction.locate(field))
        {
            self.defer(deferred, Slot::field(bits, range), term.place);
            return Ok(());
        }
        let value = self.integer(term, what, range)?;
        self.instruction.set_field(field, value as u32);
        Ok(())
    }

    pub(super) fn defer(&mut self, deferred: Deferred, slot: Slot, place: Span) {
        self.fixups.push(Fixup { deferred, slot, place });
        self.hint = Some(Hint::Unknown);
    }
}
