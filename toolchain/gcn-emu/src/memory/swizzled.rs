//! Memory in which the dwords of the lanes are interleaved, as in scratch memory.

use super::bus::{Addresses, Bus, Space, global};
use super::rows::{self, Pattern};
use super::{BYTE, Operation, Touch, Transfer};
use crate::host::{Host, per_host};
use crate::trap::Trapped;
use crate::wave::{LANES, Lanes, ROWS, Vreg, Wave, lanes_of};

impl Bus<'_> {
    /// A transfer to memory in which a lane's consecutive dwords lie apart. `address` takes a
    /// distance from the first byte, and gives the lanes' offsets from `base`.
    pub(super) fn swizzled(
        &mut self,
        transfer: Transfer,
        base: u64,
        address: &dyn Fn(u32) -> Lanes,
        mask: u64,
        wave: &mut Wave,
    ) -> Trapped {
        for (distance, part) in transfer.dwords() {
            let offsets = address(distance);
            let straddles = |lane: &usize| offsets[*lane] as usize % 4 + part.size() > 4;
            let aligned = offsets.iter().fold(0, |all, offset| all | offset) % 4 == 0;
            let straddling = match part.operation {
                _ if aligned => 0,
                Operation::Atomic { .. } => 0,
                _ => lanes_of(mask).filter(straddles).fold(0, |all, lane| all | 1 << lane),
            };
            global(self, &part, Addresses::based(base, &offsets), mask & !straddling, wave)?;
            if straddling != 0 {
                self.bytewise(part, base, &|byte| address(distance + byte), straddling, wave)?;
            }
        }
        Ok(())
    }

    fn bytewise(
        &mut self,
        transfer: Transfer,
        base: u64,
        address: &dyn Fn(u32) -> Lanes,
        mask: u64,
        wave: &mut Wave,
    ) -> Trapped {
        let mut values = Lanes::ZERO;
        for byte in 0..transfer.bytes {
            let operation = match transfer.operation {
                Operation::Store { from, shift } => {
                    Operation::Store { from, shift: shift + 8 * byte }
                }
                _ => Transfer::load(BYTE, 1).operation,
            };
            let (part, offsets) =
                (Transfer { operation, bytes: 1, ..transfer }, address(byte.into()));
            global(self, &part, Addresses::based(base, &offsets), mask, wave)?;
            values = Lanes::from_fn(|lane| values[lane] | wave[BYTE][lane] << (8 * byte));
        }
        if let Operation::Load { into, placement } = transfer.operation {
            for lane in lanes_of(mask) {
                wave[into][lane] = placement.merge(wave[into][lane], values[lane], transfer.size());
            }
        }
        Ok(())
    }
}

per_host! {
    /// The short cut for a spill or a variable: all lanes move whole dwords at one offset of their
    /// scratch memory, which starts at `base`. In any other case it does nothing, and returns false.
    pub(super) fn try_scratch<host>(
        transfer: &Transfer,
        base: u64,
        offset: (Option<Vreg>, u32),
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> bool {
        let offsets = &wave[offset.0.unwrap_or(Vreg::ZERO)];
        let (first, bytes) = (offsets[0].wrapping_add(offset.1), transfer.size());
        let start = base.wrapping_sub(bus.scratch_address).saturating_add(u64::from(first) * LANES as u64);
        let end = start.saturating_add((bytes * LANES) as u64);
        if matches!(transfer.operation, Operation::Atomic { .. })
            || wave.exec() != u64::MAX
            || !(start | u64::from(first) | bytes as u64).is_multiple_of(4)
            || end > 4 * bus.scratch.len() as u64
            || !host.follows(offsets, [offsets[0]; ROWS], 0)
        {
            return false;
        }
        for (distance, part) in transfer.dwords() {
            let base = start as usize + distance as usize * LANES;
            rows::run(host, &part, bus.scratch.from(base / 4), &Pattern::RUN, wave);
            bus.record(|| Touch::even(Space::Scratch, base, Pattern::RUN, part));
        }
        true
    }
}
