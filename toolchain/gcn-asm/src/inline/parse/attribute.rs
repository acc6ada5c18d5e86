//! Attributes: the kernel's header, the levels of rules, and those that are Rust's.

use std::ops::Range;

use super::{Parsed, Parser, fail, fail_with};
use crate::inline::Diagnostic;
use crate::inline::ast::{Expr, ExprKind, Header, Ident, Level};
use crate::inline::name::Symbol;
use crate::inline::token::{Delimiter, Kind, Span};
use crate::verify::rules_named;

#[derive(Default)]
pub(super) struct Attributes {
    pub(super) header: Option<Header>,
    pub(super) levels: Vec<Level>,
    /// Each `#[cfg]`.
    pub(super) conditions: Vec<Range<u32>>,
    /// The other attributes that are Rust's to read.
    pub(super) rust: Vec<Range<u32>>,
}

/// Rust's lints that can concern what a kernel or a constant becomes.
const RUST_LINTS: &[&str] = &[
    "dead_code",
    "deprecated",
    "missing_debug_implementations",
    "missing_docs",
    "non_camel_case_types",
    "non_snake_case",
    "non_upper_case_globals",
    "nonstandard_style",
    "unreachable_pub",
    "unsafe_code",
    "unused",
    "unused_variables",
    "warnings",
];

impl Parser<'_> {
    /// Whether the token at `index` starts what `///` becomes.
    pub(super) fn is_doc_comment(&self, index: u32) -> bool {
        matches!(self.kind_at(index), Kind::Mark(b'#', _))
            && matches!(self.kind_at(index + 2), Kind::Word(Symbol::DOC))
    }

    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while self.is_mark(b'#') {
            let hash = self.bump();
            let is_inner = self.eat(b'!');
            if !self.is_group(Delimiter::Bracket) {
                return fail_with(
                    hash,
                    "`#` starts an attribute here, and never a comment",
                    "start a comment with `//`",
                );
            }
            let whole = hash.first..self.tokens.after(self.at);
            let result = self.group(Delimiter::Bracket, |this| match this.peek() {
                Kind::Word(Symbol::DOC) if is_inner => {
                    this.at = this.end;
                    Ok(())
                }
                _ if is_inner => fail_with(
                    hash,
                    "inner attributes are not supported",
                    "write `#[..]` before the kernel or the block",
                ),
                _ => this.attribute(whole, &mut attributes),
            });
            self.recover(result);
        }
        Ok(attributes)
    }

    fn attribute(&mut self, whole: Range<u32>, attributes: &mut Attributes) -> Parsed<()> {
        let name = self.ident("the name of an attribute")?;
        match self.text(name.symbol) {
            "kernel" if attributes.header.is_some() => {
                return fail(name.span, "a kernel has one `#[kernel]`");
            }
            "kernel" => {
                let entries = if self.is_done() {
                    Vec::new()
                } else {
                    self.group(Delimiter::Parenthesis, Self::header_entries)?
                };
                attributes.header = Some(Header { span: name.span, entries });
            }
            level @ ("allow" | "deny") => {
                let deny = level == "deny";
                let names =
                    self.group(Delimiter::Parenthesis, |this| this.separated(Self::lint))?;
                let names: Vec<_> = names.into_iter().flatten().collect();
                if names.iter().all(|name| RUST_LINTS.contains(&self.text(name.symbol))) {
                    attributes.rust.push(whole);
                    return Ok(());
                }
                for name in names {
                    if RUST_LINTS.contains(&self.text(name.symbol)) {
                        return fail_with(
                            name.span,
                            "Rust's lints and the assembler's rules cannot share an attribute",
                            "write one attribute for each",
                        );
                    }
                    let rules =
                        rules_named(self.text(name.symbol)).or_else(|why| fail(name.span, why));
                    attributes
                        .levels
                        .extend(self.recover(rules).map(|rules| Level { rules, deny }));
                }
            }
            other => {
                let list =
                    if other == "cfg" { &mut attributes.conditions } else { &mut attributes.rust };
                list.push(whole);
                self.at = self.end;
            }
        }
        Ok(())
    }

    /// A name in `allow(..)`. A tool's lint and a `reason` give `None`.
    fn lint(&mut self) -> Parsed<Option<Ident>> {
        let name = self.ident("the name of a rule")?;
        let is_plain = self.is_done() || self.is_mark(b',');
        self.skip_to(b',');
        Ok(is_plain.then_some(name))
    }

    fn header_entries(&mut self) -> Parsed<Vec<(Ident, Option<Expr>)>> {
        let mut entries = Vec::new();
        while !self.is_done() {
            let (key, depth) = (self.ident("a key such as `targets`"), self.depth);
            if let Some(key) = self.recover(key) {
                let value = self.header_value(key);
                entries.push((key, self.recover(value)));
            }
            self.depth = depth;
            self.skip_to(b',');
            self.bump();
        }
        Ok(entries)
    }

    fn header_value(&mut self, key: Ident) -> Parsed<Expr> {
        self.expect(b'=')?;
        let first = self.at;
        let value = if self.text(key.symbol) == "defines" {
            let list = self.group(Delimiter::Bracket, |this| this.separated(Self::define))?;
            self.node(first, ExprKind::List(list))
        } else {
            self.expression()?
        };
        if self.is_done() || self.is_mark(b',') { Ok(value) } else { self.expected("`,`") }
    }

    /// `NAME = value`, or `NAME` for `NAME = 1`.
    fn define(&mut self) -> Parsed<Expr> {
        let name = self.ident("a name")?;
        let value = if self.eat(b'=') {
            self.expression()?
        } else {
            Expr { kind: ExprKind::Integer(1, None), span: name.span }
        };
        Ok(self.node(name.span.first, ExprKind::Keyed(name.symbol, Box::new(value))))
    }

    /// The levels before a statement. Doc comments there are plain comments.
    pub(super) fn statement_attributes(&mut self) -> Parsed<Vec<Level>> {
        let attributes = self.attributes()?;
        self.refuse_kernel_attributes(&attributes);
        for range in &attributes.rust {
            if !self.is_doc_comment(range.start) {
                let span = Span { first: range.start, last: range.start + 1 };
                self.diagnostics.push(Diagnostic::error(
                    span,
                    "only `#[allow(rule)]` and `#[deny(rule)]` can stand on a statement",
                ));
            }
        }
        Ok(attributes.levels)
    }

    pub(super) fn refuse_kernel_attributes(&mut self, attributes: &Attributes) {
        if let Some(header) = &attributes.header {
            self.diagnostics
                .push(Diagnostic::error(header.span, "`#[kernel]` is allowed on a `fn` only"));
        }
        for range in &attributes.conditions {
            let error = Diagnostic::error(
                Span { first: range.start, last: range.start + 1 },
                "`#[cfg]` is allowed on a `fn` only",
            );
            let help =
                "the assembler cannot see Rust's configuration; write one `fn` for each case";
            self.diagnostics.push(error.with_help(help.to_owned()));
        }
    }
}
