//! One lane of a float operation: its sources, and the ways to make its result.

use gcn_isa::Target;

use crate::float::{Format, Rounding, Unrounded};
use crate::mode::Mode;

#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub(super) target: Target,
    pub(super) mode: Mode,
    /// The format of the sources that are floats, and how many of the first are.
    pub(super) input: Format,
    pub(super) floats: usize,
    pub(super) output: Format,
    /// Floats are cut to their width, and flushed if the mode says so.
    pub(super) bits: [u64; 3],
    pub(super) vcc: bool,
}

impl Lane {
    #[inline]
    pub(super) fn value(&self, source: usize) -> f64 {
        self.input.value(self.bits[source])
    }

    #[inline]
    pub(super) fn values(&self) -> [f64; 3] {
        [self.value(0), self.value(1), self.value(2)]
    }

    pub(super) fn rounding(&self) -> Rounding {
        self.mode.rounding(self.output)
    }

    /// The first source that is NaN, made quiet, or else the NaN of an invalid operation.
    pub(super) fn nan(&self) -> u64 {
        match self.bits[..self.floats].iter().find(|&&bits| self.input.is_nan(bits)) {
            Some(&bits) => self.input.convert_nan(bits, self.output),
            None => self.output.default_nan(),
        }
    }

    /// The result for a value that needs no more bits than a double has.
    pub(super) fn result(&self, value: f64) -> u64 {
        if value.is_nan() {
            self.nan()
        } else if value.is_infinite() {
            self.output.round(value, Rounding::Nearest)
        } else {
            self.finite(self.output.round(value, self.rounding()))
        }
    }

    pub(super) fn rounded(&self, value: Unrounded) -> u64 {
        self.finite(value.round(self.output, self.rounding()))
    }

    /// Applies the mode to what a finite value was rounded to.
    pub(super) fn finite(&self, bits: u64) -> u64 {
        let format = self.output;
        let overflowed = format.magnitude(bits) == format.infinity();
        self.flushed(
            bits - u64::from(overflowed && format == Format::HALF && self.mode.saturates()),
        )
    }

    pub(super) fn flushed(&self, bits: u64) -> u64 {
        if self.mode.flushes_results(self.output) { self.output.flush(bits) } else { bits }
    }

    /// `(a * b + c) * 2^scale`, rounded once.
    pub(super) fn fused(&self, [a, b, c]: [f64; 3], scale: i32) -> u64 {
        match (a.is_finite() && b.is_finite(), c.is_finite()) {
            (true, true) => self.rounded(Unrounded::fused(a, b, c, self.rounding()).scaled(scale)),
            (true, false) => self.result(c),
            (false, _) => self.result(a * b + c),
        }
    }

    pub(super) fn sum(&self, a: f64, b: f64) -> u64 {
        self.fused([a, 1.0, b], 0)
    }

    pub(super) fn product(&self, a: f64, b: f64) -> u64 {
        let negative = a.is_sign_negative() != b.is_sign_negative();
        self.fused([a, b, if negative { -0.0 } else { 0.0 }], 0)
    }

    pub(super) fn scaled(&self, value: f64, exponent: i32) -> u64 {
        if value.is_finite() {
            self.rounded(Unrounded::from(value).scaled(exponent))
        } else {
            self.result(value)
        }
    }

    /// The lesser of two floats, or the greater, with -0 below +0.
    pub(super) fn extreme(&self, a: u64, b: u64, greater: bool) -> u64 {
        let format = self.input;
        match [a, b].into_iter().find(|&bits| format.is_signalling(bits)) {
            Some(signalling) if self.mode.is_ieee() => signalling | format.quiet(),
            _ if format.is_nan(a) => self.flushed(b),
            _ if format.is_nan(b) => self.flushed(a),
            _ if format.value(a).total_cmp(&format.value(b)).is_gt() == greater => self.flushed(a),
            _ => self.flushed(b),
        }
    }
}
