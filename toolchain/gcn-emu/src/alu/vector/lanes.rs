//! Vector instructions that compute nothing: they move single lanes, swap, or do nothing.

use gcn_isa::{Opcode, op};

use crate::alu::operands::{Operands, Source};
use crate::alu::{Kernel, Op};
use crate::wave::{LANES, Wave, lanes_of};

pub(super) fn compile(opcode: Opcode, operands: Operands) -> Option<Op> {
    let function: fn(&Op, &mut Wave) = match opcode {
        op::v_nop | op::v_clrexcp => |_, _| {},
        // With an empty EXEC this is lane 0.
        op::v_readfirstlane_b32 => {
            |op, wave| read(&op.operands, wave.exec().trailing_zeros() as usize % LANES, wave)
        }
        op::v_readlane_b32 => |op, wave| read(&op.operands, selected(&op.operands, wave), wave),
        op::v_writelane_b32 => |Op { operands, .. }, wave| {
            let lane = selected(operands, wave);
            wave[operands.vdst][lane] = operands.sources[0].in_lane(wave, lane) as u32;
        },
        op::v_swap_b32 => |Op { operands, .. }, wave| {
            let Source::Vector(other) = operands.sources[0] else { return };
            for lane in lanes_of(wave.exec()) {
                (wave[other][lane], wave[operands.vdst][lane]) =
                    (wave[operands.vdst][lane], wave[other][lane]);
            }
        },
        _ => return None,
    };
    Some(Op::new(Kernel::portable(function), operands))
}

fn selected(operands: &Operands, wave: &Wave) -> usize {
    operands.sources[1].scalar::<4>(wave) as usize % LANES
}

fn read(operands: &Operands, lane: usize, wave: &mut Wave) {
    wave[operands.sdst] = operands.sources[0].in_lane(wave, lane) as u32;
}
