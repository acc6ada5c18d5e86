//! Operands in the form that kernels read with the fewest decisions.
//!
//! A source that is the same in all lanes is read from a spare register that holds it in every
//! lane. Those registers never hold anything else, so a look at one lane tells whether the value
//! is still there from last time. In a loop it mostly is.

use std::ops::{Index, IndexMut};

use super::operands::{Operands, Source};
use crate::host::unlikely;
use crate::wave::{LANES, Lanes, Sreg, Vreg, Wave};

/// A vector register, kept as its offset in bytes so that finding it takes no shift.
#[derive(Clone, Copy)]
pub(super) struct Offset(u32);

impl Offset {
    pub(super) const fn of(register: Vreg) -> Offset {
        Offset((register.index() * size_of::<Lanes>()) as u32)
    }

    /// The index into [`Wave::vectors`].
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize / size_of::<Lanes>() % Vreg::COUNT
    }

    /// The register `count` places on.
    #[inline(always)]
    pub(super) fn plus(self, count: usize) -> Offset {
        Offset(self.0.wrapping_add((count * size_of::<Lanes>()) as u32))
    }
}

impl Index<Offset> for Wave {
    type Output = Lanes;

    #[inline(always)]
    fn index(&self, offset: Offset) -> &Lanes {
        &self.vectors[offset.index()]
    }
}

impl IndexMut<Offset> for Wave {
    #[inline(always)]
    fn index_mut(&mut self, offset: Offset) -> &mut Lanes {
        &mut self.vectors[offset.index()]
    }
}

/// The spare registers lie past all temporaries.
const SPARES: Vreg = Vreg::temporary(u8::MAX).plus(1);
const SPARES_PER_SOURCE: usize = 16;

/// One source.
#[derive(Clone, Copy)]
pub(super) struct Port {
    /// The value of a uniform source is this, or-ed with `register`.
    pub(super) constant: u64,
    register: Sreg,
    pub(super) lanes: Offset,
}

impl Port {
    fn new(source: Source, index: usize) -> Port {
        let (register, constant) = match source {
            Source::Vector(register) => {
                return Port { constant: 0, register: Sreg::ZERO, lanes: Offset::of(register) };
            }
            Source::Scalar(register) => (register, 0),
            Source::Constant([low, high]) => (Sreg::ZERO, u64::from(low) | u64::from(high) << 32),
        };
        // One is left over for the high half of the last.
        let spare = (constant ^ u64::from(register.0)) % (SPARES_PER_SOURCE as u64 - 1);
        let lanes = Offset::of(SPARES.plus(index * SPARES_PER_SOURCE + spare as usize));
        Port { constant, register, lanes }
    }

    /// The value of a uniform source of 4 or 8 bytes.
    #[inline(always)]
    pub(super) fn scalar<const BYTES: usize>(&self, wave: &Wave) -> u64 {
        match BYTES {
            8 => wave.pair(self.register) | self.constant,
            _ => (wave[self.register] | self.constant as u32).into(),
        }
    }
}

/// What a kernel reads and writes. See [`Operands`].
#[derive(Clone, Copy)]
pub(super) struct Ports {
    pub(super) sources: [Port; 3],
    pub(super) vdst: Offset,
    pub(super) sdst: Sreg,
    pub(super) enabled: Sreg,
    /// A bit for each source that is uniform.
    pub(super) uniform: u8,
}

impl From<Operands> for Ports {
    fn from(operands: Operands) -> Ports {
        Ports {
            sources: std::array::from_fn(|index| Port::new(operands.sources[index], index)),
            vdst: Offset::of(operands.vdst),
            sdst: operands.sdst,
            enabled: operands.enabled,
            uniform: (0..3)
                .map(|index| {
                    u8::from(!matches!(operands.sources[index], Source::Vector(_))) << index
                })
                .sum(),
        }
    }
}

impl Ports {
    /// Sees to it that a source's `lanes` hold it, if it is uniform.
    #[inline(always)]
    pub(super) fn spread(&self, index: usize, dwords: usize, wave: &mut Wave) {
        let (port, mut dword) = (&self.sources[index], 0);
        while dword < dwords && self.uniform >> index & 1 == 1 {
            let value = wave[port.register.plus(dword)] | (port.constant >> (32 * dword)) as u32;
            let lanes = &mut wave[port.lanes.plus(dword)].0;
            if lanes[0] != value {
                unlikely();
                *lanes = [value; LANES];
            }
            dword += 1;
        }
    }
}
