//! An access as a few ranges of bytes, so that the sanitizer seldom works lane by lane.

use crate::memory::{ROW, Shape, Touch};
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
    for (row, offsets) in touch.offsets.as_chunks::<ROW>().0.iter().enumerate() {
        let (mut lanes, mut bytes) = ((touch.mask >> (ROW * row)) as u16, width);
        if lanes == u16::MAX {
            match Shape::of(offsets, width as u32) {
                Shape::Contiguous => (lanes, bytes) = (1, ROW * width),
                Shape::Uniform => lanes = 1,
                Shape::Scattered => {}
            }
            // Rows often repeat the first, as when a tile's rows all read one line of another.
            if row > 0 && touch.mask as u16 == u16::MAX && offsets[..] == touch.offsets[..ROW] {
                continue;
            }
        }
        for lane in lanes_of(lanes.into()) {
            visit(Run {
                offset: touch.base + offsets[lane % ROW] as usize,
                bytes,
                lane: ROW * row + lane,
            });
        }
    }
}
