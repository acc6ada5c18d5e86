//! Tokens as text again, for messages and listings.

use std::ops::Range;

use super::name::{Role, Symbol};
use super::token::{Delimiter, Kind, Spacing, Span, Tokens};

/// Groups that lie deeper, or hold more tokens, are spelt as `..`.
const DEPTH: u32 = 4;
const GROUP_TOKENS: u32 = 64;

impl Tokens {
    /// The tokens of `span`, spaced as people write them.
    pub(super) fn quote(&self, span: Span) -> String {
        self.spell(span.first..self.after(span.last))
    }

    /// The same for a range of indices.
    pub(super) fn spell(&self, range: Range<u32>) -> String {
        let mut text = String::new();
        self.spell_into(range, DEPTH, &mut text);
        text
    }

    fn spell_into(&self, range: Range<u32>, depth: u32, text: &mut String) {
        let (mut after_value, mut glued) = (false, true);
        for index in self.trees(range) {
            let kind = self.kinds[index as usize];
            let is_suffix = match kind {
                Kind::Mark(b'|', _) => {
                    after_value && text.matches('|').count() % 2 == 1 && !text.contains(" | ")
                }
                Kind::Mark(b',' | b';', _) => true,
                Kind::Mark(mark, _) => after_value && b":.!".contains(&mark),
                Kind::Group(delimiter, _) => after_value && delimiter != Delimiter::Brace,
                _ => false,
            };
            if !glued && !is_suffix {
                text.push(' ');
            }
            (glued, after_value) = match kind {
                Kind::Word(word) | Kind::Literal(word) => {
                    text.push_str(self.names.text(word));
                    (
                        false,
                        !matches!(self.names.role(word), Role::Mnemonic(_)) && word != Symbol::IN,
                    )
                }
                Kind::Mark(mark, spacing) => {
                    let is_second = text.ends_with(['<', '>', '=', '!', '&', '|']);
                    text.push(char::from(mark));
                    let is_prefix = !after_value && !is_second || b":.!".contains(&mark);
                    let is_glued =
                        mark != b',' && mark != b';' && (is_prefix || spacing == Spacing::Joint);
                    (is_glued, mark == b'|' && is_suffix)
                }
                Kind::Group(delimiter, end) => {
                    let [open, close] = match delimiter {
                        Delimiter::Bracket => ["[", "]"],
                        Delimiter::Brace => ["{ ", " }"],
                        _ => ["(", ")"],
                    };
                    text.push_str(open);
                    if depth == 0 || end - index > GROUP_TOKENS {
                        text.push_str("..");
                    } else {
                        self.spell_into(index + 1..end, depth - 1, text);
                    }
                    text.push_str(close);
                    (false, true)
                }
                Kind::End => (false, false),
            };
        }
    }
}
