//! Scalar instructions on hardware registers, M0's index, and registers that M0 selects.

use gcn_isa::{Field, Hwreg, Instruction, Role, op};

use crate::alu::Op;
use crate::alu::operands::{Operands, Source};
use crate::mode::Mode;
use crate::wave::{Sreg, Wave};

/// Where M0 keeps the index, and which operands it applies to.
const INDEX: u32 = 0xff;
const INDEXED_OPERANDS: u32 = 0xf000;

pub(super) fn compile(instruction: &Instruction, operands: Operands) -> Option<Op> {
    let Operands { sources: [first, second, _], sdst, .. } = operands;
    let value = move |wave: &Wave| first.scalar::<4>(wave) as u32;
    let hwreg = Hwreg::from_bits(instruction.field(Field::Simm16));
    let field = (u32::MAX >> (32 - hwreg.size)) << hwreg.offset;
    Some(match instruction.opcode() {
        op::s_getreg_b32 => Op::from_fn(move |wave| {
            wave[sdst] = (hardware_register(wave, hwreg.id) & field) >> hwreg.offset;
        }),
        op::s_setreg_b32 | op::s_setreg_imm32_b32 => Op::from_fn(move |wave| {
            if matches!(hwreg.id, Hwreg::MODE | Hwreg::TRAPSTS) {
                let bits = value(wave) << hwreg.offset;
                insert(&mut wave.hardware[usize::from(hwreg.id)], field, bits);
            }
        }),
        op::s_setvskip => Op::from_fn(move |wave| {
            let skip = value(wave).wrapping_shr(second.scalar::<4>(wave) as u32) & 1;
            insert(&mut wave.hardware[Wave::MODE], Mode::VSKIP, skip * Mode::VSKIP);
        }),
        op::s_set_gpr_idx_on => {
            let indexed = (instruction.field(Field::Src1) << 12) & INDEXED_OPERANDS;
            Op::from_fn(move |wave| {
                let bits = value(wave) & INDEX | indexed;
                insert(&mut wave[Sreg::M0], INDEX | INDEXED_OPERANDS, bits);
                wave.hardware[Wave::MODE] |= Mode::GPR_IDX_EN;
            })
        }
        op::s_set_gpr_idx_off => Op::from_fn(|wave| wave.hardware[Wave::MODE] &= !Mode::GPR_IDX_EN),
        op::s_set_gpr_idx_idx => Op::from_fn(move |wave| {
            let index = value(wave);
            insert(&mut wave[Sreg::M0], INDEX, index);
        }),
        op::s_set_gpr_idx_mode => {
            let indexed = instruction.field(Field::Simm16) << 12;
            Op::from_fn(move |wave| insert(&mut wave[Sreg::M0], INDEXED_OPERANDS, indexed))
        }
        op::s_movrels_b32 | op::s_movrels_b64 => relative_move(instruction, operands, Role::Src0)?,
        op::s_movreld_b32 | op::s_movreld_b64 => relative_move(instruction, operands, Role::Dst)?,
        _ => return None,
    })
}

fn insert(register: &mut u32, field: u32, bits: u32) {
    *register = *register & !field | bits & field;
}

fn hardware_register(wave: &Wave, id: u8) -> u32 {
    const SCC: u32 = 1;
    const EXECZ: u32 = 1 << 9;
    const VCCZ: u32 = 1 << 10;
    const VALID: u32 = 1 << 16;
    let stored = wave.hardware[usize::from(id)];
    if id != Hwreg::STATUS {
        return stored;
    }
    let flags = [(wave.scc(), SCC), (wave.exec() == 0, EXECZ), (wave.vcc() == 0, VCCZ)];
    flags.iter().filter(|(set, _)| *set).fold(stored | VALID, |all, (_, bit)| all | bit)
}

/// Out of range, a source is `s0` and a destination is not written.
fn relative_move(instruction: &Instruction, operands: Operands, indexed: Role) -> Option<Op> {
    let (target, register) = (instruction.target(), instruction.register(indexed)?);
    let (base, dwords) = (Sreg::of(register, target)?, instruction.register(Role::Dst)?.count());
    let room = register.bank().count_on(target).saturating_sub(register.end());
    Some(Op::from_fn(move |wave| {
        let place = (wave.m0() <= room.into()).then(|| base.plus(wave.m0() as usize));
        let (source, destination) = match (indexed, place) {
            (Role::Src0, _) => (Source::Scalar(place.unwrap_or(Sreg(0))), operands.sdst),
            (_, Some(place)) => (operands.sources[0], place),
            (_, None) => return,
        };
        let value = source.scalar::<8>(wave);
        for dword in 0..usize::from(dwords) {
            wave[destination.plus(dword)] = (value >> (32 * dword)) as u32;
        }
    }))
}
