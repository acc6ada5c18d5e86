//! Scalar memory.

use gcn_isa::{Instruction, Role, Traits, op};

use super::buffer::Descriptor;
use super::bus::{self, Addresses, Bus, Space};
use super::rows::Pattern;
use super::{Offsets, Touch};
use super::{Operation, STAGING, Setting, Transfer, scalar};
use crate::trap::Trapped;
use crate::wave::{Lanes, Sreg, Wave};

pub(crate) enum Scalar {
    Memory(Memory),
    /// Reads the clock.
    Time(Sreg),
}

pub(crate) struct Memory {
    base: Sreg,
    /// Whether the base is a buffer descriptor, and not an address.
    described: bool,
    offset: i64,
    /// The register of another offset, and that offset's unit.
    scaled: Option<(Sreg, u64)>,
    /// The first register that is read and how many are, and likewise those written.
    data: (Sreg, usize),
    result: (Sreg, usize),
    /// It works on lane 0 of [`STAGING`].
    transfer: Transfer,
}

impl Scalar {
    pub(super) fn compile(instruction: &Instruction, setting: Setting) -> Option<Scalar> {
        if matches!(instruction.opcode(), op::s_memtime | op::s_memrealtime) {
            return scalar(instruction, Role::Dst).map(Scalar::Time);
        }
        let registers = |role| match instruction.register(role) {
            Some(register) if register.bank().is_read_only() => None,
            Some(register) => Some((scalar(instruction, role)?, register.count().into())),
            None => Some((Sreg(0), 0)),
        };
        let unit = if instruction.opcode().name().starts_with("s_scratch") { 64 } else { 1 };
        let loads = instruction.traits().has(Traits::LOAD);
        Some(Scalar::Memory(Memory {
            base: scalar(instruction, Role::Base)?,
            described: instruction.register(Role::Base)?.count() == 4,
            offset: instruction.offset(),
            scaled: scalar(instruction, Role::SOffset).map(|register| (register, unit)),
            data: registers(Role::Data)?,
            result: registers(Role::Dst).filter(|&(_, count)| count > 0 || !loads)?,
            transfer: Transfer::of(instruction, setting)?,
        }))
    }

    pub(super) fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        match self {
            Scalar::Memory(memory) => memory.run(wave, bus),
            &Scalar::Time(result) => {
                bus.clock += 1;
                wave.set_pair(result, bus.clock);
                Ok(())
            }
        }
    }
}

impl Memory {
    #[inline(always)]
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let scaled = self.scaled.map_or(0, |(register, unit)| u64::from(wave[register]) * unit);
        let offset = scaled.wrapping_add_signed(self.offset);
        let (base, room) = match self.described {
            true => {
                let descriptor = Descriptor::read(wave, self.base);
                (descriptor.base(), descriptor.scalar_size().saturating_sub(offset & !3))
            }
            false => (wave.pair(self.base), u64::MAX),
        };
        let address = base.wrapping_add(offset) & !3;
        let (result, dwords) = self.result;
        // Compilers widen a load of a buffer's last bytes to the dword, so that counts as inside.
        if let Operation::Load { .. } = self.transfer.operation
            && room >= self.transfer.bytes.into()
            && let Some((index, at)) = bus.map.find(address)
            && let words = bus.map.regions[index].words
            && at / 4 + dwords <= words.len()
        {
            (0..dwords).for_each(|dword| wave[result.plus(dword)] = words.dword(at / 4 + dword));
            let (space, transfer) = (Space::Global(index), self.transfer);
            bus.polls += u64::from(transfer.coherent);
            bus.record(|| Touch {
                offsets: Offsets::Even(Pattern::ZERO),
                base: at,
                mask: 1,
                space,
                transfer,
            });
            return Ok(());
        }
        self.run_as_vector(address, room, wave, bus)
    }

    #[inline(never)]
    fn run_as_vector(
        &self,
        address: u64,
        room: u64,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Trapped {
        let ((data, read), (result, written)) = (self.data, self.result);
        (0..read).for_each(|dword| wave[STAGING.plus(dword)][0] = wave[data.plus(dword)]);
        for (distance, part) in self.transfer.dwords() {
            if u64::from(distance) < room {
                let addresses =
                    Addresses::based(address.wrapping_add(distance.into()), &Lanes::ZERO);
                bus::global(bus, &part, addresses, 1, wave)?;
            } else {
                part.drop_lanes(wave, 1);
            }
        }
        (0..written).for_each(|dword| wave[result.plus(dword)] = wave[STAGING.plus(dword)][0]);
        Ok(())
    }
}
