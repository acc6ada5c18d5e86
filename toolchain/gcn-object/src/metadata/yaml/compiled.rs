//! Reads the YAML that LLVM prints: one entry to a line, nested by spaces.
//!
//! A quarter of a compiler's output can be metadata, and the general reader takes longer over it
//! than the assembler does over all the rest. This one finds no errors: whatever it is not sure
//! of, it leaves to the other.

use std::sync::Arc;

use super::plain;
use crate::Metadata;
use crate::metadata::MAX_DEPTH;
use crate::metadata::keys::holds_text;

/// Each key is compared with those before it, so only small maps are taken.
const MOST_KEYS: usize = 64;
/// YAML's limit for a key with no `?` is 1024 characters.
const LONGEST_KEY: usize = 128;
/// How many texts are kept for sharing.
const SHARED: usize = 256;

pub(super) fn read(text: &str) -> Option<Metadata> {
    let (entries, shared) = (Vec::new(), vec![None; SHARED]);
    let mut reader = Reader { text, at: 0, column: 0, entries, shared };
    reader.pass_margin();
    reader.marker("---");
    let root = reader.map(0)?;
    reader.marker("...");
    (reader.at == text.len()).then_some(root)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// The column of `at`, while that is the start of a key or a dash.
    column: usize,
    /// The entries of the open maps, so that each is allocated once and at its size.
    entries: Vec<(Arc<str>, Metadata)>,
    /// The texts seen last, by hash. Nearly all keys and words have come before.
    shared: Vec<Option<Arc<str>>>,
}

/// Tables of the bytes that mean nothing to YAML within a key, a plain value and quotes.
const IN_KEY: &[bool; 256] = &letters_and(b"_.");
const IN_VALUE: &[bool; 256] = &letters_and(b"_. -+*$");
const IN_QUOTES: &[bool; 256] = &letters_and(b" !\"#$%&()*+,-./:;<=>?@[\\]^_`{|}~");

