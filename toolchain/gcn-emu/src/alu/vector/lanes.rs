//! Vector instructions that compute nothing: they move single lanes, swap, or do nothing.

use gcn_isa::{Opcode, op};

use crate::alu::Op;
use crate::alu::operands::{Operands, Source};
use crate::wave::{LANES, Wave, lanes_of};

pub(super) fn compile(opcode: Opcode, operands: Operands) -> Option<Op> {
    let Operands { sources: [source, selector, _], vdst, sdst, .. } = operands;
    let selected = move |wave: &Wave| selector.scalar::<4>(wave) as usize % LANES;
    Some(match (opcode, source) {
        (op::v_nop | op::v_clrexcp, _) => Op::from_fn(|_| {}),
        // With an empty EXEC this is lane 0.
        (op::v_readfirstlane_b32, _) => Op::from_fn(move |wave| {
            wave[sdst] = source.in_lane(wave, wave.exec().trailing_zeros() as usize % LANES) as u32;
        }),
        (op::v_readlane_b32, _) => {
            Op::from_fn(move |wave| wave[sdst] = source.in_lane(wave, selected(wave)) as u32)
        }
        (op::v_writelane_b32, _) => Op::from_fn(move |wave| {
            let lane = selected(wave);
            wave[vdst][lane] = source.in_lane(wave, lane) as u32;
        }),
        (op::v_swap_b32, Source::Vector(other)) => Op::from_fn(move |wave| {
            for lane in lanes_of(wave.exec()) {
                (wave[other][lane], wave[vdst][lane]) = (wave[vdst][lane], wave[other][lane]);
            }
        }),
        _ => return None,
    })
}
