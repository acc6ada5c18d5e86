//! The stack of files, macro calls and loops that statements are read from, one at a time.

use std::ops::Range;
use std::rc::Rc;

use super::body::{Arguments, Body};
use super::fault::{Fault, Parsed};
use super::origin::{ContextId, FileId, Site, Sources};
use super::scan::Scanner;
use super::{Dialect, limits};
use crate::verify::Levels;

/// How often a body is read.
#[derive(Debug)]
pub(super) enum Rounds {
    /// Once: it is a macro's.
    Call,
    Count(u64),
    /// Once for each of these parts of the arguments' text.
    Each(Vec<Range<usize>>),
}

#[derive(Debug)]
pub(super) enum Reader {
    File(FileId, Scanner),
    Body { body: Rc<Body>, next: usize, arguments: Arguments, rounds: Rounds },
}

#[derive(Debug)]
pub(super) struct Frame {
    pub(super) reader: Reader,
    pub(super) context: ContextId,
    /// What is allowed and denied from here on.
    pub(super) levels: Levels,
    /// What was when it began.
    pub(super) first_levels: Levels,
    /// How many `.if`s were open when it began.
    pub(super) conditions: usize,
}

/// What there is to a statement apart from its text.
pub(super) struct Statement {
    pub(super) site: Site,
    pub(super) pragma: Option<Rc<str>>,
    pub(super) fault: Option<Fault>,
}

#[derive(Debug, Default)]
pub(super) struct Input {
    pub(super) frames: Vec<Frame>,
    /// The statements that have been read other than from the first file, and their bytes.
    pub(super) statements: u64,
    pub(super) bytes: u64,
}

impl Input {
    pub(super) fn push(&mut self, frame: Frame) -> Parsed {
        if self.frames.len() > limits::NESTING {
            let limit = format_args!("{} levels", limits::NESTING);
            let help = "a macro that calls itself needs an `.if` that ends the recursion";
            return Err(Fault::limit("macros, loops and includes are nested too deeply", limit)
                .help(help.to_owned()));
        }
        self.frames.push(frame);
        Ok(())
    }

    /// Puts into `out` the next statement of the innermost frame, or of its present round.
    ///
    /// While `skipping`, those that cannot end an `.if` may be left out.
    #[inline]
    pub(super) fn next_in_frame(
        &mut self,
        sources: &Sources,
        dialect: Dialect,
        skipping: bool,
        out: &mut String,
    ) -> Option<Statement> {
        let is_expanded = self.frames.len() > 1;
        let Frame { reader, context, .. } = self.frames.last_mut()?;
        out.clear();
        let (start, pragma, fault) = match reader {
            Reader::File(file, scanner) => {
                let scanned = scanner.next(&sources.file(*file).text, dialect, out)?;
                self.bytes +=
                    if is_expanded { (scanner.position() - scanned.start) as u64 } else { 0 };
                let fault = scanned.unclosed.then(|| Fault::statement("this comment has no `*/`"));
                (scanned.start as u32, scanned.pragma.map(Rc::from), fault)
            }
            Reader::Body { body, next, arguments, .. } => {
                while skipping && *next + 1 < body.lines.len() && !body.lines[*next].may_branch {
                    *next += 1;
                    self.bytes += 1;
                }
                let line = body.lines.get(*next)?;
                *next += 1;
                let fault =
                    (!body.expand(line, arguments, out, limits::STATEMENT_BYTES)).then(too_long);
                self.bytes += out.len() as u64;
                (line.start, line.pragma.clone(), fault)
            }
        };
        self.statements += is_expanded as u64;
        Some(Statement { site: Site { context: *context, start }, pragma, fault })
    }

    /// The file that the innermost frame reads, if it is a file's.
    #[inline]
    pub(super) fn file(&self) -> Option<FileId> {
        match self.frames.last() {
            Some(Frame { reader: Reader::File(file, _), .. }) => Some(*file),
            _ => None,
        }
    }

    /// The next statement, if it is one of `file` that [`Scanner::next_plain`] gives.
    #[inline]
    pub(super) fn next_plain<'a>(
        &mut self,
        file: FileId,
        text: &'a str,
    ) -> Option<(Site, &'a str)> {
        let is_expanded = self.frames.len() > 1;
        let Frame { reader: Reader::File(open, scanner), context, .. } = self.frames.last_mut()?
        else {
            return None;
        };
        let start = scanner.position();
        let statement = if *open == file { scanner.next_plain(text)? } else { return None };
        if is_expanded {
            self.statements += 1;
            self.bytes += (scanner.position() - start) as u64;
        }
        Some((Site { context: *context, start: start as u32 }, statement))
    }

    /// Starts the next round of the innermost frame, or else leaves it.
    pub(super) fn end_round(&mut self) {
        if let Some(Frame { reader: Reader::Body { next, arguments, rounds, .. }, .. }) =
            self.frames.last_mut()
        {
            *next = 0;
            arguments.repetition += 1;
            match rounds {
                Rounds::Count(count) if arguments.repetition < *count => return,
                Rounds::Each(values) if arguments.repetition < values.len() as u64 => {
                    arguments.values[0] = values[arguments.repetition as usize].clone();
                    return;
                }
                _ => {}
            }
        }
        self.frames.pop();
    }

    /// How many times over a file is being read.
    pub(super) fn count_open(&self, file: FileId) -> usize {
        self.frames
            .iter()
            .filter(|frame| matches!(frame.reader, Reader::File(open, _) if open == file))
            .count()
    }
}

#[cold]
pub(super) fn too_long() -> Fault {
    Fault::limit(
        "this statement is too long",
        format_args!("{} MiB", limits::STATEMENT_BYTES >> 20),
    )
}

#[cold]
pub(super) fn too_much() -> Fault {
    let (statements, mebibytes) = (limits::EXPANDED_STATEMENTS, limits::EXPANDED_BYTES >> 20);
    let limit = format_args!("{statements} statements or {mebibytes} MiB");
    Fault::limit("macros, loops and includes expand to too much", limit)
}
