//! The assembler's state, and the loop that hands each statement to whatever carries it out.

use std::rc::Rc;

use gcn_object::TargetId;

use super::clrx::Clrx;
use super::conditions::Condition;
use super::counters::Named;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, Span, excerpt};
use super::fixup::Fixup;
use super::include::Includes;
use super::input::{Frame, Input, Reader, Statement, too_much};
use super::insertions::Insertions;
use super::llvm::Llvm;
use super::macros::Macros;
use super::memo::Memo;
use super::origin::{FileId, Reason, Site, Sources};
use super::report::Report;
use super::scan::Scanner;
use super::sections::Sections;
use super::symbols::{SymbolId, Symbols};
use super::value::Value;
use super::{Dialect, Options, Source, limits, pragma};
use crate::instruction::Term;
use crate::verify::Levels;

pub(super) struct Assembler<'o> {
    pub(super) options: &'o Options,
    pub(super) dialect: Dialect,
    pub(super) id: Option<TargetId>,
    pub(super) sources: Sources,
    pub(super) includes: Includes,
    pub(super) input: Input,
    pub(super) conditions: Vec<Condition>,
    pub(super) macros: Macros,
    pub(super) symbols: Symbols,
    pub(super) sections: Sections,
    pub(super) fixups: Vec<Fixup>,
    /// What `.size` says.
    pub(super) sizes: Vec<(SymbolId, Value)>,
    pub(super) insertions: Insertions,
    pub(super) llvm: Llvm,
    pub(super) clrx: Clrx,
    pub(super) report: Report,
    pub(super) memo: Memo,
    /// The registers named since the symbols that count them were last read.
    pub(super) named: Named,
    pub(super) instructions: usize,

    /// The statement at hand.
    pub(super) site: Site,
    /// What is allowed and denied in it.
    pub(super) levels: Levels,
    /// What its comment says after `gcn:`.
    pub(super) pragma: Option<Rc<str>>,
    /// How many brackets are open in it.
    pub(super) depth: usize,
    /// Whether its operands depend on a symbol or on its place.
    pub(super) uses_symbols: bool,
    /// The values of its operands that are not known yet.
    pub(super) deferred: Vec<Value>,
    /// Room for its operands.
    pub(super) terms: Vec<Term<'static>>,
}

impl<'o> Assembler<'o> {
    pub(super) fn new(source: Source, options: &'o Options) -> Self {
        let dialect = pragma::declared_dialect(&source.text).unwrap_or(options.dialect);
        let mut sources = Sources::new(dialect);
        let file = sources.add(source);
        let context = sources.enter(file, Reason::Input, Site::default());
        let (reader, levels) = (Reader::File(file, Scanner::at(0)), options.levels);
        let frame = Frame { reader, context, levels, first_levels: levels, conditions: 0 };
        let mut assembler = Assembler {
            options,
            dialect,
            id: None,
            sources,
            includes: Includes::default(),
            input: Input { frames: vec![frame], ..Input::default() },
            conditions: Vec::new(),
            macros: Macros::default(),
            symbols: Symbols::default(),
            sections: Sections::new(),
            fixups: Vec::new(),
            sizes: Vec::new(),
            insertions: Insertions::default(),
            llvm: Llvm::default(),
            clrx: Clrx::default(),
            report: Report::default(),
            memo: Memo::new(),
            named: Named::default(),
            uses_symbols: false,
            instructions: 0,
            site: Site::default(),
            levels,
            pragma: None,
            depth: 0,
            deferred: Vec::new(),
            terms: Vec::new(),
        };
        assembler.apply_options();
        assembler
    }

