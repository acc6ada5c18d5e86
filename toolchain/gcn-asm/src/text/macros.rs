//! Defines and calls macros.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arguments::append;
use super::assembler::Assembler;
use super::body::{Arguments, Body};
use super::cursor::Cursor;
use super::fault::{Fault, Parsed, excerpt};
use super::input::{Reader, Rounds};
use super::origin::Reason;
use super::{Dialect, limits};
use crate::instruction;
use crate::suggest::did_you_mean;

#[derive(Debug, Default)]
pub(super) struct Parameter {
    name: String,
    default: String,
    is_required: bool,
    pub(super) is_variadic: bool,
}

#[derive(Debug)]
pub(super) struct Macro {
    pub(super) parameters: Vec<Parameter>,
    pub(super) positions: FxHashMap<String, usize>,
    body: Rc<Body>,
    calls: std::cell::Cell<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Macros {
    pub(super) by_name: FxHashMap<String, Rc<Macro>>,
    /// The value of `\@`.
    pub(super) calls: u64,
    /// Whether `.altmacro` holds.
    pub(super) alternate: bool,
    /// Whether `.altmacro` then replaces names with no backslash.
    pub(super) bare_names: bool,
    /// Whether that choice has made a difference.
    pub(super) met_bare_names: bool,
    /// The lines that the macros hold.
    lines: usize,
}

/// The directives that open a body, and those that close it.
pub(super) struct Brackets {
    pub(super) opening: &'static [&'static str],
    pub(super) closing: &'static [&'static str],
}

const MACRO: Brackets = Brackets { opening: &[".macro"], closing: &[".endm", ".endmacro"] };

