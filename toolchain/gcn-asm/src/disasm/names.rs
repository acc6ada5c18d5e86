//! The labels of a disassembly: the object's symbols, and those that references need.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::ops::Range;

use gcn_isa::Register;
use gcn_object::{Binding, Location, Symbol, SymbolKind};

#[derive(Clone, Debug)]
pub(super) struct Label<'a> {
    /// As it is written, with quotes if it needs them.
    pub(super) name: String,
    pub(super) symbol: Option<&'a Symbol>,
}

#[derive(Debug, Default)]
pub(super) struct Names<'a> {
    labels: BTreeMap<Location, Vec<Label<'a>>>,
    taken: HashSet<String>,
}

impl<'a> Names<'a> {
    /// Adds a label, under another name if this one is taken.
    pub(super) fn add(&mut self, location: Location, name: &str, symbol: Option<&'a Symbol>) {
        let name = match self.reserve(name) {
            true => spelt(name),
            false => return self.add(location, &format!("{name}.{}", self.taken.len()), symbol),
        };
        self.labels.entry(location).or_default().push(Label { name, symbol });
    }

    /// Keeps a name from labels, and tells whether it was free.
    pub(super) fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(spelt(name))
    }

    /// Sees to it that a place has a label. `address` goes into the name of a new one.
    pub(super) fn require(&mut self, location: Location, address: u64) {
        if !self.labels.contains_key(&location) {
            self.add(location, &format!(".L{address:x}"), None);
        }
    }

    pub(super) fn name(&self, location: Location) -> Option<&str> {
        Some(&self.labels.get(&location)?.first()?.name)
    }

    pub(super) fn within(
        &self,
        range: Range<Location>,
    ) -> impl Iterator<Item = (Location, &Label<'a>)> {
        self.labels
            .range(range)
            .flat_map(|(&location, labels)| labels.iter().map(move |label| (location, label)))
    }
}

/// A name as a source writes it. No symbol can hold a quote, a backslash or a line break.
pub(super) fn spelt(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        || name.starts_with(".L");
    let is_register = name.trim_end_matches(|last: char| last.is_ascii_digit()).len() == 1
        && name.len() > 1
        || Register::parse(name).is_some();
    if is_plain
        && !is_register
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte))
    {
        return name.to_owned();
    }
    let name = name
        .replace(|character: char| character.is_control() || matches!(character, '"' | '\\'), "_");
    format!("\"{}{name}\"", if matches!(&*name, "" | ".") { "_" } else { "" })
}

/// Text in quotes, with escapes.
pub(super) fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// The directives that give a label its symbol's binding, type and size.
pub(super) fn declare(Label { name, symbol }: &Label<'_>, out: &mut String) {
    let Some(symbol) = symbol else { return };
    out.push('\n');
    _ = match symbol.binding {
        Binding::Local => Ok(()),
        Binding::Global => writeln!(out, ".globl {name}"),
        Binding::Weak => writeln!(out, ".weak {name}"),
    };
    _ = match symbol.kind {
        SymbolKind::Label => Ok(()),
        SymbolKind::Object => writeln!(out, ".type {name}, @object"),
        SymbolKind::Function => writeln!(out, ".type {name}, @function"),
        SymbolKind::Kernel => writeln!(out, ".amdgpu_hsa_kernel {name}"),
    };
    if symbol.size != 0 {
        _ = writeln!(out, ".size {name}, {}", symbol.size);
    }
}
