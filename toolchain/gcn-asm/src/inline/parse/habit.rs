//! Rust that people write in a body by habit, and what to write instead.

use super::{Parsed, Parser, fail_with};
use crate::inline::name::{Role, Symbol};
use crate::inline::token::{Delimiter, Kind};

impl Parser<'_> {
    /// What stands in the place of one of Rust's keywords.
    pub(super) fn advice_on(&self, word: Symbol) -> Option<&'static str> {
        Some(match self.text(word) {
            "while" | "loop" => {
                "repeat at run time with a label and `s_cbranch_*`, or at assembly time with `for`"
            }
            "break" | "continue" => "a `for` is unrolled, so put the rest of it under an `if`",
            "return" => "end the wave with `s_endpgm`",
            "match" => "choose with `if` and `else if`",
            "unsafe" => "leave it out; the launch is what is unsafe",
            "static" => "write `const`",
            "fn" | "macro_rules" => "write `macro name(a, b) { .. }`",
            "include" | "use" => "put `include \"file\";` before the kernel",
            _ => return None,
        })
    }

    /// `word` comes next, and would otherwise be taken for a mnemonic.
    pub(super) fn refuse_habit(&self, word: Symbol) -> Parsed<()> {
        if matches!(self.role(word), Role::Mnemonic(_)) {
            return Ok(());
        }
        let (place, text) = (self.here(), self.text(word));
        if self.is_assignment() {
            let help = "move a value with `v_mov_b32` or `s_mov_b32`, or name one with `let`";
            return fail_with(place, "a kernel has no assignments", help);
        }
        if self.stand_ins.contains(&word) {
            return Ok(());
        }
        if let Some(help) = self.advice_on(word) {
            return fail_with(place, format!("a kernel's body has no `{text}`"), help);
        }
        let is_call = matches!(self.ahead(1), Kind::Group(Delimiter::Parenthesis, end)
            if end == self.at + 2 || self.has_comma(self.at + 2..end));
        if is_call {
            let help = format!("a macro is called as `{text}!(..)`");
            return fail_with(place, format!("`{text}` is not an instruction"), help);
        }
        Ok(())
    }

    /// Whether `x = ..`, `x += ..` or `x[i] = ..` comes next.
    fn is_assignment(&self) -> bool {
        let after = match self.ahead(1) {
            Kind::Group(Delimiter::Bracket, end) => end,
            _ => self.at + 1,
        };
        matches!(
            (self.kind_at(after), self.kind_at(after + 1)),
            (Kind::Mark(b'=', _), _) | (Kind::Mark(..), Kind::Mark(b'=', _))
        )
    }

    pub(super) fn has_comma(&self, range: std::ops::Range<u32>) -> bool {
        self.tokens.trees(range).any(|index| matches!(self.kind_at(index), Kind::Mark(b',', _)))
    }
}
