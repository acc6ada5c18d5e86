//! Blocks and their statements.

use gcn_isa::Bank;

use super::{Parsed, Parser, advise, fail, fail_with, literal};
use crate::inline::Diagnostic;
use crate::inline::ast::{Block, Declaration, Ident, Statement, StatementKind};
use crate::inline::name::{Role, Symbol};
use crate::inline::token::{Delimiter, Kind};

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
        let is_compound = match self.kind_at(first) {
            Kind::Word(Symbol::FOR | Symbol::IF | Symbol::MACRO) => true,
            Kind::Word(word) => self.advice_on(word).is_some(),
            _ => false,
        };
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
            (Kind::Mark(b';', _), _) => return Ok(self.lone_semicolon()),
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
                self.refuse_habit(symbol)?;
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
        let span = self.since(first);
        let mut statement = self.with_semicolon(Statement { kind, span });
        if !levels.is_empty() {
            statement =
                Statement { kind: StatementKind::WithLevels(levels, Box::new(statement)), span };
        }
        Ok(Some(statement))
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
        if self.is_group(Delimiter::Parenthesis) {
            let help = "count with `for i in 0..values.len()`, and take `values[i]`";
            return fail_with(self.here(), "a loop has one variable", help);
        }
        let variable = self.new_name()?;
        self.stand_ins.insert(variable.symbol);
        if !self.eat_word(Symbol::IN) {
            return self.expected("`in`");
        }
        self.eat(b'&');
        Ok(StatementKind::For { variable, values: self.expression()?, body: self.block()? })
    }

    /// The names are declared even after an error, so that their uses raise no more.
    fn let_statement(&mut self) -> StatementKind {
        self.bump();
        let (mut names, depth) = (Vec::new(), self.depth);
        if matches!(self.peek(), Kind::Group(..)) {
            return self.pattern();
        }
        loop {
            self.eat_mut();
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
        if let Declaration::Alias(_) = declaration {
            self.stand_ins.extend(names.iter().map(|name| name.symbol));
        }
        self.end_declaration();
        StatementKind::Let(names, declaration)
    }

    /// Reports `let (a, b)` or `let [a, b]`.
    fn pattern(&mut self) -> StatementKind {
        let (place, mut names) = (self.bump(), Vec::new());
        for index in place.first..self.at {
            if let Kind::Word(symbol) = self.kind_at(index) {
                names.push(Ident { symbol, span: place });
            }
        }
        let help = "write `let a, b: vgpr;`, or one `let name = ..;` for each alias";
        let error = Diagnostic::error(place, "a `let` takes no pattern");
        self.diagnostics.push(error.with_help(help.to_owned()));
        self.skip_to(b';');
        StatementKind::Let(names, Declaration::Broken)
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
        let (place, kind) = match self.peek() {
            Kind::Word(word) => (self.bump(), self.text(word)),
            _ => (self.here(), ""),
        };
        let bank = match kind {
            "vgpr" => Bank::Vgpr,
            "sgpr" => Bank::Sgpr,
            "agpr" => Bank::Agpr,
            "lds" => {
                let help = "give the type and the number of the elements: `lds[f32; 256]`";
                return advise(self.ty(), help).map(Declaration::Lds);
            }
            _ => {
                let message = format!("`{}` is not a kind of register", self.tokens.quote(place));
                let help = if self.is_mark(b'=') {
                    "a name for a value has no type: `let name = ..;`"
                } else {
                    "write `vgpr`, `sgpr`, `agpr`, a range such as `vgpr[2]`, or `lds[f32; 256]`"
                };
                return fail_with(place, message, help);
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
        if self.is_mark(b',') {
            let help = "write one `let` for each kind, as in `let a, b: vgpr; let c: sgpr;`";
            return fail_with(self.here(), "the names of a `let` share one kind", help);
        }
        Ok(Declaration::Registers(bank, count))
    }
}
