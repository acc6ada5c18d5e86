//! The lines of a macro or a loop, split beforehand where arguments go.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use super::conditions::may_be_conditional;
use super::cursor::{Cursor, is_name_byte};
use super::origin::FileId;

#[derive(Clone, Debug)]
enum Piece {
    Text(Range<u32>),
    /// `\name`.
    Argument(u32),
    /// A parameter's name with no backslash, and its text.
    Bare(u32, Range<u32>),
    /// The `&` after either, which is glue where bare names count.
    Ampersand,
    /// `\@`.
    AllCalls,
    /// `\+`.
    Repetition,
}

#[derive(Debug)]
pub(super) struct Line {
    /// Where it starts in the body's file.
    pub(super) start: u32,
    pub(super) pragma: Option<Rc<str>>,
    /// Whether it could be part of an `.if`, and so must be looked at even where it is skipped.
    pub(super) may_branch: bool,
    pieces: Range<u32>,
}

#[derive(Debug)]
pub(super) struct Body {
    pub(super) file: FileId,
    pub(super) lines: Vec<Line>,
    /// Whether a parameter's name stands in it with no backslash.
    pub(super) has_bare_names: bool,
    text: String,
    pieces: Vec<Piece>,
}

/// What is put into a body.
#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub(super) text: String,
    /// The part of `text` for each parameter.
    pub(super) values: Vec<Range<usize>>,
    /// Whether names with no backslash are replaced too.
    pub(super) bare_names: bool,
    /// `\@`: how many macro calls came before. `.rept` leaves it for a macro that it defines.
    pub(super) all_calls: Option<u64>,
    /// `\+`: how many calls of this macro, or rounds of this loop, came before.
    pub(super) repetition: u64,
}

impl Body {
    pub(super) fn new(file: FileId) -> Body {
        Body {
            file,
            lines: Vec::new(),
            has_bare_names: false,
            text: String::new(),
            pieces: Vec::new(),
        }
    }

    /// Adds a line. `parameter` gives the position of the parameter with a name.
    pub(super) fn push(
        &mut self,
        start: u32,
        line: &str,
        pragma: Option<Rc<str>>,
        parameter: &dyn Fn(&str) -> Option<usize>,
    ) {
        let first = self.pieces.len() as u32;
        let (bytes, base) = (line.as_bytes(), self.text.len());
        let within = |range: Range<usize>| (base + range.start) as u32..(base + range.end) as u32;
        self.text.push_str(line);
        let (mut at, mut copied) = (0, 0);
        while at < bytes.len() {
            let name_start = at + (bytes[at] == b'\\') as usize;
            let mut end = name_start;
            while end < bytes.len() && is_name_byte(bytes[end]) {
                end += 1;
            }
            let index = if end > name_start { parameter(&line[name_start..end]) } else { None };
            let (piece, end) = match (&bytes[at..], index) {
                ([b'\\', b'@', ..], _) => (Some(Piece::AllCalls), at + 2),
                ([b'\\', b'+', ..], _) => (Some(Piece::Repetition), at + 2),
                ([b'\\', b'(', b')', ..], _) => (None, at + 3),
                ([b'\\', ..], Some(index)) => (Some(Piece::Argument(index as u32)), end),
                (_, Some(index)) => (Some(Piece::Bare(index as u32, within(at..end))), end),
                (_, None) => {
                    at = end.max(at + 1);
                    continue;
                }
            };
            self.has_bare_names |= matches!(piece, Some(Piece::Bare(..)));
            self.pieces.extend((copied < at).then(|| Piece::Text(within(copied..at))));
            self.pieces.extend(piece);
            let is_glued = index.is_some() && bytes.get(end) == Some(&b'&');
            self.pieces.extend(is_glued.then_some(Piece::Ampersand));
            at = end + is_glued as usize;
            copied = at;
        }
        self.pieces
            .extend((copied < bytes.len()).then(|| Piece::Text(within(copied..bytes.len()))));
        let pieces = first..self.pieces.len() as u32;
        self.lines.push(Line { start, pragma, may_branch: may_branch(line), pieces });
    }

    /// Appends a line to `out`, unless that would make it longer than `limit`.
    pub(super) fn expand(
        &self,
        line: &Line,
        arguments: &Arguments,
        out: &mut String,
        limit: usize,
    ) -> bool {
        let text = |range: &Range<u32>| &self.text[range.start as usize..range.end as usize];
        for piece in &self.pieces[line.pieces.start as usize..line.pieces.end as usize] {
            match piece {
                Piece::Text(range) => out.push_str(text(range)),
                Piece::Bare(_, name) if !arguments.bare_names => out.push_str(text(name)),
                Piece::Argument(index) | Piece::Bare(index, _) => {
                    out.push_str(&arguments.text[arguments.values[*index as usize].clone()]);
                }
                Piece::Ampersand if arguments.bare_names => {}
                Piece::Ampersand => out.push('&'),
                Piece::AllCalls => match arguments.all_calls {
                    Some(count) => _ = write!(out, "{count}"),
                    None => out.push_str("\\@"),
                },
                Piece::Repetition => _ = write!(out, "{}", arguments.repetition),
            }
            if out.len() > limit {
                return false;
            }
        }
        true
    }
}

fn may_branch(line: &str) -> bool {
    let cursor = Cursor::new(line);
    let word = cursor.peek_word();
    cursor.peek_at(word.len()) == b'\\' || may_be_conditional(word)
}
