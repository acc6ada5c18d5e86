//! Operands in the form that kernels read with the fewest decisions.
//!
//! A source that is the same in all lanes is read from a spare register that holds it in every
//! lane. Those registers never hold anything else, so a look at one lane tells whether the value
//! is still there from last time. In a loop it mostly is.

use super::operands::{Operands, Source, ZERO};
use crate::wave::{LANES, Lanes, Sreg, Vreg, Wave};

/// A vector register, kept as its offset in bytes so that finding it takes no shift.
#[derive(Clone, Copy)]
pub(super) struct Offset(u32);

impl Offset {
    fn of(register: Vreg) -> Offset {
        Offset((register.index() * size_of::<Lanes>()) as u32)
    }

    #[inline(always)]
    pub(super) fn register(self) -> Vreg {
        Vreg::V0.plus(self.0 as usize / size_of::<Lanes>())
    }
}

/// The spare registers lie past all temporaries. The first two are for [`Ports::WRITE_MASK`] and its mask.
const SPARES: Vreg = Vreg::temporary(u8::MAX).plus(1);
const SPARES_PER_SOURCE: usize = 16;

/// One source.
#[derive(Clone, Copy)]
pub(super) struct Port {
    /// The value of a uniform source is this, or-ed with `register`.
    pub(super) constant: u64,
    register: Sreg,
    uniform: bool,
    pub(super) lanes: Offset,
}

impl Port {
    fn new(source: Source, index: usize) -> Port {
        let (register, constant) = match source {
            Source::Vector(register) => {
                return Port { constant: 0, register: ZERO, uniform: false, lanes: Offset::of(register) };
            }
            Source::Scalar(register) => (register, 0),
            Source::Constant([low, high]) => (ZERO, u64::from(low) | u64::from(high) << 32),
        };
        // One is left over for the high half of the last.
        let spare = (constant ^ u64::from(register.0)) % (SPARES_PER_SOURCE as u64 - 1);
        let lanes = Offset::of(SPARES.plus(2 + index * SPARES_PER_SOURCE + spare as usize));
        Port { constant, register, uniform: true, lanes }
    }

    /// The value of a uniform source of 4 or 8 bytes.
    #[inline(always)]
    pub(super) fn scalar<const BYTES: usize>(&self, wave: &Wave) -> u64 {
        match BYTES {
            8 => wave.pair(self.register) | self.constant,
            _ => (wave[self.register] | self.constant as u32).into(),
        }
    }

    /// Sees to it that `lanes` holds the source.
    #[inline(always)]
    pub(super) fn spread(&self, dwords: usize, wave: &mut Wave) {
        if !self.uniform {
            return;
        }
        for dword in 0..dwords {
            let value = wave[self.register.plus(dword)] | (self.constant >> (32 * dword)) as u32;
            let lanes = &mut wave[self.lanes.register().plus(dword)];
            if lanes[0] != value {
                lanes.0 = [value; LANES];
            }
        }
    }
}

/// What a kernel reads and writes. See [`Operands`].
#[derive(Clone, Copy)]
pub(super) struct Ports {
    pub(super) sources: [Port; 3],
    pub(super) vdst: Offset,
    pub(super) sdst: Sreg,
    enabled: Sreg,
    /// -1 if all lanes are written, else 0.
    forced: i8,
}

impl From<Operands> for Ports {
    fn from(operands: Operands) -> Ports {
        Ports {
            sources: std::array::from_fn(|index| Port::new(operands.sources[index], index)),
            vdst: Offset::of(operands.vdst),
            sdst: operands.sdst,
            enabled: operands.enabled.unwrap_or(ZERO),
            forced: -i8::from(operands.enabled.is_none()),
        }
    }
}

impl Ports {
    /// All ones in the lanes of the mask that was last given to [`Self::set_write_mask`].
    pub(super) const WRITE_MASK: Vreg = SPARES;

    #[inline(always)]
    pub(super) fn enabled_lanes(&self, wave: &Wave) -> u64 {
        wave.pair(self.enabled) | self.forced as u64
    }

    /// The mask that [`Self::WRITE_MASK`] stands for.
    #[inline(always)]
    pub(super) fn write_mask(wave: &Wave) -> u64 {
        let [low, high, ..] = wave[SPARES.plus(1)].0;
        u64::from(low) | u64::from(high) << 32
    }

    pub(super) fn set_write_mask(wave: &mut Wave, mask: u64) {
        wave[Self::WRITE_MASK] = super::simd::expand(mask);
        wave[SPARES.plus(1)][..2].copy_from_slice(&[mask as u32, (mask >> 32) as u32]);
    }
}
