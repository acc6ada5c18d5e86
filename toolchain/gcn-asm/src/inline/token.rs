//! Rust's tokens in a flat list, with no tie to the compiler.

use std::ops::Range;

use super::name::{Names, Symbol};
use super::output::Piece;

/// The caller's number for one of its tokens. A group has one number for both delimiters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TokenId(pub u32);

/// What encloses a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    /// `( )`.
    Parenthesis,
    /// `[ ]`.
    Bracket,
    /// `{ }`.
    Brace,
    /// What `macro_rules!` puts around a fragment such as `$e:expr`.
    Invisible,
}

/// What follows a punctuation mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Another mark, with no space between.
    Joint,
    /// Anything else.
    Alone,
    /// For a `;`: a token further right on the same line.
    MidLine,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Word(Symbol),
    Literal(Symbol),
    Mark(u8, Spacing),
    /// The contents follow it, up to the token with this index.
    Group(Delimiter, u32),
    /// What the parser sees past the end of a group.
    End,
}

/// Where a token came from.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Caller(TokenId),
    /// These bytes of one of [`Tokens::files`].
    File(usize, Range<usize>),
}

/// The tokens from `first` to `last`, by index. A group counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Span {
    pub(super) first: u32,
    pub(super) last: u32,
}

impl Span {
    pub(super) fn to(self, end: Span) -> Span {
        Span { first: self.first, last: end.last }
    }
}

/// Text that the assembler split into tokens itself.
#[derive(Debug)]
pub(super) struct File {
    pub(super) name: String,
    pub(super) text: String,
    /// The path in its `include`.
    pub(super) included_at: Span,
    line_starts: Vec<usize>,
}

impl File {
    pub(super) fn new(name: String, text: String, included_at: Span) -> File {
        let line_starts =
            std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        File { name, text, included_at, line_starts }
    }

    /// The number of the line that has this byte, and where that line starts.
    pub(super) fn line_at(&self, byte: usize) -> (u32, usize) {
        let number = self.line_starts.partition_point(|&start| start <= byte);
        (number as u32, self.line_starts[number - 1])
    }
}

/// The input of `gcn_kernel!`, handed over token by token.
#[derive(Debug, Default)]
pub struct Tokens {
    pub(super) kinds: Vec<Kind>,
    pub(super) origins: Vec<Origin>,
    pub(super) names: Names,
    pub(super) files: Vec<File>,
    open: Vec<usize>,
}

impl Tokens {
    /// Adds an identifier or a keyword.
    pub fn word(&mut self, id: TokenId, text: &str) {
        let symbol = self.names.intern(if let [b'r', b'#', ..] = text.as_bytes() {
            &text[2..]
        } else {
            text
        });
        self.push(Kind::Word(symbol), Origin::Caller(id));
    }

    /// Adds a literal, as it was written.
    pub fn literal(&mut self, id: TokenId, text: &str) {
        // Another macro can make a negative literal, which the lexer never does.
        let magnitude = text.strip_prefix('-').inspect(|_| self.mark(id, '-', Spacing::Alone));
        let symbol = self.names.intern(magnitude.unwrap_or(text));
        self.push(Kind::Literal(symbol), Origin::Caller(id));
    }

    /// Adds a punctuation mark.
    pub fn mark(&mut self, id: TokenId, mark: char, spacing: Spacing) {
        self.push(Kind::Mark(mark as u8, spacing), Origin::Caller(id));
    }

    /// Starts a group.
    pub fn open(&mut self, id: TokenId, delimiter: Delimiter) {
        self.open_from(Origin::Caller(id), delimiter);
    }

    /// Ends the innermost group.
    pub fn close(&mut self) {
        let Some(start) = self.open.pop() else { return };
        let end = self.kinds.len() as u32;
        match self.kinds[start] {
            Kind::Group(Delimiter::Invisible, _) if self.has_operator(start + 1) => {
                self.kinds[start] = Kind::Group(Delimiter::Parenthesis, end);
            }
            Kind::Group(Delimiter::Invisible, _) => self.dissolve(start),
            Kind::Group(delimiter, _) => self.kinds[start] = Kind::Group(delimiter, end),
            _ => {}
        }
    }

    pub(super) fn push(&mut self, kind: Kind, origin: Origin) {
        self.kinds.push(kind);
        self.origins.push(origin);
    }

    pub(super) fn open_from(&mut self, origin: Origin, delimiter: Delimiter) {
        self.open.push(self.kinds.len());
        self.push(Kind::Group(delimiter, 0), origin);
    }

    /// Whether the tokens from `start` on are an expression that must stay whole, and no item.
    fn has_operator(&self, start: usize) -> bool {
        let mut found = false;
        for index in self.trees(start as u32..self.kinds.len() as u32) {
            match self.kinds[index as usize] {
                Kind::Mark(b';', _) => return false,
                Kind::Mark(b'=' | b'!' | b'.', Spacing::Joint) => found = true,
                Kind::Mark(mark, _) => found |= b"+-*/%^|&<>".contains(&mark),
                Kind::Word(word) => found |= word == Symbol::AS,
                _ => {}
            }
        }
        found
    }

    fn dissolve(&mut self, group: usize) {
        self.kinds.remove(group);
        self.origins.remove(group);
        for kind in &mut self.kinds[group..] {
            if let Kind::Group(_, end) = kind {
                *end -= 1;
            }
        }
    }

    /// The index after the token at `index`, or after its whole group.
    pub(super) fn after(&self, index: u32) -> u32 {
        match self.kinds[index as usize] {
            Kind::Group(_, end) => end,
            _ => index + 1,
        }
    }

    /// The indices in `range` that are not inside one of its groups.
    pub(super) fn trees(&self, range: Range<u32>) -> impl Iterator<Item = u32> {
        let within = move |index: u32| (index < range.end).then_some(index);
        std::iter::successors(within(range.start), move |&index| within(self.after(index)))
    }

    /// The tokens in `range`, for the caller to put into its output.
    pub(super) fn pieces(&self, range: Range<u32>) -> Vec<Piece> {
        self.trees(range).map(|index| self.piece(index)).collect()
    }

    pub(super) fn piece(&self, index: u32) -> Piece {
        match &self.origins[index as usize] {
            Origin::Caller(id) => Piece::Token(*id),
            Origin::File(file, bytes) => {
                Piece::Text(self.files[*file].text[bytes.clone()].to_owned())
            }
        }
    }
}
