//! The comments that start with `gcn:`.

use gcn_check::Rules;

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, excerpt};
use super::scan::Scanner;
use super::{Dialect, limits};
use crate::verify::rules_named;

/// The dialect that a comment on the first line names.
pub(super) fn declared_dialect(text: &str) -> Option<Dialect> {
    let pragma = Scanner::at(0).next(text, Dialect::Llvm, &mut String::new())?.pragma?;
    pragma.split([' ', ',']).find_map(|word| match word {
        "dialect(llvm)" => Some(Dialect::Llvm),
        "dialect(clrx)" => Some(Dialect::Clrx),
        _ => None,
    })
}

impl Assembler<'_> {
    /// Changes the levels for the statement at hand or, if there is none but a label, from here on.
    #[cold]
    pub(super) fn apply_pragma(&mut self, mut statement: Cursor<'_>) -> Parsed {
        let Some(pragma) = self.pragma.clone() else { return Ok(()) };
        let mut cursor = Cursor::new(&pragma);
        loop {
            self.setting(&mut cursor).map_err(|fault| fault.at(super::fault::Span::STATEMENT))?;
            cursor.eat(b',');
            // A reason may follow.
            if !matches!(cursor.peek_word(), "allow" | "deny" | "dialect") {
                break;
            }
        }
        statement.word();
        let is_alone =
            statement.statement().trim().is_empty() || statement.eat(b':') && statement.is_at_end();
        if let Some(frame) = self.input.frames.last_mut().filter(|_| is_alone) {
            frame.levels = self.levels;
        }
        Ok(())
    }

    fn setting(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        match cursor.word() {
            "allow" => self.levels = self.levels.allow(rules(cursor)?),
            "deny" => self.levels = self.levels.deny(rules(cursor)?),
            "restore" => {
                self.levels =
                    self.input.frames.last().map_or(self.levels, |frame| frame.first_levels)
            }
            "address" => {
                cursor.expect(b'(')?;
                let address =
                    self.integer_in(cursor, 0..=limits::OUTPUT_BYTES as i64, "an address")?;
                self.sections.current().address = Some(address as u64);
                cursor.expect(b')')?;
            }
            "dialect" => {
                cursor.expect(b'(')?;
                let expected = if self.dialect == Dialect::Llvm { "llvm" } else { "clrx" };
                if cursor.word() != expected {
                    return Err(Fault::statement(
                        "`dialect(llvm)` or `dialect(clrx)` belongs on the first line of the main file",
                    ));
                }
                cursor.expect(b')')?;
            }
            _ => {
                let message =
                    format!("unknown setting `{}` after `gcn:`", excerpt(cursor.statement()));
                return Err(Fault::statement(message)
                    .help("write `allow(RULE)`, `deny(RULE)` or `restore`".to_owned()));
            }
        }
        Ok(())
    }
}

fn rules(cursor: &mut Cursor<'_>) -> Parsed<Rules> {
    cursor.expect(b'(')?;
    let mut rules = Rules::NONE;
    loop {
        rules = rules.or(rules_named(cursor.name("a rule")?).map_err(Fault::statement)?);
        if !cursor.eat(b',') {
            return cursor.expect(b')').map(|()| rules);
        }
    }
}
