//! Prints what a section holds: labels, instructions, data and the headers among them.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Write};

use gcn_isa::Instruction;
use gcn_object::{
    CodeObject, Location, Relocation, RelocationKind, SectionId, SectionKind, SymbolKind, sort,
};

use super::names::{Names, declare};
use super::references::branch_target;
use crate::text::{Dialect, Options, Probe};

/// Stands for a reference while an instruction's spelling is tried. No inline constant has it.
const STAND_IN: u32 = 0x7a3b_5c1d;
/// The fewest equal dwords that are printed as a `.fill`.
const SHORTEST_RUN: usize = 8;
const DWORDS_PER_LINE: usize = 4;

/// How a long run of equal dwords in code is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Padding {
    Spelt,
    Counted,
}

/// Bytes whose text is ready, such as a header.
pub(super) struct Block {
    pub(super) size: u64,
    pub(super) text: String,
}

pub(super) struct Printer<'a> {
    pub(super) object: &'a CodeObject,
    pub(super) options: &'a Options,
    pub(super) names: Names<'a>,
    pub(super) blocks: BTreeMap<Location, Block>,
    /// The data among the code, each run from its start to its end.
    data: BTreeMap<Location, Location>,
    pub(super) references: BTreeMap<Location, Relocation>,
    /// Where an instruction must start.
    boundaries: Vec<Location>,
    /// The ends of what has been printed, whose labels are defined.
    ends: HashSet<Location>,
    padding: Padding,
    probe: Probe<'a>,
    out: String,
}

