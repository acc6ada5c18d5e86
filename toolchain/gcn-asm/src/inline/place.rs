//! Where tokens stand: in the caller's source, or in an included file.

use super::Context;
use super::output::Line;
use super::token::{Origin, Span};
use crate::Place;

impl Context<'_> {
    /// The place of tokens that lie in an included file.
    pub(super) fn in_file(&self, span: Span) -> Option<Place> {
        let Origin::File(file, first) = &self.tokens.origins[span.first as usize] else {
            return None;
        };
        let end = match &self.tokens.origins[span.last as usize] {
            Origin::File(other, last) if other == file => last.end,
            _ => first.end,
        };
        let file = &self.tokens.files[*file];
        let (line, start) = file.line_at(first.start);
        let text = file.text[start..].lines().next().unwrap_or_default();
        let span = first.start - start..(end - start).min(text.len());
        Some(Place { file: file.name.clone(), line, text: text.to_owned(), span })
    }

    pub(super) fn line(&self, span: Span) -> Option<Line> {
        match &self.tokens.origins[span.first as usize] {
            Origin::Caller(token) => self.caller.line(*token),
            Origin::File(file, bytes) => {
                let file = &self.tokens.files[*file];
                Some(Line { file: file.name.clone(), number: file.line_at(bytes.start).0 })
            }
        }
    }

    /// Quotes the caller's tokens with their line. A second span would count as a second error.
    pub(super) fn cite(&self, span: Span, home: Option<&str>) -> String {
        let quoted = self.tokens.quote(span);
        match self.line(span) {
            Some(line) if Some(line.file.as_str()) == home => {
                format!("`{quoted}`, line {}", line.number)
            }
            Some(line) => format!("`{quoted}`, {}:{}", line.file, line.number),
            None => format!("`{quoted}`"),
        }
    }

    /// The first and the last of the caller's tokens that stand for `span`.
    pub(super) fn callers_tokens(&self, span: Span) -> [super::TokenId; 2] {
        [span.first, span.last].map(|mut index| {
            loop {
                match &self.tokens.origins[index as usize] {
                    Origin::Caller(token) => break *token,
                    Origin::File(file, _) => index = self.tokens.files[*file].included_at.first,
                }
            }
        })
    }
}
