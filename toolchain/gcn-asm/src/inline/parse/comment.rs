//! The `;` that ends a statement here, and starts a comment in LLVM's syntax.

use super::Parser;
use crate::inline::ast::{Comment, Statement, StatementKind};
use crate::inline::name::{Role, Symbol};
use crate::inline::token::{Delimiter, Kind, Spacing};

/// How many tokens after an `if` or a `for` are searched for its block.
const LOOKAHEAD: usize = 32;

impl Parser<'_> {
    /// Joins to an instruction or a directive the `;` after it, if its line goes on.
    pub(super) fn with_semicolon(&mut self, statement: Statement) -> Statement {
        use StatementKind::{BeforeComment, Directive, Instruction};
        if !self.is_before_comment()
            || !matches!(statement.kind, Instruction { .. } | Directive(..))
        {
            return statement;
        }
        let (span, semicolon) = (statement.span, self.bump());
        let comment =
            if self.skip_prose() { Comment::Prose } else { Comment::CodeAfterInstruction };
        Statement { kind: BeforeComment(Some(Box::new(statement)), semicolon, comment), span }
    }

    /// Takes any other `;`. After a macro call or a block, Rust has one too, with more to its right.
    pub(super) fn lone_semicolon(&mut self) -> Option<Statement> {
        let is_before_comment = self.is_before_comment();
        let ends_nothing = match self.tokens.kinds[self.previous as usize] {
            Kind::Group(_, end) => end > self.at,
            Kind::Mark(mark, _) => mark == b';' || mark == b':',
            _ => false,
        };
        let span = self.bump();
        let comment = match is_before_comment {
            true if self.skip_prose() => Comment::Prose,
            true if ends_nothing => Comment::CodeAfterNothing,
            _ => return None,
        };
        Some(Statement { kind: StatementKind::BeforeComment(None, span, comment), span })
    }

    fn is_before_comment(&self) -> bool {
        matches!(self.peek(), Kind::Mark(b';', Spacing::MidLine))
            && !self.is_doc_comment(self.at + 1)
    }

    /// Skips the words of what was meant as a comment, so that they raise no errors of their own.
    fn skip_prose(&mut self) -> bool {
        let first = self.at;
        if !self.may_be_instruction() {
            while !self.starts_statement() || self.is_english() {
                self.bump();
            }
        }
        self.at > first
    }

    /// Whether the next word stands for a mnemonic, or looks like a misspelt one.
    fn may_be_instruction(&self) -> bool {
        let Kind::Word(word) = self.peek() else { return false };
        let family = self.text(word).split_once('_').map_or("", |parts| parts.0);
        self.stand_ins.contains(&word)
            || matches!(family, "s" | "v" | "ds" | "flat" | "global" | "scratch" | "buffer")
    }

    /// Tells the keyword of `wait for the load` from that of a statement.
    fn is_english(&self) -> bool {
        let Kind::Word(word) = self.peek() else { return false };
        // In `if op == v_add_f32 {`, the mnemonic starts no instruction.
        let ends = |&index: &u32| match (self.kind_at(index - 1), self.kind_at(index)) {
            (Kind::Mark(b'=', _), Kind::Word(_)) => false,
            (_, Kind::Word(word)) => matches!(self.role(word), Role::Mnemonic(_)),
            (_, other) => matches!(other, Kind::Group(Delimiter::Brace, _)),
        };
        match word {
            Symbol::FOR | Symbol::IF | Symbol::MACRO => {
                let mut rest = self.tokens.trees(self.at..self.end).take(LOOKAHEAD);
                !matches!(rest.find(ends).map(|index| self.kind_at(index)), Some(Kind::Group(..)))
            }
            Symbol::LET | Symbol::CONST => {
                !matches!(self.ahead(2), Kind::Mark(b':' | b'=' | b',', _))
                    && !matches!(self.ahead(1), Kind::Word(Symbol::MUT))
            }
            word => word == Symbol::ELSE,
        }
    }
}
