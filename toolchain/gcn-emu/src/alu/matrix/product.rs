//! Adds the product of two widened matrices to an accumulator.
//!
//! Sixteen lanes of a result register share their row, unless the blocks are 4 by 4. So they take
//! one element of A, and sixteen neighbouring lanes of B.

use crate::alu::{Level, Op};
use crate::float::{Format, flush};
use crate::host::kernel;
use crate::wave::{LANES, Lanes, ROW, ROWS, Vreg, Wave};

/// What the accumulator holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sum {
    Float,
    FlushedFloat,
    /// The products of bytes add up exactly in a float, and are then converted.
    Integer,
}

/// Two bits for each element of a sparse A, from bit `shift` on: its place among four along K.
#[derive(Clone, Copy)]
pub(super) struct Indices {
    pub(super) register: Vreg,
    pub(super) shift: u32,
}

/// A product of `blocks` pairs of matrices with `size` rows, and `items` elements in each lane of A.
pub(super) struct Floats {
    pub(super) a: Vreg,
    pub(super) b: Vreg,
    pub(super) d: Vreg,
    pub(super) indices: Option<Indices>,
    pub(super) size: usize,
    pub(super) blocks: usize,
    pub(super) items: usize,
    pub(super) registers: usize,
    pub(super) sum: Sum,
    pub(super) saturates: bool,
}

/// Sixteen lanes of four consecutive result registers, which are four consecutive rows.
type Tile = [[f32; ROW]; 4];

#[inline(always)]
fn row_of(lanes: &Lanes, first: usize) -> &[f32; ROW] {
    &bytemuck::cast_ref::<_, [[f32; ROW]; ROWS]>(lanes)[first % LANES / ROW]
}

#[inline(always)]
fn quad_of(lanes: &Lanes, first: usize) -> &[u32; 4] {
    &lanes.as_chunks().0[first % LANES / 4]
}

#[inline(always)]
fn add_products(sums: &mut [f32; ROW], a: impl Fn(usize) -> f32, b: &[f32; ROW]) {
    for lane in 0..ROW {
        sums[lane] = a(lane).mul_add(b[lane], sums[lane]);
    }
}

impl Floats {
    pub(super) fn compile(self, level: Level) -> Op {
        let kernel = kernel!(level, |_, product: Floats, wave| product.run(wave));
        Op::from_fn(move |wave| kernel.run(&self, wave))
    }

    #[inline(always)]
    fn run(&self, wave: &mut Wave) {
        for first in (0..self.registers * LANES / 4).step_by(ROW) {
            let (d, lane) = (self.d.plus(first / LANES * 4), first % LANES);
            let mut tile = [[0.0; ROW]; 4];
            for (row, sums) in tile.iter_mut().enumerate() {
                match self.sum {
                    Sum::Float => *sums = *row_of(&wave[d.plus(row)], lane),
                    Sum::FlushedFloat => *sums = row_of(&wave[d.plus(row)], lane).map(flush),
                    Sum::Integer => {}
                }
            }
            if self.size == 4 {
                self.add_small_blocks(&mut tile, lane, wave);
            } else {
                self.add_rows(&mut tile, first, wave);
            }
            for (row, sums) in tile.iter().enumerate() {
                self.store(sums, &mut wave[d.plus(row)][lane..lane + ROW]);
            }
        }
    }

