//! Fills in the values that were not known when their statements were read.

use gcn_object::{Format, Location, Relocation, RelocationKind};

use super::Dialect;
use super::assembler::Assembler;
use super::fault::{Fault, Parsed, Span};
use super::link::Layout;
use super::origin::Site;
use super::value::{Address, Base, Part, Specifier, Value};
use crate::instruction::Slot;

/// A value that goes into the bytes at `address`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixup {
    pub(super) address: Address,
    pub(super) field: Field,
    pub(super) value: Value,
    pub(super) site: Site,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    /// A number of this many bytes.
    Data(u8),
    /// A part of an instruction.
    Slot(Slot),
}

impl Field {
    /// Writes `value` into the data or the instruction at the start of `bytes`.
    pub(super) fn write(self, bytes: &mut [u8], value: i64) -> Result<(), String> {
        match self {
            Field::Slot(slot) => slot.patch(bytes, value.into()),
            Field::Data(size) => {
                let bits = 8 * size as u32;
                if !(-1 << (bits - 1)..1 << bits).contains(&(value as i128)) {
                    return Err(format!("{value} does not fit in {bits} bits"));
                }
                bytes[..size as usize].copy_from_slice(&value.to_le_bytes()[..size as usize]);
                Ok(())
            }
        }
    }

    /// The offset and the size of its bytes, if it is made of whole dwords.
    fn dwords(self) -> Option<(u64, u8)> {
        match self {
            Field::Data(size @ (4 | 8)) => Some((0, size)),
            Field::Slot(slot) if slot.is_literal() => Some((4, 4)),
            _ => None,
        }
    }
}

impl Assembler<'_> {
    /// Writes each value into the image or, if it depends on addresses, adds a relocation.
    pub(super) fn apply_fixups(&mut self, layout: &mut Layout) {
        for fixup in std::mem::take(&mut self.fixups) {
            if let Some(place) = layout.locate(fixup.address)
                && !self.report.stopped
                && let Err(fault) = self.apply_fixup(&fixup, place, layout)
            {
                self.fail_at(fixup.site, fault);
            }
        }
    }

    fn apply_fixup(&mut self, fixup: &Fixup, place: Location, layout: &mut Layout) -> Parsed {
        let Fixup { field, span, .. } = *fixup;
        let fault = |message: String| Fault::new(span, message);
        let value =
            self.symbols.resolve(fixup.value).map_err(|why| self.symbols.fault(why, span, true))?;
        // After an error, a kernel's code may be missing from the image.
        let size = if let Field::Data(size) = field { size as usize } else { 4 };
        if self.report.errors > 0 && layout.object.image.bytes_from(place).len() < size {
            return Ok(());
        }
        let (specifier, target, addend) = match (value, field) {
            (Value::Integer(value) | Value::Distance(value), _) => {
                return field.write(layout.bytes_at(place), value).map_err(fault);
            }
            (Value::Address(target), Field::Slot(slot)) if slot.is_branch => {
                let target = layout.locate(target).filter(|target| target.section == place.section);
                let target =
                    target.ok_or_else(|| fault("the branch's target is not in the code".into()))?;
                let distance = target.offset.wrapping_sub(place.offset) as i64;
                return slot.patch_branch(layout.bytes_at(place), distance).map_err(fault);
            }
            // LLVM measures a label in an instruction from the literal that holds it.
            (Value::Address(target), _) => {
                let is_relative = matches!((field, self.dialect), (Field::Slot(_), Dialect::Llvm));
                let base = if is_relative { Base::Relative } else { Base::Absolute };
                (Specifier { base, part: Part::Whole }, target, 0)
            }
            (Value::Reference { specifier, section, offset, addend }, _) => {
                (specifier, Address { section, offset: offset.into() }, addend)
            }
            (Value::Float(_), _) => {
                return Err(fault("a float must be defined before it is used".into()));
            }
            _ => return Err(fault(format!("expected an integer, found {}", value.description()))),
        };
        let unloaded = || fault("this refers to a section that is not loaded".into());
        let target = layout.locate(target).ok_or_else(unloaded)?;
        let (offset, size) = field
            .dwords()
            .ok_or_else(|| fault("an address needs a literal or data of 32 or 64 bits".into()))?;
        let place = place.after(offset);
        let addend = match specifier.base {
            Base::Section(section) => {
                let start = layout
                    .locate(Address { section, offset: 0 })
                    .filter(|start| start.section == place.section);
                let start = start.ok_or_else(|| fault("the label that is subtracted must be in this section, or in that of the other".into()))?;
                addend.wrapping_add(place.offset.wrapping_sub(start.offset) as i64)
            }
            _ => addend,
        };
        let kind = relocation_kind(specifier, size)
            .ok_or_else(|| fault("this kind of reference has 32 bits".into()))?;
        let is_loaded_apart = matches!(layout.object.format, Format::Amdcl2 | Format::Catalyst);
        if is_loaded_apart && !layout.raw && !kind.is_absolute() && target.section != place.section
        {
            let message =
                "the driver loads each section on its own, so this distance does not hold";
            let help = "put the data in the code section, after `s_endpgm`".to_owned();
            self.warn_at(fixup.site, Fault::new(span, message).help(help));
        }
        layout.object.image.relocations.push(Relocation { place, kind, target, addend });
        Ok(())
    }
}

fn relocation_kind(Specifier { base, part }: Specifier, size: u8) -> Option<RelocationKind> {
    use RelocationKind::*;
    let [wide, whole, low, high] = match base {
        Base::Absolute => [Some(Abs64), Some(Abs32), Some(Abs32Lo), Some(Abs32Hi)],
        Base::Relative | Base::Section(_) => {
            [Some(Rel64), Some(Rel32), Some(Rel32Lo), Some(Rel32Hi)]
        }
        Base::Table => [None, Some(GotPcRel), Some(GotPcRel32Lo), Some(GotPcRel32Hi)],
    };
    match (part, size) {
        (Part::Whole, 8) => wide,
        (_, 8) => None,
        (Part::Whole, _) => whole,
        (Part::Low, _) => low,
        (Part::High, _) => high,
    }
}
