//! The offsets of memory instructions.

use gcn_isa::{Encoding, Field, Operand, OperandType, Parameter, Role, TargetSet};

use super::matcher::{Fit, Matcher, refuse};
use super::{Number, Slot, Term};

impl Matcher<'_> {
    pub(super) fn scalar_offset(&mut self, parameter: &Parameter, term: &Term<'_>) -> Fit {
        if let Some(register) = self.registers_in(term)? {
            return self.register(parameter, register, term.place);
        }
        if self.instruction.flag(Field::Soe) {
            refuse!(self, term.place, "expected an SGPR, since `offset:` follows");
        }
        let instruction = self.instruction;
        if matches!(instruction.encoding(), Encoding::Smrd) {
            return self.dword_offset(parameter, term);
        }
        self.instruction.set_field(Field::Imm, 1);
        self.integer_field(Field::Offset, term, "the offset", self.offset_range())
    }

    /// gfx6 and gfx7 count dwords, and gfx7 can put a large count into a literal.
    fn dword_offset(&mut self, parameter: &Parameter, term: &Term<'_>) -> Fit {
        const WHAT: &str = "the offset, which counts dwords here";
        let literal = match self.number(term)? {
            _ if self.instruction.target().is(TargetSet::GFX6) => None,
            Number::Deferred(deferred) => {
                self.defer(deferred, Slot::literal(0..=u32::MAX.into()), term.place);
                Some(0)
            }
            _ => Some(self.integer(term, WHAT, 0..=u32::MAX.into())?).filter(|&n| n > 255),
        };
        match literal {
            Some(dwords) => {
                self.instruction.set_operand(parameter, Some(Operand::Literal(dwords as u32)));
                Ok(())
            }
            None => {
                self.instruction.set_field(Field::Imm, 1);
                self.integer_field(Field::Offset, term, WHAT, 0..=255)
            }
        }
    }

    pub(super) fn omit_scalar_offset(&mut self) -> Fit {
        if self.instruction.flag(Field::Soe) {
            refuse!(self, self.place, "`offset:` must follow an SGPR", self.usage());
        }
        self.instruction.set_field(Field::Imm, 1);
        Ok(())
    }

    /// The values that this format's `offset` can hold.
    pub(super) fn offset_range(&self) -> std::ops::RangeInclusive<i64> {
        let instruction = &self.instruction;
        let max = instruction.locate(Field::Offset).map_or(0, |bits| i64::from(bits.max()));
        match instruction.encoding() {
            Encoding::Smem if !instruction.target().is(TargetSet::GFX9) => 0..=max,
            Encoding::Smem if instruction.operand_type(Role::Base) == Some(OperandType::B128) => {
                0..=max / 2
            }
            Encoding::Smem | Encoding::Global | Encoding::Scratch => -(max / 2) - 1..=max / 2,
            _ => 0..=max,
        }
    }
}
