//! Gives every item its offset, and fills in what depends on labels.

use std::ops::Range;

use gcn_check::{Hint, Insertion};
use gcn_isa::{Encoding, Instruction, Opcode, Target, op};

use super::Diagnostic;
use super::late::{NO_ADDRESS, Settled, Unsettled};
use super::output::RustValue;
use super::program::{Hole, Item, ItemKind, Program};
use super::token::Tokens;
use crate::instruction::Slot;

/// A program's machine code.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) code: Vec<u8>,
    /// Each item's, and then the end.
    pub(super) offsets: Vec<usize>,
    pub(super) data: Vec<Range<usize>>,
    pub(super) hints: Vec<(usize, Hint)>,
    /// Each label's offset, by its number.
    pub(super) labels: Vec<Option<usize>>,
    pub(super) open: Vec<Open>,
    /// The items whose holes could not be filled.
    pub(super) faults: Vec<(usize, Diagnostic)>,
}

/// A hole that is left to rustc.
pub(super) struct Open {
    /// The offset of its item.
    pub(super) offset: usize,
    pub(super) hole: Hole,
    pub(super) value: RustValue,
}

/// An instruction that every target has, with this immediate.
pub(super) fn sopp(target: Target, opcode: Opcode, immediate: u32) -> Vec<u8> {
    let Some(mut instruction) = Instruction::new(target, opcode, Encoding::Sopp) else {
        return Vec::new();
    };
    instruction.set_field(gcn_isa::Field::Simm16, immediate);
    instruction.encode().to_vec()
}

impl Layout {
    /// `stand_in` is the code for a statement that has an error.
    pub(super) fn new(
        program: &Program,
        target: Target,
        tokens: &Tokens,
        stand_in: &[u8],
    ) -> Layout {
        let mut layout = Layout { labels: vec![None; program.labels.len()], ..Layout::default() };
        let mut with_holes = Vec::new();
        let mut items = &program.items[..];
        while let [item, rest @ ..] = items {
            items = rest;
            if !item.holes.is_empty() {
                with_holes.push(layout.offsets.len());
            }
            layout.place(item, target, stand_in);
        }
        layout.offsets.push(layout.code.len());
        for (index, label) in program.labels.iter().enumerate() {
            if let (Some(inner), false) = (label.inner, label.is_ambiguous) {
                layout.labels[index] = layout.labels[inner.0];
            }
        }
        for index in with_holes {
            let offset = layout.offsets[index];
            for hole in &program.items[index].holes {
                match layout.fill(hole, offset, program, tokens) {
                    Ok(open) => layout.open.extend(open.map(|value| Open {
                        offset,
                        hole: hole.clone(),
                        value,
                    })),
                    Err(fault) => layout.faults.push((index, *fault)),
                }
            }
        }
        layout
    }

    fn place(&mut self, item: &Item, target: Target, stand_in: &[u8]) {
        let start = self.code.len();
        self.offsets.push(start);
        match &item.kind {
            ItemKind::Instruction(instruction, hint) => {
                if !start.is_multiple_of(4)
                    && matches!(self.data.last(), Some(data) if data.end == start)
                {
                    let error = Diagnostic::error(
                        item.origin.span,
                        "the data before this instruction do not end at a whole dword",
                    );
                    self.faults.push((
                        self.offsets.len() - 1,
                        error.with_help("put `.p2align 2` before it".to_owned()),
                    ));
                }
                self.code.extend_from_slice(&instruction.encode());
                match hint {
                    Some(Hint::Unknown)
                        if item.holes.iter().all(|hole| !hole.value.needs_rustc) => {}
                    Some(hint) => self.hints.push((start, *hint)),
                    None => {}
                }
            }
            ItemKind::Inserted(instruction) => self.code.extend_from_slice(&instruction.encode()),
            ItemKind::Data(_, bytes) => self.add_data(bytes),
            &ItemKind::Align(bytes, fill) => {
                let padding = start.next_multiple_of(bytes) - start;
                let follows_data = matches!(self.data.last(), Some(data) if data.end == start);
                let (filled, nops) =
                    if fill.is_some() { (padding, 0) } else { (padding % 4, padding / 4) };
                self.add_data(&vec![fill.unwrap_or(0); filled]);
                let nops = sopp(target, op::s_nop, 0).repeat(nops);
                if follows_data { self.add_data(&nops) } else { self.code.extend(nops) }
            }
            ItemKind::Label(label) => self.labels[label.0] = Some(start),
            ItemKind::Broken => self.code.extend_from_slice(stand_in),
            ItemKind::Watch(_) | ItemKind::Variable(_) | ItemKind::Call => {}
        }
    }

