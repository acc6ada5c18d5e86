//! Vector operations a lane at a time, in every mode and with every special case.

mod division;
pub(super) mod float;
pub(super) mod integer;
mod lane;

use super::Op;
use super::operands::Operands;
use crate::wave::{Wave, lanes_of};

/// Writes what `function` makes of each enabled lane's sources: a result of one or two dwords,
/// and the lane's bit of the scalar destination.
fn run(
    operands: &Operands,
    wide: bool,
    wave: &mut Wave,
    function: &dyn Fn([u64; 3], usize) -> (u64, bool),
) {
    let mut mask = 0;
    let [a, b, c] = operands.sources.map(|source| source.in_lanes(wave));
    for lane in lanes_of(wave.pair(operands.enabled)) {
        let (bits, flag) = function([a[lane], b[lane], c[lane]], lane);
        wave[operands.vdst][lane] = bits as u32;
        if wide {
            wave[operands.vdst.plus(1)][lane] = (bits >> 32) as u32;
        }
        mask |= u64::from(flag) << lane;
    }
    wave.set_pair(operands.sdst, mask);
}

/// The operation that applies `function` to the first source.
pub(super) fn map(
    operands: Operands,
    wide: bool,
    function: impl Fn(u64) -> u64 + Send + Sync + 'static,
) -> Op {
    Op::from_fn(move |wave| run(&operands, wide, wave, &|[a, ..], _| (function(a), false)))
}
