//! Where statements come from: files, and the macro calls and includes that led to them.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::fault::Span;
use super::scan::Scanner;
use super::{Dialect, Source};
use crate::{Note, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FileId(u32);

impl FileId {
    /// The file that is assembled.
    pub(super) const INPUT: FileId = FileId(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ContextId(u32);

/// A statement. One is kept for each instruction, so its text is found again only for a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub(super) context: ContextId,
    /// Where the statement starts in the context's file.
    pub(super) start: u32,
}

/// Why some lines of a file are being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Input,
    Include,
    Call,
    Loop,
}

#[derive(Clone, Copy, Debug)]
struct Context {
    file: FileId,
    reason: Reason,
    parent: Site,
}

#[derive(Debug)]
pub(super) struct File {
    pub(super) name: Arc<str>,
    pub(super) folder: PathBuf,
    /// It is shared so that a statement can be read in place while it changes the assembler.
    pub(super) text: Rc<String>,
    line_starts: OnceCell<Vec<u32>>,
}

impl File {
    /// The number of the line that a byte is in, and where that line starts.
    fn line_of(&self, at: u32) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |at: usize| {
                bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
            };
            let later = (0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        });
        let line = starts.partition_point(|&start| start <= at);
        (line as u32, starts[line - 1] as usize)
    }
}

#[derive(Debug)]
pub(super) struct Sources {
    dialect: Dialect,
    files: Vec<File>,
    contexts: Vec<Context>,
}

impl Sources {
    pub(super) fn new(dialect: Dialect) -> Sources {
        Sources { dialect, files: Vec::new(), contexts: Vec::new() }
    }

    pub(super) fn add(&mut self, Source { name, folder, text }: Source) -> FileId {
        let text = Rc::new(text);
        self.files.push(File { name: name.into(), folder, text, line_starts: OnceCell::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// The source that was added first.
    pub(super) fn into_input(mut self) -> Source {
        let File { name, folder, text, .. } = self.files.swap_remove(0);
        Source { name: name.to_string(), folder, text: Rc::unwrap_or_clone(text) }
    }

    #[inline(always)]
    pub(super) fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub(super) fn file_of(&self, site: Site) -> FileId {
        self.contexts[site.context.0 as usize].file
    }

    /// Notes that lines of `file` are read because of the statement at `parent`.
    pub(super) fn enter(&mut self, file: FileId, reason: Reason, parent: Site) -> ContextId {
        self.contexts.push(Context { file, reason, parent });
        ContextId(self.contexts.len() as u32 - 1)
    }

    /// The name of a statement's file, and the number of its line.
    pub(super) fn line(&self, site: Site) -> (&Arc<str>, u32) {
        let file = self.file(self.file_of(site));
        (&file.name, file.line_of(site.start).0)
    }

    /// The statement as it stands in its file.
    pub(super) fn statement(&self, site: Site) -> String {
        let mut text = String::new();
        Scanner::at(site.start as usize).next(
            &self.file(self.file_of(site)).text,
            self.dialect,
            &mut text,
        );
        text
    }

    /// A part of a statement that is no longer at hand.
    pub(super) fn place(&self, site: Site, span: Span) -> Place {
        let mut text = self.statement(site);
        if text.trim().is_empty() {
            // What is meant is a comment.
            let rest = &self.file(self.file_of(site)).text[site.start as usize..];
            text = rest.split(['\n', '\r']).next().unwrap_or_default().to_owned();
        }
        // The span counts in the text that had its arguments put in.
        let span = if text.contains('\\') { Span::STATEMENT } else { span };
        self.place_in(site, &text, span)
    }

    /// A part of the statement at `site`, which reads `statement`.
    pub(super) fn place_in(&self, site: Site, statement: &str, span: Span) -> Place {
        let file = self.file(self.file_of(site));
        let (line, line_start) = file.line_of(site.start);
        let statement = statement.trim_end();
        let start = match span {
            Span::STATEMENT => statement.len() - statement.trim_start().len(),
            _ => boundary(statement, span.start as usize),
        };
        let end = boundary(statement, span.end as usize).max(start);
        // Other statements may stand before it on its line.
        let before = &file.text[line_start..site.start as usize];
        let before = &before[boundary(before, before.len().saturating_sub(MARGIN))..];
        let (text, span) = window(statement, start..end);
        let span = before.len() + span.start..before.len() + span.end;
        Place { file: file.name.to_string(), line, text: [before, text].concat(), span }
    }

    /// The macro calls and includes that led to a statement, innermost first.
    pub(super) fn chain(&self, site: Site) -> Vec<Note> {
        /// How many links are shown at each end of a long chain.
        const SHOWN: usize = 6;
        let context = |site: Site| self.contexts[site.context.0 as usize];
        let outer =
            |inner: &Context| (inner.reason != Reason::Input).then(|| context(inner.parent));
        let links: Vec<_> = std::iter::successors(Some(context(site)), outer)
            .filter(|context| matches!(context.reason, Reason::Call | Reason::Include))
            .collect();
        let note = |link: &Context| {
            let message = if link.reason == Reason::Call {
                "in this macro call"
            } else {
                "included from here"
            };
            Note { message: message.into(), place: Some(self.place(link.parent, Span::STATEMENT)) }
        };
        if links.len() <= 2 * SHOWN + 1 {
            return links.iter().map(note).collect();
        }
        let gap =
            Note { message: format!("through {} more", links.len() - 2 * SHOWN), place: None };
        let outermost = links[links.len() - SHOWN..].iter().map(note);
        links[..SHOWN].iter().map(note).chain([gap]).chain(outermost).collect()
    }
}

/// How much of a very long line is kept on either side of the start of a span.
const MARGIN: usize = 400;

fn window(text: &str, span: Range<usize>) -> (&str, Range<usize>) {
    let from = boundary(text, span.start.saturating_sub(MARGIN));
    let to = boundary(text, span.start + MARGIN);
    (&text[from..to], span.start - from..span.end.min(to) - from)
}

/// The last boundary of a character at or before `at`.
fn boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}
