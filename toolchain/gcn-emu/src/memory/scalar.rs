//! Scalar memory.

use std::sync::atomic::Ordering::Relaxed;

use gcn_isa::{Instruction, Role, Traits, op};

use super::buffer::Descriptor;
use super::bus::{self, Addresses, Bus, Space};
use super::rows::Pattern;
use super::{Access, Hint, Offsets, Touch, Words};
use super::{Operation, STAGING, Setting, Transfer, scalar};
use crate::trap::Trapped;
use crate::wave::{Lanes, Sreg, Wave};

/// Reads the clock into a pair of registers.
struct Time(Sreg);

struct Memory {
    hint: Hint,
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

/// A load of so many dwords at a constant distance from an address, without `glc`.
struct Plain<const DWORDS: usize>(Memory);

pub(super) fn compile(instruction: &Instruction, setting: Setting) -> Option<Box<dyn Access>> {
    if matches!(instruction.opcode(), op::s_memtime | op::s_memrealtime) {
        return Some(Box::new(Time(scalar(instruction, Role::Dst)?)));
    }
    let registers = |role| match instruction.register(role) {
        Some(register) if register.bank().is_read_only() => None,
        Some(register) => Some((scalar(instruction, role)?, register.count().into())),
        None => Some((Sreg(0), 0)),
    };
    let unit = if instruction.opcode().name().starts_with("s_scratch") { 64 } else { 1 };
    let loads = instruction.traits().has(Traits::LOAD);
    let (described, transfer) =
        (instruction.register(Role::Base)?.count() == 4, Transfer::of(instruction, setting)?);
    let scaled = scalar(instruction, Role::SOffset).map(|register| (register, unit));
    let is_plain = loads && !described && scaled.is_none() && !transfer.coherent;
    let memory = Memory {
        hint: Hint::default(),
        base: scalar(instruction, Role::Base)?,
        described,
        offset: instruction.offset(),
        scaled,
        data: registers(Role::Data)?,
        result: registers(Role::Dst).filter(|&(_, count)| count > 0 || !loads)?,
        transfer,
    };
    Some(match memory.result.1 {
        1 if is_plain => Box::new(Plain::<1>(memory)),
        2 if is_plain => Box::new(Plain::<2>(memory)),
        4 if is_plain => Box::new(Plain::<4>(memory)),
        8 if is_plain => Box::new(Plain::<8>(memory)),
        _ => Box::new(memory),
    })
}

impl Access for Time {
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        bus.clock += 1;
        wave.set_pair(self.0, bus.clock);
        Ok(())
    }
}

impl<const DWORDS: usize> Access for Plain<DWORDS> {
    /// A load from where the last one went makes no call, and so needs no stack frame.
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let Plain(memory) = self;
        let address = wave.pair(memory.base).wrapping_add_signed(memory.offset) & !3;
        // No observer cares for a load of what nothing can write.
        if let Some((region, at)) = bus.map.try_hint(&memory.hint, address)
            && (bus.events.is_none() || !region.writable)
            && load(region.words, at, (memory.result.0, DWORDS), wave)
        {
            return Ok(());
        }
        memory.run(wave, bus)
    }
}

/// Loads so many registers from an offset, and returns false if the dwords do not all lie within.
/// Compilers widen a load of a buffer's last bytes to the dword, so that counts as within.
#[inline(always)]
fn load(words: Words<'_>, offset: usize, (first, dwords): (Sreg, usize), wave: &mut Wave) -> bool {
    let Some(cells) = words.cells(offset / 4, dwords) else { return false };
    if let [only] = cells {
        wave[first] = only.load(Relaxed);
    }
    // Pairs are mostly addresses, which the host reads quickest as they were written.
    for (pair, [low, high]) in cells.as_chunks().0.iter().enumerate() {
        let value = u64::from(low.load(Relaxed)) | u64::from(high.load(Relaxed)) << 32;
        wave.set_pair(first.plus(2 * pair), value);
    }
    true
}

impl Access for Memory {
    #[inline(never)]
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
        if let Operation::Load { .. } = self.transfer.operation
            && room >= self.transfer.bytes.into()
            && let Some((index, base)) = bus.map.find_near(&self.hint, address)
            && load(bus.map.regions[index].words, base, self.result, wave)
        {
            let (space, transfer) = (Space::Global(index), self.transfer);
            bus.polls += u64::from(transfer.coherent);
            bus.record(|| Touch {
                offsets: Offsets::Even(Pattern::ZERO),
                base,
                mask: 1,
                space,
                transfer,
            });
            return Ok(());
        }
        self.run_as_vector(address, room, wave, bus)
    }
}

impl Memory {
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
