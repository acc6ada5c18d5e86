//! Finds the branches and the dwords that hold addresses, so that they are printed with labels.

use gcn_isa::{Instruction, Register, Role, op};
use gcn_object::{Image, Location, Relocation, RelocationKind, SectionId, SectionKind};

use super::contents::Printer;
use crate::text::Dialect;

/// How far after an `s_getpc_b64` its additions are looked for, in instructions.
const REACH: usize = 4;

impl Printer<'_> {
    /// Gives a label to whatever is branched to or referred to. The symbols have theirs by now.
    pub(super) fn name_targets(&mut self) {
        let image = &self.object.image;
        for (index, section) in image.sections.iter().enumerate() {
            let (mut at, mut code) =
                (Location { section: SectionId(index), offset: 0 }, Vec::new());
            while at.offset < section.bytes.len() as u64 && section.kind == SectionKind::Code {
                let instruction = self.decode(at, image.bytes_from(at));
                code.extend(instruction.map(|instruction| (at, instruction)));
                at = at.after(
                    instruction.map_or(4 - at.offset % 4, |instruction| instruction.size() as u64),
                );
            }
            let end = Location { offset: section.bytes.len() as u64, ..at };
            for (index, (location, instruction)) in code.iter().enumerate() {
                if let Some(target) = branch_target(*location, instruction)
                    && (target == end
                        || code.binary_search_by_key(&target, |(start, _)| *start).is_ok())
                {
                    self.names.require(target, image.address(target));
                }
                if self.options.dialect == Dialect::Llvm {
                    for reference in relative_to_pc(image, &code[index..]).unwrap_or_default() {
                        self.references.entry(reference.place).or_insert(reference);
                    }
                }
            }
        }
        for reference in self.references.values_mut() {
            // A file may count from any symbol, so the label goes where the sum points.
            if let Some(sum) =
                image.locate(image.address(reference.target).wrapping_add_signed(reference.addend))
                && reference.kind.is_absolute()
                && self.options.dialect == Dialect::Llvm
            {
                (reference.target, reference.addend) = (sum, 0);
            }
            // A label must lie in its section.
            let size = image.bytes_from(Location { offset: 0, ..reference.target }).len() as u64;
            let excess = reference.target.offset.saturating_sub(size);
            reference.target.offset -= excess;
            reference.addend = reference.addend.wrapping_add_unsigned(excess);
            self.names.require(reference.target, image.address(reference.target));
        }
    }

    /// A reference as a source writes it.
    pub(super) fn expression(&self, reference: &Relocation) -> String {
        use RelocationKind::*;
        let name = self.names.name(reference.target).unwrap_or_default();
        let addend =
            if reference.addend == 0 { String::new() } else { format!("{:+}", reference.addend) };
        let specifier = match (reference.kind, self.options.dialect) {
            (Abs32Lo, Dialect::Clrx) => return format!("({name}{addend})&0xffffffff"),
            (Abs32Hi, Dialect::Clrx) => return format!("({name}{addend})>>32"),
            (Abs64, _) | (Abs32, Dialect::Clrx) => "",
            (Abs32, _) => "@abs32",
            (Abs32Lo, _) => "@abs32@lo",
            (Abs32Hi, _) => "@abs32@hi",
            (Rel64, _) => "@rel64",
            (Rel32 | Rel16, _) => "@rel32",
            (Rel32Lo, _) => "@rel32@lo",
            (Rel32Hi, _) => "@rel32@hi",
            (GotPcRel, _) => "@gotpcrel",
            (GotPcRel32Lo, _) => "@gotpcrel32@lo",
            (GotPcRel32Hi, _) => "@gotpcrel32@hi",
        };
        format!("{name}{specifier}{addend}")
    }
}

pub(super) fn branch_target(at: Location, instruction: &Instruction) -> Option<Location> {
    Some(Location {
        offset: at.offset.checked_add_signed(instruction.branch_distance()?.into())?,
        ..at
    })
}

/// The references of the `s_getpc_b64` that `code` starts with, as they were before linking.
fn relative_to_pc(image: &Image, code: &[(Location, Instruction)]) -> Option<Vec<Relocation>> {
    let [(start, first), rest @ ..] = code else { return None };
    let pair = first
        .register(Role::Dst)
        .or(first.register(Role::SDst))
        .filter(|_| first.opcode() == op::s_getpc_b64)?;
    let addition = |opcode, half: Register| {
        let (location, instruction) = rest.iter().take(REACH).find(|(_, instruction)| {
            instruction.opcode() == opcode
                && [Role::Src0, Role::Src1]
                    .iter()
                    .any(|&role| instruction.register(role) == Some(half))
        })?;
        Some((location.after(4), instruction.literal()?))
    };
    let (low_place, low) = addition(op::s_add_u32, pair.part(0, 1)?)?;
    let high = addition(op::s_addc_u32, pair.part(1, 1)?);
    let distance = high.map_or(low as i32 as i64, |(_, high)| (high as i64) << 32 | low as i64);
    let origin = start.after(4);
    let target = image.locate(image.address(origin).wrapping_add_signed(distance))?;
    let reference = |kind, place: Location| Relocation {
        place,
        kind,
        target,
        addend: place.offset.wrapping_sub(origin.offset) as i64,
    };
    let high = high.map(|(place, _)| reference(RelocationKind::Rel32Hi, place));
    Some([reference(RelocationKind::Rel32Lo, low_place)].into_iter().chain(high).collect())
}
