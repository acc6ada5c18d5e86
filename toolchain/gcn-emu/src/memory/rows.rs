//! The quick way through memory, for a full wave whose addresses are evenly spaced.

use super::transfer::{self, Operation, Transfer};
use super::words::{Words, low_bytes};
use crate::host::{Host, per_host};
use crate::wave::{Lanes, ROW, ROWS, Wave};

/// The widest spacing of a pattern, so that a row's span fits a dword.
const LONGEST_STEP: u32 = 1 << 24;

/// Offsets that grow by the same step in every row of lanes. Rows may start anywhere, since a
/// workgroup is often a row wide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pattern {
    pub(crate) starts: [u32; ROWS],
    pub(crate) step: u32,
}

impl Pattern {
    pub(super) const ZERO: Pattern = Pattern { starts: [0; ROWS], step: 0 };
    /// Consecutive dwords.
    pub(super) const RUN: Pattern = Pattern { starts: [0, 64, 128, 192], step: 4 };

    /// The first lane of each row.
    #[inline(always)]
    pub(super) fn starts(lanes: &Lanes) -> [u32; ROWS] {
        [lanes[0], lanes[ROW], lanes[2 * ROW], lanes[3 * ROW]]
    }

    #[inline(always)]
    pub(super) fn of(host: impl Host, lanes: &Lanes) -> Option<Pattern> {
        let step = lanes[1].wrapping_sub(lanes[0]);
        let starts = Pattern::starts(lanes);
        // The common steps are constants in their own copies of the test.
        let (step, follows) = match step {
            4 => (4, host.follows(lanes, starts, 4)),
            0 => (0, host.follows(lanes, starts, 0)),
            _ => (step, step <= LONGEST_STEP && host.follows(lanes, starts, step)),
        };
        follows.then_some(Pattern { starts, step })
    }

    /// Loads a dword for each lane from its aligned offset, which fits. It returns false unless the
    /// step is 0 or 4.
    #[inline(always)]
    fn load(&self, host: impl Host, words: Words<'_>, into: &mut Lanes) -> bool {
        for (start, values) in self.starts.into_iter().zip(into.rows_mut()) {
            match self.step {
                4 => host.read_row(words.row(start as usize / 4), values),
                0 => *values = [words.dword(start as usize / 4); ROW],
                _ => return false,
            }
        }
        true
    }

