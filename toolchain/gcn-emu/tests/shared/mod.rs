//! What the unit tests and both suites have in common.

#![allow(dead_code, reason = "none of them uses all of it")]

use gcn_isa::{Encoding, Opcode, Traits, op};

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub(crate) fn dword(&mut self) -> u32 {
        self.next() as u32
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.next() as usize % items.len()]
    }
}

/// Whether the emulator has to run it.
pub(crate) fn is_compute(opcode: Opcode) -> bool {
    let mut families = opcode.targets().iter().filter_map(|target| opcode.family(target));
    let traps = [op::s_trap, op::s_sendmsghalt, op::s_rfe_b64, op::s_rfe_restore_b64];
    !matches!(families.next(), Some(Encoding::Mimg | Encoding::Exp))
        && !opcode.traits().has(Traits::INTERPOLATES)
        && !traps.contains(&opcode)
}
