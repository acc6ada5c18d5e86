//! Prints a program in LLVM's syntax, such that `llvm-mc` gives the same bytes.

use std::fmt::Write;

use gcn_isa::{Instruction, Target};

use super::layout::{Layout, put};
use super::output::Patch;
use super::program::{Hole, Item, ItemKind, LabelId, Program};
use super::token::Tokens;

pub(super) struct Listing {
    pub(super) text: String,
    /// For each of [`Layout::open`], where its value goes.
    pub(super) blanks: Vec<Option<usize>>,
}

struct Printer<'a> {
    program: &'a Program,
    layout: &'a Layout,
    tokens: &'a Tokens,
    target: Target,
    /// For each label, its name in the listing.
    labels: Vec<String>,
    listing: Listing,
}

pub(super) fn list(program: &Program, layout: &Layout, tokens: &Tokens, target: Target) -> Listing {
    let listing =
        Listing { text: String::with_capacity(40 * program.items.len()), blanks: Vec::new() };
    let mut printer =
        Printer { program, layout, tokens, target, labels: label_names(program, tokens), listing };
    for (index, item) in program.items.iter().enumerate() {
        // Writing to a string cannot fail.
        _ = printer.item(index, item);
    }
    printer.listing
}

/// The first use of a name keeps it, and later ones get a number. No source can write such a name.
fn label_names(program: &Program, tokens: &Tokens) -> Vec<String> {
    let (mut names, mut uses) =
        (vec![String::new(); program.labels.len()], vec![0; tokens.names.len()]);
    for (index, label) in
        program.labels.iter().enumerate().filter(|(_, label)| label.inner.is_none())
    {
        let (text, count) =
            (tokens.names.text(label.name.symbol), &mut uses[label.name.symbol.0 as usize]);
        names[index] = match *count {
            _ if !text.is_ascii() => format!("label.{index}."),
            // LLVM would take these for modifiers or register files.
            0 if !matches!(text, "v" | "s" | "a" | "acc" | "ttmp" | "off" | "null")
                && !crate::instruction::is_modifier_flag(text)
                && !crate::instruction::is_operand_function(text) =>
            {
                text.to_owned()
            }
            count => format!("{text}.{count}"),
        };
        *count += 1;
    }
    for (index, label) in program.labels.iter().enumerate() {
        if let Some(LabelId(inner)) = label.inner {
            names[index] = names[inner].clone();
        }
    }
    names
}

