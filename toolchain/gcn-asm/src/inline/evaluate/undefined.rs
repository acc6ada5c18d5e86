//! The error for a name that nothing declares, with a guess at what was meant.

use gcn_isa::{Bank, Register, Target};

use super::{Evaluator, Fault, Meaning};
use crate::inline::Diagnostic;
use crate::inline::abi::BuiltIn;
use crate::inline::ast::Ident;
use crate::inline::expand::BuiltInMacro;
use crate::inline::name::{Role, Symbol};
use crate::inline::scope::Space;
use crate::suggest::did_you_mean;

impl Evaluator<'_> {
    /// The error for a word that stands where a value must.
    pub(in crate::inline) fn undefined(&self, word: Ident) -> Fault {
        let names = &self.tokens.names;
        let text = names.text(word.symbol);
        let error =
            |message: String, help| Diagnostic::error(word.span, message).with_help(help).into();
        if self
            .abi
            .is_some_and(|abi| abi.signature.declared.iter().any(|it| it.symbol == word.symbol))
        {
            let help = format!(
                "load it into SGPRs first: `load_arg!(sgprs, {text})`, or a scalar load from `arg({text})`"
            );
            return error(format!("`{text}` is an argument, which lies in memory"), Some(help));
        }
        if matches!(names.role(word.symbol), Role::Mnemonic(_)) {
            return error(format!("expected a value, found the instruction `{text}`"), None);
        }
        if self.is_partial {
            return Fault::Inherited;
        }
        error(format!("`{text}` is not defined"), self.guess(word.symbol))
    }

    fn guess(&self, symbol: Symbol) -> Option<String> {
        let (names, text) = (&self.tokens.names, self.tokens.names.text(symbol));
        if self.scopes.all(symbol).any(|id| !matches!(self.scopes[id], Meaning::Macro(_))) {
            return Some("a macro's names are private to it; pass this one as an argument".into());
        }
        if let Some(BuiltInMacro::GlobalId(_) | BuiltInMacro::GroupSize(_)) =
            BuiltInMacro::named(text)
        {
            return Some(format!("compute it into a register: `{text}!(register)`"));
        }
        // `local_size_x` is nearer to `local_id_x` than to what is meant.
        if ["local_size", "workgroup_size", "block_dim"].iter().any(|it| text.starts_with(it)) {
            return Some("the workgroup's size is `group_size_x!(sgpr)`, and `_y`, `_z`".into());
        }
        let declared = self.scopes.symbols(&[Space::Value, Space::Label]).map(|it| names.text(it));
        let known = declared.chain(BuiltIn::all().map(|row| row.0 as &str));
        did_you_mean(text, known).or_else(|| by_its_form(text))
    }
}

fn by_its_form(text: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    Some(if Bank::from_prefix(text).is_some() {
        format!("a register needs its number: `{text}0` or `{text}[0:1]`")
    } else if Bank::from_prefix(text.trim_end_matches(|c: char| c.is_ascii_digit())).is_some() {
        "no target has a register with this number".to_owned()
    } else if Register::parse(&lower).is_some() {
        format!("a register's name is in lower case: `{lower}`")
    } else if text.starts_with(char::is_uppercase) {
        format!(
            "for a constant outside `gcn_kernel!`, write `const {{ {text} }}` in an operand; \
             for any other use, move it into the block, where Rust still sees it"
        )
    } else if text.parse::<Target>().is_ok() {
        format!("write `target == {text}`; `gfx` is the generation, from 6 to 9")
    } else if matches!(text, "vgpr" | "sgpr" | "agpr") {
        format!("take a free register with `let name: {text};`")
    } else if text.contains("_id") {
        "the ids are `group_id_x`, `local_id_x` and `global_id_x!(vgpr)`, and `_y`, `_z`".to_owned()
    } else {
        return None;
    })
}
