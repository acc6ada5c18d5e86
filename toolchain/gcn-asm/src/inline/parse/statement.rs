//! Blocks and their statements.

use gcn_isa::Bank;

use super::{Parsed, Parser, fail, fail_with, literal};
use crate::inline::Diagnostic;
use crate::inline::ast::{Block, Declaration, Ident, Statement, StatementKind};
use crate::inline::name::{Role, Symbol};
use crate::inline::token::{Delimiter, Kind, Spacing};

impl Parser<'_> {
    /// `{ .. }`. A faulty statement is reported and skipped.
    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.group(Delimiter::Brace, |this| {
            let mut block = Block::default();
            while !this.is_done() {
                let (first, depth) = (this.at, this.depth);
                match this.statement(&mut block) {
                    Ok(Some(statement)) => block.statements.push(statement),
                    Ok(None) => {}
                    Err(fault) => {
                        this.diagnostics.push(*fault);
                        this.depth = depth;
                        this.skip_statement(first);
                        block.statements.push(Statement {
                            kind: StatementKind::Broken,
                            span: this.since(first),
                        });
                    }
                }
            }
            Ok(block)
        })
    }

    fn skip_statement(&mut self, first: u32) {
        if self.at == first {
            self.bump();
        }
        let is_compound =
            matches!(self.kind_at(first), Kind::Word(Symbol::FOR | Symbol::IF | Symbol::MACRO));
        loop {
            let is_rest = match self.peek() {
                Kind::Group(Delimiter::Brace, _) => is_compound,
                Kind::Word(Symbol::ELSE) => true,
                Kind::Word(_) if matches!(self.ahead(1), Kind::Mark(b':', _)) => {
                    !self.is_label_before_statement()
                }
                _ => false,
            };
            if !is_rest && self.starts_statement() {
                return;
            }
            self.bump();
        }
    }

    /// Tells `done: s_endpgm` from the `ofset:16` of a faulty instruction.
    fn is_label_before_statement(&mut self) -> bool {
        self.at += 2;
        let found = self.starts_statement();
        self.at -= 2;
        found
    }

    fn statement(&mut self, block: &mut Block) -> Parsed<Option<Statement>> {
        let levels = if self.is_mark(b'#') { self.statement_attributes()? } else { Vec::new() };
        let first = self.at;
        let kind = match (self.peek(), self.ahead(1)) {
            (Kind::End, _) if levels.is_empty() => return Ok(None),
            (Kind::Mark(b';', _), _) => {
                self.bump();
                return Ok(None);
            }
            (Kind::Word(Symbol::MACRO), _) => {
                block.items.macros.push(self.macro_item(levels)?);
                return Ok(None);
            }
            (Kind::Word(Symbol::CONST), _) => {
                let constant = self.constant(first..first)?;
                let name = constant.name;
                block.items.constants.push(constant);
                StatementKind::Constant(name)
            }
            (Kind::Word(Symbol::LET), _) => self.let_statement(),
            (Kind::Word(Symbol::FOR), _) => self.for_statement()?,
            (Kind::Word(Symbol::IF), _) => self.if_statement(block)?,
            (Kind::Word(Symbol::ELSE), _) => {
                return fail(self.here(), "this `else` follows no `if`");
            }
            (Kind::Group(Delimiter::Brace, _), _) => StatementKind::Block(self.inner_block(block)?),
            (Kind::Word(_), Kind::Mark(b':', _)) => {
                let name = self.label_name()?;
                self.label(name, block)
            }
            (Kind::Word(symbol), Kind::Mark(b'!', _))
                if matches!(self.ahead(2), Kind::Group(..))
                    && !matches!(self.role(symbol), Role::Mnemonic(_)) =>
            {
                let name = Ident { symbol, span: self.bump() };
                self.bump();
                StatementKind::Call(name, self.arguments()?)
            }
            (Kind::Word(symbol), _) => {
                let mnemonic = Ident { symbol, span: self.bump() };
                self.instruction(mnemonic)?
            }
            (Kind::Mark(b'.', _), _) if matches!(self.ahead(2), Kind::Mark(b':', _)) => {
                let name = self.dotted_name()?;
                self.label(name, block)
            }
            (Kind::Mark(b'.', _), _) => self.directive_statement()?,
            (Kind::Literal(_), Kind::Mark(b':', _)) => return literal::numeric_label(self.here()),
            _ => return self.expected("an instruction, a label or a declaration"),
        };
        let mut statement = Statement { kind, span: self.since(first) };
        let span = statement.span;
        if matches!(self.peek(), Kind::Mark(b';', Spacing::MidLine))
            && matches!(
                statement.kind,
                StatementKind::Instruction { .. } | StatementKind::Directive(..)
            )
            && !self.is_doc_comment(self.at + 1)
        {
            statement = Statement {
                kind: StatementKind::BeforeComment(Box::new(statement), self.bump()),
                span,
            };
            self.skip_prose();
        }
        if !levels.is_empty() {
            statement =
                Statement { kind: StatementKind::WithLevels(levels, Box::new(statement)), span };
        }
        Ok(Some(statement))
    }

    /// Skips the words of what was meant as a comment, so that they raise no errors of their own.
    fn skip_prose(&mut self) {
        while !self.starts_statement() || self.is_english() {
            self.bump();
        }
    }

    /// Tells the keyword of `wait for the load` from that of a statement.
    fn is_english(&self) -> bool {
        let Kind::Word(word) = self.peek() else { return false };
        let ends = |kind: &Kind| match *kind {
            Kind::Word(word) => matches!(self.role(word), Role::Mnemonic(_)),
            other => matches!(other, Kind::Group(Delimiter::Brace, _)),
        };
        match word {
            Symbol::FOR | Symbol::IF | Symbol::MACRO => {
                let mut rest =
                    self.tokens.trees(self.at..self.end).take(32).map(|index| self.kind_at(index));
                !matches!(rest.find(ends), Some(Kind::Group(..)))
            }
            Symbol::LET | Symbol::CONST => {
                !matches!(self.ahead(2), Kind::Mark(b':' | b'=' | b',', _))
            }
            word => word == Symbol::ELSE,
        }
    }

    fn label_name(&mut self) -> Parsed<Ident> {
        let name = self.new_name()?;
        if matches!(self.role(name.symbol), Role::Key) {
            let message =
                format!("`{}` is a modifier, and cannot be a label", self.text(name.symbol));
            return fail_with(name.span, message, "choose another name");
        }
        Ok(name)
    }

    fn label(&mut self, name: Ident, block: &mut Block) -> StatementKind {
        self.bump();
        block.labels.push(name);
        StatementKind::Label(name.symbol)
    }

    /// A block whose labels the enclosing one can reach.
    fn inner_block(&mut self, outer: &mut Block) -> Parsed<Block> {
        let block = self.block()?;
        outer.inner_labels.extend(block.labels.iter().chain(&block.inner_labels));
        Ok(block)
    }

    fn if_statement(&mut self, outer: &mut Block) -> Parsed<StatementKind> {
        let mut branches = Vec::new();
        while self.eat_word(Symbol::IF) {
            branches.push((Some(self.expression()?), self.inner_block(outer)?));
            if !self.eat_word(Symbol::ELSE) {
                return Ok(StatementKind::If(branches));
            }
        }
        branches.push((None, self.inner_block(outer)?));
        Ok(StatementKind::If(branches))
    }

    fn for_statement(&mut self) -> Parsed<StatementKind> {
        self.bump();
        let variable = self.new_name()?;
        if !self.eat_word(Symbol::IN) {
            return self.expected("`in`");
        }
        Ok(StatementKind::For { variable, values: self.expression()?, body: self.block()? })
    }

    /// The names are declared even after an error, so that their uses raise no more.
    fn let_statement(&mut self) -> StatementKind {
        self.bump();
        let (mut names, depth) = (Vec::new(), self.depth);
        loop {
            let name = self.new_name();
            names.extend(self.recover(name));
            if !self.eat(b',') {
                break;
            }
        }
        let declaration = self.declaration(names.len());
        let Some(declaration) = self.recover(declaration) else {
            self.depth = depth;
            self.skip_to(b';');
            return StatementKind::Let(names, Declaration::Broken);
        };
        self.end_declaration();
        StatementKind::Let(names, declaration)
    }

    pub(super) fn end_declaration(&mut self) {
        if !self.eat(b';') {
            self.diagnostics
                .push(Diagnostic::error(self.since(self.previous), "expected `;` after this"));
        }
    }

    fn declaration(&mut self, names: usize) -> Parsed<Declaration> {
        if self.is_mark(b'=') {
            let equals = self.bump();
            if names > 1 {
                return fail_with(equals, "an alias has one name", "write one `let` for each");
            }
            return Ok(Declaration::Alias(self.expression()?));
        }
        if !self.eat(b':') {
            return self.expected("`:` or `=`");
        }
        let kind = self.ident("`vgpr`, `sgpr`, `agpr` or `lds`")?;
        let bank = match self.text(kind.symbol) {
            "vgpr" => Bank::Vgpr,
            "sgpr" => Bank::Sgpr,
            "agpr" => Bank::Agpr,
            "lds" => return Ok(Declaration::Lds(self.ty()?)),
            other => {
                let help =
                    "write `vgpr`, `sgpr`, `agpr`, a range such as `vgpr[2]`, or `lds[f32; 256]`";
                return fail_with(kind.span, format!("`{other}` is not a kind of register"), help);
            }
        };
        let has_count = self.is_group(Delimiter::Bracket);
        let count =
            has_count.then(|| self.group(Delimiter::Bracket, Self::expression)).transpose()?;
        if self.is_mark(b'=') {
            return fail_with(
                self.here(),
                "a `let` with a type takes free registers, and has no value",
                "set them with `v_mov_b32` or `s_mov_b32`, or leave out the type to make an alias",
            );
        }
        Ok(Declaration::Registers(bank, count))
    }
}
