//! Finds the dwords that hold addresses, so that they can be printed as labels.

use gcn_isa::{Instruction, Register, Role, op};
use gcn_object::{Image, Location, Relocation, RelocationKind};

/// How far after an `s_getpc_b64` its additions are looked for, in instructions.
const REACH: usize = 4;

/// The references of the `s_getpc_b64` that `code` starts with, as they were before linking.
pub(super) fn relative_to_pc(
    image: &Image,
    code: &[(Location, Instruction)],
) -> Option<Vec<Relocation>> {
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
