//! The contents of the cases' buffers.

use std::cell::RefCell;
use std::ops::Range;

use conformance_tools::{Argument, Random};

/// Seeded buffers. Each call gives other contents.
pub struct Inputs(RefCell<Random>);

impl Default for Inputs {
    fn default() -> Self {
        Self(RefCell::new(Random::new(0x6763_6e00)))
    }
}

impl Inputs {
    fn buffer<T: bytemuck::Pod>(&self, count: usize, next: impl Fn(&mut Random) -> T) -> Argument {
        let random = &mut self.0.borrow_mut();
        Argument::buffer(&(0..count).map(|_| next(random)).collect::<Vec<_>>())
    }

    /// So many random bytes, with one dword in eight at an edge of the integer ranges.
    pub fn bits(&self, bytes: usize) -> Argument {
        const EDGES: [u32; 6] = [0, 1, u32::MAX, 1 << 31, u32::MAX >> 1, 0x8000_7fff];
        self.buffer(bytes.div_ceil(4), |r| if r.one_in(8) { *r.pick(&EDGES) } else { r.u32() })
    }

    /// Signed bytes that every type of matrix element holds exactly.
    pub fn small_integers(&self, count: usize) -> Argument {
        self.buffer(count, |random| random.below(15) as i8 - 7)
    }

    /// So many halves, evenly spread.
    pub fn halves(&self, count: usize, range: Range<f64>) -> Argument {
        self.buffer(count, |random| half::f16::from_f64(random.float(range.clone())).to_bits())
    }

    /// So many floats, evenly spread.
    pub fn floats(&self, count: usize, range: Range<f64>) -> Argument {
        self.buffer(count, |random| random.float(range.clone()) as f32)
    }

    /// So many doubles, evenly spread.
    pub fn doubles(&self, count: usize, range: Range<f64>) -> Argument {
        self.buffer(count, |random| random.float(range.clone()))
    }

    /// Floats of many magnitudes, ties, zeros, infinities and NaN. None is so small that a product
    /// or quotient is denormal, because clang flushes those on gfx7 and gfx8.
    pub fn awkward_floats(&self, count: usize) -> Argument {
        self.buffer(count, |random| awkward(random, 50.0) as f32)
    }

    /// The same for doubles, over the whole range and with denormals.
    pub fn awkward_doubles(&self, count: usize) -> Argument {
        self.buffer(count, |random| awkward(random, 1060.0))
    }
}

fn awkward(random: &mut Random, largest_exponent: f64) -> f64 {
    const SPECIAL: [f64; 7] = [0.0, 0.5, 1.0, 1.5, 2.5, f64::INFINITY, f64::NAN];
    let magnitude = match random.below(4) {
        0 => *random.pick(&SPECIAL),
        1 => random.float(0.0..100.0),
        _ => {
            // In two steps, since a denormal's exponent is out of a single power's reach.
            let half_scale =
                2f64.powi(random.float(-largest_exponent..largest_exponent) as i32 / 2);
            random.float(1.0..2.0) * half_scale * half_scale
        }
    };
    if random.one_in(2) { -magnitude } else { magnitude }
}

/// A buffer for results, filled so that a store left out shows.
pub fn out(bytes: usize) -> Argument {
    Argument::Buffer(vec![0x5a; bytes])
}