impl<'a> Printer<'a> {
    pub(super) fn new(object: &'a CodeObject, options: &'a Options, padding: Padding) -> Self {
        let mut printer = Printer {
            object,
            options,
            names: Names::default(),
            blocks: BTreeMap::new(),
            data: BTreeMap::new(),
            references: BTreeMap::new(),
            boundaries: object.image.symbols.iter().map(|symbol| symbol.location).collect(),
            ends: HashSet::new(),
            padding,
            probe: Probe::new(options),
            out: String::new(),
        };
        object.image.relocations.iter().for_each(|&reference| printer.add_reference(reference));
        for table in object.image.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Object)
        {
            printer.data.insert(table.location, table.location.after(table.size));
        }
        for kernel in &object.kernels {
            printer.boundaries.push(kernel.entry);
            if let (Some(header), Some(kind)) =
                (kernel.header_location, object.format.header_kind())
            {
                printer.boundaries.push(header);
                printer.data.insert(header, header.after(kind.size() as u64));
            }
        }
        sort::ascending(&mut printer.boundaries);
        printer
    }

    pub(super) fn finish(self) -> String {
        self.out
    }

    pub(super) fn line(&mut self, line: impl fmt::Display) {
        _ = writeln!(self.out, "{line}");
    }

    pub(super) fn add_reference(&mut self, reference: Relocation) {
        self.references.insert(reference.place, reference);
    }

    /// The instruction that `bytes`, which lie at `at`, start with.
    pub(super) fn decode(&self, at: Location, bytes: &[u8]) -> Option<Instruction> {
        let is_data = self
            .data
            .range(..=at)
            .next_back()
            .is_some_and(|(start, end)| start.section == at.section && at < *end);
        if is_data || !at.offset.is_multiple_of(4) {
            return None;
        }
        let instruction = Instruction::decode(self.object.target(), bytes)?;
        let next = self.boundaries.get(self.boundaries.partition_point(|&boundary| boundary <= at));
        next.is_none_or(|&next| at.after(instruction.size() as u64) <= next).then_some(instruction)
    }

    /// Prints `size` bytes from `start` on.
    pub(super) fn contents(&mut self, start: Location, size: u64) {
        let image = &self.object.image;
        let (is_code, rest) =
            (image.sections[start.section.0].kind == SectionKind::Code, image.bytes_from(start));
        let all = rest.get(..size as usize).unwrap_or(rest);
        let mut done = 0;
        while done < all.len() {
            let (at, bytes) = (start.after(done as u64), &all[done..]);
            let before = self.out.len();
            let size = self.item(at, bytes, is_code);
            let labels = self.labels(at, size as u64);
            self.out.insert_str(before, &labels);
            done += size;
        }
        self.out += &self.labels(start.after(done as u64), 1);
        self.ends.insert(start.after(done as u64));
    }

    /// Prints bytes that lie outside the image.
    pub(super) fn plain_data(&mut self, mut bytes: &[u8]) {
        let nowhere = Location { section: SectionId(usize::MAX), offset: 0 };
        while !bytes.is_empty() {
            self.out += "    ";
            bytes = &bytes[self.item(nowhere, bytes, false)..];
        }
    }

    /// The definitions of the labels in the `size` bytes from `at` on.
    fn labels(&self, at: Location, size: u64) -> String {
        let mut text = String::new();
        for (location, label) in self
            .names
            .within(at..at.after(size))
            .filter(|(location, _)| !self.ends.contains(location))
        {
            declare(label, &mut text);
            _ = match location.offset - at.offset {
                0 => writeln!(text, "{}:", label.name),
                ahead => writeln!(text, ".set {}, . + {ahead}", label.name),
            };
        }
        text
    }

    /// Prints whatever `bytes` start with, and gives its size.
    fn item(&mut self, at: Location, bytes: &[u8], is_code: bool) -> usize {
        if let Some(block) = self.blocks.get(&at).filter(|block| block.size <= bytes.len() as u64) {
            self.out += &block.text;
            return block.size as usize;
        }
        if let Some(reference) = self.references.get(&at) {
            let (directive, size) =
                if matches!(reference.kind, RelocationKind::Abs64 | RelocationKind::Rel64) {
                    (".quad", 8)
                } else {
                    (".long", 4)
                };
            if size <= bytes.len() {
                self.line(format_args!("    {directive} {}", self.expression(reference)));
                return size;
            }
        }
        let instruction = if is_code { self.decode(at, bytes) } else { None };
        let may_count = instruction.is_none_or(|instruction| {
            instruction.size() == 4 && instruction.branch_distance().is_none()
        });
        if (!is_code || self.padding == Padding::Counted)
            && may_count
            && bytes.get(..4) == bytes.get(4..8)
            && at.offset.is_multiple_of(4)
        {
            let (dwords, _) = self.plain(at, bytes).as_chunks::<4>();
            let run = dwords.iter().take_while(|&dword| *dword == dwords[0]).count();
            if run >= SHORTEST_RUN {
                self.line(format_args!(
                    "    .fill {run}, 4, {:#010x}",
                    u32::from_le_bytes(dwords[0])
                ));
                return 4 * run;
            }
        }
        match instruction {
            Some(instruction) => self.instruction(at, &instruction),
            None => self.numbers(at, if is_code { &bytes[..bytes.len().min(4)] } else { bytes }),
        }
    }

    /// The bytes up to the next label, reference or block.
    fn plain<'b>(&self, at: Location, bytes: &'b [u8]) -> &'b [u8] {
        let rest = at.after(1)..at.after(bytes.len() as u64);
        let label = self.names.within(rest.clone()).next().map(|(location, _)| location);
        let reference = self.references.range(rest.clone()).next().map(|(&place, _)| place);
        let block = self.blocks.range(rest.clone()).next().map(|(&start, _)| start);
        let [label, reference, block] = [label, reference, block].map(|at| at.unwrap_or(rest.end));
        &bytes[..(label.min(reference).min(block).offset - at.offset) as usize]
    }

    fn numbers(&mut self, at: Location, bytes: &[u8]) -> usize {
        let bytes = self.plain(at, bytes);
        let odd = at.offset as usize % 4;
        if odd == 0 && bytes.len() >= 4 {
            let size = 4 * (bytes.len() / 4).min(DWORDS_PER_LINE);
            self.line(format_args!("    {}", long(&bytes[..size])));
            return size;
        }
        let bytes = &bytes[..bytes.len().min(4 - odd)];
        let numbers: Vec<_> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
        self.line(format_args!("    .byte {}", numbers.join(", ")));
        bytes.len()
    }

    fn instruction(&mut self, at: Location, instruction: &Instruction) -> usize {
        let (reference, bytes) = (
            self.references.get(&at.after(4)).filter(|_| instruction.size() == 8),
            instruction.encode(),
        );
        let tried = match reference {
            Some(_) if instruction.literal().is_none() => return self.numbers(at, &bytes[..4]),
            Some(_) => Instruction::decode(
                instruction.target(),
                &[&bytes[..4], &STAND_IN.to_le_bytes()].concat(),
            ),
            None => Some(*instruction),
        };
        let text = tried.unwrap_or(*instruction).to_string();
        let is_exact = tried
            .zip(self.probe.instruction(&text))
            .is_some_and(|(tried, again)| *again.encode() == *tried.encode());
        let label = branch_target(at, instruction).and_then(|target| self.names.name(target));
        _ = match (reference, label) {
            (Some(_), _) if !is_exact => return self.numbers(at, &bytes[..4]),
            (Some(reference), _) => writeln!(
                self.out,
                "    {}",
                text.replace(&format!("{STAND_IN:#x}"), &self.expression(reference))
            ),
            (None, Some(label)) if is_exact => {
                writeln!(self.out, "    {}", instruction.with_label(&label))
            }
            (None, _) if is_exact => writeln!(self.out, "    {text}"),
            (None, _) => {
                let comment = if self.options.dialect == Dialect::Llvm { "//" } else { "#" };
                writeln!(self.out, "    {} {comment} {text}", long(&bytes))
            }
        };
        bytes.len()
    }
}

/// The `.long` that gives whole dwords.
fn long(bytes: &[u8]) -> String {
    let spell = |&dword: &[u8; 4]| format!("{:#010x}", u32::from_le_bytes(dword));
    format!(".long {}", bytes.as_chunks().0.iter().map(spell).collect::<Vec<_>>().join(", "))
}
