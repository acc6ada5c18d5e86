//! Reads the tokens of one statement, which holds no comments.

use super::fault::{Fault, Parsed, Span, excerpt};
use super::octets::{ONES, ascii, differs, find, within};

/// Marks the bytes of a word that may stand in a name.
#[inline(always)]
const fn are_name_bytes(word: u64) -> u64 {
    let ascii = ascii(word);
    let is_letter = within(ascii | (0x20 * ONES), b'a', b'z');
    let is_sign = !(differs(ascii, b'_') & differs(ascii, b'.') & differs(ascii, b'$'));
    (is_letter | within(ascii, b'0', b'9') | is_sign) & !word
}

/// Whether a byte may stand in a name.
#[inline(always)]
pub(super) const fn is_name_byte(byte: u8) -> bool {
    const TABLE: &[bool; 256] = &{
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < table.len() {
            table[byte] = are_name_bytes(byte as u64) & 0x80 != 0;
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

/// A position in a statement. It always rests on a token, never on a blank.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// Where the last token ended.
    end: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn new(text: &'a str) -> Cursor<'a> {
        let mut cursor = Cursor { text, at: 0, end: 0 };
        cursor.advance(0);
        cursor
    }

    /// The same position in a text of the same length.
    pub(super) fn over(self, text: &str) -> Cursor<'_> {
        Cursor { text, at: self.at, end: self.end }
    }

    /// All the text, read or not.
    pub(super) fn statement(&self) -> &'a str {
        self.text
    }

    /// Passes a token of this many bytes, and the blanks after it.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) {
        let bytes = self.text.as_bytes();
        let mut at = self.at + length;
        self.end = at;
        while at < bytes.len() && matches!(bytes[at], b' ' | b'\t') {
            at += 1;
        }
        self.at = at;
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        let bytes = self.text.as_bytes();
        if self.at + ahead < bytes.len() { bytes[self.at + ahead] } else { 0 }
    }

    #[inline(always)]
    pub(super) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Whether a blank stands between the last token and the next.
    #[inline(always)]
    pub(super) fn follows_blank(&self) -> bool {
        self.at > self.end
    }

    #[inline(always)]
    pub(super) fn position(&self) -> usize {
        self.at
    }

    /// From `start` to the end of the last token.
    #[inline(always)]
    pub(super) fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.end as u32 }
    }

    /// The text from `start` to the end of the last token.
    pub(super) fn text_since(&self, start: usize) -> &'a str {
        &self.text[start..self.end.max(start)]
    }

    /// What has not been read.
    #[inline(always)]
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline(always)]
    pub(super) fn rest_bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Reads all that is left.
    pub(super) fn take_rest(&mut self) -> &'a str {
        let rest = self.rest().trim_end();
        self.advance(self.rest().len());
        rest
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    pub(super) fn expect(&mut self, byte: u8) -> Parsed {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    pub(super) fn expect_end(&self) -> Parsed {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    /// The run of name bytes that comes next, which may be empty or start with a digit.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a str {
        &self.text[self.at..find(self.text.as_bytes(), self.at, are_name_bytes)]
    }

    /// Reads what [`peek_word`](Self::peek_word) gives.
    #[inline]
    pub(super) fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        if !word.is_empty() {
            self.advance(word.len());
        }
        word
    }

    /// Whether a name comes next, and not a number such as `1` or `.5`.
    #[inline(always)]
    pub(super) fn is_at_name(&self) -> bool {
        match self.peek() {
            b'0'..=b'9' => false,
            b'.' if self.peek_at(1).is_ascii_digit() => {
                self.peek_word()[1..].parse::<f64>().is_err()
                    && !self.peek_word().ends_with(['e', 'E'])
            }
            byte => is_name_byte(byte),
        }
    }

    /// A name, which may be in quotes. `what` says what it is of.
    #[inline]
    pub(super) fn name(&mut self, what: &str) -> Parsed<&'a str> {
        match self.peek() {
            b'"' => self.quoted(),
            _ if self.is_at_name() => Ok(self.word()),
            _ => Err(self.expected(what)),
        }
    }

    /// The text between quotes, with its escapes as they are written.
    pub(super) fn quoted(&mut self) -> Parsed<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("text in double quotes"));
        }
        let rest = self.rest();
        let Some(length) = quoted_length(rest.as_bytes()) else {
            return Err(Fault::new(
                Span::new(self.at, self.text.len()),
                "this text has no closing quote",
            ));
        };
        self.advance(length);
        Ok(&rest[1..length - 1])
    }

    /// The bytes that the text between quotes stands for.
    pub(super) fn string(&mut self) -> Parsed<Vec<u8>> {
        let start = self.at;
        let text = self.quoted()?;
        super::literal::unescape(text).map_err(|message| Fault::new(self.since(start), message))
    }

    /// A [`string`](Self::string) that is a name or a message.
    pub(super) fn text(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// The fault of finding the next token where `what` should be.
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        let Some(next) = self.rest().chars().next() else {
            let span = Span::new(self.end, self.end + 1);
            return Fault::new(span, format!("expected {what}, but the statement ends"));
        };
        let length = self.peek_word().len().max(next.len_utf8());
        let (token, span) = (&self.rest()[..length], Span::new(self.at, self.at + length));
        let (found, help) = match next {
            char::REPLACEMENT_CHARACTER => {
                ("a byte that is not UTF-8".into(), Some("save the file as UTF-8"))
            }
            '\\' => {
                ("`\\`".into(), Some("a backslash must be followed by a parameter of the macro"))
            }
            ' '..='~' => (format!("`{}`", excerpt(token)), None),
            _ => (
                format!("`{}` (U+{:04X})", next.escape_debug(), next as u32),
                Some("outside comments and quotes, write ASCII"),
            ),
        };
        Fault::new(span, format!("expected {what}, found {found}")).help(help.map(String::from))
    }
}

/// The length of the quoted text that `bytes` start with, both quotes included.
pub(super) fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while at < bytes.len() {
        match bytes[at] {
            b'"' => return Some(at + 1),
            b'\n' | b'\r' => break,
            b'\\' if !matches!(bytes.get(at + 1), Some(b'\n' | b'\r')) => at += 2,
            _ => at += 1,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_ends_at_the_first_other_character_whatever_the_lengths() {
        for (length, other) in (0..20).flat_map(|length| (0..=0xff).map(move |code| (length, code)))
        {
            let other = char::from(other);
            let is_in_name = other.is_ascii_alphanumeric() || "_.$".contains(other);
            let text = format!("({}{other}", "a".repeat(length));
            let cursor = super::Cursor { text: &text, at: 1, end: 1 };
            assert_eq!(cursor.peek_word().len(), length + usize::from(is_in_name), "{text:?}");
        }
    }
}
