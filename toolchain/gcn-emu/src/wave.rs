//! A wave's registers.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use gcn_isa::{Bank, Register, Target};

/// The lanes of a wave.
pub(crate) const LANES: usize = 64;

/// One vector register: a dword per lane, aligned for the host's widest vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [u32; LANES]);

impl Lanes {
    pub(crate) const ZERO: Lanes = Lanes([0; LANES]);
}

impl Deref for Lanes {
    type Target = [u32; LANES];

    #[inline(always)]
    fn deref(&self) -> &[u32; LANES] {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32; LANES] {
        &mut self.0
    }
}

/// The lanes whose bit is set in `mask`, lowest first.
#[inline(always)]
pub(crate) fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A place in the scalar file, which is numbered as operand fields number it.
///
/// SCC and the aperture registers have their place too. VCCZ and EXECZ have none that is kept up
/// to date: whoever reads them derives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sreg(pub(crate) u8);

impl Sreg {
    pub(crate) const VCC: Sreg = Sreg(106);
    pub(crate) const M0: Sreg = Sreg(124);
    pub(crate) const EXEC: Sreg = Sreg(126);
    /// Is never written, and no operand names it.
    pub(crate) const ZERO: Sreg = Sreg(200);
    /// Holds 0 or 1.
    pub(crate) const SCC: Sreg = Sreg(253);

    /// The place of the first of some scalar registers.
    pub(crate) fn of(register: Register, target: Target) -> Option<Sreg> {
        u8::try_from(register.code(target)?).ok().map(Sreg)
    }

    /// The register `count` places on.
    #[inline(always)]
    pub(crate) const fn plus(self, count: usize) -> Sreg {
        Sreg(self.0.wrapping_add(count as u8))
    }
}

/// A place in the vector file: the VGPRs, the AGPRs, then temporaries that no operand can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vreg(u16);

impl Vreg {
    /// The size of the vector file. It is a power of two, so that indexing needs no branch.
    pub(crate) const COUNT: usize = 1024;
    pub(crate) const V0: Vreg = Vreg(0);
    /// Is never written, and no operand names it.
    pub(crate) const ZERO: Vreg = Vreg(767);
    const FIRST_AGPR: u16 = 256;
    const FIRST_TEMPORARY: u16 = 512;

    /// The place of the first of some VGPRs or AGPRs.
    pub(crate) fn of(register: Register) -> Option<Vreg> {
        match register.bank() {
            Bank::Vgpr => Some(Vreg(register.first())),
            Bank::Agpr => Some(Vreg(Self::FIRST_AGPR + register.first())),
            _ => None,
        }
    }

    /// A register that holds nothing from one instruction to the next.
    pub(crate) const fn temporary(number: u8) -> Vreg {
        Vreg(Self::FIRST_TEMPORARY + number as u16)
    }

    /// The register `count` places on.
    #[inline(always)]
    pub(crate) const fn plus(self, count: usize) -> Vreg {
        Vreg(self.0.wrapping_add(count as u16))
    }

    /// The index into [`Wave::vectors`], always below [`Vreg::COUNT`].
    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }
}

/// The registers of one wave. Index it with an [`Sreg`] or a [`Vreg`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Wave {
    /// With room after the last, so that any pair is one access of the host.
    pub(crate) scalars: [u32; 256 + 16],
    /// The hardware registers, by the id that `s_getreg_b32` gives them.
    pub(crate) hardware: [u32; 64],
    pub(crate) vectors: [Lanes; Vreg::COUNT],
}

impl Wave {
    /// MODE's place among the hardware registers.
    pub(crate) const MODE: usize = 1;

    /// A wave whose registers are all zero.
    #[cfg(test)]
    pub(crate) fn boxed() -> Box<Wave> {
        bytemuck::zeroed_box()
    }

    /// The 64 bits of a register and the next.
    #[inline(always)]
    pub(crate) fn pair(&self, low: Sreg) -> u64 {
        let first = usize::from(low.0);
        u64::from(self.scalars[first]) | u64::from(self.scalars[first + 1]) << 32
    }

    #[inline(always)]
    pub(crate) fn set_pair(&mut self, low: Sreg, value: u64) {
        self.scalars[usize::from(low.0)..][..2]
            .copy_from_slice(&[value as u32, (value >> 32) as u32]);
    }

    #[inline(always)]
    pub(crate) fn exec(&self) -> u64 {
        self.pair(Sreg::EXEC)
    }

    #[inline(always)]
    pub(crate) fn vcc(&self) -> u64 {
        self.pair(Sreg::VCC)
    }

    #[inline(always)]
    pub(crate) fn m0(&self) -> u32 {
        self[Sreg::M0]
    }

    #[inline(always)]
    pub(crate) fn scc(&self) -> bool {
        self[Sreg::SCC] != 0
    }

    #[inline(always)]
    pub(crate) fn set_scc(&mut self, value: bool) {
        self[Sreg::SCC] = value.into();
    }

    /// The MODE register, laid out as `s_getreg_b32` reads it.
    #[inline(always)]
    pub(crate) fn mode(&self) -> u32 {
        self.hardware[Self::MODE]
    }
}

impl Index<Sreg> for Wave {
    type Output = u32;

    #[inline(always)]
    fn index(&self, register: Sreg) -> &u32 {
        &self.scalars[usize::from(register.0)]
    }
}

impl IndexMut<Sreg> for Wave {
    #[inline(always)]
    fn index_mut(&mut self, register: Sreg) -> &mut u32 {
        &mut self.scalars[usize::from(register.0)]
    }
}

impl Index<Vreg> for Wave {
    type Output = Lanes;

    #[inline(always)]
    fn index(&self, register: Vreg) -> &Lanes {
        &self.vectors[register.index()]
    }
}

impl IndexMut<Vreg> for Wave {
    #[inline(always)]
    fn index_mut(&mut self, register: Vreg) -> &mut Lanes {
        &mut self.vectors[register.index()]
    }
}