    /// Carries out every statement of a source.
    pub(super) fn read(
        source: Source,
        options: &'o Options,
        bare_names: bool,
        insertions: Insertions,
    ) -> Self {
        let mut this = Assembler { insertions, ..Assembler::new(source, options) };
        this.macros.bare_names = bare_names;
        if let Err(fault) = this.check_is_text(FileId::INPUT) {
            this.report.fail_in_general(fault);
        }
        this.warn_of_preprocessor(FileId::INPUT);
        let mut text = String::new();
        while this.read_plain_lines() {
            let skipping = this.is_skipping();
            match this.input.next_in_frame(&this.sources, this.dialect, skipping, &mut text) {
                Some(Statement { site, pragma, fault }) => {
                    if matches!(this.dialect, Dialect::Clrx) {
                        super::clrx::join_paths(&mut text);
                    }
                    (this.site, this.pragma) = (site, pragma);
                    if let Err(fault) = fault.map_or_else(|| this.statement(&text), Err) {
                        this.fail(fault, &text);
                    }
                }
                None => this.input.end_round(),
            }
        }
        // Linking can use its memory.
        this.memo = Memo::new();
        if !this.report.stopped {
            this.check_all_closed();
        }
        this
    }

    /// Carries out the lines that need no copy, and tells whether there is more to read.
    #[inline]
    fn read_plain_lines(&mut self) -> bool {
        if let (Some(file), Dialect::Llvm) = (self.input.file(), self.dialect) {
            let text = self.sources.file(file).text.clone();
            self.pragma = None;
            while !self.report.stopped
                && let Some((site, statement)) = self.input.next_plain(file, &text)
            {
                self.site = site;
                if let Err(fault) = self.statement(statement) {
                    self.fail(fault, statement);
                }
            }
        }
        !self.report.stopped && !self.input.frames.is_empty()
    }

    #[inline(always)]
    pub(super) fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn apply_options(&mut self) {
        if let Some(target) = self.options.target
            && let Err(fault) = self.set_target(target.into())
        {
            self.report.fail_in_general(fault);
        }
        if let Some(Err(fault)) = self.options.device.as_ref().map(|name| self.apply_device(name)) {
            self.report.fail_in_general(fault);
        }
        for (name, value) in &self.options.defines {
            if let Err(fault) = self.define_option(name, value) {
                let message = format!(
                    "cannot define `{}` as `{}`: {}",
                    excerpt(name),
                    excerpt(value),
                    fault.0.message
                );
                self.report.fail_in_general(Fault::statement(message).fatal());
            }
        }
    }

    fn define_option(&mut self, name: &str, value: &str) -> Parsed {
        let (mut name_cursor, mut cursor) = (Cursor::new(name), Cursor::new(value));
        let id = self.symbols.id(name_cursor.name("a name")?);
        name_cursor.expect_end()?;
        let value = self.expression(&mut cursor)?;
        let value = self
            .symbols
            .resolve(value)
            .map_err(|why| self.symbols.fault(why, Span::STATEMENT, true))?;
        self.symbols.define(id, value);
        cursor.expect_end()
    }

    fn check_all_closed(&mut self) {
        if let Some(open) = self.conditions.last() {
            self.fail_at(open.site, Fault::statement("no `.endif` closes this"));
        } else if let Some((site, end)) = self.llvm.open_block() {
            self.fail_at(site, Fault::statement(format!("no `{end}` closes this")));
        }
    }

    /// Carries out the statement at hand, which reads `text`.
    fn statement(&mut self, text: &str) -> Parsed {
        self.check_work()?;
        let mut cursor = Cursor::new(text);
        if self.is_skipping() {
            return if cursor.peek() == b'.' {
                self.try_conditional(cursor.word(), &mut cursor).map(drop)
            } else {
                Ok(())
            };
        }
        if let Some(frame) = self.input.frames.last() {
            self.levels = frame.levels;
        }
        if self.pragma.is_some() {
            self.apply_pragma(cursor)?;
        }
        if self.llvm.is_in_block() && self.block_statement(cursor)? || cursor.is_at_end() {
            return Ok(());
        }
        if cursor.peek() != b'.'
            && let Some(known) = self.memo.get(cursor.rest().trim_ascii_end())
        {
            return self.emit_remembered(known, text);
        }
        while !cursor.is_at_end() {
            let start = cursor.position();
            let is_number = cursor.peek().is_ascii_digit();
            let name = if is_number {
                cursor.word()
            } else {
                cursor.name("an instruction, a directive or a label")?
            };
            let span = cursor.since(start);
            match cursor.peek() {
                b':' => {
                    cursor.advance(1);
                    self.label(name, is_number, span)?;
                }
                _ if is_number || name.is_empty() => {
                    return Err(Fault::new(
                        span,
                        "expected an instruction, a directive or a label",
                    ));
                }
                b'=' if cursor.peek_at(1) != b'=' => {
                    cursor.advance(1);
                    self.assign(name, span, &mut cursor)?;
                    return cursor.expect_end();
                }
                _ => return self.operation(name, span, cursor),
            }
        }
        Ok(())
    }

