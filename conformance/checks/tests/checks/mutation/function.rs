//! One function of a code object, and the checking of its mutants.

use std::ops::Range;

use gcn_check::{Code, Entry, Level, Linked, Rules};
use gcn_isa::{Field, Instruction, Opcode, op};
use gcn_object::{CodeObject, SymbolKind};

pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) code: Code<'a>,
    range: Range<usize>,
    /// Each with its offset in the section.
    instructions: Vec<(usize, Instruction)>,
    /// Its own entry, then the kernels that call it, each with the findings that it has unmutated.
    entries: Vec<(Entry<'a>, usize)>,
}

impl Function<'_> {
    /// The level at which a changed section is reported, if it has more findings than before.
    pub(super) fn verdict(&self, bytes: &[u8]) -> Option<Level> {
        self.entries.iter().find_map(|&(entry, clean)| {
            let findings = gcn_check::check(&Code { bytes, ..self.code }, entry).findings;
            findings.iter().map(|finding| finding.level).max().filter(|_| findings.len() > clean)
        })
    }

    /// The index, offset and bits of each instruction with an opcode.
    pub(super) fn each(&self, opcode: Opcode) -> impl Iterator<Item = (usize, usize, Instruction)> {
        let all = self.instructions.iter().enumerate();
        all.filter(move |(_, (_, instruction))| instruction.opcode() == opcode)
            .map(|(index, &(offset, instruction))| (index, offset, instruction))
    }

    /// The instructions before one, nearest first.
    pub(super) fn before(&self, index: usize) -> impl Iterator<Item = &Instruction> + Clone {
        self.instructions[..index].iter().rev().map(|found| &found.1)
    }

    /// The instructions after one.
    pub(super) fn after(&self, index: usize) -> impl Iterator<Item = &Instruction> + Clone {
        self.instructions[index + 1..].iter().map(|found| &found.1)
    }

    /// The place of an instruction, and the text around it.
    pub(super) fn quote(&self, index: usize) -> String {
        let around = self.instructions[index.saturating_sub(4)..].iter().take(8);
        let around: Vec<_> = around.map(|found| found.1.to_string()).collect();
        format!("{}: {}", self.address(index), around.join("; "))
    }

    /// The place of an instruction, as the emulator names it.
    pub(super) fn address(&self, index: usize) -> String {
        format!("{}+{:#x}", self.name, self.instructions[index].0 - self.range.start)
    }

    /// The section without some instructions of one dword, given by rising offset. What follows in
    /// the function moves up.
    pub(super) fn without(&self, mut bytes: Vec<u8>, removed: &[usize]) -> Vec<u8> {
        let shift =
            |offset: i64| 4 * removed.iter().filter(|&&it| (it as i64) < offset).count() as i64;
        for (index, &(offset, mut instruction)) in self.instructions.iter().enumerate() {
            let here = offset as i64;
            if let Some(distance) = instruction.branch_distance().map(i64::from) {
                let distance = distance - shift(here + distance) + shift(here);
                instruction.set_field(Field::Simm16, (distance / 4 - 1) as u16 as u32);
                put(&mut bytes, offset, &instruction);
            } else if let Some(literal) = instruction.literal()
                && self.before(index).next().is_some_and(|it| it.opcode() == op::s_getpc_b64)
            {
                let literal = literal.wrapping_add(shift(here) as u32);
                bytes[offset + 4..offset + 8].copy_from_slice(&literal.to_le_bytes());
            }
        }
        for &offset in removed {
            bytes[offset - shift(offset as i64) as usize..self.range.end].rotate_left(4);
        }
        bytes
    }
}

/// Whether an instruction is neither a nop nor a wait.
pub(super) fn works(instruction: &&Instruction) -> bool {
    !matches!(instruction.opcode(), op::s_nop | op::s_waitcnt)
}

pub(super) fn put(bytes: &mut [u8], offset: usize, instruction: &Instruction) {
    bytes[offset..offset + instruction.size()].copy_from_slice(&instruction.encode());
}

pub(super) fn with_immediate(mut instruction: Instruction, bits: u32) -> Instruction {
    instruction.set_field(Field::Simm16, bits);
    instruction
}

/// Visits each function, to be checked by `rules`.
pub(super) fn for_each(object: &CodeObject, rules: Rules, mut visit: impl FnMut(&Function<'_>)) {
    let linked = Linked::new(object, object.kernels[0].entry.section, &[], &[]);
    let code = Code { data_is_complete: false, rules, ..linked.code() };
    let reports: Vec<_> =
        linked.entries().into_iter().map(|entry| (entry, gcn_check::check(&code, entry))).collect();
    for symbol in object.image.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
        let start = symbol.location.offset as usize;
        let range = start..start + symbol.size as usize;
        let instructions = crate::decode_all(object.target(), &code.bytes[range.clone()])
            .map(|(offset, instruction)| (start + offset, instruction))
            .collect();
        let own = reports.iter().filter(|(entry, _)| entry.offset == start);
        let callers = (reports.iter())
            .filter(|(entry, report)| entry.kernel.is_some() && report.callees.contains(&start));
        let entries =
            own.chain(callers).map(|(entry, report)| (*entry, report.findings.len())).collect();
        visit(&Function { name: &symbol.name, code, range, instructions, entries });
    }
}
