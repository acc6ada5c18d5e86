//! Sources that are more than a register: constants, and whatever `-`, `|..|` or `sext` wraps.

use gcn_check::Hint;
use gcn_isa::{
    Class, Encoding, Field, Inline, Instruction, Operand, OperandType, Parameter, Role, TargetSet,
    Traits, op,
};

use super::constant::{self, Constant, Misfit};
use super::matcher::{Fit, Matcher, refuse};
use super::{Deferred, Dialect, Number, Slot, Term, Value};
use crate::Diagnostic;

/// What is wrapped round a source.
#[derive(Clone, Copy, Default)]
struct Wrappers {
    neg: bool,
    abs: bool,
    sext: bool,
    /// `lit(..)`, which asks for a literal where an inline constant would do.
    lit: bool,
}

impl<P: Copy> Matcher<'_, P> {
    pub(super) fn source(&mut self, parameter: &Parameter, outer: &Term<'_, P>) -> Fit {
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
        self.has_scalar_source = true;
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
        place: P,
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

    fn unwrap<'t, 'a>(&self, mut term: &'t Term<'a, P>) -> (Wrappers, &'t Term<'a, P>) {
        if let Value::Number(_) = term.value {
            return (Wrappers::default(), term);
        }
        let has_bars = |term: &Term<'_, P>| matches!(term.value, Value::Abs(_));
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

    fn set_wrappers(&mut self, parameter: &Parameter, wrappers: Wrappers, place: P) -> Fit {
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

    fn set_wrapper(&mut self, parameter: &Parameter, field: Field, what: &str, place: P) -> Fit {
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

    fn constant(&mut self, parameter: &Parameter, number: Number, lit: bool, place: P) -> Fit {
        let (target, encoding) = (self.instruction.target(), self.instruction.encoding());
        let ty = match (self.instruction.opcode(), encoding) {
            (op::v_ldexp_f16, Encoding::Vop3) => OperandType::F16,
            _ => parameter.ty,
        };
        let converted = match number {
            Number::Deferred(deferred) => return self.deferred(parameter, deferred, place),
            Number::Integer(value @ -0x8000..0) if matches!(parameter.class, Class::Literal) => {
                Ok(Constant { inline: None, literal: Some(value as u32), exact: true })
            }
            Number::Integer(value) => constant::integer(target, ty, value),
            Number::Float(_) if self.instruction.opcode() == op::s_setreg_imm32_b32 => {
                refuse!(self, place, "this operand must be an integer")
            }
            Number::Float(value) => constant::float(target, ty, value),
        };
        let Constant { inline, literal, exact } = match converted {
            Ok(constant) => constant,
            Err(misfit) => return self.misfit(misfit, ty, place),
        };
        if self.hint.is_none() {
            self.hint = match number {
                Number::Float(_) => Some(Hint::Float),
                Number::Integer(value) if inline.is_none() && ty.has_wide_constants() => {
                    Some(Hint::Integer(value))
                }
                _ => None,
            };
        }
        if let (false, Some(high)) = (exact, literal) {
            self.warning = Some(Box::new(rounded_double(high, place)));
        }
        let usable = match (ty, encoding) {
            // gfx6 and gfx7 have no 16-bit inline constants, which LLVM enforces in VOP3 alone.
            (OperandType::F16, Encoding::Vop3) => !target.is(TargetSet::GFX6_7),
            (OperandType::PkF16, Encoding::Sdwa) => {
                !matches!(number, Number::Integer(0x3118..=0xc400))
            }
            (OperandType::B16, Encoding::Sdwa) => inline != Some(Inline::INVERSE_TWO_PI),
            _ => true,
        };
        match (inline, literal) {
            (Some(inline), _) if usable && !lit && !matches!(parameter.class, Class::Literal) => {
                self.instruction.set_operand(parameter, Some(Operand::Inline(inline)));
                if !self.instruction.is_source_field(parameter) {
                    return self.needs_vgpr(place);
                }
                Ok(())
            }
            (_, Some(bits)) => self.literal(parameter, bits, None, place),
            (_, None) => self.misfit(Misfit::NoLiteral, ty, place),
        }
    }

    fn misfit(&mut self, misfit: Misfit, ty: OperandType, place: P) -> Fit {
        let bits = constant::width(ty);
        match misfit {
            Misfit::Range => {
                refuse!(self, place, format!("the constant does not fit in {bits} bits"))
            }
            Misfit::FloatRange => {
                refuse!(self, place, format!("the constant is out of range for a {bits}-bit float"))
            }
            Misfit::NoLiteral => refuse!(
                self,
                place,
                "the constant needs more than the 32 bits of a literal",
                "move its halves into a pair of registers".to_owned()
            ),
        }
    }

    fn deferred(&mut self, parameter: &Parameter, deferred: Deferred, place: P) -> Fit {
        let (ty, low) = (parameter.ty, i64::from(i32::MIN));
        if matches!(self.dialect, Dialect::Llvm) && constant::width(ty) != 32 {
            refuse!(
                self,
                place,
                "only a 32-bit operand can take a value that is not known yet",
                "define the symbol above this line".to_owned()
            );
        }
        self.literal(parameter, 0, Some(deferred), place)?;
        let range = match ty {
            OperandType::B16 | OperandType::F16 => i16::MIN.into()..=u16::MAX.into(),
            OperandType::I64 => low..=i32::MAX.into(),
            OperandType::B64 | OperandType::F64 => 0..=u32::MAX.into(),
            _ => low..=u32::MAX.into(),
        };
        self.defer(deferred, Slot::literal(range), place);
        Ok(())
    }

    fn literal(
        &mut self,
        parameter: &Parameter,
        bits: u32,
        deferred: Option<Deferred>,
        place: P,
    ) -> Fit {
        let encoding = self.instruction.encoding();
        let short = encoding.is_salu()
            || matches!(encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc);
        let selects_lane =
            matches!((parameter.role, parameter.class), (Role::Src1, Class::ScalarSource))
                && encoding.is_valu();
        if !short || selects_lane || self.instruction.opcode() == op::s_cbranch_g_fork {
            refuse!(
                self,
                place,
                "there is no room for a literal here",
                format!(
                    "only -16 to 64, 0.5, 1.0, 2.0, 4.0 and their negatives are free: {}",
                    match self.instruction.family() {
                        Encoding::Vop2 | Encoding::Vopc if matches!(parameter.role, Role::Src1) =>
                            "make this the first source, or move it into a register",
                        _ => "move any other constant into a register first",
                    }
                )
            );
        }
        if !matches!(parameter.class, Class::Literal)
            && !self.instruction.is_source_field(parameter)
        {
            return self.needs_vgpr(place);
        }
        if let Some(earlier) = self.instruction.literal()
            && (earlier != bits || deferred.is_some() || self.deferred_literal.is_some())
        {
            refuse!(
                self,
                place,
                "an instruction has room for only one literal",
                "move one of the two into a register first".to_owned()
            );
        }
        self.deferred_literal = deferred;
        self.instruction.set_operand(parameter, Some(Operand::Literal(bits)));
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

fn rounded_double<P>(high: u32, place: P) -> Diagnostic<P> {
    let value = f64::from_bits(u64::from(high) << 32);
    let message = format!("a literal holds only the high half of a double, so this is {value:?}");
    let help = "move the two halves into a pair of registers".to_owned();
    let rule = Some(gcn_check::Rule::SuspiciousLiteral.name());
    Diagnostic { rule, ..Diagnostic::warning(place, message).with_help(help) }
}
