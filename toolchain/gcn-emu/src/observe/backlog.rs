//! Accesses to LDS whose recording is put off.
//!
//! Between two barriers, a part of LDS is mostly only read, or only added to, or written once. A
//! coarse map shows that such an access races with nothing so far. It goes into the history only if
//! a later one may race with it, and the next barrier makes that needless.

use super::history::Stamp;
use crate::memory::Touch;

/// The most accesses that are put off.
const CAPACITY: usize = 1024;
/// The parts into which LDS is divided.
const ZONES: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct Backlog {
    /// The logarithm of a zone's size.
    shift: u32,
    /// By the bit of a kind of access, the zones that have seen one since the last barrier.
    zones: [u64; 5],
    accesses: Vec<(Stamp, Touch)>,
}

impl Backlog {
    /// Starts afresh at a barrier, in LDS of so many bytes.
    pub(super) fn reset(&mut self, size: u32) {
        self.shift = (size as usize).div_ceil(ZONES).next_power_of_two().ilog2();
        self.zones = [0; 5];
        self.accesses.clear();
    }

    /// Notes an access, and returns whether it is put off. One that `acquires` needs the history.
    #[inline(always)]
    pub(super) fn note(&mut self, stamp: Stamp, touch: &Touch, acquires: bool) -> bool {
        let zone = |offset: usize| (offset >> self.shift).min(ZONES - 1);
        let zones =
            u64::MAX << zone(touch.start()) & u64::MAX >> (ZONES - 1 - zone(touch.end() - 1));
        let (rivals, mut contested) = (stamp.kind.rivals(), 0);
        for (bit, seen) in self.zones.iter().enumerate() {
            contested |= seen & u64::from(rivals >> bit & 1).wrapping_neg();
        }
        self.zones[(stamp.kind as u8).trailing_zeros() as usize] |= zones;
        let is_put_off = contested & zones == 0 && !acquires && self.accesses.len() < CAPACITY;
        if is_put_off {
            self.accesses.push((stamp, touch.clone()));
        }
        is_put_off
    }

    /// Takes the accesses that were put off, in their order.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = (Stamp, Touch)> {
        self.accesses.drain(..)
    }
}
