//! A kernel after expansion: a flat list of instructions, data and labels.

use std::rc::Rc;

use gcn_check::{Hint, Level, Rule};
use gcn_isa::{Instruction, Register};

use super::Diagnostic;
use super::ast::Ident;
use super::late::Late;
use super::token::{Span, Tokens};
use crate::Note;
use crate::verify::Levels;

/// One use of a label: each call of a macro and each round of a loop has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LabelId(pub(super) usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Program {
    pub(super) items: Vec<Item>,
    pub(super) labels: Vec<Label>,
    pub(super) calls: Vec<Link>,
    pub(super) variables: Vec<(Link, Register)>,
    /// The bytes that the `let`s take.
    pub(super) lds: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Label {
    pub(super) name: Ident,
    /// Several inner blocks define it, so that it means nothing outside them.
    pub(super) is_ambiguous: bool,
    /// The label of an inner block that this one stands for.
    pub(super) inner: Option<LabelId>,
}

/// A macro call or a `let`, and the one around or before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) name: Ident,
    pub(super) previous: Option<u32>,
}

/// Where an item comes from, and what holds there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub(super) span: Span,
    /// The innermost of [`Program::calls`].
    pub(super) call: Option<u32>,
    /// The latest of [`Program::variables`] that is in scope.
    pub(super) variable: Option<u32>,
    pub(super) levels: Levels,
}

impl Origin {
    /// The diagnostic as a breach of a rule, unless the rule is allowed here.
    pub(super) fn breach(&self, rule: Rule, level: Level, found: Diagnostic) -> Option<Diagnostic> {
        let severity = self.levels.severity(rule, level)?;
        Some(Diagnostic { severity, rule: Some(rule.name()), ..found })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub(super) kind: ItemKind,
    pub(super) origin: Origin,
    pub(super) holes: Vec<Hole>,
}

#[derive(Clone, Debug)]
pub(super) enum ItemKind {
    Instruction(Instruction, Option<Hint>),
    /// What `insert` added.
    Inserted(Instruction),
    /// Values of so many bytes each.
    Data(u8, Vec<u8>),
    /// Padding to a multiple of so many bytes: with this byte, or else with `s_nop`.
    Align(usize, Option<u8>),
    Label(LabelId),
    /// A register in a `dbg!`.
    Watch(Register),
    /// One of [`Program::variables`], for the listing.
    Variable(u32),
    /// The call of a macro, for the listing.
    Call,
    /// A statement with an error.
    Broken,
}

/// Bits of an item whose value comes later.
#[derive(Clone, Debug)]
pub(super) struct Hole {
    pub(super) value: Rc<Late>,
    pub(super) span: Span,
    /// Counted from the item's first byte.
    pub(super) bit: usize,
    pub(super) width: u32,
    pub(super) range: (i128, i128),
    /// Set if it holds a branch's distance.
    pub(super) branch: Option<crate::instruction::Slot>,
}

const IN_CALL: &str = "in this call of";

/// Whether the note is one of [`Program::calls`].
pub(super) fn is_call(note: &Note<Span>) -> bool {
    note.message.starts_with(IN_CALL)
}

impl Program {
    /// The macro calls that led to `origin`, innermost first.
    pub(super) fn calls(&self, origin: &Origin, tokens: &Tokens) -> Vec<Note<Span>> {
        let link = |index: Option<u32>| index.map(|index| self.calls[index as usize]);
        let mut notes: Vec<Note<Span>> = Vec::new();
        for Link { name, .. } in
            std::iter::successors(link(origin.call), |call| link(call.previous))
        {
            // A macro that calls itself would fill the screen.
            if notes.iter().all(|note| note.place != Some(name.span)) {
                let message = format!("{IN_CALL} `{}!`", tokens.names.text(name.symbol));
                notes.push(Note { message, place: Some(name.span) });
            }
        }
        notes
    }

    /// The `let` that holds `register` at `origin`, and all that it holds.
    pub(super) fn variable(
        &self,
        origin: &Origin,
        register: Register,
    ) -> Option<(Ident, Register)> {
        let entry = |index: Option<u32>| index.map(|index| self.variables[index as usize]);
        let holds = |whole: Register| {
            whole.overlaps(register)
                && whole.first() <= register.first()
                && whole.end() >= register.end()
        };
        let found = std::iter::successors(entry(origin.variable), |it| entry(it.0.previous))
            .find(|it| holds(it.1))?;
        Some((found.0.name, found.1))
    }

    /// Puts the source's names before the registers that a message quotes.
    pub(super) fn name_registers(
        &self,
        diagnostic: &mut Diagnostic,
        origin: &Origin,
        tokens: &Tokens,
    ) {
        let name = |quoted: &str| {
            let register = parse_register(quoted)?;
            let (name, whole) = self.variable(origin, register)?;
            let (name, first) = (tokens.names.text(name.symbol), register.first() - whole.first());
            Some(match register.count() {
                count if count == whole.count() => format!("`{name}` ({quoted})"),
                1 => format!("`{name}[{first}]` ({quoted})"),
                count => format!("`{name}[{first}:{}]` ({quoted})", first + count - 1),
            })
        };
        let rename = |text: &mut String| {
            let parts = text.split('`').enumerate().map(|(index, part)| match index % 2 {
                0 => part.to_owned(),
                _ => name(part).unwrap_or_else(|| format!("`{part}`")),
            });
            *text = parts.collect();
        };
        // Advice on what the register could hold at entry does not concern a `let`.
        if diagnostic.rule == Some(Rule::Uninitialized.name())
            && let Some(variable) = diagnostic.message.split('`').skip(1).step_by(2).find_map(name)
        {
            diagnostic.help =
                Some(format!("write {variable} first, on every path; a `let` gives it no value"));
        }
        // A suggestion by number would lead away from the name.
        if let Some(help) = diagnostic.help.as_mut().filter(|help| help.starts_with("did you")) {
            rename(help);
        }
        rename(&mut diagnostic.message);
        diagnostic.notes.iter_mut().for_each(|note| rename(&mut note.message));
    }
}

/// The inverse of a register's `Display`.
pub(super) fn parse_register(text: &str) -> Option<Register> {
    let Some((prefix, range)) = text.split_once('[') else { return Register::parse(text) };
    let (first, last) = range.strip_suffix(']')?.split_once(':')?;
    let (first, last) = (first.parse::<u16>().ok()?, last.parse::<u16>().ok()?);
    Register::new(
        gcn_isa::Bank::from_prefix(prefix)?,
        first,
        last.checked_sub(first)?.checked_add(1)?,
    )
}