    /// A macro call, a directive or an instruction, whose name has been read.
    #[inline]
    fn operation(&mut self, name: &str, span: Span, mut cursor: Cursor<'_>) -> Parsed {
        let has_dot = name.as_bytes()[0] == b'.';
        if has_dot && self.try_conditional(name, &mut cursor)? {
            Ok(())
        } else if let Some(called) = self.find_macro(name) {
            self.call_macro(&called, &mut cursor)
        } else if has_dot {
            self.directive(name, &mut cursor)
        } else {
            self.instruction(name, span, cursor)
        }
    }

    /// Defines a label here. Numeric ones may be defined again and again.
    pub(super) fn label(&mut self, name: &str, is_number: bool, span: Span) -> Parsed {
        if is_number && !name.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Fault::new(span, "a label that starts with a digit must be a number"));
        }
        let id = self.symbols.id(name);
        if !is_number {
            self.check_undefined(id, span)?;
            self.symbols[id].fixed_at = Some(self.site);
        }
        self.symbols.define(id, Value::Address(self.sections.here()));
        Ok(())
    }

    pub(super) fn check_undefined(&self, id: SymbolId, span: Span) -> Parsed {
        let symbol = &self.symbols[id];
        if symbol.value.is_none() || symbol.is_provided {
            return Ok(());
        }
        let help = symbol.fixed_at.map(|site| {
            let (file, line) = self.sources.line(site);
            if site.start == self.site.start && file == self.sources.line(self.site).0 {
                "a label that is repeated needs `\\@` in its name, or a number for a name"
                    .to_owned()
            } else {
                format!("the first definition is at {file}:{line}")
            }
        });
        Err(Fault::new(span, format!("`{}` is defined already", excerpt(&symbol.name))).help(help))
    }

    /// Gives `name` the value of the expression that comes next.
    pub(super) fn assign(&mut self, name: &str, span: Span, cursor: &mut Cursor<'_>) -> Parsed {
        if name == "." {
            return self.move_to(cursor);
        }
        self.update_if_counter(name);
        let value = self.expression(cursor)?;
        let id = self.symbols.id(name);
        if self.symbols[id].fixed_at.is_some() {
            self.check_undefined(id, span)?;
        }
        self.symbols.define(id, value);
        Ok(())
    }

    /// Goes on to read from `reader`, which gives lines of `file`, and comes back afterwards.
    pub(super) fn enter(&mut self, file: FileId, reason: Reason, reader: Reader) -> Parsed {
        let context = self.sources.enter(file, reason, self.site);
        let (levels, conditions) = (self.levels, self.conditions.len());
        self.input.push(Frame { reader, context, levels, first_levels: levels, conditions })
    }

    /// Refuses a source that takes more time or memory than any real one.
    #[inline]
    pub(super) fn check_work(&self) -> Parsed {
        if self.input.statements > limits::EXPANDED_STATEMENTS
            || self.input.bytes + self.symbols.visits > limits::EXPANDED_BYTES
        {
            return Err(too_much());
        }
        if self.symbols.is_full() || self.fixups.len() + self.sizes.len() > limits::SYMBOLS {
            return Err(Fault::limit("there are too many symbols or references", limits::SYMBOLS));
        }
        Ok(())
    }
}
