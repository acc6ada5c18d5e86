//! Sources that are more than a register, and the `-`, `|..|`, `sext` or `lit` round them.

use gcn_isa::{Encoding, Field, Instruction, OperandType, Parameter, Role, Traits, op};

use super::matcher::{Fit, Matcher, refuse};
use super::{Number, Span, Term, Value, constant};

/// What is wrapped round a source.
#[derive(Clone, Copy, Default)]
struct Wrappers {
    neg: bool,
    abs: bool,
    sext: bool,
    /// `lit(..)`, which asks for a literal where an inline constant would do.
    lit: bool,
}

impl Matcher<'_> {
    pub(super) fn source(&mut self, parameter: &Parameter, outer: &Term<'_>) -> Fit {
        let (mut wrappers, term) = self.unwrap(outer);
        if let Some(register) = self.registers_in(term)? {
            if wrappers.lit {
                refuse!(self, outer.place, "`lit` takes a constant, not a register");
            }
            self.register(parameter, register, term.place)?;
            return self.set_wrappers(parameter, wrappers, outer.place);
        }
        if !parameter.class.admits_constants()
            || matches!(parameter.role, Role::Dst)
            || !matches!(term.value, Value::Number(_) | Value::Name(_))
        {
            // A misspelt register is an undefined name, and that error has the suggestion.
            if let Value::Name(_) = term.value {
                self.number(term)?;
            }
            return self.wrong_kind(parameter, term.place);
        }
        if let Value::Neg(inner) = &outer.value
            && matches!(inner.value, Value::Call("lit", _))
        {
            refuse!(
                self,
                outer.place,
                "a minus cannot stand before `lit`",
                "put it inside".to_owned()
            );
        }
        self.scalar_sources += 1;
        let mut number = self.number(term)?;
        if wrappers.neg || wrappers.abs || wrappers.sext {
            (number, wrappers) = self.folded(parameter, number, wrappers, outer.place)?;
        }
        self.constant(parameter, number, wrappers.lit, term.place)?;
        self.set_wrappers(parameter, wrappers, outer.place)
    }

    /// Where the format has no bits for a constant's modifiers, LLVM applies them itself.
    fn folded(
        &mut self,
        parameter: &Parameter,
        number: Number,
        wrappers: Wrappers,
        place: Span,
    ) -> Fit<(Number, Wrappers)> {
        let instruction = self.instruction;
        let encoding = instruction.encoding();
        let short = matches!(encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc);
        let taken_in = |other, field| {
            Instruction::new(instruction.target(), instruction.opcode(), other)
                .is_some_and(|other| other.source_takes(parameter, field))
        };
        let folded = match number {
            _ if wrappers.sext && instruction.opcode() == op::v_ldexp_f16 => {
                refuse!(self, place, "a constant exponent cannot have `sext`")
            }
            _ if wrappers.sext => {
                let alone = !wrappers.neg && !wrappers.abs && encoding != Encoding::Sdwa;
                (alone && taken_in(Encoding::Sdwa, Field::Sext)).then_some(number)
            }
            Number::Integer(65..=0xffff_ffff | -0x8000_0000..=-17)
                if parameter.ty == OperandType::F64 =>
            {
                refuse!(
                    self,
                    place,
                    "the high half of a double cannot have modifiers",
                    "write it as a float".to_owned()
                )
            }
            _ if short && taken_in(Encoding::Vop3, Field::Neg) => {
                with_sign(number, parameter.ty, wrappers)
            }
            _ => None,
        };
        Ok(match folded {
            Some(folded) => {
                (folded, Wrappers { lit: wrappers.lit && !wrappers.sext, ..Wrappers::default() })
            }
            None => (number, wrappers),
        })
    }

    fn unwrap<'t, 'a>(&self, mut term: &'t Term<'a>) -> (Wrappers, &'t Term<'a>) {
        if let Value::Number(_) = term.value {
            return (Wrappers::default(), term);
        }
        let has_bars = |term: &Term<'_>| matches!(term.value, Value::Abs(_));
        // LLVM forgets a `lit` between bars.
        let keeps_lit = !match &term.value {
            Value::Neg(inner) => has_bars(inner),
            Value::Call(_, inner) => inner.iter().any(has_bars),
            _ => has_bars(term),
        };
        let mut peel = |name: &str| {
            term = match &term.value {
                Value::Neg(inner) if name == "neg" => inner,
                Value::Abs(inner) if name == "abs" => inner,
                Value::Call(called, inner) if self.spells(called, name) && inner.len() == 1 => {
                    &inner[0]
                }
                _ => return false,
            };
            true
        };
        let wrappers = Wrappers {
            sext: peel("sext"),
            neg: peel("neg"),
            abs: peel("abs"),
            lit: peel("lit") && keeps_lit,
        };
        (wrappers, term)
    }

    fn set_wrappers(&mut self, parameter: &Parameter, wrappers: Wrappers, place: Span) -> Fit {
        if wrappers.neg {
            self.set_wrapper(parameter, Field::Neg, "a minus", place)?;
        }
        if wrappers.abs {
            self.set_wrapper(parameter, Field::Abs, "`abs`", place)?;
        }
        if wrappers.sext {
            self.set_wrapper(parameter, Field::Sext, "`sext`", place)?;
        }
        Ok(())
    }

    fn set_wrapper(&mut self, parameter: &Parameter, field: Field, what: &str, place: Span) -> Fit {
        if !self.instruction.source_takes(parameter, field) {
            let packed = matches!(self.instruction.encoding(), Encoding::Vop3p)
                && !self.instruction.traits().has(Traits::MATRIX);
            refuse!(
                self,
                place,
                format!("this operand of `{}` cannot have {what}", self.name()),
                match field {
                    Field::Sext => "`sext` is for the integer sources of SDWA",
                    Field::Neg if packed => "packed sources are negated by `neg_lo:` and `neg_hi:`",
                    _ => "only float sources have these, and not in the `_e32` form",
                }
                .to_owned()
            );
        }
        self.instruction.set_bit(field, parameter.role as u32 - Role::Src0 as u32, true);
        Ok(())
    }
}

fn with_sign(
    number: Number,
    ty: OperandType,
    Wrappers { neg, abs, .. }: Wrappers,
) -> Option<Number> {
    match number {
        Number::Float(value) => {
            let value = if abs { value.abs() } else { value };
            Some(Number::Float(if neg { -value } else { value }))
        }
        Number::Integer(value) if !ty.has_wide_constants() => {
            let sign = 1 << (constant::width(ty) - 1);
            let bits = (-sign..2 * sign).contains(&value).then_some(value & (2 * sign - 1))?;
            let sign = if ty == OperandType::PkF16 { 0x8000 } else { sign };
            let bits = if abs { bits & !sign } else { bits };
            Some(Number::Integer(if neg { bits ^ sign } else { bits }))
        }
        _ => None,
    }
}
