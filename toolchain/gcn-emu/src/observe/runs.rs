//! An access as a few ranges of bytes, so that the sanitizer seldom works lane by lane.

use crate::memory::{Offsets, Touch};
use crate::wave::{LANES, ROW, lanes_of};

/// Bytes that one lane, or some neighbouring lanes, has touched.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) offset: usize,
    pub(super) bytes: usize,
    /// The lane of the first byte.
    pub(super) lane: usize,
}

#[inline(always)]
pub(super) fn runs(touch: &Touch, mut visit: impl FnMut(Run)) {
    let width = touch.transfer.size();
    let (lanes, bytes) = match &touch.offsets {
        // One lane stands for its row, and the first row for those that repeat or continue it.
        Offsets::Even(pattern) if pattern.step == 0 || pattern.step as usize == width => {
            let [first, others @ ..] = pattern.starts;
            let (step, row) = (pattern.step as usize, ROW as u32 * pattern.step);
            // A stamp tells the lanes of up to 256 bytes apart.
            let is_whole = step <= 4 && others == [1, 2, 3].map(|n| first.wrapping_add(n * row));
            match is_whole {
                true => (touch.mask & 1, width + (LANES - 1) * step),
                false if others == [first; 3] => (touch.mask & 1, width + (ROW - 1) * step),
                false => (touch.mask & 0x0001_0001_0001_0001, width + (ROW - 1) * step),
            }
        }
        _ => (touch.mask, width),
    };
    for lane in lanes_of(lanes) {
        visit(Run { offset: touch.offset(lane), bytes, lane });
    }
}
