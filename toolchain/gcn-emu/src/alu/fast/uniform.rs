//! Quicker forms of moves and shifts, for a value or a count that is the same in all lanes.

use gcn_isa::{Opcode, op};

use super::integer::{add_halves, funnel};
use super::{Halves, Uniform, lanewise};
use crate::alu::operands::Source;
use crate::alu::{Kernel, Level};

pub(in crate::alu) fn kernel(level: Level, opcode: Opcode, sources: [Source; 3]) -> Option<Kernel> {
    let [first, _, third] = sources.map(|source| !matches!(source, Source::Vector(_)));
    // Then a 64-bit shift moves no whole dword.
    let short = matches!(sources[0], Source::Constant([by, _]) if by % 64 < 32);
    let rotates = third && sources[0] == sources[1];
    Some(match opcode {
        op::v_mov_b32 if first => lanewise!(level, |a: Uniform| a.0),
        op::v_lshlrev_b32 if first => lanewise!(level, |by: Uniform, a: u32| a.wrapping_shl(by.0)),
        op::v_lshrrev_b32 if first => lanewise!(level, |by: Uniform, a: u32| a.wrapping_shr(by.0)),
        op::v_ashrrev_i32 if first => lanewise!(level, |by: Uniform, a: i32| a.wrapping_shr(by.0)),
        op::v_alignbit_b32 if rotates && level == Level::Avx512 => {
            lanewise!(level, |a: u32, _: (), by: Uniform| a.rotate_right(by.0))
        }
        op::v_alignbit_b32 if rotates => {
            // With `|` the compiler sees a rotation, and does it in 64-bit lanes, which is slower.
            lanewise!(level, |a: u32, _: (), by: Uniform| a.wrapping_shr(by.0)
                ^ (a << 1).wrapping_shl(!by.0))
        }
        op::v_alignbit_b32 if third => {
            lanewise!(level, |high: u32, low: u32, by: Uniform| funnel(high, low, by.0))
        }
        op::v_lshlrev_b64 if short => {
            lanewise!(level, |by: Uniform, a: Halves| shift_left(a, by.0))
        }
        op::v_lshl_add_u64 if matches!(sources[1], Source::Constant([..=4, _])) => {
            lanewise!(level, |a: Halves, by: Uniform, c: Halves| add_halves(shift_left(a, by.0), c)
                .0)
        }
        op::v_lshrrev_b64 if short => {
            lanewise!(level, |by: Uniform, a: Halves| [
                funnel(a[1], a[0], by.0),
                a[1].wrapping_shr(by.0)
            ])
        }
        _ => return None,
    })
}

#[inline(always)]
fn shift_left([low, high]: Halves, by: u32) -> Halves {
    [low.wrapping_shl(by), high.wrapping_shl(by) | (low >> 1).wrapping_shr(!by)]
}
