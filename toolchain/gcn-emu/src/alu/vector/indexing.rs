//! Registers that M0 selects: `v_movrel`, and everything under `s_set_gpr_idx_on`.
//!
//! The instruction works on copies. Past the last VGPR a source is `v0`, and a destination is not
//! written.

use gcn_isa::{Bank, Instruction, Role, Traits};

use crate::alu::Op;
use crate::alu::operands::{Operands, SOURCE_ROLES};
use crate::alu::steps::Steps;
use crate::wave::{Vreg, Wave};

/// An operand whose register number may have an index added.
#[derive(Clone, Copy)]
struct Indexed {
    written: Vreg,
    dwords: usize,
    /// The bit of M0 that turns indexing on; `None` if all of M0 is the index.
    switch: Option<u32>,
    copy: Vreg,
}

impl Indexed {
    fn place(self, wave: &Wave) -> Option<Vreg> {
        let index = match self.switch {
            None => wave.m0(),
            Some(bit) => (wave.m0() >> bit & 1) * (wave.m0() & 0xff),
        } as usize;
        let room =
            usize::from(Bank::Vgpr.capacity()).checked_sub(self.written.index() + self.dwords)?;
        (index <= room).then(|| self.written.plus(index))
    }

    fn read(self) -> Op {
        Op::from_fn(move |wave| {
            let place = self.place(wave).unwrap_or(Vreg::V0);
            (0..self.dwords)
                .for_each(|dword| wave[self.copy.plus(dword)] = wave[place.plus(dword)]);
        })
    }

    fn write(self) -> Op {
        Op::from_fn(move |wave| {
            if let Some(place) = self.place(wave) {
                (0..self.dwords)
                    .for_each(|dword| wave[place.plus(dword)] = wave[self.copy.plus(dword)]);
            }
        })
    }
}

/// Points `operands` at copies of the indexed registers, and gives the steps that write them back.
pub(super) fn redirect(
    steps: &mut Steps,
    instruction: &Instruction,
    operands: &mut Operands,
) -> Vec<Op> {
    const FIRST_SWITCH: u32 = 12;
    let traits = instruction.traits();
    let mut write_back = Vec::new();
    for (index, role) in SOURCE_ROLES.into_iter().chain([Role::Dst]).enumerate() {
        let Some(register) = instruction.register(role).filter(|r| r.bank() == Bank::Vgpr) else {
            continue;
        };
        let switch = match role {
            Role::Src0 if traits.has(Traits::INDEXED_SOURCE) => None,
            Role::Dst if traits.has(Traits::INDEXED_DESTINATION) => None,
            _ if steps.mode.indexes_gprs() => Some(FIRST_SWITCH + index as u32),
            _ => continue,
        };
        let (written, dwords) = (Vreg::V0.plus(register.first().into()), register.count());
        let copy = steps.temporaries(dwords as u8);
        let indexed = Indexed { written, dwords: dwords.into(), switch, copy };
        steps.ops.push(indexed.read());
        match operands.sources.get_mut(index) {
            Some(source) => *source = copy.into(),
            None => operands.vdst = copy,
        }
        if role == Role::Dst || traits.has(Traits::SWAPS) {
            write_back.push(indexed.write());
        }
    }
    write_back
}
