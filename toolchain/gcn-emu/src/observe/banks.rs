//! Bank conflicts in LDS.

use crate::memory::Touch;
use crate::wave::{LANES, lanes_of};

const BANKS: usize = 32;

/// The cycles that an access loses. LDS serves 32 dwords at a time, so 32 lanes or fewer wide
/// ones, and each bank gives one dword per cycle to all the lanes that want it.
pub(super) fn conflicts(touch: &Touch) -> u64 {
    let dwords = touch.transfer.size().div_ceil(4);
    let together = BANKS / dwords.next_power_of_two();
    let lost = |first: usize| {
        let lanes = lanes_of(touch.mask & u64::MAX >> (LANES - together) << first);
        let mut wanted: Vec<_> = lanes
            .flat_map(|lane| (0..dwords).map(move |dword| touch.offset(lane) / 4 + dword))
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        let mut cycles = [0u64; BANKS];
        wanted.into_iter().for_each(|dword| cycles[dword % BANKS] += 1);
        cycles.into_iter().fold(1, u64::max) - 1
    };
    (0..LANES).step_by(together).map(lost).sum()
}
