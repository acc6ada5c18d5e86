//! An access as a few ranges of bytes, so that the sanitizer seldom works lane by lane.

use crate::memory::{Offsets, Touch};
use crate::wave::{ROW, lanes_of};

/// Bytes that one lane, or a row of lanes, has touched.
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
        // One lane stands for its row, and the first row for those that repeat it.
        Offsets::Even(pattern) if pattern.step == 0 || pattern.step as usize == width => {
            let [first, others @ ..] = pattern.starts;
            let rows = if others == [first; 3] { 1 } else { 0x0001_0001_0001_0001 };
            (touch.mask & rows, width + (ROW - 1) * pattern.step as usize)
        }
        _ => (touch.mask, width),
    };
    for lane in lanes_of(lanes) {
        visit(Run { offset: touch.offset(lane), bytes, lane });
    }
}
