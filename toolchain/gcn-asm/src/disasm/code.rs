//! Prints a run of code, with labels at the targets of its branches.

use std::collections::BTreeMap;
use std::fmt::Write;

use gcn_isa::{Instruction, Target};

use crate::text::{Dialect, Options, Probe};

/// The names of places in a run of code.
pub(super) struct Labels {
    /// What the names that are made up start with.
    prefix: String,
    names: BTreeMap<usize, String>,
}

impl Labels {
    pub(super) fn new(prefix: &str) -> Labels {
        Labels { prefix: prefix.to_owned(), names: BTreeMap::new() }
    }

    fn add(&mut self, offset: usize) {
        self.names.entry(offset).or_insert_with(|| format!("{}{offset:x}", self.prefix));
    }
}

pub(super) struct Printer<'o> {
    target: Target,
    dialect: Dialect,
    probe: Probe<'o>,
    line: String,
}

impl<'o> Printer<'o> {
    pub(super) fn new(options: &'o Options, target: Target) -> Self {
        Printer {
            target,
            dialect: options.dialect,
            probe: Probe::new(options),
            line: String::new(),
        }
    }

    pub(super) fn code(&mut self, bytes: &[u8], labels: &mut Labels, out: &mut String) {
        let starts: Vec<_> =
            self.walk(bytes).map(|(offset, _)| offset).chain([bytes.len() / 4 * 4]).collect();
        for (offset, instruction) in self.walk(bytes) {
            if let Some(target) =
                instruction.and_then(|instruction| branch_target(offset, &instruction))
                && starts.binary_search(&target).is_ok()
            {
                labels.add(target);
            }
        }
        for (offset, instruction) in self.walk(bytes) {
            if let Some(name) = labels.names.get(&offset) {
                _ = writeln!(out, "{name}:");
            }
            let label = instruction
                .and_then(|instruction| labels.names.get(&branch_target(offset, &instruction)?));
            self.instruction(&bytes[offset..], instruction, label, out);
        }
        let (dwords, rest) = bytes.as_chunks::<4>();
        if let Some(name) = labels.names.get(&(4 * dwords.len())) {
            _ = writeln!(out, "{name}:");
        }
        rest.iter().for_each(|byte| _ = writeln!(out, "    .byte {byte:#04x}"));
    }

    /// Each instruction, or dword that starts none, with its offset.
    fn walk<'b>(
        &self,
        bytes: &'b [u8],
    ) -> impl Iterator<Item = (usize, Option<Instruction>)> + use<'b> {
        let (target, mut next) = (self.target, 0);
        std::iter::from_fn(move || {
            let (offset, rest) = (next, bytes.get(next..).filter(|rest| rest.len() >= 4)?);
            let instruction = Instruction::decode(target, rest);
            next += instruction.map_or(4, |instruction| instruction.size());
            Some((offset, instruction))
        })
    }

    fn instruction(
        &mut self,
        bytes: &[u8],
        instruction: Option<Instruction>,
        label: Option<&String>,
        out: &mut String,
    ) {
        let bytes = &bytes[..instruction.map_or(4, |instruction| instruction.size())];
        self.line.clear();
        if let Some(instruction) = instruction {
            _ = write!(self.line, "{instruction}");
            if self.probe.instruction(&self.line).is_some_and(|again| *again.encode() == *bytes) {
                _ = match label {
                    Some(label) => writeln!(out, "    {}", instruction.with_label(label)),
                    None => writeln!(out, "    {}", self.line),
                };
                return;
            }
        }
        let dwords: Vec<_> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&dword| format!("{:#010x}", u32::from_le_bytes(dword)))
            .collect();
        _ = write!(out, "    .long {}", dwords.join(", "));
        if instruction.is_some() {
            _ = write!(
                out,
                " {} {}",
                if self.dialect == Dialect::Llvm { "//" } else { "#" },
                self.line
            );
        }
        out.push('\n');
    }
}

fn branch_target(offset: usize, instruction: &Instruction) -> Option<usize> {
    offset.checked_add_signed(instruction.branch_distance()? as isize)
}
