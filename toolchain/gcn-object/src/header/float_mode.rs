//! The floating-point mode in which a wave starts.

/// How results are rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest, ties to even.
    #[default]
    NearestEven,
    /// Towards positive infinity.
    Up,
    /// Towards negative infinity.
    Down,
    /// Towards zero.
    Zero,
}

/// Where denormals become zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Denormals {
    /// In sources and results.
    #[default]
    Flush,
    /// In results only.
    FlushResults,
    /// In sources only.
    FlushSources,
    /// Nowhere.
    Keep,
}

/// The fields of the MODE register that a header sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode {
    /// For `f32`.
    pub rounding_32: Rounding,
    /// For `f16` and `f64`.
    pub rounding_16_64: Rounding,
    /// For `f32`.
    pub denormals_32: Denormals,
    /// For `f16` and `f64`.
    pub denormals_16_64: Denormals,
    /// `clamp` turns NaN into zero.
    pub dx10_clamp: bool,
    /// Signalling NaNs are quieted, and output modifiers are ignored.
    pub ieee: bool,
    /// An `f16` result that overflows becomes the largest finite value (gfx9).
    pub fp16_overflow: bool,
}

impl FloatMode {
    /// The defaults of `.amdhsa_kernel`.
    pub const LLVM: Self = Self::from_register(0x3c0);

    /// The mode that a value of the MODE register selects.
    pub(crate) const fn from_register(bits: u32) -> Self {
        use {Denormals::*, Rounding::*};
        let (roundings, denormals) =
            ([NearestEven, Up, Down, Zero], [Flush, FlushResults, FlushSources, Keep]);
        Self {
            rounding_32: roundings[bits as usize & 3],
            rounding_16_64: roundings[bits as usize >> 2 & 3],
            denormals_32: denormals[bits as usize >> 4 & 3],
            denormals_16_64: denormals[bits as usize >> 6 & 3],
            dx10_clamp: bits >> 8 & 1 != 0,
            ieee: bits >> 9 & 1 != 0,
            fp16_overflow: bits >> 23 & 1 != 0,
        }
    }

    /// The value of the MODE register.
    pub const fn register(self) -> u32 {
        self.rounding_32 as u32
            | (self.rounding_16_64 as u32) << 2
            | (self.denormals_32 as u32) << 4
            | (self.denormals_16_64 as u32) << 6
            | (self.dx10_clamp as u32) << 8
            | (self.ieee as u32) << 9
            | (self.fp16_overflow as u32) << 23
    }
}