    fn add_data(&mut self, bytes: &[u8]) {
        let start = self.code.len();
        self.code.extend_from_slice(bytes);
        match self.data.last_mut() {
            Some(last) if last.end == start => last.end = self.code.len(),
            _ if bytes.is_empty() => {}
            _ => self.data.push(start..self.code.len()),
        }
    }

    /// Returns the value if only rustc can put it in.
    fn fill(
        &mut self,
        hole: &Hole,
        start: usize,
        program: &Program,
        tokens: &Tokens,
    ) -> Result<Option<RustValue>, Box<Diagnostic>> {
        let error = |message: &str| Diagnostic::error(hole.span, message);
        let no_address = || {
            let help = "take it with `address_of!(sgprs, label)`, or subtract another label";
            error(NO_ADDRESS).with_help(help.to_owned())
        };
        let settled = hole.value.settle(&self.labels).map_err(|why| match why {
            Unsettled::Arithmetic(NO_ADDRESS) => no_address(),
            Unsettled::Arithmetic(why) => error(why),
            Unsettled::Label(label) => {
                let label = &program.labels[label.0];
                let name = tokens.names.text(label.name.symbol);
                if label.is_ambiguous {
                    error(&format!("several blocks define the label `{name}`"))
                        .with_help("give the one that is meant a name of its own".to_owned())
                } else {
                    error(&format!("the label `{name}` stands in a branch that is not taken"))
                        .with_note(Some(label.name.span), "it is defined here")
                }
            }
        })?;
        let (code, (min, max)) = (&mut self.code[start..], hole.range);
        match (settled, hole.branch) {
            (Settled::Position(target), Some(slot)) => {
                let distance = (target - start as i128).clamp(i32::MIN.into(), i32::MAX.into());
                Slot::patch_branch(slot, code, distance as i64).map_err(|why| error(&why))?;
            }
            (_, Some(_)) => {
                return Err(Box::new(error(
                    "a branch takes a label, or a number that the assembler knows",
                )));
            }
            (Settled::Position(_), None) => return Err(Box::new(no_address())),
            (Settled::Rust(value), None) => return Ok(Some(value)),
            (Settled::Integer(value), None) if (min..=max).contains(&value) => {
                put(code, hole, value)
            }
            (Settled::Integer(value), None) => {
                return Err(Box::new(error(&format!(
                    "{value} does not fit here: the range is {min} to {max}"
                ))));
            }
        }
        Ok(None)
    }

    /// The index of the item that has the byte at `offset`.
    pub(super) fn item_at(&self, offset: usize) -> Option<usize> {
        let items = &self.offsets[..self.offsets.len() - 1];
        items.partition_point(|&start| start <= offset).checked_sub(1)
    }

    /// Adds what `insert` found for this layout to the program.
    pub(super) fn insert(&self, program: &mut Program, insertions: &[Insertion]) {
        let mut insertions = insertions.iter().peekable();
        for (index, item) in std::mem::take(&mut program.items).into_iter().enumerate() {
            // A `dbg!` comes after the wait, so that it shows what was loaded.
            let end = self.offsets[index + 1]
                + usize::from(
                    matches!(item.kind, ItemKind::Watch(_))
                        && !self.labels.contains(&Some(self.offsets[index])),
                );
            while let Some(insertion) = insertions.next_if(|it| it.before < end) {
                let kind = ItemKind::Inserted(insertion.instruction);
                program.items.push(Item { kind, origin: item.origin, holes: Vec::new() });
            }
            program.items.push(item);
        }
    }
}

/// Writes `value` into the hole of the item at the start of `code`.
pub(super) fn put(code: &mut [u8], hole: &Hole, value: i128) {
    for index in 0..hole.width as usize {
        let (byte, bit) = (&mut code[(hole.bit + index) / 8], (hole.bit + index) % 8);
        *byte = *byte & !(1 << bit) | ((value >> index & 1) as u8) << bit;
    }
}
