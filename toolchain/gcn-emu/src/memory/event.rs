//! What instructions did to memory, for whoever observes the run.

use super::rows::Pattern;
use super::{Share, Space, Transfer};
use crate::wave::{LANES, Lanes, lanes_of};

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

#[derive(Clone)]
pub(crate) enum Offsets {
    Even(Pattern),
    /// Each lane's, and the highest of them.
    Scattered(Box<[u32; LANES]>, u32),
}

/// A transfer that some lanes made in one memory.
#[derive(Clone)]
pub(crate) struct Touch {
    /// Each lane's distance from `base`.
    pub(crate) offsets: Offsets,
    pub(crate) base: usize,
    pub(crate) mask: u64,
    pub(crate) space: Space,
    pub(crate) transfer: Transfer,
}

impl Touch {
    /// An access by every lane, at evenly spaced offsets from `base`.
    #[inline(always)]
    pub(super) fn even(space: Space, base: usize, pattern: Pattern, transfer: Transfer) -> Touch {
        Touch { offsets: Offsets::Even(pattern), base, mask: u64::MAX, space, transfer }
    }

    /// A lane's offset in the memory.
    #[inline(always)]
    pub(crate) fn offset(&self, lane: usize) -> usize {
        self.base
            + match &self.offsets {
                Offsets::Even(pattern) => pattern.at(lane),
                Offsets::Scattered(lanes, _) => lanes[lane],
            } as usize
    }

    /// An offset before which it touched nothing.
    #[inline(always)]
    pub(crate) fn start(&self) -> usize {
        match &self.offsets {
            Offsets::Even(pattern) => self.base + pattern.lowest() as usize,
            Offsets::Scattered(..) => self.base,
        }
    }

    /// The offset after the last byte that it touched.
    #[inline(always)]
    pub(crate) fn end(&self) -> usize {
        let highest = match &self.offsets {
            Offsets::Even(pattern) => pattern.highest() as usize,
            &Offsets::Scattered(_, highest) => highest as usize,
        };
        self.base + highest + self.transfer.size()
    }
}

impl Offsets {
    /// The offsets of the lanes in `mask`. The others become zero.
    #[inline(always)]
    pub(super) fn scattered(offsets: &Lanes, mask: u64) -> Offsets {
        let mut kept = Box::new(offsets.0);
        lanes_of(!mask).for_each(|lane| kept[lane] = 0);
        let highest = kept.iter().fold(0, |most, &offset| offset.max(most));
        Offsets::Scattered(kept, highest)
    }
}
