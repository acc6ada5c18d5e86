//! Tokens to a syntax tree.
//!
//! Statements are split by grammar alone. Positions differ between rustc, rust-analyzer and
//! `macro_rules!`, so they may reject a program but never change what it means.

mod attribute;
mod comment;
mod expression;
mod habit;
mod include;
mod instruction;
mod item;
mod literal;
mod path;
mod signature;
mod statement;

use std::collections::HashSet;
use std::ops::Range;

pub(super) use include::Includes;
pub(super) use item::unit;

use super::Diagnostic;
use super::ast::Ident;
use super::error::{advised, plain};
use super::limits::SYNTAX_DEPTH;
use super::name::{Role, Symbol};
use super::token::{Delimiter, Kind, Spacing, Span, Tokens};

type Parsed<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(plain(span, message.into()))
}

fn fail_with<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Parsed<T> {
    Err(advised(span, message.into(), help.into()))
}

/// Gives an error this help, unless it has some.
fn advise<T>(mut result: Parsed<T>, help: &str) -> Parsed<T> {
    if let Err(error) = &mut result
        && error.help.is_none()
    {
        error.help = Some(help.to_owned());
    }
    result
}

/// A cursor over the tokens of one group.
struct Parser<'t> {
    tokens: &'t mut Tokens,
    at: u32,
    end: u32,
    /// The last token taken. A group counts as one.
    previous: u32,
    depth: u32,
    /// The parameters, loop variables and aliases so far. Any of them may stand for a mnemonic.
    stand_ins: HashSet<Symbol>,
    diagnostics: Vec<Diagnostic>,
}

