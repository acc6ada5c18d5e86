//! Puts a constant source into its field, or into the literal dword.

use gcn_check::Hint;
use gcn_isa::{Class, Encoding, Inline, Operand, OperandType, Parameter, Role};

use super::constant::{self, Constant, Misfit};
use super::matcher::{Fit, Matcher, refuse};
use super::quirk::Quirk;
use super::{Deferred, Dialect, Number, Slot, Span};
use crate::Diagnostic;

impl Matcher<'_> {
    pub(super) fn constant(
        &mut self,
        parameter: &Parameter,
        number: Number,
        lit: bool,
        place: Span,
    ) -> Fit {
        let (target, quirk) = (self.instruction.target(), Quirk::of(&self.instruction, parameter));
        let ty = if let Some(Quirk::ReadAsHalf) = quirk { OperandType::F16 } else { parameter.ty };
        let converted = match number {
            Number::Deferred(deferred) => return self.deferred(parameter, deferred, place),
            Number::Integer(value @ -0x8000..0) if matches!(parameter.class, Class::Literal) => {
                Ok(Constant { inline: None, literal: Some(value as u32), exact: true })
            }
            Number::Integer(value) => constant::integer(target, ty, value),
            Number::Float(_) if matches!(quirk, Some(Quirk::NoFloat)) => {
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
        let usable = match quirk {
            Some(Quirk::NoInline) => false,
            Some(Quirk::NoInlineHalfBits) => !matches!(number, Number::Integer(0x3118..=0xc400)),
            Some(Quirk::NoInverseTwoPi) => inline != Some(Inline::INVERSE_TWO_PI),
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

    fn misfit(&mut self, misfit: Misfit, ty: OperandType, place: Span) -> Fit {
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

    fn deferred(&mut self, parameter: &Parameter, deferred: Deferred, place: Span) -> Fit {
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
        place: Span,
    ) -> Fit {
        let encoding = self.instruction.encoding();
        let short = encoding.is_salu()
            || matches!(encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc);
        let selects_lane =
            matches!((parameter.role, parameter.class), (Role::Src1, Class::ScalarSource))
                && encoding.is_valu();
        if !short
            || selects_lane
            || matches!(Quirk::of(&self.instruction, parameter), Some(Quirk::NoLiteral))
        {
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

fn rounded_double(high: u32, place: Span) -> Diagnostic<Span> {
    let value = f64::from_bits(u64::from(high) << 32);
    let message = format!("a literal holds only the high half of a double, so this is {value:?}");
    let help = "move the two halves into a pair of registers".to_owned();
    let rule = Some(gcn_check::Rule::SuspiciousLiteral.name());
    Diagnostic { rule, ..Diagnostic::warning(place, message).with_help(help) }
}
