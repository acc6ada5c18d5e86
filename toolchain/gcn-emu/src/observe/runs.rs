//! An access as a few ranges of bytes, so that the sanitizer seldom works lane by lane.

use crate::memory::{Offsets, ROW, Touch};
use crate::wave::lanes_of;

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
    let (mut lanes, mut bytes) = (touch.mask, width);
    if let Offsets::Even(pattern) = &touch.offsets
        && (pattern.step == 0 || pattern.step as usize == width)
    {
        // One lane stands for its row, and the first row for those that repeat it.
        let repeats = |row: usize| row > 0 && pattern.starts[row] == pattern.starts[0];
        let firsts = (0..pattern.starts.len()).map(|row| u64::from(!repeats(row)) << (ROW * row));
        (lanes, bytes) = (lanes & firsts.sum::<u64>(), width + (ROW - 1) * pattern.step as usize);
    }
    for lane in lanes_of(lanes) {
        visit(Run { offset: touch.offset(lane), bytes, lane });
    }
}
