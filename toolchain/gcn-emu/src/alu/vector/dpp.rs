//! DPP: the first source comes from another lane.

use gcn_isa::{DppControl, Instruction, Role};

use crate::alu::Op;
use crate::alu::operands::{OWN_LANES, Operands, Source};
use crate::alu::steps::Steps;
use crate::wave::{LANES, lanes_of};

/// The lane that `lane` reads, unless that would lie outside its row or the wave.
fn dpp_source(control: DppControl, lane: usize) -> Option<usize> {
    let (row, place) = (lane & !15, lane & 15);
    let within_row = |place: usize| (place < 16).then(|| row + place);
    match control {
        DppControl::QuadPerm(selectors) => {
            Some(lane & !3 | usize::from(selectors) >> (lane % 4 * 2) & 3)
        }
        DppControl::RowShl(by) => within_row(place + usize::from(by)),
        DppControl::RowShr(by) => within_row(place.wrapping_sub(by.into())),
        DppControl::RowRor(by) => within_row(place.wrapping_sub(by.into()) % 16),
        DppControl::WaveShl => (lane + 1 < LANES).then_some(lane + 1),
        DppControl::WaveRol => Some((lane + 1) % LANES),
        DppControl::WaveShr => lane.checked_sub(1),
        DppControl::WaveRor => Some((lane + LANES - 1) % LANES),
        DppControl::RowMirror => Some(lane ^ 15),
        DppControl::RowHalfMirror => Some(lane ^ 7),
        DppControl::RowBcast15 => row.checked_sub(1),
        DppControl::RowBcast31 => (lane & 32).checked_sub(1),
        DppControl::RowNewBcast(from) => within_row(from.into()),
    }
}

fn mask_of(holds: impl Fn(usize) -> bool) -> u64 {
    (0..LANES).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
}

/// Points `operands` at the moved source, and at the mask of the lanes that are written.
pub(super) fn move_source(
    steps: &mut Steps,
    instruction: &Instruction,
    operands: &mut Operands,
) -> Option<()> {
    let (Some(dpp), Source::Vector(source)) = (instruction.dpp(), operands.sources[0]) else {
        return Some(());
    };
    let (control, dwords) = (dpp.control?, instruction.operand_type(Role::Src0)?.dwords());
    let from: [Option<u8>; LANES] =
        std::array::from_fn(|lane| dpp_source(control, lane).map(|from| from as u8));
    let moved = steps.gather(source, dwords as u8, |lane| from[lane].unwrap_or(0).into());
    let in_range = mask_of(|lane| from[lane].is_some());
    let unmasked =
        mask_of(|lane| (dpp.row_mask >> (lane / 16)) & (dpp.bank_mask >> (lane / 4 % 4)) & 1 == 1);
    steps.ops.push(Op::from_fn(move |wave| {
        let exec = wave.exec();
        let found = match exec {
            u64::MAX => in_range,
            _ => mask_of(|lane| from[lane].is_some_and(|from| exec >> from & 1 == 1)),
        };
        if dpp.bound_ctrl {
            for lane in lanes_of(exec & !found) {
                (0..dwords).for_each(|dword| wave[moved.plus(dword.into())][lane] = 0);
            }
        }
        wave.set_pair(OWN_LANES, exec & unmasked & if dpp.bound_ctrl { u64::MAX } else { found });
    }));
    operands.sources[0] = moved.into();
    operands.enabled = OWN_LANES;
    Some(())
}
