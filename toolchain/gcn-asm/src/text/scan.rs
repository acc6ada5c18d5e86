//! Splits the text of a file into statements, and takes out comments and odd blanks.

use super::Dialect;
use super::cursor::quoted_length;
use super::literal::character_length;
use super::octets::{ONES, ascii, differs, find, within};

/// What starts a comment that allows or denies rules.
const PRAGMA: &str = "gcn:";

/// Where reading has got to in a file.
#[derive(Debug)]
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

/// Where copying must stop for a closer look: at a quote, a backslash, what may start a comment,
/// and all that is neither printable ASCII nor a tab.
#[inline]
fn find_special(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |word| {
        let ascii = ascii(word);
        // `"` and `#` differ in one bit, and so do `'` and `/`.
        let is_plain = differs(ascii | ONES, b'#') & differs(ascii | (8 * ONES), b'/');
        let is_plain = is_plain & differs(ascii, b';') & differs(ascii, b'\\');
        (within(ascii, b' ', b'~') | !differs(ascii, b'\t')) & is_plain & !word
    })
}

#[inline]
fn find_line_end(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |word| word | differs(ascii(word), b'\n') & differs(ascii(word), b'\r'))
}

impl Scanner {
    pub(super) fn at(at: usize) -> Scanner {
        Scanner { at }
    }

    pub(super) fn position(&self) -> usize {
        self.at
    }

    /// The next statement of LLVM's dialect, if it can be read where it stands: its line has no
    /// quotes, odd characters or pragma, and at most a comment at its end. Most are like that.
    #[inline]
    pub(super) fn next_plain<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (bytes, start) = (text.as_bytes(), self.at);
        let end = find_special(bytes, start);
        match &bytes[end..] {
            [b'\n', ..] => self.at = end + 1,
            [b'\r' | b';', ..] | [b'/', b'/', ..] => {
                let line_end = find_line_end(bytes, end);
                if line_end == bytes.len() || pragma(&text[end..line_end]).is_some() {
                    return None;
                }
                self.at = line_end;
                self.pass_line_end(bytes);
            }
            _ => return None,
        }
        Some(&text[start..end])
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
            let end = find_special(bytes, self.at);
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
        let comment = &text[self.at..find_line_end(text.as_bytes(), self.at)];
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

#[inline]
fn pragma(comment: &str) -> Option<&str> {
    let mut start = 0;
    while let Some(b';' | b'/' | b'#' | b'*' | b' ' | b'\t' | 0xc2 | 0xa0) =
        comment.as_bytes().get(start)
    {
        start += 1;
    }
    comment.get(start..)?.strip_prefix(PRAGMA).map(str::trim)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_is_found_or_passed_wherever_it_stands() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..19).map(move |at| (byte, at))) {
            let mut bytes = [b'~'; 19];
            bytes[at] = byte;
            let is_plain = matches!(byte, b' '..=b'~' | b'\t') && !b";/#\"'\\".contains(&byte);
            let is_within_line = byte != b'\n' && byte != b'\r';
            assert_eq!(super::find_special(&bytes, 0), if is_plain { 19 } else { at });
            assert_eq!(super::find_line_end(&bytes, 0), if is_within_line { 19 } else { at });
        }
    }
}