impl Parser<'_> {
    fn kind_at(&self, index: u32) -> Kind {
        if index < self.end { self.tokens.kinds[index as usize] } else { Kind::End }
    }

    fn peek(&self) -> Kind {
        self.kind_at(self.at)
    }

    /// The token `count` further on. Those before it must not be groups.
    fn ahead(&self, count: u32) -> Kind {
        self.kind_at(self.at + count)
    }

    fn is_done(&self) -> bool {
        self.at >= self.end
    }

    /// The next token or, at the end of a group, the last one.
    fn here(&self) -> Span {
        let index = if self.at < self.end { self.at } else { self.previous };
        Span { first: index, last: index }
    }

    fn since(&self, first: u32) -> Span {
        Span { first, last: if self.previous > first { self.previous } else { first } }
    }

    fn bump(&mut self) -> Span {
        let span = self.here();
        if self.at < self.end {
            self.previous = self.at;
            self.at = self.tokens.after(self.at);
        }
        span
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.tokens.names.text(symbol)
    }

    fn role(&self, symbol: Symbol) -> Role {
        self.tokens.names.role(symbol)
    }

    fn is_mark(&self, wanted: u8) -> bool {
        matches!(self.peek(), Kind::Mark(mark, _) if mark == wanted)
    }

    /// Whether two marks come next with no space between, such as `..`.
    fn is_pair(&self, [first, second]: [u8; 2]) -> bool {
        matches!(self.peek(), Kind::Mark(mark, Spacing::Joint) if mark == first)
            && matches!(self.ahead(1), Kind::Mark(mark, _) if mark == second)
    }

    fn is_group(&self, wanted: Delimiter) -> bool {
        matches!(self.peek(), Kind::Group(delimiter, _) if delimiter as u8 == wanted as u8)
    }

    fn eat(&mut self, mark: u8) -> bool {
        let found = self.is_mark(mark);
        if found {
            self.bump();
        }
        found
    }

    fn eat_pair(&mut self, pair: [u8; 2]) -> bool {
        self.is_pair(pair) && self.eat(pair[0]) && self.eat(pair[1])
    }

    fn eat_word(&mut self, wanted: Symbol) -> bool {
        let found = matches!(self.peek(), Kind::Word(word) if word.0 == wanted.0);
        if found {
            self.bump();
        }
        found
    }

    /// Takes the `mut` before a name, where it changes nothing.
    fn eat_mut(&mut self) {
        if matches!(self.ahead(1), Kind::Word(_)) {
            self.eat_word(Symbol::MUT);
        }
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.unexpected(what))
    }

    fn unexpected(&self, what: &str) -> Box<Diagnostic> {
        let error = |message| plain(self.here(), message);
        let found = match self.peek() {
            Kind::Word(symbol) | Kind::Literal(symbol) => self.text(symbol).to_owned(),
            Kind::Mark(mark, _) => char::from(mark).to_string(),
            Kind::Group(Delimiter::Bracket, _) => "[".to_owned(),
            Kind::Group(Delimiter::Brace, _) => "{".to_owned(),
            Kind::Group(..) => "(".to_owned(),
            Kind::End => return error(format!("expected {what} after this")),
        };
        error(format!("expected {what}, found `{found}`"))
    }

    fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{}`", char::from(mark))) }
    }

    fn ident(&mut self, what: &str) -> Parsed<Ident> {
        match self.peek() {
            Kind::Word(symbol) => Ok(Ident { symbol, span: self.bump() }),
            _ => self.expected(what),
        }
    }

    /// A name that is being declared.
    fn new_name(&mut self) -> Parsed<Ident> {
        let name = self.ident("a name")?;
        let text = self.text(name.symbol);
        let meaning = match self.role(name.symbol) {
            Role::Register(_) => "a register",
            Role::Mnemonic(_) => "an instruction",
            _ if is_keyword(name.symbol) => "a keyword",
            _ => return Ok(name),
        };
        fail_with(
            name.span,
            format!("`{text}` is {meaning}, and cannot be declared"),
            "choose another name",
        )
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > SYNTAX_DEPTH {
            return fail(
                self.here(),
                format!("groups and operators nest more than {SYNTAX_DEPTH} deep here"),
            );
        }
        Ok(())
    }

    /// Parses all of `range` with `parse`, and comes back to the same place.
    fn within<T>(
        &mut self,
        range: Range<u32>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer = (self.at, self.end, self.previous, self.depth);
        (self.at, self.end) = (range.start, range.end);
        let mut result = match self.descend() {
            Ok(()) => parse(self),
            Err(fault) => Err(fault),
        };
        if result.is_ok() && !self.is_done() {
            result = Err(self.unexpected("the end of the group"));
        }
        (self.at, self.end, self.previous, self.depth) = outer;
        result
    }

    /// Takes a group without reading it, and returns the indices of its contents.
    fn skip_group(&mut self, delimiter: Delimiter) -> Parsed<Range<u32>> {
        if !self.is_group(delimiter) {
            return self.expected(match delimiter {
                Delimiter::Bracket => "`[`",
                Delimiter::Brace => "`{`",
                _ => "`(`",
            });
        }
        Ok(self.bump().first + 1..self.at)
    }

    fn group<T>(
        &mut self,
        delimiter: Delimiter,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let contents = self.skip_group(delimiter)?;
        self.within(contents, parse)
    }

    /// The rest of the group, as a list with commas.
    fn separated<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut list = Vec::new();
        while !self.is_done() {
            list.push(parse(self)?);
            if !self.is_done() {
                self.expect(b',')?;
            }
        }
        Ok(list)
    }

    /// Records an error, so that parsing can go on.
    fn recover<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|fault| self.diagnostics.push(*fault)).ok()
    }

    fn skip_to(&mut self, mark: u8) {
        while !self.is_done() && !self.is_mark(mark) {
            self.bump();
        }
    }
}

/// Whether the word starts a statement or an item.
fn is_keyword(word: Symbol) -> bool {
    matches!(
        word,
        Symbol::LET | Symbol::CONST | Symbol::FOR | Symbol::IF | Symbol::ELSE | Symbol::MACRO
    )
}
