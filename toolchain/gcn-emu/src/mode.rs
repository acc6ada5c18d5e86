//! The fields of the MODE register.

use crate::float::{Format, Rounding};

/// A value of MODE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mode(pub(crate) u32);

impl Mode {
    const ROUND: u32 = 0;
    const DENORM: u32 = 4;
    const DX10_CLAMP: u32 = 1 << 8;
    const IEEE: u32 = 1 << 9;
    const FP16_OVFL: u32 = 1 << 23;
    pub(crate) const GPR_IDX_EN: u32 = 1 << 27;
    pub(crate) const VSKIP: u32 = 1 << 28;
    const CSP: u32 = 29;

    /// Floats have the first two bits of a field. Doubles and halves share the other two.
    fn shift(field: u32, format: Format) -> u32 {
        if format == Format::SINGLE { field } else { field + 2 }
    }

    fn get(self, field: u32, format: Format) -> u32 {
        self.0 >> Self::shift(field, format) & 3
    }

    pub(crate) fn rounding(self, format: Format) -> Rounding {
        [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::Zero]
            [self.get(Self::ROUND, format) as usize]
    }

    pub(crate) fn flushes_sources(self, format: Format) -> bool {
        self.get(Self::DENORM, format) & 1 == 0
    }

    pub(crate) fn flushes_results(self, format: Format) -> bool {
        self.get(Self::DENORM, format) & 2 == 0
    }

    /// The mode as an instruction sees it that never has denormals.
    pub(crate) fn flushing(self, format: Format) -> Mode {
        Mode(self.0 & !(3 << Self::shift(Self::DENORM, format)))
    }

    /// The mode as an instruction sees it that never flushes denormals.
    pub(crate) fn keeping_denormals(self) -> Mode {
        Mode(self.0 | 0xf << Self::DENORM)
    }

    /// The mode as gfx6 and gfx7 see it when they convert halves, which have no mode there.
    pub(crate) fn before_halves(self) -> Mode {
        let rounding =
            self.get(Self::ROUND, Format::SINGLE) << Self::shift(Self::ROUND, Format::HALF);
        Mode(
            self.0 & !(3 << Self::shift(Self::ROUND, Format::HALF))
                | rounding
                | 3 << Self::shift(Self::DENORM, Format::HALF),
        )
    }

    /// The mode as an instruction sees it that always rounds to nearest.
    pub(crate) fn rounding_to_nearest(self) -> Mode {
        Mode(self.0 & !(0xf << Self::ROUND))
    }

    /// The mode on a target that lacks FP16_OVFL.
    pub(crate) fn without_saturation(self) -> Mode {
        Mode(self.0 & !Self::FP16_OVFL)
    }

    /// Whether `clamp` turns NaN into 0.
    pub(crate) fn clamps_nan(self) -> bool {
        self.0 & Self::DX10_CLAMP != 0
    }

    /// Whether signalling NaNs get through `min` and `max`. It also turns `mul:` and `div:` off.
    pub(crate) fn is_ieee(self) -> bool {
        self.0 & Self::IEEE != 0
    }

    /// Whether a half or an 8-bit float that overflows becomes the largest finite one.
    pub(crate) fn saturates(self) -> bool {
        self.0 & Self::FP16_OVFL != 0
    }

    /// Whether M0 is an index for VGPRs.
    #[inline(always)]
    pub(crate) fn indexes_gprs(self) -> bool {
        self.0 & Self::GPR_IDX_EN != 0
    }

    /// Whether vector instructions do nothing.
    pub(crate) fn skips_vectors(self) -> bool {
        self.0 & Self::VSKIP != 0
    }

    /// How many entries the stack of `s_cbranch_i_fork` has.
    pub(crate) fn fork_depth(self) -> u32 {
        self.0 >> Self::CSP
    }

    /// The depth wraps at 8.
    #[inline(always)]
    pub(crate) fn at_fork_depth(self, depth: u32) -> Mode {
        Mode(self.0 & !(7 << Self::CSP) | depth << Self::CSP)
    }
}
