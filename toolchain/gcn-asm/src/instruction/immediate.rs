//! Operands that are plain fields: numbers, branch targets, counters, `hwreg(..)` and their kin.

use gcn_isa::{
    CHANNELS, Class, Counter, EXPORT_TARGETS, Field, GPR_INDEX_MODES, Hwreg, Message, Parameter,
    TargetSet, VERTICES, Waitcnt,
};

use super::matcher::{Fit, Matcher, refuse};
use super::{Dialect, Span, Term, Value};
use crate::suggest::did_you_mean;

/// Either reading of 16 bits.
const ANY_16: std::ops::RangeInclusive<i64> = i16::MIN as i64..=u16::MAX as i64;

/// Names, with the number and the targets of each.
type Names = [(&'static str, u8, TargetSet)];

impl Matcher<'_> {
    pub(super) fn immediate(&mut self, parameter: &Parameter, term: &Term<'_>) -> Fit {
        let bits = match (parameter.class, &term.value) {
            (Class::Hwreg, Value::Call(name, arguments)) if self.spells(name, "hwreg") => {
                self.hwreg(arguments, term.place)?
            }
            (Class::Hwreg, Value::List(fields)) => self.hwreg_fields(fields, term.place)?,
            (Class::Message, Value::Call(name, arguments)) if self.spells(name, "sendmsg") => {
                self.message(arguments, term.place)?
            }
            (Class::GprIndexMode, Value::Call(name, modes)) if self.spells(name, "gpr_idx") => {
                self.index_modes(modes)?
            }
            (Class::Attribute, _) => self.attribute(term)?,
            (Class::Vertex, _) => self.choice(term, "vertex", &VERTICES)?,
            (Class::ExportTarget, _) => self.export_target(term)?,
            _ => return self.plain_immediate(parameter, term),
        };
        self.instruction.set_field(parameter.field, bits);
        Ok(())
    }

    fn plain_immediate(&mut self, parameter: &Parameter, term: &Term<'_>) -> Fit {
        let max = self.instruction.locate(parameter.field).map_or(0, |bits| bits.max());
        let range = match parameter.class {
            Class::GprIndexMode => 0..=15,
            Class::Signed | Class::Branch => ANY_16,
            Class::Unsigned if self.instruction.encoding() == gcn_isa::Encoding::Sopp => ANY_16,
            _ => 0..=max.into(),
        };
        self.integer_field(parameter.field, term, "this operand", range)?;
        if let (Class::Branch, Some(fixup)) = (parameter.class, self.fixups.last_mut()) {
            fixup.slot.is_branch = true;
            self.hint = None;
        }
        Ok(())
    }

    pub(super) fn counters(&mut self, terms: &[Term<'_>]) -> Fit {
        let mut wait = Waitcnt::none(self.instruction.target());
        match terms {
            [] => refuse!(self, self.place, "expected a counter", COUNTERS.to_owned()),
            [term @ Term { value: Value::Number(_) | Value::Name(_), .. }] => {
                return self.integer_field(Field::Simm16, term, "this operand", ANY_16);
            }
            _ => {}
        }
        for term in terms {
            let Some((counter, saturates, count)) = self.counter(term) else {
                refuse!(self, term.place, "expected a counter", COUNTERS.to_owned());
            };
            let limit = i64::from(counter.limit(self.instruction.target()));
            let range = if saturates { i64::MIN..=i64::MAX } else { 0..=limit };
            let count = self.integer(count, counter.name(), range)?;
            wait = wait.with(counter, u8::try_from(count).unwrap_or(u8::MAX));
        }
        self.instruction.set_field(Field::Simm16, wait.bits());
        Ok(())
    }

    fn counter<'t, 'a>(&self, term: &'t Term<'a>) -> Option<(Counter, bool, &'t Term<'a>)> {
        let Value::Call(written, arguments) = &term.value else { return None };
        let [count] = &arguments[..] else { return None };
        let name = written.strip_suffix("_sat").unwrap_or(written);
        let counter = Counter::ALL.into_iter().find(|counter| self.spells(name, counter.name()))?;
        Some((counter, name.len() < written.len(), count))
    }

    /// Whether `written` is `name`. CLRX lets a prefix such as `HW_REG_` go, and inner `_`s too.
    pub(super) fn abbreviates(&self, written: &str, name: &str) -> bool {
        let squeezed = |text: &str| text.replace('_', "").to_ascii_lowercase();
        written == name
            || matches!(self.dialect, Dialect::Clrx)
                && (std::iter::once(0).chain(name.match_indices('_').map(|(at, _)| at).take(2)))
                    .any(|start| squeezed(&name[start..]) == squeezed(written))
    }

    /// One of `names`, or a number up to `max`. Says too whether it was a name.
    fn named(&mut self, term: &Term<'_>, what: &str, names: &Names, max: i64) -> Fit<(u8, bool)> {
        let target = self.instruction.target();
        if let Value::Name(name) = term.value {
            match names.iter().find(|row| self.abbreviates(name, row.0)) {
                Some(&(_, number, targets)) if target.is(targets) => return Ok((number, true)),
                Some((.., targets)) => refuse!(
                    self,
                    term.place,
                    format!("{target} has no `{name}`"),
                    format!("it exists on {targets}")
                ),
                None => {}
            }
            if let Some(help) = did_you_mean(name, names.iter().map(|row| row.0))
                && self.integer(term, what, 0..=max).is_err()
            {
                refuse!(self, term.place, format!("`{name}` is not known as {what}"), help);
            }
        }
        Ok((self.integer(term, what, 0..=max)? as u8, false))
    }

    fn hwreg(&mut self, arguments: &[Term<'_>], place: Span) -> Fit<u32> {
        match arguments {
            [id] => self.hwreg_of(id, None, None),
            [id, offset, size] => self.hwreg_of(id, Some(offset), Some(size)),
            _ => refuse!(
                self,
                place,
                "expected `hwreg(register)` or `hwreg(register, offset, size)`"
            ),
        }
    }

    fn hwreg_fields(&mut self, fields: &[Term<'_>], place: Span) -> Fit<u32> {
        let [id, offset, size] = ["id", "offset", "size"].map(|key| {
            fields.iter().find_map(|field| match &field.value {
                Value::Keyed(name, value) if *name == key => Some(&**value),
                _ => None,
            })
        });
        match id {
            Some(id) if 1 + offset.iter().chain(&size).count() == fields.len() => {
                self.hwreg_of(id, offset, size)
            }
            _ => refuse!(self, place, "expected `id`, and at most one `offset` and one `size`"),
        }
    }

    fn hwreg_of(
        &mut self,
        id: &Term<'_>,
        offset: Option<&Term<'_>>,
        size: Option<&Term<'_>>,
    ) -> Fit<u32> {
        let (id, _) = self.named(id, "a hardware register", Hwreg::NAMES, 63)?;
        let offset = offset.map_or(Ok(0), |term| self.integer(term, "the bit offset", 0..=31))?;
        let size = size.map_or(Ok(32), |term| self.integer(term, "the number of bits", 1..=32))?;
        Ok(Hwreg { id, offset: offset as u8, size: size as u8 }.bits())
    }

    /// A message that is given by name must have exactly the parts that it uses.
    fn message(&mut self, arguments: &[Term<'_>], place: Span) -> Fit<u32> {
        let ([id] | [id, _] | [id, _, _]) = arguments else {
            refuse!(
                self,
                place,
                "expected `sendmsg(message)`, with at most an operation and a stream"
            );
        };
        let (id, strict) = self.named(id, "a message", Message::NAMES, 15)?;
        let (mut message, operations) =
            (Message { id, operation: 0, stream: 0 }, Message::operations(id));
        if strict && operations.is_empty() != (arguments.len() == 1) {
            let what = if operations.is_empty() { "takes no" } else { "needs an" };
            refuse!(self, place, format!("this message {what} operation"));
        }
        if let Some(term) = arguments.get(1) {
            (message.operation, _) = self.named(term, "an operation", operations, 7)?;
            let target = self.instruction.target();
            if strict
                && !operations.iter().any(|row| row.1 == message.operation && target.is(row.2))
            {
                refuse!(self, term.place, "this message has no such operation");
            }
        }
        if let Some(term) = arguments.get(2) {
            if strict && !message.has_stream() {
                refuse!(self, term.place, "this operation has no stream");
            }
            message.stream = self.integer(term, "the stream", 0..=3)? as u8;
        }
        Ok(message.bits())
    }

    fn index_modes(&mut self, modes: &[Term<'_>]) -> Fit<u32> {
        let mut bits = 0;
        for term in modes {
            let bit = 1 << self.choice(term, "operand", &GPR_INDEX_MODES)?;
            if bits & bit != 0 {
                refuse!(self, term.place, "this operand is named twice");
            }
            bits |= bit;
        }
        Ok(bits)
    }

    /// The position of the term's name among `names`.
    pub(super) fn choice(&mut self, term: &Term<'_>, what: &str, names: &[&str]) -> Fit<u32> {
        let found = match term.value {
            Value::Name(name) => names.iter().position(|other| self.abbreviates(name, other)),
            _ => None,
        };
        match found {
            Some(index) => Ok(index as u32),
            None => refuse!(
                self,
                term.place,
                format!("unknown {what}"),
                format!("it is one of {}", names.join(", "))
            ),
        }
    }

    fn attribute(&mut self, term: &Term<'_>) -> Fit<u32> {
        let parse = |name: &str| {
            let (number, channel) = name.strip_prefix("attr")?.split_once('.')?;
            let channel = CHANNELS.iter().position(|&c| channel.chars().eq([c]))?;
            Some((number.parse().ok().filter(|&number: &u32| number <= 32)?, channel))
        };
        if let Value::Name(name) = term.value
            && let Some((number, channel)) = parse(name)
        {
            self.instruction.set_field(Field::AttrChan, channel as u32);
            return Ok(number);
        }
        refuse!(self, term.place, "expected an attribute, from `attr0.x` to `attr32.w`")
    }

    fn export_target(&mut self, term: &Term<'_>) -> Fit<u32> {
        let number = |name: &str, &(prefix, first, count): &(&str, u32, u32)| match name
            .strip_prefix(prefix)?
        {
            "" => (count == 0).then_some(first),
            index => (0..count).find(|n| n.to_string() == index).map(|n| first + n),
        };
        if let Value::Name(name) = term.value
            && let Some(found) = EXPORT_TARGETS.iter().find_map(|row| number(name, row))
        {
            return Ok(found);
        }
        refuse!(
            self,
            term.place,
            "expected an export's target",
            "it is `mrt0` to `mrt7`, `mrtz`, `null`, `pos0` to `pos3` or `param0` to `param31`"
                .to_owned()
        )
    }
}

const COUNTERS: &str = "the counters are `vmcnt(n)`, `lgkmcnt(n)` and `expcnt(n)`";
