//! Checking code that has no source.

use gcn_check::{Code, Entry, Linked};
use gcn_isa::Instruction;
use gcn_object::{CodeObject, SectionId, SectionKind, TargetId};

use super::{Levels, Origins, verify};
use crate::{Diagnostic, Note, Place};

/// Names an instruction by its disassembly. Its line is its byte offset in the section.
struct Disassembly<'a> {
    file: &'a str,
    code: &'a Code<'a>,
    /// The kernels and functions, by rising offset.
    names: Vec<(u64, &'a str)>,
    levels: Levels,
}

impl Origins for Disassembly<'_> {
    type Place = Place;

    fn place(&self, offset: usize) -> Option<Place> {
        let instruction = Instruction::decode(self.code.id.target, self.code.bytes.get(offset..)?)?;
        let mut text = instruction.to_string();
        let span = 0..text.len();
        let before = self.names.partition_point(|&(start, _)| start <= offset as u64);
        if let Some((start, name)) = self.names[..before].last() {
            text += &format!(" // {}+{:#x}", name.escape_debug(), offset as u64 - start);
        }
        Some(Place { file: self.file.to_owned(), line: offset as u32, text, span })
    }

    fn calls(&self, _: usize) -> Vec<Note> {
        Vec::new()
    }

    fn levels(&self, _: usize) -> Levels {
        self.levels
    }
}

/// Checks every kernel and function of a code object that was read from `file`.
///
/// A place shows the instruction, and has its byte offset in the section as the line number.
pub fn verify_binary(file: &str, object: &CodeObject, levels: Levels) -> Vec<Diagnostic> {
    // A binary's exact counts are only a note beside the granules that the hardware allocates.
    let (mut object, target) = (object.clone(), object.target());
    for header in object.kernels.iter_mut().map(|kernel| &mut kernel.header) {
        (header.sgprs, header.vgprs, header.agprs) = (
            header.allocated_sgprs(target),
            header.allocated_vgprs(target),
            header.allocated_agprs(target),
        );
    }
    let mut diagnostics = Vec::new();
    for (index, section) in object.image.sections.iter().enumerate() {
        if section.kind != SectionKind::Code {
            continue;
        }
        let linked = Linked::new(&object, SectionId(index), &[], &[]);
        let code = Code { rules: levels.checked(), data_is_complete: false, ..linked.code() };
        let symbols = object.image.symbols.iter().map(|symbol| (symbol.location, &symbol.name));
        let kernels = object.kernels.iter().map(|kernel| (kernel.entry, &kernel.name));
        let mut names: Vec<_> = (symbols.chain(kernels))
            .filter(|(location, _)| location.section == SectionId(index))
            .map(|(location, name)| (location.offset, name.as_str()))
            .collect();
        gcn_object::sort::by_key(&mut names, |&(start, _)| start);
        diagnostics.extend(Disassembly { file, code: &code, names, levels }.run(&linked.entries()));
    }
    diagnostics
}

/// Checks a bare code section as a fragment that starts at its first byte.
pub fn verify_raw(file: &str, id: TargetId, bytes: &[u8], levels: Levels) -> Vec<Diagnostic> {
    let code = Code { rules: levels.checked(), data_is_complete: false, ..Code::new(id, bytes) };
    Disassembly { file, code: &code, names: Vec::new(), levels }.run(&[Entry::fragment(0)])
}

impl Disassembly<'_> {
    fn run(&self, entries: &[Entry<'_>]) -> Vec<Diagnostic> {
        let reported = verify(self.code, entries, self).reported;
        reported.into_iter().map(|reported| reported.diagnostic).collect()
    }
}
