//! `.rept`, `.irp` and `.irpc`.

use std::rc::Rc;

use super::arguments::append;
use super::assembler::Assembler;
use super::body::Arguments;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed};
use super::input::{Reader, Rounds, too_much};
use super::limits;
use super::macros::Brackets;

pub(super) const LOOP: Brackets = Brackets {
    opening: &[".rept", ".rep", ".irp", ".irpc", ".for", ".while"],
    closing: &[".endr", ".endrept"],
};

impl Assembler<'_> {
    /// `.rept COUNT`.
    pub(super) fn repeat(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let count = self.count(cursor).and_then(|count| cursor.expect_end().map(|()| count));
        // The body is passed even after a fault, so that it is not taken for statements.
        let body = self.record(&LOOP, &|_| None)?;
        match count?.saturating_mul(body.lines.len() as u64) {
            0 => Ok(()),
            statements if statements > limits::EXPANDED_STATEMENTS => Err(too_much()),
            statements => {
                let rounds = Rounds::Count(statements / body.lines.len() as u64);
                self.expand(Rc::new(body), Arguments::default(), rounds)
            }
        }
    }

    /// `.irp NAME, VALUES`, or `.irpc NAME, CHARACTERS`.
    pub(super) fn for_each(&mut self, cursor: &mut Cursor<'_>, by_character: bool) -> Parsed {
        let name = cursor.name("a parameter");
        let mut arguments =
            Arguments { all_calls: Some(self.macros.calls), ..Arguments::default() };
        cursor.eat(b',');
        let values = self.loop_values(cursor, &mut arguments.text, by_character);
        let body = self
            .record(&LOOP, &|other| name.as_ref().is_ok_and(|name| *name == other).then_some(0))?;
        let (_, values) = (name?, values?);
        self.input.bytes += values.len() as u64;
        arguments.values.push(values.first().cloned().unwrap_or(0..0));
        self.expand(Rc::new(body), arguments, Rounds::Each(values))
    }

    fn loop_values(
        &mut self,
        cursor: &mut Cursor<'_>,
        text: &mut String,
        by_character: bool,
    ) -> Parsed<Vec<std::ops::Range<usize>>> {
        if by_character {
            let characters =
                if cursor.peek() == b'"' { cursor.quoted()? } else { cursor.take_rest() };
            return Ok(characters
                .chars()
                .map(|character| append(text, character.encode_utf8(&mut [0; 4])))
                .collect());
        }
        let mut values = Vec::new();
        while !cursor.is_at_end() {
            values.push(self.argument(cursor, text, false)?);
            cursor.eat(b',');
        }
        Ok(values)
    }

    /// `.exitm`, which leaves the innermost macro or loop.
    pub(super) fn leave_body(&mut self) -> Parsed {
        let innermost =
            self.input.frames.iter().rposition(|frame| matches!(frame.reader, Reader::Body { .. }));
        let index =
            innermost.ok_or_else(|| Fault::statement("`.exitm` stands outside any macro"))?;
        self.conditions.truncate(self.input.frames[index].conditions);
        self.input.frames.truncate(index);
        Ok(())
    }
}