const fn letters_and(mut others: &[u8]) -> [bool; 256] {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    while let [other, rest @ ..] = others {
        (table[*other as usize], others) = (true, rest);
    }
    table
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The bytes from here on that are in a table.
    fn run(&self, table: &[bool; 256]) -> &'a str {
        let (bytes, mut end) = (self.text.as_bytes(), self.at);
        while end < bytes.len() && table[bytes[end] as usize] {
            end += 1;
        }
        &self.text[self.at..end]
    }

    fn pass_spaces(&mut self) -> usize {
        let (bytes, start, mut end) = (self.text.as_bytes(), self.at, self.at);
        while end < bytes.len() && bytes[end] == b' ' {
            end += 1;
        }
        self.at = end;
        end - start
    }

    /// Goes to the first word of the next line that has one.
    fn pass_margin(&mut self) {
        self.column = self.pass_spaces();
        while let [b'\n', ..] = self.rest() {
            self.at += 1;
            self.column = self.pass_spaces();
        }
    }

    fn end_line(&mut self) -> Option<()> {
        matches!(self.rest(), [] | [b'\n', ..]).then(|| self.pass_margin())
    }

    fn is_at(&self, marker: &str) -> bool {
        matches!(self.rest().strip_prefix(marker.as_bytes()), Some([] | [b'\n', ..]))
    }

    fn marker(&mut self, marker: &str) {
        if self.is_at(marker) {
            self.at += marker.len();
            self.pass_margin();
        }
    }

    fn is_at_dash(&self) -> bool {
        matches!(self.rest(), [b'-', b' ', ..])
    }

    fn peek_key(&self) -> Option<&'a str> {
        let key = self.run(IN_KEY);
        let is_key = matches!(&self.rest()[key.len()..], [b':', b' ' | b'\n', ..]);
        (is_key && !key.is_empty() && key.len() <= LONGEST_KEY).then_some(key)
    }

    fn share(&mut self, text: &str) -> Arc<str> {
        let bytes = text.as_bytes();
        let [.., last] = bytes else { return text.into() };
        let hash = bytes.len() * 37 + *last as usize * 11 + bytes[bytes.len() / 2] as usize;
        match &mut self.shared[hash % SHARED] {
            Some(known) if **known == *text => known.clone(),
            slot => slot.insert(text.into()).clone(),
        }
    }

    fn map(&mut self, depth: usize) -> Option<Metadata> {
        let (column, first) = (self.column, self.entries.len());
        loop {
            let key = self.peek_key()?;
            let earlier = &self.entries[first..];
            let is_repeated = earlier.iter().any(|(other, _)| **other == *key);
            if is_repeated || earlier.len() == MOST_KEYS || depth + 2 >= MAX_DEPTH {
                return None;
            }
            self.at += key.len() + 1;
            self.pass_spaces();
            let value = match self.end_line() {
                None => self.value(holds_text(key))?,
                Some(()) if self.column >= column && self.is_at_dash() => self.list(depth + 1)?,
                Some(()) if self.column > column => self.map(depth + 1)?,
                Some(()) => return None,
            };
            let key = self.share(key);
            self.entries.push((key, value));
            if self.column < column || self.rest().is_empty() || self.is_at("...") {
                return Some(Metadata::Map(self.entries.split_off(first)));
            }
            if self.column > column {
                return None;
            }
        }
    }

    fn list(&mut self, depth: usize) -> Option<Metadata> {
        let (column, mut elements) = (self.column, Vec::new());
        while self.column == column && self.is_at_dash() {
            self.at += 1;
            self.column += 1 + self.pass_spaces();
            elements.push(match self.peek_key() {
                Some(_) => self.map(depth + 1)?,
                None => self.value(false)?,
            });
        }
        (self.column <= column).then_some(Metadata::Array(elements))
    }

    /// What is left of the line.
    fn value(&mut self, is_text: bool) -> Option<Metadata> {
        let value = match self.rest() {
            [b'[', ..] => self.list_in_brackets()?,
            _ => self.scalar(is_text)?,
        };
        self.end_line().map(|()| value)
    }

    fn list_in_brackets(&mut self) -> Option<Metadata> {
        let mut elements = Vec::new();
        self.at += 1;
        self.pass_spaces();
        while !self.eat(b']') {
            if !elements.is_empty() && !self.eat(b',') {
                return None;
            }
            self.pass_spaces();
            // A dash means more between brackets.
            elements.push(self.scalar(false).filter(|one| matches!(one, Metadata::Integer(_)))?);
        }
        Some(Metadata::Array(elements))
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = matches!(self.rest(), [first, ..] if *first == byte);
        self.at += found as usize;
        found
    }

    fn scalar(&mut self, mut is_text: bool) -> Option<Metadata> {
        const TAG: &[u8] = b"!str ";
        if self.rest().starts_with(TAG) {
            (self.at, is_text) = (self.at + TAG.len(), true);
        }
        if self.eat(b'\'') {
            let text = self.run(IN_QUOTES);
            self.at += text.len();
            return self.eat(b'\'').then(|| Metadata::String(self.share(text)));
        }
        let text = self.run(IN_VALUE);
        if !IN_KEY[*text.as_bytes().first()? as usize] {
            return None;
        }
        self.at += text.len();
        let text = text.trim_ascii_end();
        let typed = if is_text { None } else { plain(text) };
        typed.or_else(|| Some(Metadata::String(self.share(text))))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::super::general;

    const SAMPLE: &str = "\
---
amdhsa.kernels:
  - .args:
      - .name:           !str n
        .size:           8
        .type_name:      'uint*'
      - .is_const:       true
    .language:       OpenCL C
    .language_version:
      - 1
      - 0x2
    .name:           7
  - .args:           []
    Attrs:
      Size: [ 64, 1, 1 ]
amdhsa.printf:
- '1:1:4:%d\\n'
amdhsa.target:   amdgcn-amd-amdhsa--gfx900
...

";

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "", "", " ", "  ", "\n", "\n\n", "\n  ", "\n    ", "\t", "\r", "- ", "-", ":", ": ", "a", "a: ",
        ".size: 1\n", "1", ".", "...", "---", "\n...\n", "\n---\n", "'", "\"", "[", "]", ",", "#", " #",
        "&a ", "*", "!str ", "~", "? ", "é", "\u{a0}",
    ];

    #[test]
    fn a_compilers_metadata_is_taken() {
        assert_eq!(super::read(SAMPLE), Some(general::read(SAMPLE).unwrap()));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_taken_means_what_the_general_reader_says(
            edits in proptest::collection::vec((any::<Index>(), 0..3usize, select(PIECES)), 1..3),
        ) {
            let mut text = SAMPLE.as_bytes().to_vec();
            for (at, length, piece) in edits {
                let at = at.index(text.len() - length);
                text.splice(at..at + length, piece.bytes());
            }
            let text = String::from_utf8_lossy(&text);
            if let Some(tree) = super::read(&text) {
                prop_assert_eq!(general::read(&text), Ok(tree), "{}", text);
            }
        }
    }
}
