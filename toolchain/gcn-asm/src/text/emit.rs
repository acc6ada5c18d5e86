//! Puts instructions and data into the current section.

use gcn_check::Hint;
use gcn_isa::Encoded;

use super::assembler::Assembler;
use super::counters::Named;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, Span};
use super::fixup::{Field, Fixup};
use super::memo::Remembered;
use super::sections::Kind;
use super::value::{Address, Value};
use super::{Dialect, limits};
use crate::instruction::{self, Assembled, Term, Value as Written};

impl Assembler<'_> {
    /// Assembles the instruction whose mnemonic has been read.
    #[inline]
    pub(super) fn instruction(
        &mut self,
        mnemonic: &str,
        place: Span,
        cursor: Cursor<'_>,
    ) -> Parsed {
        let statement = cursor.statement();
        let mut named = Named::default();
        let result = self.encode(mnemonic, place, cursor, &mut named);
        self.named.include(named);
        let assembled = result.map_err(|fault| self.explain(fault, mnemonic, place, statement))?;
        let encoded = assembled.instruction.encode();
        let address = self.emit(&encoded, assembled.hint, statement)?;
        for fixup in &assembled.fixups {
            let (value, field) =
                (self.deferred[fixup.deferred.0 as usize], Field::Slot(fixup.slot));
            self.fixups.push(Fixup { address, field, value, site: self.site, span: fixup.place });
        }
        if let Some(warning) = assembled.warning {
            self.warn_under_levels(*warning, statement);
        } else if !self.uses_symbols && self.memo.wants_line() {
            let line = statement[place.start as usize..].trim_ascii_end();
            self.memo.insert(line, encoded, named, assembled.hint);
        }
        Ok(())
    }

    /// Puts in an instruction that has come before.
    #[inline]
    pub(super) fn emit_remembered(&mut self, known: Remembered, statement: &str) -> Parsed {
        self.named.include(known.named());
        self.emit(&known.encoded(), known.hint(), statement).map(drop)
    }

    #[inline]
    pub(super) fn encode(
        &mut self,
        mnemonic: &str,
        place: Span,
        cursor: Cursor<'_>,
        named: &mut Named,
    ) -> Parsed<Assembled> {
        let target = self.target()?;
        let (dialect, has_capitals) = match self.dialect() {
            Dialect::Llvm => {
                (instruction::Dialect::Llvm, mnemonic.as_bytes()[0].is_ascii_uppercase())
            }
            Dialect::Clrx => (
                instruction::Dialect::Clrx,
                cursor.rest().bytes().any(|byte| byte.is_ascii_uppercase()),
            ),
        };
        // A label may be called `A1`.
        let folded = (has_capitals && !mnemonic.to_ascii_lowercase().contains("branch"))
            .then(|| self.in_small_letters(cursor.statement()));
        let mut cursor = folded.as_ref().map_or(cursor, |folded| cursor.over(folded));

        // In CLRX's dialect, any name may become a register's.
        self.uses_symbols = folded.is_some() || matches!(self.dialect, Dialect::Clrx);
        self.deferred.clear();
        let mut terms = recycle(std::mem::take(&mut self.terms));
        let result = match self.terms(&mut cursor, &mut terms) {
            Ok(()) => instruction::assemble(target, dialect, mnemonic, place, &terms, self)
                .map_err(|error| Fault::from(*error)),
            Err(fault)
                if fault.0.fatal
                    || instruction::shape(&mnemonic.to_ascii_lowercase()).is_some() =>
            {
                Err(fault)
            }
            // What follows a misspelt macro need not look like operands.
            Err(fault) => {
                Err(match instruction::assemble(target, dialect, mnemonic, place, &[], self) {
                    Err(error) if dialect == instruction::Dialect::Llvm => Fault::from(*error),
                    _ => fault,
                })
            }
        };
        named.count(&terms);
        self.terms = recycle(terms);
        result
    }

    #[inline]
    fn emit(&mut self, encoded: &Encoded, hint: Option<Hint>, statement: &str) -> Parsed<Address> {
        if !self.sections.current().is_ready_for_code() {
            self.check_odd_place(statement)?;
        }
        self.count_instructions(1)?;
        if !self.insertions.is_empty() {
            self.emit_insertions();
        }
        let address = self.sections.here();
        self.put(encoded);
        // The checks see the code with its later values filled in.
        if let Some(hint) = hint
            && !matches!(hint, Hint::Unknown)
        {
            self.sections.current().hints.push((address.offset as usize, hint));
        }
        Ok(address)
    }

    #[inline(always)]
    fn count_instructions(&mut self, count: usize) -> Parsed {
        self.instructions += count;
        if self.instructions > limits::INSTRUCTIONS {
            return Err(Fault::limit(
                "the code has too many instructions and data",
                limits::INSTRUCTIONS,
            ));
        }
        Ok(())
    }

    #[cold]
    fn check_odd_place(&mut self, statement: &str) -> Parsed {
        let help = "go back to `.text` first".to_owned();
        let section = self.sections.current();
        let outside =
            format!("this instruction is in `{}`, which is not a section of code", section.name);
        match section.kind {
            Kind::Zeroed | Kind::Unloaded => return Err(Fault::statement(outside).help(help)),
            Kind::Constant | Kind::Variable if section.rows.is_empty() => {
                self.warn(Fault::statement(outside).help(help), statement);
            }
            _ => {}
        }
        if self.sections.here().offset % 4 == 0 {
            return Ok(());
        }
        self.sections.align(4)?;
        let help = "put `.p2align 2` after the data that comes before it".to_owned();
        Err(Fault::statement("this instruction is not aligned to 4 bytes").help(help))
    }

    #[inline]
    fn put(&mut self, encoded: &Encoded) {
        let section = self.sections.current();
        section.mark(self.site, self.levels);
        // A copy of a fixed size needs no call.
        section.bytes.extend_from_slice(&encoded.padded);
        section.bytes.truncate(section.bytes.len() - encoded.padded.len() + encoded.len());
    }

    /// Adds the waits and nops that an earlier pass found to be missing here.
    fn emit_insertions(&mut self) {
        let here = self.sections.here();
        for instruction in
            self.insertions.take_due(here.section, self.sections[here.section].rows.len())
        {
            self.insertions.note(self.sections.here());
            self.put(&instruction.encode());
        }
    }

    /// Appends `count` copies of `pattern` as data.
    pub(super) fn emit_data(&mut self, pattern: &[u8], count: u64) -> Parsed {
        let length = self.sections.reserve(count.saturating_mul(pattern.len() as u64))?;
        if length == 0 {
            return Ok(());
        }
        if self.sections.current().kind == Kind::Code {
            // The checks may take any of its dwords for an instruction.
            self.count_instructions(length.div_ceil(4))?;
            self.mark_data(length);
        }
        let section = self.sections.current();
        if section.kind == Kind::Zeroed && pattern.iter().any(|&byte| byte != 0) {
            return Err(only_zeros());
        }
        match count {
            1 => section.bytes.extend_from_slice(pattern),
            _ => section.bytes.extend(pattern.repeat(count as usize)),
        }
        Ok(())
    }

    fn mark_data(&mut self, length: usize) {
        // A dword may be an instruction, and so needs a row of its own.
        if self.sections.here().offset % 4 == 0 {
            self.emit_insertions();
            self.sections.current().mark(self.site, self.levels);
        }
        let section = self.sections.current();
        let start = section.bytes.len();
        match section.data.last_mut() {
            Some(run) if run.end == start => run.end += length,
            _ => section.data.push(start..start + length),
        }
    }

    /// Appends a number of `size` bytes, which may be known only later.
    pub(super) fn emit_value(&mut self, value: Value, size: u8, span: Span) -> Parsed {
        let field = Field::Data(size);
        let mut bytes = [0; 8];
        let bytes = &mut bytes[..size as usize];
        match value {
            Value::Integer(value) | Value::Distance(value) => {
                field.write(bytes, value).map_err(|message| Fault::new(span, message))?;
                self.emit_data(bytes, 1)
            }
            _ if self.sections.current().kind == Kind::Zeroed => Err(only_zeros()),
            _ => {
                self.emit_data(bytes, 1)?;
                let mut address = self.sections.here();
                address.offset -= size as i64;
                self.fixups.push(Fixup { address, field, value, site: self.site, span });
                Ok(())
            }
        }
    }
}

fn only_zeros() -> Fault {
    Fault::statement("this section holds only zeros")
        .help("go to `.text` or `.data` first".to_owned())
}

/// The vector's memory, for terms that borrow from another statement.
#[inline]
fn recycle<'a>(mut terms: Vec<Term<'_>>) -> Vec<Term<'a>> {
    // Most own no memory, and to drop one takes a call.
    while let Some(term) = terms.pop() {
        if let Written::Register(_) | Written::Number(_) | Written::Name(_) = term.value {
            std::mem::forget(term);
        }
    }
    // Collecting from a vector into one of the same layout keeps the allocation.
    terms.into_iter().map_while(|_| None).collect()
}
