//! Interned words. What the grammar needs to know of a word is worked out once.

use gcn_isa::{Bank, Opcode, Register, Traits};

use super::abi::BuiltIn;
use crate::instruction::{self, Shape};

/// A word or a literal, by its number in [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symbol(pub(super) u32);

macro_rules! known_words {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "named as the constants")]
        enum Known { $($constant),* }

        impl Symbol {
            $(pub(super) const $constant: Symbol = Symbol(Known::$constant as u32);)*
        }

        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_words! {
    AS "as" CONST "const" ELSE "else" FALSE "false" FN "fn" FOR "for" IF "if" IN "in"
    INCLUDE "include" LET "let" MACRO "macro" MUT "mut" PUB "pub" TRUE "true"
    ARG "arg" ARG_OFFSET "arg_offset" LEN "len" DOC "doc" LGKMCNT "lgkmcnt" PC "pc"
}

/// What follows a mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operands {
    /// Modifiers at most.
    None,
    /// Operands with commas between them.
    List,
    /// The same, and the last is a label.
    Branch,
    /// The same, but no comma follows the first.
    Export,
}

/// The part that a word can play in an instruction.
#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    Register(Register),
    Mnemonic(Operands),
    /// `vmcnt` and its kin.
    Counter,
    /// A modifier that takes a value after a colon.
    Key,
    /// A modifier that stands alone.
    Flag,
    Other,
}

impl Role {
    fn of(word: &str) -> Role {
        if let Some(shape) = instruction::shape(word) {
            let is_branch = Opcode::all_named(word).any(|row| row.traits().has(Traits::BRANCH));
            return Role::Mnemonic(match shape {
                Shape::Bare => Operands::None,
                Shape::Export => Operands::Export,
                _ if is_branch => Operands::Branch,
                _ => Operands::List,
            });
        }
        match Register::parse(word) {
            Some(register) if is_reserved(register) => Role::Register(register),
            _ if word.contains("cnt") && instruction::is_operand_function(word) => Role::Counter,
            _ if instruction::is_modifier_key(word) => Role::Key,
            _ if instruction::is_modifier_flag(word) => Role::Flag,
            _ => Role::Other,
        }
    }
}

/// Names such as `acc0`, `a1` and `shared_base` are too useful to reserve. They are built in instead.
fn is_reserved(register: Register) -> bool {
    use Bank::{Exec, Execz, FlatScratch, M0, Scc, Sgpr, Ttmp, Vcc, Vccz, Vgpr, XnackMask};
    matches!(
        register.bank(),
        Sgpr | Vgpr | Ttmp | Vcc | Exec | M0 | Scc | Vccz | Execz | FlatScratch | XnackMask
    )
}

#[derive(Debug)]
struct Name {
    text: Box<str>,
    role: Role,
    built_in: Option<BuiltIn>,
    /// The name before it in the same bucket.
    previous: Option<Symbol>,
}

/// Every distinct word. The standard hash map would take most of the parser's time in the
/// unoptimised build that a macro gets.
#[derive(Debug)]
pub(super) struct Names {
    names: Vec<Name>,
    buckets: Vec<Option<Symbol>>,
}

const BUCKETS: usize = 4093;

impl Default for Names {
    fn default() -> Self {
        let mut names = Names { names: Vec::new(), buckets: vec![None; BUCKETS] };
        for word in KNOWN {
            names.intern(word);
        }
        names
    }
}

impl Names {
    pub(super) fn intern(&mut self, text: &str) -> Symbol {
        let (mut bucket, mut bytes) = (0, text.as_bytes());
        while let [byte, rest @ ..] = bytes {
            bucket = (bucket * 131 + *byte as usize) % BUCKETS;
            bytes = rest;
        }
        let previous = self.buckets[bucket];
        let mut next = previous;
        while let Some(symbol) = next {
            let name = &self.names[symbol.0 as usize];
            if *name.text == *text {
                return symbol;
            }
            next = name.previous;
        }
        let symbol = Symbol(self.names.len() as u32);
        let is_literal = matches!(text.as_bytes(), [b'0'..=b'9' | b'"', ..]);
        let role = if is_literal { Role::Other } else { Role::of(text) };
        let is_free = !matches!(role, Role::Register(_) | Role::Mnemonic(_)) && !is_literal;
        let built_in = if is_free { BuiltIn::named(text) } else { None };
        self.names.push(Name { text: text.into(), role, built_in, previous });
        self.buckets[bucket] = Some(symbol);
        symbol
    }

    /// Adds the contents of a string. They get a symbol of their own, which no word shares.
    pub(super) fn add_string(&mut self, text: &str) -> Symbol {
        self.names.push(Name {
            text: text.into(),
            role: Role::Other,
            built_in: None,
            previous: None,
        });
        Symbol(self.names.len() as u32 - 1)
    }

    pub(super) fn text(&self, symbol: Symbol) -> &str {
        &self.names[symbol.0 as usize].text
    }

    pub(super) fn role(&self, symbol: Symbol) -> Role {
        self.names[symbol.0 as usize].role
    }

    /// What the word means where nothing declares it.
    pub(super) fn built_in(&self, symbol: Symbol) -> Option<BuiltIn> {
        self.names[symbol.0 as usize].built_in
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }
}