impl Printer<'_> {
    fn item(&mut self, index: usize, item: &Item) -> std::fmt::Result {
        let text = &mut self.listing.text;
        match &item.kind {
            ItemKind::Instruction(instruction, _) if item.holes.is_empty() => {
                writeln!(text, "    {instruction}")
            }
            ItemKind::Instruction(instruction, _) => self.with_holes(index, item, instruction),
            ItemKind::Inserted(instruction) => writeln!(text, "    {instruction} // inserted"),
            ItemKind::Data(size, _) => self.data(index, item, usize::from(*size)),
            ItemKind::Align(bytes, None) => {
                // llvm-mc 22 never finishes if it has to pad code from the middle of a dword.
                let odd = (self.layout.offsets[index + 1] - self.layout.offsets[index]) % 4;
                if odd > 0 {
                    writeln!(text, "    .zero {odd}")?;
                }
                writeln!(text, "    .p2align {}", bytes.ilog2())
            }
            ItemKind::Align(bytes, Some(fill)) => {
                let padding = self.layout.offsets[index + 1] - self.layout.offsets[index];
                writeln!(text, "    .fill {padding}, 1, {fill} // aligns to {bytes}")
            }
            ItemKind::Label(label) => writeln!(text, "{}:", self.labels[label.0]),
            ItemKind::Variable(variable) => {
                let (link, register) = self.program.variables[*variable as usize];
                writeln!(text, "    // {} = {register}", self.tokens.names.text(link.name.symbol))
            }
            ItemKind::Call => writeln!(
                text,
                "    // {}",
                self.tokens.quote(item.origin.span).replace(['\n', '\r'], " ")
            ),
            ItemKind::Watch(_) | ItemKind::Broken => Ok(()),
        }
    }

    fn bytes(&self, index: usize) -> &[u8] {
        &self.layout.code[self.layout.offsets[index]..self.layout.offsets[index + 1]]
    }

    fn with_holes(&mut self, index: usize, item: &Item, blank: &Instruction) -> std::fmt::Result {
        let filled = Instruction::decode(self.target, self.bytes(index)).unwrap_or(*blank);
        let label = item
            .holes
            .iter()
            .filter(|hole| hole.branch.is_some())
            .find_map(|hole| hole.value.as_label());
        let mut line = match label {
            Some(label) => filled.with_label(&self.labels[label.0]).to_string(),
            None => filled.to_string(),
        };
        let open: Vec<_> = item.holes.iter().filter(|hole| hole.value.needs_rustc).collect();
        let first = self.listing.blanks.len();
        self.listing.blanks.resize(first + open.len(), None);
        if let Some((text, places)) = self.with_blanks(index, &open) {
            let start = self.listing.text.len() + "    ".len();
            self.listing.blanks.splice(first.., places.into_iter().map(|at| Some(start + at)));
            line = text;
        } else if !open.is_empty() {
            line.push_str(" // and a value from rustc");
        }
        writeln!(self.listing.text, "    {line}")
    }

    /// The instruction with a blank for each open hole, and where those are. The printer cannot say
    /// where a field shows, so this looks for the one number that changes with the field.
    fn with_blanks(&self, index: usize, open: &[&Hole]) -> Option<(String, Vec<usize>)> {
        let probe = |hole: &Hole| if hole.width == 32 { 0x1234 } else { 2 };
        let print = |changed: Option<usize>| {
            let mut bytes = self.bytes(index).to_vec();
            for (number, hole) in open.iter().enumerate() {
                put(&mut bytes, hole, probe(hole) + i128::from(changed == Some(number)));
            }
            Some(Instruction::decode(self.target, &bytes)?.to_string())
        };
        let (mut text, mut found) = (print(None).filter(|_| !open.is_empty())?, Vec::new());
        for (number, hole) in open.iter().enumerate() {
            let last = text.bytes().zip(print(Some(number))?.bytes()).position(|(a, b)| a != b)?;
            let start = text[..last].rfind([' ', ':'])? + 1;
            let value = probe(hole);
            if ![value.to_string(), format!("{value:#x}")].contains(&text[start..=last].to_owned())
            {
                return None;
            }
            // A small value would otherwise become an inline constant.
            let needs_lit = hole.width == 32 && self.is_source_literal(index);
            found.push((start..last + 1, number, needs_lit));
        }
        gcn_object::sort::by_key(&mut found, |(range, ..)| range.start);
        let (mut places, mut grown) = (vec![0; open.len()], 0);
        for (range, number, needs_lit) in found {
            let (before, after) = if needs_lit { ("lit(", ")") } else { ("", "") };
            let blank = format!("{before}{}{after}", Patch::BLANK);
            text.replace_range(range.start + grown..range.end + grown, &blank);
            places[number] = range.start + grown + before.len();
            grown += blank.len() - range.len();
        }
        Some((text, places))
    }

    fn is_source_literal(&self, index: usize) -> bool {
        Instruction::decode(self.target, self.bytes(index)).is_some_and(|instruction| {
            let parameters = instruction.opcode().parameters();
            !instruction.encoding().is_smem()
                && parameters.iter().all(|it| it.class != gcn_isa::Class::Literal)
        })
    }

    fn data(&mut self, index: usize, item: &Item, size: usize) -> std::fmt::Result {
        let bytes = &self.layout.code[self.layout.offsets[index]..self.layout.offsets[index + 1]];
        let Listing { text, blanks } = &mut self.listing;
        let value = |bytes: &[u8]| {
            bytes.iter().rev().fold(0u64, |value, &byte| value << 8 | u64::from(byte))
        };
        if item.holes.is_empty()
            && bytes.len() > 16
            && size <= 4
            && bytes[size..] == bytes[..bytes.len() - size]
        {
            return writeln!(
                text,
                "    .fill {}, {size}, {:#x}",
                bytes.len() / size,
                value(&bytes[..size])
            );
        }
        let name = [".byte", ".short", ".long", ".quad"][size.ilog2() as usize];
        let mut open = item.holes.iter().filter(|hole| hole.value.needs_rustc).peekable();
        for (row, bytes) in bytes.chunks(8 * size).enumerate() {
            write!(text, "    {name}")?;
            for (column, bytes) in bytes.chunks(size).enumerate() {
                text.push_str(if column == 0 { " " } else { ", " });
                if open.next_if(|hole| hole.bit == 8 * size * (8 * row + column)).is_some() {
                    blanks.push(Some(text.len()));
                    text.push_str(Patch::BLANK);
                } else {
                    write!(text, "{:#x}", value(bytes))?;
                }
            }
            text.push('\n');
        }
        Ok(())
    }
}
