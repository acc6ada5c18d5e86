//! Loads and stores of whole dwords in LDS, which is what most DS instructions are.

use std::sync::atomic::Ordering::Relaxed;

use super::rows::Pattern;
use super::share::{Limit, Shared};
use super::{Access, Bus, Operation, STAGING, Space, Touch};
use crate::host::{Host, per_host};
use crate::trap::Trapped;
use crate::wave::{ROW, Vreg, Wave};

/// A quick form of an instruction, for a full wave in which each row has consecutive addresses
/// or loads from one.
pub(super) struct Dwords {
    shared: Shared,
    stores: bool,
    /// Each dword's distance in dwords from the lane's address, and its register.
    parts: [(usize, Vreg); 4],
    count: usize,
    /// The greatest of those distances.
    reach: usize,
}

impl Dwords {
    /// The quickest way to run an instruction.
    pub(super) fn or_general(shared: Shared) -> Box<dyn Access> {
        let (mut parts, mut count) = ([(0, STAGING); 4], 0);
        for (offset, transfer) in shared.transfers() {
            for (distance, part) in transfer.dwords() {
                match part.operation {
                    Operation::Load { into: register, .. }
                    | Operation::Store { from: register, .. }
                        if part.bytes == 4 && offset & (!shared.alignment | 3) == 0 =>
                    {
                        parts[count] = ((offset + distance) as usize / 4, register);
                        count += 1;
                    }
                    _ => return Box::new(shared),
                }
            }
        }
        match parts[..count].iter().map(|&(distance, _)| distance).max() {
            Some(reach) if shared.is_plain() && shared.limit != Limit::Gds => {
                let stores = shared.transfer.writes();
                Box::new(Dwords { shared, stores, parts, count, reach })
            }
            _ => Box::new(shared),
        }
    }

    /// Does all of it and returns the addresses, or does nothing.
    #[inline(always)]
    fn try_run(&self, host: impl Host, wave: &mut Wave, bus: &Bus<'_>) -> Option<Pattern> {
        let (shared, addresses) = (&self.shared, &wave[self.shared.address]);
        let (starts, step) = (Pattern::starts(addresses), addresses[1].wrapping_sub(addresses[0]));
        let pattern = Pattern { starts, step };
        if wave.exec() != u64::MAX || pattern.low_bits() & (!shared.alignment | 3) != 0 {
            return None;
        }
        let mut words = bus.lds;
        if shared.limit == Limit::LdsByM0 {
            words = words.before(shared.share(wave.m0()).size as usize / 4);
        }
        let span = |row: usize, width| words.cells(starts[row] as usize / 4, self.reach + width);
        let parts = self.parts.iter().take(self.count);
        if step == 4 && host.follows(addresses, starts, 4) {
            let spans = [span(0, ROW)?, span(1, ROW)?, span(2, ROW)?, span(3, ROW)?];
            for &(distance, register) in parts {
                for (span, values) in spans.iter().zip(wave[register].rows_mut()) {
                    let cells = span[distance..].first_chunk().expect("the span reaches so far");
                    match self.stores {
                        true => host.write_row(cells, values),
                        false => host.read_row(cells, values),
                    }
                }
            }
        } else if step == 0 && !self.stores && host.follows(addresses, starts, 0) {
            let spans = [span(0, 1)?, span(1, 1)?, span(2, 1)?, span(3, 1)?];
            for &(distance, register) in parts {
                for (span, values) in spans.iter().zip(wave[register].rows_mut()) {
                    *values = [span[distance].load(Relaxed); ROW];
                }
            }
        } else {
            return None;
        }
        Some(pattern)
    }

    #[inline(never)]
    fn record(&self, pattern: Pattern, bus: &mut Bus<'_>) -> Trapped {
        for (offset, transfer) in self.shared.transfers() {
            bus.record(|| Touch::even(Space::Lds, 0, pattern.plus(offset), transfer));
        }
        Ok(())
    }
}

impl Access for Dwords {
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        run(self, wave, bus)
    }
}

per_host! {
    fn run<host>(dwords: &Dwords, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        match dwords.try_run(host, wave, bus) {
            None => dwords.shared.run(wave, bus),
            Some(pattern) if bus.events.is_some() => dwords.record(pattern, bus),
            Some(_) => Ok(()),
        }
    }
}
