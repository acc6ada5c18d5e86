//! `.if` and its kin.

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::directives::in_small_letters;
use super::fault::{Fault, Parsed};
use super::origin::Site;
use super::{Dialect, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// The branch at hand is assembled.
    Taking,
    /// No branch has been taken yet.
    Seeking,
    /// No further branch is taken.
    Done,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub(super) site: Site,
    state: State,
    has_else: bool,
}

/// Whether a word starts as the directives of a conditional do.
#[inline]
pub(super) fn may_be_conditional(word: &str) -> bool {
    matches!(word.as_bytes(), [b'.', b'i' | b'I', b'f' | b'F', ..] | [b'.', b'e' | b'E', ..])
}

impl Assembler<'_> {
    #[inline(always)]
    pub(super) fn is_skipping(&self) -> bool {
        matches!(
            self.conditions.last(),
            Some(Condition { state: State::Seeking | State::Done, .. })
        )
    }

    /// Carries out the directive `name` if it is part of a conditional, and tells whether it was.
    #[inline]
    pub(super) fn try_conditional(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        if !may_be_conditional(name) || cursor.peek() == b':' {
            return Ok(false);
        }
        self.conditional(&in_small_letters(name), cursor)
    }

    fn conditional(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        if let Some(kind) = directive.strip_prefix(".if") {
            // A macro may be called `.if_zero`.
            if !kind.bytes().all(|byte| byte.is_ascii_alphanumeric())
                || self.find_macro(directive).is_some()
            {
                return Ok(false);
            }
            if self.conditions.len() >= limits::CONDITIONS {
                return Err(Fault::limit("too many `.if`s are open", limits::CONDITIONS));
            }
            let is_skipped = self.is_skipping();
            self.conditions.push(Condition {
                site: self.site,
                state: State::Done,
                has_else: false,
            });
            return if is_skipped { Ok(true) } else { self.decide(kind, cursor).map(|()| true) };
        }
        let kind = directive.strip_prefix(".elseif");
        if kind.is_none() && !matches!(directive, ".else" | ".endif") {
            return Ok(false);
        }
        let Some(open) = self.conditions.last_mut() else {
            return Err(Fault::statement(format!("no `.if` comes before this `{directive}`")));
        };
        if directive == ".endif" {
            self.conditions.pop();
            return cursor.expect_end().map(|()| true);
        }
        let was_seeking = std::mem::replace(&mut open.state, State::Done) == State::Seeking;
        if std::mem::replace(&mut open.has_else, kind.is_none()) {
            return Err(Fault::statement(format!("this `{directive}` follows an `.else`")));
        }
        match kind {
            Some(kind) if was_seeking => self.decide(kind, cursor)?,
            Some(_) => {}
            None => {
                open.state = if was_seeking { State::Taking } else { State::Done };
                cursor.expect_end()?;
            }
        }
        Ok(true)
    }

    /// Sets the state of the innermost conditional. After a fault it stays `Done`.
    fn decide(&mut self, kind: &str, cursor: &mut Cursor<'_>) -> Parsed {
        let holds = match kind {
            "" | "ne" => self.integer(cursor)? != 0,
            "eq" => self.integer(cursor)? == 0,
            "lt" => self.integer(cursor)? < 0,
            "le" => self.integer(cursor)? <= 0,
            "gt" => self.integer(cursor)? > 0,
            "ge" => self.integer(cursor)? >= 0,
            "def" => self.counts_as_defined(cursor.name("a symbol")?),
            "ndef" | "notdef" => !self.counts_as_defined(cursor.name("a symbol")?),
            "b" => cursor.take_rest().is_empty(),
            "nb" => !cursor.take_rest().is_empty(),
            "c" | "nc" => {
                let texts = cursor.take_rest().split_once(',');
                let (left, right) =
                    texts.ok_or_else(|| cursor.expected("a comma and a second text"))?;
                (left.trim() == right.trim()) == (kind == "c")
            }
            "eqs" | "nes" => {
                let left = cursor.quoted()?;
                cursor.expect(b',')?;
                (left == cursor.quoted()?) == (kind == "eqs")
            }
            _ => {
                let holds = match self.dialect {
                    Dialect::Llvm => None,
                    Dialect::Clrx => self.clrx_condition(kind, cursor)?,
                };
                holds.ok_or_else(|| self.unknown_directive(&format!(".if{kind}"), &[]))?
            }
        };
        cursor.expect_end()?;
        if let Some(open) = self.conditions.last_mut() {
            open.state = if holds { State::Taking } else { State::Seeking };
        }
        Ok(())
    }
}
