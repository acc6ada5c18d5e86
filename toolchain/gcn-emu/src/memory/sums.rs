//! Atomic additions that a thread saves up.
//!
//! A reduction or a histogram ends with an addition that the wave does not wait for. Nothing can be
//! ordered after it, so it may happen late, and those of many waves as one. That spares the host's
//! cores a fight over the same cache lines.

use super::Map;
use crate::wave::{LANES, Lanes, lanes_of};

/// The dwords of the one page of memory for which amounts are kept.
const PAGE: usize = 1024;

#[derive(Default)]
pub(crate) struct Sums {
    /// The index of the page's region, and that of its first dword there.
    page: Option<(usize, usize)>,
    amounts: Vec<u32>,
}

impl Sums {
    /// Takes the additions at aligned offsets from `base` that lie in the page, and returns the
    /// lanes that are left.
    #[inline(never)]
    pub(super) fn add(
        &mut self,
        (region, base): (usize, usize),
        offsets: &Lanes,
        amounts: &Lanes,
        mask: u64,
    ) -> u64 {
        let index = |lane: usize| (base + offsets[lane] as usize) / 4;
        let Some(lane) = lanes_of(mask).next() else { return 0 };
        let (held, first) = *self.page.get_or_insert((region, index(lane) / PAGE * PAGE));
        if held != region {
            return mask;
        }
        self.amounts.resize(PAGE, 0);
        let (sums, mut left) = (&mut self.amounts[..PAGE], 0);
        for lane in lanes_of(mask) {
            match sums.get_mut(index(lane).wrapping_sub(first)) {
                Some(sum) => *sum = sum.wrapping_add(amounts[lane]),
                None => left |= 1 << lane,
            }
        }
        left
    }

    /// Takes an addition to each of the dwords from `index` on, if they all lie in the page.
    #[inline(always)]
    pub(super) fn add_run(&mut self, region: usize, index: usize, amounts: &Lanes) -> Option<()> {
        let (_, first) = self.page.filter(|&(held, _)| held == region)?;
        let sums = self.amounts.get_mut(index.checked_sub(first)?..)?.first_chunk_mut::<LANES>()?;
        *sums = Lanes::from_fn(|lane| sums[lane].wrapping_add(amounts[lane])).0;
        Some(())
    }

    /// Carries the additions out.
    pub(crate) fn flush(&mut self, map: &Map<'_>) {
        let Some((region, first)) = self.page.take() else { return };
        for (index, amount) in
            (first..).zip(self.amounts.drain(..)).filter(|&(_, amount)| amount != 0)
        {
            map.regions[region].words.add(index, amount);
        }
    }
}
