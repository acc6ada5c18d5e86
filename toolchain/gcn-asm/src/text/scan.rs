//! Splits the text of a file into statements, and takes out comments and odd blanks.

use super::Dialect;
use super::cursor::quoted_length;
use super::literal::character_length;

/// What starts a comment that allows or denies rules.
const PRAGMA: &str = "gcn:";

/// Where reading has got to in a file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scanner {
    at: usize,
}

/// What there is to a statement apart from its text.
pub(super) struct Scanned<'a> {
    /// Where in the file it starts.
    pub(super) start: usize,
    /// What follows `gcn:` in its comment.
    pub(super) pragma: Option<&'a str>,
    /// Whether it opens a comment that never ends.
    pub(super) unclosed: bool,
}

/// The bytes at which copying must stop for a closer look.
const SPECIAL: &[bool; 256] = &{
    let mut table = [true; 256];
    let mut byte = b' ';
    while byte <= b'~' {
        table[byte as usize] = matches!(byte, b';' | b'/' | b'#' | b'"' | b'\'' | b'\\');
        byte += 1;
    }
    table[b'\t' as usize] = false;
    table
};

impl Scanner {
    pub(super) fn at(at: usize) -> Scanner {
        Scanner { at }
    }

    pub(super) fn position(&self) -> usize {
        self.at
    }

    /// Appends the next statement to `out`, which is empty. Columns stay as they are in the file.
    pub(super) fn next<'a>(
        &mut self,
        text: &'a str,
        dialect: Dialect,
        out: &mut String,
    ) -> Option<Scanned<'a>> {
        let bytes = text.as_bytes();
        if self.at >= bytes.len() {
            return None;
        }
        let clrx = matches!(dialect, Dialect::Clrx);
        let mut scanned = Scanned { start: self.at, pragma: None, unclosed: false };
        loop {
            let mut end = self.at;
            while end < bytes.len() && !SPECIAL[bytes[end] as usize] {
                end += 1;
            }
            out.push_str(&text[self.at..end]);
            self.at = end;
            match &bytes[end..] {
                [] => break,
                [b'\n' | b'\r', ..] => {
                    self.pass_line_end(bytes);
                    break;
                }
                [b';', ..] if clrx => {
                    self.at += 1;
                    break;
                }
                [b'#', ..] if clrx || is_blank(out) => self.line_comment(text, &mut scanned),
                [b';', ..] | [b'/', b'/', ..] if !clrx => self.line_comment(text, &mut scanned),
                [b'/', b'*', ..] => self.block_comment(text, &mut scanned, out),
                [b'\\', b'\n' | b'\r', ..] if clrx => {
                    self.at += 1;
                    self.pass_line_end(bytes);
                }
                rest @ [b'"', ..] => self.copy(text, quoted_length(rest).unwrap_or(1), out),
                rest @ [b'\'', ..] => self.copy(text, single_quoted_length(rest), out),
                _ => self.character(text, out),
            }
        }
        Some(scanned)
    }

    fn copy(&mut self, text: &str, length: usize, out: &mut String) {
        out.push_str(&text[self.at..self.at + length]);
        self.at += length;
    }

    fn pass_line_end(&mut self, bytes: &[u8]) {
        self.at += if let [b'\r', b'\n', ..] = &bytes[self.at..] { 2 } else { 1 };
    }

    fn character(&mut self, text: &str, out: &mut String) {
        let Some(character) = text[self.at..].chars().next() else { return };
        self.at += character.len_utf8();
        match character {
            // The marks that have no width, and the end of a file of DOS.
            '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}' => {}
            _ if character.is_whitespace() => out.push(' '),
            _ => out.push(character),
        }
    }

    fn line_comment<'a>(&mut self, text: &'a str, scanned: &mut Scanned<'a>) {
        let comment = &text[self.at..];
        let comment = &comment[..line_length(comment.as_bytes())];
        self.at += comment.len();
        scanned.pragma = pragma(comment).or(scanned.pragma);
    }

    fn block_comment<'a>(&mut self, text: &'a str, scanned: &mut Scanned<'a>, out: &mut String) {
        let rest = &text[self.at + 2..];
        let Some((comment, _)) = rest.split_once("*/") else {
            (scanned.unclosed, self.at) = (true, text.len());
            return;
        };
        self.at += comment.len() + 4;
        scanned.pragma = pragma(comment).or(scanned.pragma);
        match comment.rfind(['\n', '\r']) {
            Some(line_end) if is_blank(out) => {
                scanned.start = self.at - 2 - (comment.len() - line_end - 1);
                *out = " ".repeat(comment[line_end + 1..].chars().count() + 2);
            }
            Some(_) => out.push(' '),
            None => out.extend(std::iter::repeat_n(' ', comment.chars().count() + 4)),
        }
    }
}

/// The length of a character constant or of a string of YAML, or 1 for a lone apostrophe.
fn single_quoted_length(bytes: &[u8]) -> usize {
    character_length(bytes).unwrap_or_else(|| {
        let end = bytes[1..].iter().position(|byte| matches!(byte, b'\'' | b'\n' | b'\r'));
        end.filter(|end| bytes[end + 1] == b'\'').map_or(1, |end| end + 2)
    })
}

fn is_blank(text: &str) -> bool {
    text.bytes().rev().all(|byte| matches!(byte, b' ' | b'\t'))
}

fn line_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while length < bytes.len() && !matches!(bytes[length], b'\n' | b'\r') {
        length += 1;
    }
    length
}

fn pragma(comment: &str) -> Option<&str> {
    let mut start = 0;
    while let Some(b';' | b'/' | b'#' | b'*' | b' ' | b'\t' | 0xc2 | 0xa0) =
        comment.as_bytes().get(start)
    {
        start += 1;
    }
    comment.get(start..)?.strip_prefix(PRAGMA).map(str::trim)
}