impl Assembler<'_> {
    /// `.macro`.
    pub(super) fn define_macro(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let start = cursor.position();
        let name = cursor.name("the macro's name");
        let name_span = cursor.since(start);
        cursor.eat(b',');
        let mut positions = FxHashMap::default();
        let parameters = self.parameters(cursor, &mut positions);
        // The body is passed even after a fault, so that it is not taken for statements.
        let body = Rc::new(self.record(&MACRO, &|name| positions.get(name).copied())?);
        let (name, parameters) = (self.macro_key(name?), parameters?);
        if self.macros.by_name.contains_key(&name) {
            let name = excerpt(&name);
            let fault = Fault::new(name_span, format!("the macro `{name}` is defined already"));
            return Err(fault.help(format!("remove the old one with `.purgem {name}`")));
        }
        // It may hide an instruction.
        if instruction::shape(&name.to_ascii_lowercase()).is_some() {
            self.memo.clear();
        }
        self.macros.lines += body.lines.len() + 1;
        self.macros
            .by_name
            .insert(name, Rc::new(Macro { parameters, positions, body, calls: 0.into() }));
        Ok(())
    }

    /// `.purgem`.
    pub(super) fn purge_macro(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let start = cursor.position();
        let name = self.macro_key(cursor.name("a macro's name")?);
        let Some(purged) = self.macros.by_name.remove(&name) else {
            let fault =
                Fault::new(cursor.since(start), format!("there is no macro `{}`", excerpt(&name)));
            return Err(fault.help(did_you_mean(&name, self.macros.by_name.keys())));
        };
        self.macros.lines -= purged.body.lines.len() + 1;
        Ok(())
    }

    fn macro_key(&self, name: &str) -> String {
        if self.dialect() == Dialect::Clrx { name.to_ascii_lowercase() } else { name.to_owned() }
    }

    #[inline]
    pub(super) fn find_macro(&self, name: &str) -> Option<Rc<Macro>> {
        match self.dialect() {
            _ if self.macros.by_name.is_empty() => None,
            Dialect::Llvm => self.macros.by_name.get(name).cloned(),
            Dialect::Clrx => self.macros.by_name.get(&self.macro_key(name)).cloned(),
        }
    }

    fn parameters(
        &mut self,
        cursor: &mut Cursor<'_>,
        positions: &mut FxHashMap<String, usize>,
    ) -> Parsed<Vec<Parameter>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        while !cursor.is_at_end() {
            let start = cursor.position();
            let mut parameter =
                Parameter { name: cursor.name("a parameter")?.to_owned(), ..Parameter::default() };
            if parameters.last().is_some_and(|last| last.is_variadic) {
                return Err(Fault::new(
                    cursor.since(start),
                    "no parameter may follow one that is `:vararg`",
                ));
            }
            if positions.insert(parameter.name.clone(), parameters.len()).is_some() {
                return Err(Fault::new(
                    cursor.since(start),
                    "the macro has a parameter of this name already",
                ));
            }
            if cursor.eat(b':') {
                match cursor.peek_word() {
                    "req" => parameter.is_required = true,
                    "vararg" => parameter.is_variadic = true,
                    _ => return Err(cursor.expected("`req` or `vararg`")),
                }
                cursor.word();
            }
            if cursor.eat(b'=') {
                self.plain_argument(cursor, &mut parameter.default)?;
            }
            parameters.push(parameter);
            cursor.eat(b',');
        }
        Ok(parameters)
    }

    /// Reads the statements up to the directive that closes the one at hand.
    pub(super) fn record(
        &mut self,
        brackets: &Brackets,
        parameter: &dyn Fn(&str) -> Option<usize>,
    ) -> Parsed<Body> {
        let mut body = Body::new(self.sources.file_of(self.site));
        let (mut text, mut depth) = (String::new(), 0usize);
        if let Some(pragma) = self.pragma.take() {
            body.push(self.site.start, "", Some(pragma), parameter);
        }
        while let Some(statement) =
            self.input.next_in_frame(&self.sources, self.dialect, false, &mut text)
        {
            statement.fault.map_or_else(|| self.check_work(), Err)?;
            let word = Cursor::new(&text).peek_word();
            let is_among =
                |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
            if is_among(brackets.opening) {
                depth += 1;
            } else if is_among(brackets.closing) {
                let Some(outer) = depth.checked_sub(1) else { return Ok(body) };
                depth = outer;
            }
            if !text.trim_start().is_empty() || statement.pragma.is_some() {
                body.push(statement.site.start, text.trim_end(), statement.pragma, parameter);
            }
            if self.macros.lines + body.lines.len() > limits::RECORDED_LINES {
                return Err(Fault::limit(
                    "macros and loops hold too many lines",
                    limits::RECORDED_LINES,
                ));
            }
        }
        Err(Fault::statement(format!("no `{}` closes this", brackets.closing[0])).fatal())
    }

    /// Calls a macro whose name has been read.
    pub(super) fn call_macro(&mut self, called: &Macro, cursor: &mut Cursor<'_>) -> Parsed {
        let mut arguments = self.arguments(called, cursor)?;
        for (parameter, value) in called.parameters.iter().zip(&mut arguments.values) {
            if Range::is_empty(value) {
                if parameter.is_required {
                    return Err(Fault::statement(format!(
                        "this call gives no value for `{}`",
                        excerpt(&parameter.name)
                    )));
                }
                *value = append(&mut arguments.text, &parameter.default);
            }
        }
        self.input.bytes += (called.parameters.len() + arguments.text.len()) as u64;
        arguments.all_calls = Some(self.macros.calls);
        arguments.repetition = called.calls.replace(called.calls.get() + 1);
        self.macros.calls += 1;
        self.expand(called.body.clone(), arguments, Rounds::Call)
    }

    /// Goes on to read `body`.
    pub(super) fn expand(
        &mut self,
        body: Rc<Body>,
        mut arguments: Arguments,
        rounds: Rounds,
    ) -> Parsed {
        arguments.bare_names = self.macros.alternate && self.macros.bare_names;
        self.macros.met_bare_names |= self.macros.alternate && body.has_bare_names;
        let reason = if matches!(rounds, Rounds::Call) { Reason::Call } else { Reason::Loop };
        self.enter(body.file, reason, Reader::Body { body, next: 0, arguments, rounds })
    }
}
