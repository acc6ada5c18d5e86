//! Rust's primitive types, as constants, casts and LDS arrays name them.

use std::fmt;

/// A number type, or `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scalar {
    pub(super) family: Family,
    pub(super) bits: u32,
    /// Tells `usize` from `u64`.
    is_size: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Unsigned,
    Signed,
    Float,
    Bool,
}

const fn scalar(family: Family, bits: u32) -> Scalar {
    Scalar { family, bits, is_size: false }
}

const ALL: &[(&str, Scalar)] = &[
    ("u8", Scalar::U8),
    ("u16", scalar(Family::Unsigned, 16)),
    ("u32", Scalar::U32),
    ("u64", Scalar::U64),
    ("usize", Scalar::USIZE),
    ("i8", scalar(Family::Signed, 8)),
    ("i16", scalar(Family::Signed, 16)),
    ("i32", scalar(Family::Signed, 32)),
    ("i64", scalar(Family::Signed, 64)),
    ("i128", scalar(Family::Signed, 128)),
    ("isize", Scalar { is_size: true, ..scalar(Family::Signed, 64) }),
    ("f16", scalar(Family::Float, 16)),
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
    ("bool", scalar(Family::Bool, 8)),
];

impl Scalar {
    pub(super) const U8: Scalar = scalar(Family::Unsigned, 8);
    pub(super) const U32: Scalar = scalar(Family::Unsigned, 32);
    pub(super) const U64: Scalar = scalar(Family::Unsigned, 64);
    pub(super) const USIZE: Scalar = Scalar { is_size: true, ..Scalar::U64 };
    pub(super) const F32: Scalar = scalar(Family::Float, 32);
    pub(super) const F64: Scalar = scalar(Family::Float, 64);

    pub(super) fn named(name: &str) -> Option<Scalar> {
        ALL.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    /// Rust's name for the type.
    pub(super) fn name(self) -> &'static str {
        ALL.iter().find(|row| row.1 == self).map_or("", |row| row.0)
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self.family, Family::Unsigned | Family::Signed)
    }

    /// The values of an integer type.
    pub(super) fn range(self) -> std::ops::RangeInclusive<i128> {
        match self.family {
            Family::Signed => i128::MIN >> (128 - self.bits)..=i128::MAX >> (128 - self.bits),
            _ => 0..=(1 << self.bits) - 1,
        }
    }

    /// What `value as Self` gives for an integer type.
    pub(super) fn wrap(self, value: i128) -> i128 {
        match self.family {
            Family::Signed => value << (128 - self.bits) >> (128 - self.bits),
            _ => value & self.range().end(),
        }
    }

    /// The nearest value of a float type.
    pub(super) fn round(self, value: f64) -> f64 {
        if self.bits == 32 { f64::from(value as f32) } else { value }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
