//! The host's vector instructions, chosen at run time.
//!
//! Kernels are plain loops over lanes, which the compiler vectorises once for each [`Level`].
//! [`Host`] has the few moves whose instructions must be named by hand.

#[cfg(avx)]
mod avx2;
#[cfg(avx)]
mod avx512;
mod level;
mod portable;

use std::sync::atomic::AtomicU32;

pub(crate) use level::{Kernel, Level, copies, kernel, per_host};
pub(crate) use portable::Portable;
#[cfg(avx)]
pub(crate) use {avx2::Avx2, avx512::Avx512};

use crate::wave::{Expanded, LANES, Lanes, ROW, ROWS};

/// A level's way with lane masks and with memory. A value proves that the host has the level.
pub(crate) trait Host: Copy {
    /// Whether [`Self::blend`] needs the lanes of its mask, and not only the bits.
    const EXPANDS: bool = true;

    /// Copies all lanes. Unlike an assignment, it lets `from` stay in the host's registers.
    fn copy(self, into: &mut Lanes, from: &Lanes);

    /// Copies the lanes of `from` that are in `mask`, which is `expanded` if [`Self::EXPANDS`].
    fn blend(self, into: &mut Lanes, from: &Lanes, mask: u64, expanded: &Expanded);

    /// All ones in the lanes whose bit is set in `mask`, and zero in the others.
    fn expand(self, mask: u64) -> Lanes;

    /// The mask of the lanes that are negative.
    fn mask(self, flags: &Lanes) -> u64;

    /// Whether a lane of `among` is in [`Self::mask`]. It is quickest when no lane at all is.
    fn any(self, flags: &Lanes, among: u64) -> bool;

    /// Whether a lane of `among` holds a float that is NaN.
    #[inline(always)]
    fn any_nan(self, floats: &Lanes, among: u64) -> bool {
        self.any(&nans(floats), among)
    }

    /// The mask of the lanes for which `test` holds.
    #[inline(always)]
    fn lanes_where(self, test: impl Fn(usize) -> bool) -> u64 {
        self.mask(&Lanes::from_fn(
            #[inline(always)]
            |lane| if test(lane) { u32::MAX } else { 0 },
        ))
    }

    /// Whether each row of `lanes` grows by `step` from its start.
    fn follows(self, lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool;

    /// Loads each dword, as a relaxed atomic load would.
    ///
    /// The compiler never vectorises atomic accesses, so the x86-64 levels spell the moves out.
    /// There a vector move acts as atomic accesses of its aligned dwords, in some order.
    fn read_row(self, row: &[AtomicU32; ROW], into: &mut [u32; ROW]);

    /// Stores each dword, as a relaxed atomic store would.
    fn write_row(self, row: &[AtomicU32; ROW], values: &[u32; ROW]);

    /// Hints that the dwords of a wave at this host address will soon be read.
    #[inline(always)]
    fn prefetch(self, _address: *const AtomicU32) {
        #[cfg(avx)]
        for row in 0..ROWS {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch accesses nothing, whatever its address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(_address.wrapping_add(ROW * row).cast()) };
        }
    }
}

/// Marks a path as the unlikely one, so that the other needs no jump.
#[cold]
#[inline(always)]
pub(crate) fn unlikely() {}

/// How far each lane of a row is from the first, if they are `step` apart.
#[inline(always)]
fn distances(step: u32) -> [u32; ROW] {
    let mut distances = [0; ROW];
    for (lane, distance) in distances.iter_mut().enumerate() {
        *distance = step.wrapping_mul(lane as u32);
    }
    distances
}

#[inline(always)]
fn nans(floats: &Lanes) -> Lanes {
    let (mut flags, mut lane) = (Lanes::ZERO, 0);
    while lane < LANES {
        flags.0[lane] = if f32::from_bits(floats.0[lane]).is_nan() { u32::MAX } else { 0 };
        lane += 1;
    }
    flags
}
