//! What instructions did to memory, for whoever observes the run.

use super::rows::Pattern;
use super::{Share, Space, Transfer};
use crate::wave::Lanes;

pub(crate) enum Event {
    Touch(Touch),
    /// A lane's address lay outside a share, so that it read zero or wrote nothing.
    Dropped {
        share: Share,
        lane: usize,
        address: u32,
        transfer: Transfer,
    },
    /// The wave used global wave sync, and was perhaps let go by other waves.
    Synchronised {
        acquires: bool,
    },
}

pub(crate) enum Offsets {
    Even(Pattern),
    Scattered(Box<Lanes>),
}

/// A transfer that some lanes made in one memory.
pub(crate) struct Touch {
    /// Each lane's distance from `base`.
    pub(crate) offsets: Offsets,
    pub(crate) base: usize,
    pub(crate) mask: u64,
    pub(crate) space: Space,
    pub(crate) transfer: Transfer,
}

impl Touch {
    /// A lane's offset in the memory.
    #[inline(always)]
    pub(crate) fn offset(&self, lane: usize) -> usize {
        self.base
            + match &self.offsets {
                Offsets::Even(pattern) => pattern.at(lane),
                Offsets::Scattered(lanes) => lanes[lane],
            } as usize
    }

    /// The offset after the last byte that it touched.
    #[inline(always)]
    pub(crate) fn end(&self) -> usize {
        let highest = match &self.offsets {
            Offsets::Even(pattern) => pattern.highest() as usize,
            Offsets::Scattered(lanes) => {
                lanes.iter().fold(0, |most, &offset| offset.max(most)) as usize
            }
        };
        self.base + highest + self.transfer.size()
    }
}

impl Offsets {
    /// The offsets of the lanes in `mask`. The others become zero.
    #[inline(never)]
    pub(super) fn scattered(offsets: &Lanes, mask: u64) -> Offsets {
        let mut kept = Box::new(*offsets);
        crate::wave::lanes_of(!mask).for_each(|lane| kept[lane] = 0);
        Offsets::Scattered(kept)
    }
}
