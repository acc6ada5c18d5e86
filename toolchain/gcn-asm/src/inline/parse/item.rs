//! The items of a `gcn_kernel!`, and the files that it includes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::attribute::Attributes;
use super::{Parsed, Parser, fail, fail_with, literal};
use crate::inline::Diagnostic;
use crate::inline::ast::{
    Block, Body, Constant, Function, Level, Macro, Statement, StatementKind, Unit,
};
use crate::inline::limits::INCLUDE_BYTES;
use crate::inline::name::Symbol;
use crate::inline::token::{Delimiter, File, Kind, Span, Tokens};

/// Where included files are found, and which have been read.
pub(in crate::inline) struct Includes {
    pub(in crate::inline) directory: PathBuf,
    pub(in crate::inline) read: Vec<PathBuf>,
}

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
        diagnostics: Vec::new(),
    };
    let mut unit = Unit::default();
    parser.items(&mut unit, includes, None);
    (unit, parser.diagnostics)
}

impl Parser<'_> {
    /// `file` is the included file that is being read, as a path from the crate's manifest.
    fn items(&mut self, unit: &mut Unit, includes: &mut Includes, file: Option<&Path>) {
        while !self.is_done() {
            let (first, depth) = (self.at, self.depth);
            if let Err(fault) = self.item(unit, includes, file) {
                self.diagnostics.push(*fault);
                self.depth = depth;
                unit.is_partial = true;
                if self.at == first {
                    self.bump();
                }
                while !matches!(
                    self.peek(),
                    Kind::End
                        | Kind::Mark(b'#', _)
                        | Kind::Word(
                            Symbol::PUB
                                | Symbol::FN
                                | Symbol::CONST
                                | Symbol::MACRO
                                | Symbol::INCLUDE
                        )
                ) {
                    self.bump();
                }
            }
        }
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
                let mut function = self.function(attributes, visibility..self.at)?;
                function.diagnostics = self.diagnostics.split_off(reported);
                unit.functions.push(function);
            }
            Kind::Word(Symbol::CONST) => {
                let is_plain = attributes.header.is_none()
                    && attributes.conditions.is_empty()
                    && attributes.levels.is_empty();
                let prefix = if is_plain { first } else { visibility }..self.at;
                unit.items.constants.push(self.constant(prefix)?);
            }
            Kind::Word(Symbol::MACRO) => {
                unit.items.macros.push(self.macro_item(attributes.levels)?)
            }
            Kind::Word(Symbol::INCLUDE) => self.include(unit, includes, file)?,
            Kind::Mark(b';', _) => _ = self.bump(),
            Kind::End if self.at == visibility && attributes.header.is_none() => {}
            _ => return self.expected("`fn`, `const`, `macro` or `include`"),
        }
        Ok(())
    }

    fn function(&mut self, attributes: Attributes, visibility: Range<u32>) -> Parsed<Function> {
        self.bump();
        let name = self.ident("the kernel's name")?;
        let parameters = self.group(Delimiter::Parenthesis, Self::parameters);
        let parameters = self.recover(parameters);
        let is_body =
            |this: &Self| this.is_done() || this.is_mark(b';') || this.is_group(Delimiter::Brace);
        if parameters.is_some() && self.is_pair(*b"->") {
            let error = Diagnostic::error(self.here(), "a kernel returns nothing");
            self.diagnostics
                .push(error.with_help("store the result through a `&mut [T]`".to_owned()));
        } else if parameters.is_some() && !is_body(self) {
            let fault = self.expected::<()>("`{` or `;`");
            self.recover(fault);
        }
        while !is_body(self) {
            self.bump();
        }
        let body = match (self.peek(), self.ahead(1)) {
            (Kind::Group(_, end), Kind::Literal(text))
                if end == self.at + 2
                    && let Some(text) = literal::string(self.text(text)) =>
            {
                let string = self.bump().first + 1;
                Body::Text(text, Span { first: string, last: string })
            }
            (Kind::Group(..), _) => Body::Block(self.block()?),
            _ => {
                self.end_declaration();
                Body::Absent
            }
        };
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

    pub(super) fn constant(&mut self, prefix: Range<u32>) -> Parsed<Constant> {
        self.bump();
        let (name, depth) = (self.new_name()?, self.depth);
        let definition = (|| {
            if !self.eat(b':') {
                return fail_with(
                    name.span,
                    "a constant needs a type",
                    format!("write `const {}: u32 = ..;`", self.text(name.symbol)),
                );
            }
            let ty = self.ty()?;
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
        let parameters =
            self.group(Delimiter::Parenthesis, |this| this.separated(Self::new_name))?;
        for (index, parameter) in parameters.iter().enumerate() {
            if parameters[..index].iter().any(|other| other.symbol == parameter.symbol) {
                let message =
                    format!("the macro has two parameters named `{}`", self.text(parameter.symbol));
                self.diagnostics.push(Diagnostic::error(parameter.span, message));
            }
        }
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

    fn include(
        &mut self,
        unit: &mut Unit,
        includes: &mut Includes,
        from: Option<&Path>,
    ) -> Parsed<()> {
        self.bump();
        let written = match self.peek() {
            Kind::Literal(text) => literal::string(self.text(text)),
            _ => None,
        };
        let Some(written) = written else { return self.expected("a path in quotes") };
        let span = self.bump();
        self.end_declaration();
        // A file names its neighbours, and failing that what the crate would.
        let beside = from.and_then(Path::parent).map(|directory| directory.join(&written));
        let relative =
            beside.filter(|path| includes.directory.join(path).exists()).unwrap_or(written.into());
        let path = includes.directory.join(&relative);
        let cannot_read = |cause: String| {
            fail_with(
                span,
                format!("cannot read `{}`: {cause}", relative.display()),
                "the path is relative to the crate's `Cargo.toml`",
            )
        };
        let path = path.canonicalize().or_else(|error| cannot_read(error.to_string()))?;
        // Each file is read once, which also ends cycles.
        if includes.read.contains(&path) {
            return Ok(());
        }
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= INCLUDE_BYTES) {
            return fail(
                span,
                format!("`{}` is not a file of at most {INCLUDE_BYTES} bytes", relative.display()),
            );
        }
        let bytes = std::fs::read(&path)
            .or_else(|error| cannot_read(error.to_string()).map(|_| Vec::new()))?;
        includes.read.push(path);
        if bytes.contains(&0) {
            return fail_with(
                span,
                format!("`{}` is not UTF-8 text", relative.display()),
                "save it as UTF-8",
            );
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let range = self.tokens.add_file(File::new(relative.display().to_string(), text, span))?;
        self.within(range, |this| {
            this.items(unit, includes, Some(&relative));
            Ok(())
        })
    }
}
