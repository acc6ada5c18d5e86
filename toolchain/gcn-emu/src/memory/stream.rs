//! The commonest access to global memory of all: 64 consecutive dwords.

use super::rows::Pattern;
use super::{Bus, Hint, Operation, Space, Touch, Transfer};
use crate::host::Host;
use crate::wave::{LANES, Lanes, ROW, ROWS, Vreg, Wave};

/// How far ahead of a load, in dwords, the waves to come are expected to read.
const AHEAD: usize = 512;

/// What a transfer does that needs nothing but its dwords.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Load(Vreg),
    Store(Vreg),
    /// An addition that may go to [`Sums`](super::Sums).
    Sum(Vreg),
}

impl Stream {
    pub(super) fn of(transfer: &Transfer) -> Option<Stream> {
        match transfer.operation {
            Operation::Atomic { .. } => transfer.deferred_amounts().map(Stream::Sum),
            _ if transfer.bytes != 4 || transfer.coherent => None,
            Operation::Load { into, .. } => Some(Stream::Load(into)),
            Operation::Store { from, .. } => Some(Stream::Store(from)),
        }
    }

    /// Whether the offsets are those of consecutive dwords, and do not wrap around.
    #[inline(always)]
    pub(super) fn is_run(host: impl Host, offsets: &Lanes) -> bool {
        let first = offsets[0];
        if u64::from(first) + 4 * (LANES as u64 - 1) != u64::from(offsets[LANES - 1]) {
            return false;
        }
        let firsts = Lanes::from_fn(|lane| offsets[lane].wrapping_sub(4 * lane as u32));
        host.follows(&firsts, [first; ROWS], 0)
    }

    /// Runs it from `address` on, if all of that lies in the hinted region.
    #[inline(always)]
    pub(super) fn run(
        self,
        host: impl Host,
        transfer: &Transfer,
        (hint, address): (&Hint, u64),
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Option<()> {
        let (region, at) = bus.map.try_hint(hint, address)?;
        if at % 4 != 0 || region.length - at < 4 * LANES {
            return None;
        }
        let rows = region.words.cells(at / 4, LANES)?.as_chunks::<ROW>().0;
        match self {
            Stream::Load(into) => {
                host.prefetch(region.words.host_address(at / 4 + AHEAD));
                for (cells, values) in rows.iter().zip(wave[into].rows_mut()) {
                    host.read_row(cells, values);
                }
            }
            _ if !region.writable => return None,
            Stream::Store(from) => {
                for (cells, values) in rows.iter().zip(wave[from].rows()) {
                    host.write_row(cells, values);
                }
            }
            Stream::Sum(_) if bus.events.is_some() => return None,
            Stream::Sum(amounts) => bus.sums.add_run(hint.region(), at / 4, &wave[amounts])?,
        }
        if bus.events.is_some() {
            record(transfer, hint, at, bus);
        }
        Some(())
    }
}

#[inline(never)]
fn record(&transfer: &Transfer, hint: &Hint, base: usize, bus: &mut Bus<'_>) {
    bus.record(|| Touch::even(Space::Global(hint.region()), base, Pattern::RUN, transfer));
}
