//! Judging a kernel's results.

use crate::Case;

/// How closely a buffer must match the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// Byte for byte.
    Exact,
    /// Rows of floats, with the most units in the last place that each column may be off. A NaN
    /// matches any NaN, since OpenCL leaves its bits open.
    F32(&'static [u64]),
    /// The same for doubles.
    F64(&'static [u64]),
}

impl Accuracy {
    fn element_size(self) -> usize {
        if matches!(self, Self::F64(_)) { 8 } else { 4 }
    }

    fn accepts(self, index: usize, actual: u64, expected: u64) -> bool {
        let (bounds, sign, infinity) = match self {
            Self::Exact => return actual == expected,
            Self::F32(bounds) => (bounds, 1 << 31, f32::INFINITY.to_bits().into()),
            Self::F64(bounds) => (bounds, 1 << 63, f64::INFINITY.to_bits()),
        };
        match [actual, expected].map(|bits| bits & !sign > infinity) {
            [false, false] => actual.abs_diff(expected) <= bounds[index % bounds.len()],
            [actual_is_nan, expected_is_nan] => actual_is_nan == expected_is_nan,
        }
    }

    fn compare(self, actual: &[u8], expected: &[u8]) -> Result<(), String> {
        if actual == expected {
            return Ok(());
        }
        if actual.len() != expected.len() {
            return Err(format!("{} bytes instead of {}", actual.len(), expected.len()));
        }
        let size = self.element_size();
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let pairs = actual.chunks(size).map(bits).zip(expected.chunks(size).map(bits));
        let mut wrong = pairs.enumerate().filter(|&(index, (a, b))| !self.accepts(index, a, b));
        let Some((index, (actual, expected))) = wrong.next() else { return Ok(()) };
        let others = wrong.count();
        Err(format!("{size}-byte word {index} is {actual:#x}, not {expected:#x} ({others} more)"))
    }
}

impl Case {
    /// Compares the buffers after a launch with the reference's, and describes the first difference.
    pub fn compare(&self, actual: &[Vec<u8>], expected: &[Vec<u8>]) -> Result<(), String> {
        assert_eq!(actual.len(), expected.len(), "both sides have the launch's buffers");
        actual.iter().zip(expected).enumerate().try_for_each(|(index, (buffer, reference))| {
            let accuracy = if index + 1 == actual.len() { self.accuracy } else { Accuracy::Exact };
            accuracy.compare(buffer, reference).map_err(|fault| format!("buffer {index}: {fault}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Accuracy;

    fn accepts(accuracy: Accuracy, actual: [f32; 2], expected: [f32; 2]) -> bool {
        accuracy.compare(bytemuck::bytes_of(&actual), bytemuck::bytes_of(&expected)).is_ok()
    }

    #[test]
    fn each_column_has_its_own_bound() {
        let next = 1f32.next_up();
        assert!(accepts(Accuracy::F32(&[0, 1]), [1.0, next], [1.0, 1.0]));
        assert!(!accepts(Accuracy::F32(&[0, 1]), [next, 1.0], [1.0, 1.0]));
        assert!(!accepts(Accuracy::F32(&[0, 1]), [1.0, next.next_up()], [1.0, 1.0]));
    }

    #[test]
    fn nans_are_alike_but_zeros_are_not() {
        assert!(accepts(Accuracy::F32(&[0]), [f32::NAN, 0.0], [-f32::NAN, 0.0]));
        assert!(!accepts(Accuracy::Exact, [f32::NAN, 0.0], [-f32::NAN, 0.0]));
        assert!(!accepts(Accuracy::F32(&[9]), [f32::NAN, 0.0], [f32::INFINITY, 0.0]));
        assert!(!accepts(Accuracy::F32(&[9]), [1.0, -0.0], [1.0, 0.0]));
    }
}
