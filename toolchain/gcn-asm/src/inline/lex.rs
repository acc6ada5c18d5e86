//! Splits an included file into Rust's tokens. The compiler's lexer would lose their positions.

use super::Diagnostic;
use super::token::{Delimiter, File, Kind, Origin, Spacing, Span, Tokens};

const MARKS: &str = "+-*/%^!&|=<>@.,;:#$?~";

impl Tokens {
    /// Appends the tokens of `file`, and returns their indices.
    pub(super) fn add_file(&mut self, file: File) -> Result<std::ops::Range<u32>, Diagnostic> {
        let (index, start, text) = (self.files.len(), self.kinds.len(), file.text.clone());
        self.files.push(file);
        let mut open = Vec::new();
        let mut fault = self.split(index, &text, &mut open).err();
        for (token, _) in open.into_iter().rev() {
            self.close();
            let span = Span { first: token as u32, last: token as u32 };
            fault.get_or_insert_with(|| Diagnostic::error(span, "this delimiter is never closed"));
        }
        fault.map_or(Ok(start as u32..self.kinds.len() as u32), Err)
    }

    /// `open` holds each unclosed group's token and the character that would close it.
    fn split(
        &mut self,
        file: usize,
        text: &str,
        open: &mut Vec<(usize, char)>,
    ) -> Result<(), Diagnostic> {
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let length = match length_of(first, rest) {
                Ok(length) => length,
                Err(message) => return Err(self.fault(file, at, first, &message)),
            };
            let (token, origin) = (&rest[..length], Origin::File(file, at..at + length));
            match first {
                _ if is_space(first) || token.starts_with("//") || token.starts_with("/*") => {}
                '(' | '[' | '{' => {
                    let (delimiter, closer) = match first {
                        '(' => (Delimiter::Parenthesis, ')'),
                        '[' => (Delimiter::Bracket, ']'),
                        _ => (Delimiter::Brace, '}'),
                    };
                    open.push((self.kinds.len(), closer));
                    self.open_from(origin, delimiter);
                }
                ')' | ']' | '}' => {
                    let Some((group, _)) = open.pop_if(|group| group.1 == first) else {
                        return Err(self.fault(file, at, first, "this delimiter closes nothing"));
                    };
                    if let Origin::File(_, bytes) = &mut self.origins[group] {
                        bytes.end = at + 1;
                    }
                    self.close();
                }
                _ if MARKS.contains(first) => {
                    self.push(Kind::Mark(first as u8, spacing(first, &rest[1..])), origin)
                }
                _ => {
                    let symbol = self.names.intern(token);
                    let is_literal = matches!(first, '0'..='9' | '"');
                    self.push(
                        if is_literal { Kind::Literal(symbol) } else { Kind::Word(symbol) },
                        origin,
                    );
                }
            }
            at += length;
        }
        Ok(())
    }

    fn fault(&mut self, file: usize, at: usize, character: char, message: &str) -> Diagnostic {
        let index = self.kinds.len() as u32;
        self.push(Kind::End, Origin::File(file, at..at + character.len_utf8()));
        Diagnostic::error(Span { first: index, last: index }, message)
    }
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn spacing(mark: char, rest: &str) -> Spacing {
    if mark == ';' {
        let next = rest.trim_start_matches(|c| c != '\n' && is_space(c));
        let is_last = next.is_empty() || next.starts_with(['\n', '}', '/']);
        return if is_last { Spacing::Alone } else { Spacing::MidLine };
    }
    if rest.starts_with(|c| MARKS.contains(c)) { Spacing::Joint } else { Spacing::Alone }
}

/// The length of the token, space or comment that `text` starts with.
fn length_of(first: char, text: &str) -> Result<usize, String> {
    match first {
        '/' if text.starts_with("//") => Ok(text.find('\n').unwrap_or(text.len())),
        '/' if text.starts_with("/*") => {
            block_comment(text.as_bytes()).ok_or_else(|| "this comment is never closed".into())
        }
        '"' => string(text.as_bytes()).ok_or_else(|| "this string is never closed".into()),
        '0'..='9' => Ok(number(text.as_bytes())),
        _ if is_word(first) => Ok(text.find(|c| !is_word(c)).unwrap_or(text.len())),
        _ if is_space(first) => Ok(text.find(|c| !is_space(c)).unwrap_or(text.len())),
        _ if MARKS.contains(first) || "()[]{}".contains(first) => Ok(1),
        _ => Err(format!("this character has no meaning outside a comment or a string: {first:?}")),
    }
}

fn block_comment(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn string(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match text.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn number(text: &[u8]) -> usize {
    let is_decimal = !matches!(text, [b'0', b'x' | b'X', ..]);
    let mut at = 1;
    loop {
        match text[at - 1..] {
            [_, byte, ..] if byte.is_ascii_alphanumeric() || byte == b'_' => {}
            [_, b'.', next, ..] if is_decimal && !next.is_ascii_alphabetic() && next != b'.' => {}
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] if is_decimal => {}
            _ => return at,
        }
        at += 1;
    }
}
