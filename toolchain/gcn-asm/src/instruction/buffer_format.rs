//! The format of a typed buffer instruction, in its three spellings.

use gcn_isa::{BufferFormat, Field};

use super::matcher::{Fit, Matcher, refuse};
use super::{Dialect, Number, Term, Value};
use crate::suggest::did_you_mean;

/// The data, the address and the descriptor.
const OPERANDS_BEFORE: usize = 3;

impl Matcher<'_> {
    /// Whether the format stands before the last operand, as it used to.
    pub(super) fn has_early_format(&self, terms: &[Term<'_>]) -> bool {
        matches!(
            terms.get(OPERANDS_BEFORE),
            Some(Term { value: Value::Keyed("dfmt" | "nfmt", _), .. })
        )
    }

    pub(super) fn early_format(&mut self, terms: &[Term<'_>]) -> Fit {
        let (before, mut after) = terms.split_at(OPERANDS_BEFORE);
        let (mut data, mut number) = (None, None);
        while let [Term { value: Value::Keyed(key, value), .. }, rest @ ..] = after {
            match *key {
                "dfmt" if data.is_none() => data = Some(self.integer(value, key, 0..=15)? as u8),
                "nfmt" if number.is_none() => number = Some(self.integer(value, key, 0..=7)? as u8),
                _ => break,
            }
            after = rest;
        }
        if let Some(again) = after.iter().find(|t| matches!(t.value, Value::Keyed("format", _))) {
            refuse!(self, again.place, "the format is given twice");
        }
        self.instruction.set_field(Field::Format, with_defaults(data, number));
        self.operands_and_modifiers(&[before, after].concat())
    }

    pub(super) fn buffer_format(&mut self, value: &Term<'_>) -> Fit<u32> {
        let parts = match &value.value {
            Value::List(parts) if !parts.is_empty() => parts,
            _ => return Ok(self.integer(value, "the format", 0..=127)? as u32),
        };
        let number_names = BufferFormat::number_names(self.instruction.target());
        let (mut data, mut number) = (None, None);
        for part in parts {
            let name = match part.value {
                Value::Name(name) => name.to_owned(),
                Value::Number(Number::Integer(bits)) => bits.to_string(),
                _ => String::new(),
            };
            let as_data =
                self.format_named(&name, BufferFormat::DATA_PREFIX, &BufferFormat::DATA_NAMES);
            match (as_data, self.format_named(&name, BufferFormat::NUMBER_PREFIX, &number_names)) {
                (Some(found), _) if data.is_none() => data = Some(found),
                (_, Some(found)) if number.is_none() => number = Some(found),
                (None, None) => {
                    let data =
                        BufferFormat::DATA_NAMES.map(|n| [BufferFormat::DATA_PREFIX, n].concat());
                    let number = number_names.map(|n| [BufferFormat::NUMBER_PREFIX, n].concat());
                    let help = did_you_mean(&name, data.iter().chain(&number));
                    refuse!(self, part.place, "unknown buffer format", help)
                }
                _ => refuse!(self, part.place, "this part of the format is given twice"),
            }
        }
        Ok(with_defaults(data, number))
    }

    fn format_named(&self, written: &str, prefix: &str, names: &[&str]) -> Option<u8> {
        let bare = match written.split_at_checked(prefix.len()) {
            Some((start, rest)) if self.spells(start, prefix) => rest,
            _ if matches!(self.dialect, Dialect::Clrx) => written,
            _ => return None,
        };
        names.iter().position(|name| self.spells(bare, name)).map(|index| index as u8)
    }
}

fn with_defaults(data: Option<u8>, number: Option<u8>) -> u32 {
    let default = BufferFormat::DEFAULT;
    BufferFormat { data: data.unwrap_or(default.data), number: number.unwrap_or(default.number) }
        .bits()
}
