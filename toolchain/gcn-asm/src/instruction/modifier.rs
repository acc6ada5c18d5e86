//! The modifiers that follow the operands.

use gcn_isa::{
    DppControl, Encoding, Field, Instruction, Modifier, Notation, Register, TargetSet, Traits, op,
};

use super::matcher::{Fit, Matcher, refuse};
use super::vocabulary::{flags, is_modifier_flag, is_modifier_key, keys};
use super::{Dialect, Term, Value};
use crate::suggest::did_you_mean;

impl Matcher<'_> {
    #[inline]
    pub(super) fn modifiers(&mut self, terms: &[Term<'_>]) -> Fit {
        let seen = if terms.is_empty() { 0 } else { self.written_modifiers(terms)? };
        self.require_modifiers(seen)
    }

    /// Gives a bit for each of the format's modifiers that is written.
    fn written_modifiers(&mut self, mut terms: &[Term<'_>]) -> Fit<u32> {
        let listed = self.instruction.modifiers();
        let (mut seen, mut latest) = (0u32, 0);
        while let [term, rest @ ..] = terms {
            terms = rest;
            let (name, value) = match &term.value {
                Value::Keyed(name, value) => (*name, Some(&**value)),
                value => match flag_name(value) {
                    Some(name) => (name, None),
                    None => return self.unexpected(term).map(|()| seen),
                },
            };
            let Some(index) = self.find_modifier(&self.instruction, name, value.is_some()) else {
                let in_order = seen == 0 || !matches!(self.dialect, Dialect::Llvm);
                if is_zero_offset(term)
                    && in_order
                    && matches!(self.instruction.encoding(), Encoding::Flat)
                {
                    continue;
                }
                return self.unexpected(term).map(|()| seen);
            };
            let modifier = &listed[index];
            if seen >> index & 1 != 0 {
                refuse!(self, term.place, format!("`{name}` repeats an earlier modifier"));
            }
            let free = is_cache_bit(modifier) && is_cache_bit(&listed[latest]);
            if index < latest && !free && matches!(self.dialect, Dialect::Llvm) {
                refuse!(
                    self,
                    term.place,
                    format!("`{name}` is out of order"),
                    format!("put it before `{}`", listed[latest].name)
                );
            }
            (seen, latest) = (seen | 1 << index, index);
            self.modifier(modifier, name, value)?;
        }
        Ok(seen)
    }

    #[inline]
    fn require_modifiers(&mut self, seen: u32) -> Fit {
        let (instruction, traits) = (self.instruction, self.instruction.traits());
        let (field, what) = match instruction.encoding() {
            Encoding::Dpp => (Field::DppCtrl, "a control such as `row_shr:1` or `quad_perm:[..]`"),
            Encoding::Mubuf if traits.has(Traits::LDS_DMA) => (Field::Lds, "`lds`"),
            Encoding::Ds if traits.has(Traits::GDS_ONLY) => (Field::Gds, "`gds`"),
            _ => return Ok(()),
        };
        let listed = instruction.modifiers();
        let written =
            listed.iter().enumerate().any(|(i, m)| m.field == field && seen >> i & 1 != 0);
        if !written || field != Field::DppCtrl && !instruction.flag(field) {
            refuse!(self, self.place, format!("`{}` needs {what} here", self.name()));
        }
        Ok(())
    }

    /// Whether `name` is a flag that this instruction takes.
    pub(super) fn is_flag(&self, name: &str) -> bool {
        self.find_modifier(&self.instruction, name, false).is_some()
    }

    fn find_modifier(&self, of: &Instruction, name: &str, has_value: bool) -> Option<usize> {
        let (listed, mut index) = (of.modifiers(), 0);
        while index < listed.len() {
            if self.names_modifier(&listed[index], name, has_value) && of.takes(&listed[index]) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    fn names_modifier(&self, modifier: &Modifier, name: &str, has_value: bool) -> bool {
        let clrx = matches!(self.dialect, Dialect::Clrx);
        match modifier.notation {
            Notation::Flag if has_value => clrx && self.spells(name, modifier.name),
            Notation::Flag => {
                self.spells(name, modifier.name)
                    || matches!(name.as_bytes(), [b'n', b'o', ..])
                        && &name[2..] == modifier.name
                        && self.has_negative(modifier.field)
            }
            Notation::OutputModifier => {
                has_value && (self.spells(name, "mul") || self.spells(name, "div"))
            }
            Notation::DppControl => {
                has_value && self.spells(name, "quad_perm")
                    || (DppControl::NAMES.iter()).any(|(other, (_, last), _)| {
                        self.spells(name, other) && (has_value == (*last > 0) || clrx && *last == 1)
                    })
            }
            Notation::BoundControl if clrx => self.spells(name, modifier.name),
            Notation::Offset if clrx && self.spells(name, "inst_offset") => has_value,
            _ => has_value && self.spells(name, modifier.name),
        }
    }

    /// Whether `no` may stand before the flag. Those that change the operands have no such form.
    fn has_negative(&self, field: Field) -> bool {
        match field {
            Field::Tfe => matches!(self.instruction.encoding(), Encoding::Mimg),
            Field::Idxen
            | Field::Offen
            | Field::Addr64
            | Field::Lds
            | Field::Done
            | Field::Compr => false,
            _ => true,
        }
    }

    /// Refuses a term that stands after the operands, and is no modifier of this instruction.
    pub(super) fn unexpected(&mut self, term: &Term<'_>) -> Fit {
        let (name, has_value) = match (&term.value, flag_name(&term.value)) {
            (Value::Keyed(name, _), _) => (*name, true),
            (_, Some(name)) => (name, false),
            _ => refuse!(
                self,
                term.place,
                format!("too many operands for `{}`", self.name()),
                self.usage()
            ),
        };
        if !self.explains {
            refuse!(self, term.place, "");
        }
        let known = if has_value { is_modifier_key(name) } else { is_modifier_flag(name) };
        if !known {
            let help = match has_value {
                true if is_modifier_flag(name) => Some(format!("`{name}` takes no value")),
                false if is_modifier_key(name) => Some(format!("write `{name}:` and a value")),
                _ => did_you_mean(name, keys().chain(flags())).or_else(|| Some(self.usage())),
            };
            refuse!(self, term.place, format!("unknown modifier `{name}`"), help);
        }
        let instruction = self.instruction;
        let elsewhere: Vec<_> = (TargetSet::ALL.iter())
            .filter_map(|target| {
                Instruction::new(target, instruction.opcode(), instruction.encoding())
            })
            .filter(|other| self.find_modifier(other, name, has_value).is_some())
            .map(|other| other.target())
            .collect();
        let (mnemonic, target) = (self.name(), instruction.target());
        if elsewhere.is_empty() {
            refuse!(self, term.place, format!("`{mnemonic}` does not take `{name}`"), self.offer());
        }
        refuse!(
            self,
            term.place,
            format!("`{mnemonic}` does not take `{name}` on {target}"),
            format!("it does on {}", TargetSet::of(&elsewhere))
        )
    }

    fn offer(&self) -> String {
        let taken = self.instruction.modifiers().iter().filter(|m| self.instruction.takes(m));
        let names: Vec<_> = taken.map(|modifier| modifier.spelling()).collect();
        match &names[..] {
            [] => "in this form it takes no modifier".to_owned(),
            _ => format!("in this form it takes {}", names.join(", ")),
        }
    }

    fn modifier(&mut self, modifier: &Modifier, name: &str, value: Option<&Term<'_>>) -> Fit {
        let field = modifier.field;
        let bits = match (modifier.notation, value) {
            (Notation::DppControl, _) => self.dpp_control(name, value)?,
            (_, None) => u32::from(name.len() == modifier.name.len()),
            (Notation::Offset, Some(value)) => return self.offset(value),
            (Notation::Flag | Notation::Decimal | Notation::Hexadecimal, Some(value)) => {
                let max = self.instruction.locate(field).map_or(0, |bits| bits.max());
                let range = 0..=i64::from(max);
                if matches!(field, Field::Offset0 | Field::Offset1) {
                    return self.integer_field(field, value, modifier.name, range);
                }
                self.integer(value, modifier.name, range)? as u32
            }
            (Notation::PerSource, Some(value)) => self.per_source(modifier, value)?,
            (Notation::Choice(names), Some(value)) => {
                self.selection(modifier.name, names, value)?
            }
            (Notation::OutputModifier, Some(value)) => self.output_modifier(name, value)?,
            (Notation::BoundControl, Some(value)) => self.integer(value, name, 0..=1).map(|_| 1)?,
            (Notation::BufferFormat, Some(value)) => self.buffer_format(value)?,
        };
        self.instruction.set_field(field, bits);
        Ok(())
    }

    fn offset(&mut self, value: &Term<'_>) -> Fit {
        if self.instruction.encoding().is_smem() {
            self.instruction.set_field(Field::Imm, 1);
            self.instruction.set_field(Field::Soe, 1);
        }
        match &value.value {
            Value::Call(name, arguments)
                if self.spells(name, "swizzle")
                    && self.instruction.opcode() == op::ds_swizzle_b32 =>
            {
                let swizzle = self.swizzle(arguments, value.place)?;
                self.instruction.set_field(Field::Offset, swizzle.bits());
                Ok(())
            }
            _ => self.integer_field(Field::Offset, value, "the offset", self.offset_range()),
        }
    }

    fn per_source(&mut self, modifier: &Modifier, value: &Term<'_>) -> Fit<u32> {
        let listed = self.instruction.listed_bits(modifier.field);
        let items = match &value.value {
            Value::List(items) if (1..=4).contains(&items.len()) => items,
            _ => refuse!(
                self,
                value.place,
                format!("expected a list of {} bits, such as `[0,1]`", listed.len())
            ),
        };
        // Bits that no source owns keep their default, unless the list reaches them.
        let mut bits =
            listed.iter().fold(self.instruction.field(modifier.field), |b, n| b & !(1 << n));
        for (index, item) in items.iter().enumerate() {
            let bit = self.integer(item, modifier.name, 0..=1)? as u32;
            let is_attribute = index == 1 && self.instruction.traits().has(Traits::INTERPOLATES);
            match listed.get(index).filter(|_| !is_attribute) {
                Some(position) => bits |= bit << position,
                None if bit == 0 || modifier.field == Field::OpSelHi && index == 2 => {}
                None => refuse!(
                    self,
                    item.place,
                    format!("`{}` has no operand for this bit", self.name())
                ),
            }
        }
        Ok(bits)
    }

    fn selection(&mut self, what: &str, names: &[&str], value: &Term<'_>) -> Fit<u32> {
        match value.value {
            Value::Name(name) if matches!(self.dialect, Dialect::Clrx) && name.len() == 2 => {
                let initials = |full: &&str| {
                    let (first, last) = (&full[..1], &full[full.len() - 1..]);
                    name.eq_ignore_ascii_case(&format!("{first}{last}"))
                };
                match names.iter().position(initials) {
                    Some(index) => Ok(index as u32),
                    None => self.choice(value, what, names),
                }
            }
            Value::Name(_) => self.choice(value, what, names),
            _ => Ok(self.integer(value, what, 0..=names.len() as i64 - 1)? as u32),
        }
    }

    fn output_modifier(&mut self, name: &str, value: &Term<'_>) -> Fit<u32> {
        match (self.spells(name, "mul"), self.integer(value, name, i64::MIN..=i64::MAX)?) {
            (_, 1) => Ok(0),
            (true, 2) => Ok(1),
            (true, 4) => Ok(2),
            (false, 2) => Ok(3),
            _ => {
                refuse!(self, value.place, "the output modifiers are `mul:2`, `mul:4` and `div:2`")
            }
        }
    }
}

/// What a term says as a flag. Two flags are spelt like registers.
fn flag_name<'a>(value: &Value<'a>) -> Option<&'a str> {
    match value {
        Value::Name(name) => Some(name),
        Value::Register(register) => {
            ["scc", "a16"].into_iter().find(|name| Register::parse(name) == Some(*register))
        }
        _ => None,
    }
}

fn is_cache_bit(modifier: &Modifier) -> bool {
    matches!(modifier.field, Field::Glc | Field::Slc | Field::Scc)
}

/// Flat instructions have no offset before gfx9, but one macro can serve all with `offset:0`.
fn is_zero_offset(term: &Term<'_>) -> bool {
    matches!(&term.value, Value::Keyed("offset", value)
        if matches!(value.value, Value::Number(super::Number::Integer(0))))
}