    /// `first` counts lanes on from one group of four result registers to the next.
    #[inline(always)]
    fn add_rows(&self, tile: &mut Tile, first: usize, wave: &Wave) {
        let rows = (first >> self.size.trailing_zeros()) * 4;
        let columns = (rows & !(self.size - 1)) + (first & (self.size - 1));
        for along_k in (0..LANES).step_by(self.size * self.blocks) {
            for item in 0..self.items {
                let a = quad_of(&wave[self.a.plus(item)], along_k + rows);
                let b = |item| row_of(&wave[self.b.plus(item)], along_k + columns);
                let Some(Indices { register, shift }) = self.indices else {
                    for row in 0..4 {
                        add_products(&mut tile[row], |_| f32::from_bits(a[row]), b(item));
                    }
                    continue;
                };
                let indices = quad_of(&wave[register], along_k + rows);
                for row in 0..4 {
                    let place = indices[row].wrapping_shr(shift + 2 * item as u32) & 3;
                    add_products(
                        &mut tile[row],
                        |_| f32::from_bits(a[row]),
                        b(item / 2 * 4 + place as usize),
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn add_small_blocks(&self, tile: &mut Tile, first: usize, wave: &Wave) {
        for item in 0..self.items {
            let [a, b] = [self.a, self.b].map(|source| row_of(&wave[source.plus(item)], first));
            for (row, sums) in tile.iter_mut().enumerate() {
                add_products(sums, |lane| a[lane & !3 | row], b);
            }
        }
    }

    #[inline(always)]
    fn store(&self, sums: &[f32; ROW], into: &mut [u32]) {
        /// Adding this leaves a small whole float in the low bits.
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        if self.sum == Sum::Float && !self.saturates {
            for (into, sum) in into.iter_mut().zip(sums) {
                *into =
                    if sum.is_nan() { Format::SINGLE.default_nan() as u32 } else { sum.to_bits() };
            }
            return;
        }
        let limit = if self.saturates { f32::MAX } else { f32::INFINITY };
        let least = if self.sum == Sum::FlushedFloat { f32::MIN_POSITIVE } else { 0.0 };
        for (into, &sum) in into.iter_mut().zip(sums) {
            *into = if self.sum == Sum::Integer {
                let (old, sum) = (
                    *into as i32,
                    (sum + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32,
                );
                (if self.saturates { old.saturating_add(sum) } else { old.wrapping_add(sum) })
                    as u32
            } else if sum.is_nan() {
                Format::SINGLE.default_nan() as u32
            } else {
                let magnitude = if sum.abs() < least { 0.0 } else { sum.abs() };
                (if magnitude > limit { limit } else { magnitude }).copysign(sum).to_bits()
            };
        }
    }
}

/// A product of doubles: one of 16 rows, or four of 4. Each run of lanes holds one step along K.
pub(super) struct Doubles {
    pub(super) a: Vreg,
    pub(super) b: Vreg,
    pub(super) d: Vreg,
    pub(super) size: usize,
    /// Which of A, B and C are negated.
    pub(super) negated: [bool; 3],
}

impl Doubles {
    pub(super) fn compile(self, level: Level) -> Op {
        let kernel = kernel!(level, |_, product: Doubles, wave| product.run(wave));
        Op::from_fn(move |wave| kernel.run(&self, wave))
    }

    #[inline(always)]
    fn run(&self, wave: &mut Wave) {
        let (a, b) =
            (doubles(wave, self.a, self.negated[0]), doubles(wave, self.b, self.negated[1]));
        let block = if self.size == 4 { !3 } else { 0 };
        for element in 0..self.size / 4 {
            let d = self.d.plus(2 * element);
            let mut sums = doubles(wave, d, self.negated[2]);
            for along_k in (0..LANES).step_by(ROW) {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    let row = ((lane % ROW) & block) + 4 * element + lane / ROW;
                    *sum = a[(along_k + row) % LANES].mul_add(b[along_k + lane % ROW], *sum);
                }
            }
            let bits = sums
                .map(|sum| if sum.is_nan() { Format::DOUBLE.default_nan() } else { sum.to_bits() });
            wave[d] = Lanes(bits.map(|bits| bits as u32));
            wave[d.plus(1)] = Lanes(bits.map(|bits| (bits >> 32) as u32));
        }
    }
}

#[inline(always)]
fn doubles(wave: &Wave, low: Vreg, negated: bool) -> [f64; LANES] {
    let (low, high) = (&wave[low], &wave[low.plus(1)]);
    std::array::from_fn(|lane| {
        f64::from_bits(
            (u64::from(low[lane]) | u64::from(high[lane]) << 32) ^ u64::from(negated) << 63,
        )
    })
}
