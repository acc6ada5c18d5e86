//! What the compiler may assume of any host.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Host, distances};
use crate::wave::{Expanded, LANES, Lanes, ROW, ROWS};

/// Each lane's bit in its half of a mask. SSE2 cannot shift lanes by different amounts.
const BITS: [u32; LANES / 2] = {
    let (mut bits, mut lane) = ([0; LANES / 2], 0);
    while lane < LANES / 2 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Host for Portable {
    #[inline(always)]
    fn copy(self, into: &mut Lanes, from: &Lanes) {
        *into = *from;
    }

    #[inline(never)]
    fn blend(self, into: &mut Lanes, from: &Lanes, _: u64, expanded: &Expanded) {
        for lane in 0..LANES {
            into[lane] = from[lane] & expanded.lanes[lane] | into[lane] & !expanded.lanes[lane];
        }
    }

    #[inline(never)]
    fn expand(self, mask: u64) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for first in [0, LANES / 2] {
            for (lane, bit) in (first..).zip(BITS) {
                lanes[lane] = 0u32.wrapping_sub(((mask >> first) as u32 & bit != 0).into());
            }
        }
        lanes
    }

    #[inline(never)]
    fn mask(self, flags: &Lanes) -> u64 {
        let half = |flags: &[u32]| {
            flags.iter().zip(BITS).fold(0, |all, (&f, bit)| all | (f as i32 >> 31) as u32 & bit)
        };
        u64::from(half(&flags[..LANES / 2])) | u64::from(half(&flags[LANES / 2..])) << 32
    }

    #[inline(never)]
    fn any(self, flags: &Lanes, among: u64) -> bool {
        (flags.iter().fold(0, |all, flag| all | flag) as i32) < 0 && self.mask(flags) & among != 0
    }

    #[inline]
    fn follows(self, lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool {
        let (distances, mut differences) = (distances(step), 0);
        for (row, start) in lanes.rows().iter().zip(starts) {
            for (value, distance) in row.iter().zip(distances) {
                differences |= value ^ start.wrapping_add(distance);
            }
        }
        differences == 0
    }

    #[inline]
    fn read_row(self, row: &[AtomicU32; ROW], into: &mut [u32; ROW]) {
        row.iter().zip(into).for_each(|(cell, value)| *value = cell.load(Relaxed));
    }

    #[inline]
    fn write_row(self, row: &[AtomicU32; ROW], values: &[u32; ROW]) {
        row.iter().zip(values).for_each(|(cell, &value)| cell.store(value, Relaxed));
    }
}
