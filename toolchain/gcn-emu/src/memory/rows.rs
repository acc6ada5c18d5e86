//! The quick way through memory, for a full wave whose addresses are evenly spaced.

use super::host::{Rows, lanewise};
use super::transfer::{self, Operation, Transfer};
use super::words::{ROW, Words, low_bytes};
use crate::wave::{LANES, Lanes, Wave};

/// The rows of a wave.
pub(crate) const ROWS: usize = LANES / ROW;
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

    #[inline(always)]
    pub(super) fn of(host: impl Rows, lanes: &Lanes) -> Option<Pattern> {
        let step = lanes[1].wrapping_sub(lanes[0]);
        let starts = [lanes[0], lanes[ROW], lanes[2 * ROW], lanes[3 * ROW]];
        // The common steps are constants in their own copies of the test.
        let (step, follows) = match step {
            4 => (4, host.follows(lanes, starts, 4)),
            0 => (0, host.follows(lanes, starts, 0)),
            _ => (step, step <= LONGEST_STEP && host.follows(lanes, starts, step)),
        };
        follows.then_some(Pattern { starts, step })
    }

    /// Loads a dword for each lane from its aligned offset plus `distance`. It returns false, and
    /// may have loaded some, if one lies outside or the step is not 0 or 4.
    #[inline(always)]
    pub(super) fn load(
        &self,
        host: impl Rows,
        words: Words<'_>,
        distance: u32,
        into: &mut Lanes,
    ) -> bool {
        let into = rows_mut(into);
        if self.step == 4 {
            for (row, values) in into.iter_mut().enumerate() {
                let Some(cells) = words.row(self.starts[row].wrapping_add(distance) as usize / 4)
                else {
                    return false;
                };
                host.read_row(cells, values);
            }
        } else if self.step == 0 {
            for (row, values) in into.iter_mut().enumerate() {
                let Some(value) = words.get(self.starts[row].wrapping_add(distance) as usize / 4)
                else {
                    return false;
                };
                *values = [value; ROW];
            }
        }
        self.step & !4 == 0
    }

    #[inline(always)]
    pub(crate) fn at(&self, lane: usize) -> u32 {
        self.starts[lane / ROW % ROWS].wrapping_add((lane % ROW) as u32 * self.step)
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> Lanes {
        lanewise(|lane| self.at(lane))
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

#[inline(always)]
fn rows(lanes: &Lanes) -> &[[u32; ROW]; ROWS] {
    bytemuck::cast_ref(lanes)
}

#[inline(always)]
fn rows_mut(lanes: &mut Lanes) -> &mut [[u32; ROW]; ROWS] {
    bytemuck::cast_mut(lanes)
}

/// Carries out a transfer in all lanes, at offsets that are known to fit.
#[inline(always)]
pub(super) fn run(
    host: impl Rows,
    transfer: &Transfer,
    words: Words<'_>,
    pattern: &Pattern,
    wave: &mut Wave,
) {
    let dwords = transfer.bytes == 4 && pattern.low_bits().is_multiple_of(4);
    match transfer.operation {
        Operation::Load { into, .. } if dwords && pattern.load(host, words, 0, &mut wave[into]) => {
        }
        Operation::Store { from, .. } if dwords && pattern.step == 4 => {
            for (row, values) in rows(&wave[from]).iter().enumerate() {
                host.write_row(
                    words.row(pattern.starts[row] as usize / 4).expect("it fits"),
                    values,
                );
            }
        }
        _ => run_other(transfer, words, pattern, wave),
    }
}

super::per_host! {
    fn run_other<host>(transfer: &Transfer, words: Words<'_>, pattern: &Pattern, wave: &mut Wave) {
        let (bytes, step) = (transfer.size(), pattern.step as usize);
        let rows_aligned = Pattern { step: 0, ..*pattern }.low_bits().is_multiple_of(4);
        let aligned = rows_aligned && step % 4 == 0 && bytes >= 4;
        let starts = pattern.starts.into_iter().map(|start| start as usize / 4).enumerate();
        match transfer.operation {
            Operation::Load { into, .. } if aligned => {
                for dword in 0..bytes / 4 {
                    let values = rows_mut(&mut wave[into.plus(dword)]);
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
                    for (index, parts) in (first..).zip(rows(&wave[from])[row].chunks(4 / bytes)) {
                        words.set_dword(index, parts.iter().rev().fold(0, join));
                    }
                }
            }
            _ => transfer::run(host, transfer, words, &pattern.lanes(), u64::MAX, wave),
        }
    }
}
