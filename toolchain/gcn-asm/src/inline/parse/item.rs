//! The items of a `gcn_kernel!`, and the files that it includes.

use std::ops::Range;
use std::path::Path;

use super::attribute::Attributes;
use super::{Includes, Parsed, Parser, advise, fail_with, literal};
use crate::inline::Diagnostic;
use crate::inline::ast::{
    Block, Body, Constant, Function, Ident, Level, Macro, Statement, StatementKind, Unit,
};
use crate::inline::name::{Role, Symbol};
use crate::inline::token::{Delimiter, Kind, Span, Tokens};

/// Parses the tokens in `range`. The diagnostics are those that belong to no kernel.
pub(in crate::inline) fn unit(
    tokens: &mut Tokens,
    range: Range<u32>,
    includes: &mut Includes,
) -> (Unit, Vec<Diagnostic>) {
    let mut parser = Parser {
        tokens,
        at: range.start,
        end: range.end,
        previous: range.start,
        depth: 0,
        stand_ins: Default::default(),
        diagnostics: Vec::new(),
    };
    let mut unit = Unit::default();
    parser.items(&mut unit, includes, None);
    (unit, parser.diagnostics)
}

impl Parser<'_> {
    /// `file` is the included file that is being read, as a path from the crate's manifest.
    pub(super) fn items(&mut self, unit: &mut Unit, includes: &mut Includes, file: Option<&Path>) {
        while !self.is_done() {
            let (first, depth) = (self.at, self.depth);
            if let Err(fault) = self.item(unit, includes, file) {
                self.diagnostics.push(*fault);
                self.depth = depth;
                unit.is_partial = true;
                if self.at == first {
                    self.bump();
                }
                while !self.starts_item() {
                    self.bump();
                }
            }
        }
    }

    fn starts_item(&self) -> bool {
        matches!(
            self.peek(),
            Kind::End
                | Kind::Mark(b'#', _)
                | Kind::Word(
                    Symbol::PUB | Symbol::FN | Symbol::CONST | Symbol::MACRO | Symbol::INCLUDE
                )
        )
    }

    /// Reports and skips the `unsafe` or `extern "C"` before a `fn`.
    fn skip_qualifiers(&mut self) {
        let is_qualifier = |kind| match kind {
            Kind::Word(word) => matches!(self.text(word), "unsafe" | "extern" | "async"),
            other => matches!(other, Kind::Literal(_)),
        };
        let count = (0..).take_while(|&at| is_qualifier(self.ahead(at))).count() as u32;
        if count > 0 && matches!(self.ahead(count), Kind::Word(Symbol::FN)) {
            let span = Span { first: self.at, last: self.at + count - 1 };
            let error = Diagnostic::error(span, "a kernel is a plain `fn`");
            self.diagnostics.push(error.with_help("remove this".to_owned()));
            self.at += count;
        }
    }

    /// A second kernel of one name would only make rustc repeat the error for each of its items.
    fn add_function(&mut self, unit: &mut Unit, function: Function) {
        let name = function.name;
        let clashes = |other: &&Function| {
            other.name.symbol == name.symbol
                && other.conditions.is_empty()
                && function.conditions.is_empty()
        };
        let Some(first) = unit.functions.iter().find(clashes) else {
            return unit.functions.push(function);
        };
        self.diagnostics.push(name.defined_twice(first.name, self.tokens));
    }

    fn item(
        &mut self,
        unit: &mut Unit,
        includes: &mut Includes,
        file: Option<&Path>,
    ) -> Parsed<()> {
        let (first, reported) = (self.at, self.diagnostics.len());
        let attributes = self.attributes()?;
        let visibility = self.at;
        if self.eat_word(Symbol::PUB) && self.is_group(Delimiter::Parenthesis) {
            self.bump();
        }
        let visibility = visibility..self.at;
        self.skip_qualifiers();
        if !matches!(self.peek(), Kind::Word(Symbol::FN)) {
            self.refuse_kernel_attributes(&attributes);
        }
        match self.peek() {
            Kind::Word(Symbol::FN) if file.is_some() => {
                return fail_with(
                    self.bump(),
                    "an included file holds only `const`s and `macro`s",
                    "move the kernel into `gcn_kernel!`",
                );
            }
            Kind::Word(Symbol::FN) => {
                let mut function = self.function(attributes, visibility)?;
                function.diagnostics = self.diagnostics.split_off(reported);
                self.add_function(unit, function);
            }
            Kind::Word(Symbol::CONST) => {
                let is_plain = attributes.header.is_none()
                    && attributes.conditions.is_empty()
                    && attributes.levels.is_empty();
                let prefix = if is_plain { first } else { visibility.start }..self.at;
                unit.items.constants.push(self.constant(prefix)?);
            }
            Kind::Word(Symbol::MACRO) => {
                unit.items.macros.push(self.macro_item(attributes.levels)?)
            }
            Kind::Word(Symbol::INCLUDE) => self.include(unit, includes, file)?,
            Kind::Mark(b';', _) => _ = self.bump(),
            Kind::End if visibility.is_empty() && attributes.header.is_none() => {}
            _ => return Err(self.no_item()),
        }
        Ok(())
    }

    fn no_item(&self) -> Box<Diagnostic> {
        let mut error = self.unexpected("`fn`, `const`, `macro` or `include`");
        if let Kind::Word(word) = self.peek() {
            let help = match self.role(word) {
                Role::Mnemonic(_) => "instructions stand in a `fn` or a `macro`",
                _ if word == Symbol::LET => "a `let` stands in a `fn` or a `macro`",
                _ => "Rust's other items stand outside `gcn_kernel!`",
            };
            error.help = Some(help.to_owned());
        }
        error
    }

    fn function(&mut self, attributes: Attributes, visibility: Range<u32>) -> Parsed<Function> {
        self.bump();
        let name = self.ident("the kernel's name")?;
        if self.is_mark(b'<') {
            let help = "for one kernel in several sizes, wrap `gcn_kernel!` in a `macro_rules!`";
            let error = Diagnostic::error(self.here(), "a kernel cannot be generic");
            self.diagnostics.push(error.with_help(help.to_owned()));
            while !self.is_done() && !self.is_group(Delimiter::Parenthesis) {
                self.bump();
            }
        }
        let parameters = self.group(Delimiter::Parenthesis, Self::parameters);
        let parameters = self.recover(parameters);
        let is_body =
            |this: &Self| this.is_done() || this.is_mark(b';') || this.is_group(Delimiter::Brace);
        if parameters.is_some() && self.is_pair(*b"->") {
            let error = Diagnostic::error(self.here(), "a kernel returns nothing");
            self.diagnostics
                .push(error.with_help("store the result through a `&mut [T]`".to_owned()));
        } else if parameters.is_some() && !is_body(self) {
            self.diagnostics.push(*self.unexpected("`{` or `;`"));
        }
        while !is_body(self) {
            self.bump();
        }
        let body = self.body()?;
        let parameters = parameters.unwrap_or_default();
        let Attributes { header, levels, conditions, rust } = attributes;
        Ok(Function {
            conditions,
            attributes: rust,
            levels,
            header,
            visibility,
            name,
            parameters,
            body,
            diagnostics: Vec::new(),
        })
    }

    fn body(&mut self) -> Parsed<Body> {
        let Kind::Group(_, end) = self.peek() else {
            self.end_declaration();
            return Ok(Body::Absent);
        };
        if let Kind::Literal(literal) = self.ahead(1)
            && end == self.at + 2
            && let Some(text) = literal::string(self.text(literal))
        {
            let string = self.bump().first + 1;
            return Ok(Body::Text(text, Span { first: string, last: string }));
        }
        self.block().map(Body::Block)
    }

    pub(super) fn constant(&mut self, prefix: Range<u32>) -> Parsed<Constant> {
        self.bump();
        if matches!(self.peek(), Kind::Word(Symbol::FN)) {
            let help = "write a `macro`, or define it outside and call it in `const { .. }`";
            let place = self.bump();
            while !self.is_done() && !self.is_group(Delimiter::Brace) {
                self.bump();
            }
            self.bump();
            return fail_with(place, "the assembler cannot run a `const fn`", help);
        }
        let (name, depth) = (self.new_name()?, self.depth);
        let definition = (|| {
            if !self.eat(b':') {
                return fail_with(
                    name.span,
                    "a constant needs a type",
                    format!("write `const {}: u32 = ..;`", self.text(name.symbol)),
                );
            }
            let help = "a constant here is a number, a `bool` or an array such as `[u32; 4]`";
            let ty = advise(self.ty(), help)?;
            self.expect(b'=')?;
            Ok((ty, self.expression()?))
        })();
        let definition = self.recover(definition);
        if definition.is_some() {
            self.end_declaration();
        } else {
            self.depth = depth;
            self.skip_to(b';');
        }
        Ok(Constant { prefix, name, definition })
    }

    pub(super) fn macro_item(&mut self, levels: Vec<Level>) -> Parsed<Macro> {
        self.bump();
        let name = self.new_name()?;
        let parameters = self.macro_parameters();
        let parameters = self.recover(parameters);
        let mut body = self.block()?;
        if !levels.is_empty() {
            let block = Statement { kind: StatementKind::Block(body), span: name.span };
            let statement = Statement {
                kind: StatementKind::WithLevels(levels, Box::new(block)),
                span: name.span,
            };
            body = Block { statements: vec![statement], ..Block::default() };
        }
        Ok(Macro { name, parameters, body })
    }

    fn macro_parameters(&mut self) -> Parsed<Vec<Ident>> {
        let parsed = self.group(Delimiter::Parenthesis, |this| this.separated(Self::new_name));
        let parameters = advise(parsed, "parameters are bare names: `macro name(a, b) { .. }`")?;
        for (index, parameter) in parameters.iter().enumerate() {
            if parameters[..index].iter().any(|other| other.symbol == parameter.symbol) {
                let message =
                    format!("the macro has two parameters named `{}`", self.text(parameter.symbol));
                self.diagnostics.push(Diagnostic::error(parameter.span, message));
            }
            self.stand_ins.insert(parameter.symbol);
        }
        Ok(parameters)
    }
}