    #[inline(always)]
    pub(crate) fn at(&self, lane: usize) -> u32 {
        self.starts[lane / ROW % ROWS].wrapping_add((lane % ROW) as u32 * self.step)
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> Lanes {
        Lanes::from_fn(|lane| self.at(lane))
    }

    #[inline(always)]
    pub(super) fn plus(self, offset: u32) -> Pattern {
        let [a, b, c, d] = self.starts;
        let starts = [
            a.wrapping_add(offset),
            b.wrapping_add(offset),
            c.wrapping_add(offset),
            d.wrapping_add(offset),
        ];
        Pattern { starts, ..self }
    }

    #[inline(always)]
    pub(super) fn lowest(&self) -> u32 {
        let [a, b, c, d] = self.starts;
        a.min(b).min(c.min(d))
    }

    /// The highest offset, were none to wrap around.
    #[inline(always)]
    pub(crate) fn highest(&self) -> u64 {
        let [a, b, c, d] = self.starts;
        u64::from(a.max(b).max(c.max(d))) + u64::from(self.step) * (ROW as u64 - 1)
    }

    /// Has every low bit that some offset has.
    #[inline(always)]
    pub(super) fn low_bits(&self) -> u32 {
        let [a, b, c, d] = self.starts;
        a | b | c | d | self.step
    }
}

/// Carries out a transfer in all lanes, at offsets that are known to fit.
#[inline(always)]
pub(super) fn run(
    host: impl Host,
    transfer: &Transfer,
    words: Words<'_>,
    pattern: &Pattern,
    wave: &mut Wave,
) {
    let dwords = transfer.bytes == 4 && pattern.low_bits().is_multiple_of(4);
    match transfer.operation {
        Operation::Load { into, .. } if dwords && pattern.load(host, words, &mut wave[into]) => {}
        Operation::Store { from, .. } if dwords && pattern.step == 4 => {
            for (row, values) in wave[from].rows().iter().enumerate() {
                host.write_row(words.row(pattern.starts[row] as usize / 4), values);
            }
        }
        _ => run_other(transfer, words, pattern, wave),
    }
}

/// Loads or stores a row's consecutive records of `N` dwords at once, and sorts their dwords in
/// the host's registers. It returns false for an atomic operation.
#[inline(always)]
fn records<const N: usize>(
    host: impl Host,
    transfer: &Transfer,
    words: Words<'_>,
    pattern: &Pattern,
    wave: &mut Wave,
) -> bool {
    for (row, start) in pattern.starts.into_iter().enumerate() {
        let cells = |part: usize| words.row(start as usize / 4 + part * ROW);
        let (mut stored, mut sorted) = ([[0; ROW]; N], [[0; ROW]; N]);
        match transfer.operation {
            Operation::Load { into, .. } => {
                for (part, values) in stored.iter_mut().enumerate() {
                    host.read_row(cells(part), values);
                }
                for (lane, record) in stored.as_flattened().as_chunks::<N>().0.iter().enumerate() {
                    for dword in 0..N {
                        sorted[dword][lane] = record[dword];
                    }
                }
                for dword in 0..N {
                    wave[into.plus(dword)].rows_mut()[row] = sorted[dword];
                }
            }
            Operation::Store { from, .. } => {
                for dword in 0..N {
                    sorted[dword] = wave[from.plus(dword)].rows()[row];
                }
                for (lane, record) in
                    stored.as_flattened_mut().as_chunks_mut::<N>().0.iter_mut().enumerate()
                {
                    for dword in 0..N {
                        record[dword] = sorted[dword][lane];
                    }
                }
                for (part, values) in stored.iter().enumerate() {
                    host.write_row(cells(part), values);
                }
            }
            Operation::Atomic { .. } => return false,
        }
    }
    true
}

per_host! {
    fn run_other<host>(transfer: &Transfer, words: Words<'_>, pattern: &Pattern, wave: &mut Wave) {
        let (bytes, step) = (transfer.size(), pattern.step as usize);
        let rows_aligned = Pattern { step: 0, ..*pattern }.low_bits().is_multiple_of(4);
        let aligned = rows_aligned && step % 4 == 0 && bytes >= 4;
        let starts = pattern.starts.into_iter().map(|start| start as usize / 4).enumerate();
        match transfer.operation {
            _ if aligned && (step, bytes) == (8, 8) && records::<2>(host, transfer, words, pattern, wave) => {}
            _ if aligned && (step, bytes) == (16, 16) && records::<4>(host, transfer, words, pattern, wave) => {}
            Operation::Load { into, .. } if aligned => {
                for dword in 0..bytes / 4 {
                    let values = wave[into.plus(dword)].rows_mut();
                    for (row, first) in starts.clone() {
                        let words = words.from(first + dword);
                        match step {
                            0 => values[row] = [words.dword(0); ROW],
                            _ => (0..ROW).for_each(|lane| values[row][lane] = words.dword(lane * step / 4)),
                        }
                    }
                }
            }
            // Narrow values are joined into dwords, which need no locked update.
            Operation::Store { from, shift } if rows_aligned && bytes < 4 && step == bytes => {
                for (row, first) in starts {
                    let join = |dword: u32, part: &u32| dword << (8 * bytes) | part >> shift & low_bytes(bytes);
                    for (index, parts) in (first..).zip(wave[from].rows()[row].chunks(4 / bytes)) {
                        words.set_dword(index, parts.iter().rev().fold(0, join));
                    }
                }
            }
            _ => transfer::run(host, transfer, words, &pattern.lanes(), u64::MAX, wave),
        }
    }
}
