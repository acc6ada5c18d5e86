//! A wave's registers.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use gcn_isa::{Bank, Register, Target};

use crate::mode::Mode;

/// The lanes of a wave.
pub(crate) const LANES: usize = 64;
/// The lanes of a row. A dword for each fills a cache line of the host.
pub(crate) const ROW: usize = 16;
/// The rows of a wave.
pub(crate) const ROWS: usize = LANES / ROW;

/// One vector register: a dword per lane, aligned for the host's widest vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [u32; LANES]);

// The derive macros would check these two for us, but cost users seconds of build time.
// SAFETY: it is an array of integers.
unsafe impl Zeroable for Lanes {}
// SAFETY: as above, and its size is a multiple of its alignment, so it has no padding.
unsafe impl Pod for Lanes {}

impl Lanes {
    pub(crate) const ZERO: Lanes = Lanes([0; LANES]);

    /// A value for each lane, in a loop that the compiler vectorises.
    #[inline(always)]
    pub(crate) fn from_fn(value: impl Fn(usize) -> u32) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for lane in 0..LANES {
            lanes.0[lane] = value(lane);
        }
        lanes
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> &[[u32; ROW]; ROWS] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub(crate) fn rows_mut(&mut self) -> &mut [[u32; ROW]; ROWS] {
        bytemuck::cast_mut(self)
    }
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

/// A lane mask, and the same with all ones for each bit. Most hosts cannot blend by the bits.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Expanded {
    pub(crate) lanes: Lanes,
    pub(crate) mask: u64,
    padding: [u64; 7],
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
    /// A pair that nothing reads.
    pub(crate) const DISCARDED: Sreg = Sreg(136);
    /// A pair that is never written, and that no operand names.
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
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Wave {
    /// With room after the last, so that any pair is one access of the host.
    pub(crate) scalars: [u32; 256 + 16],
    /// The hardware registers, by the id that `s_getreg_b32` gives them.
    pub(crate) hardware: [u32; 64],
    /// The last mask of some lanes under which a register was written.
    pub(crate) expanded: Expanded,
    pub(crate) vectors: [Lanes; Vreg::COUNT],
}

// SAFETY: it holds only integers.
unsafe impl Zeroable for Wave {}
// SAFETY: as above, and the assertion shows that they leave no padding.
unsafe impl Pod for Wave {}
const _: () = assert!(size_of::<Wave>() == 4 * (272 + 64 + LANES + 16 + LANES * Vreg::COUNT));

impl Wave {
    /// MODE's place among the hardware registers.
    pub(crate) const MODE: usize = 1;
    /// The rotation between a pair and the host's 64-bit integer.
    const HIGH_FIRST: u32 = if cfg!(target_endian = "big") { 32 } else { 0 };

    /// A wave whose registers are all zero.
    #[cfg(test)]
    pub(crate) fn boxed() -> Box<Wave> {
        bytemuck::zeroed_box()
    }

    /// The scalar registers that a kernel can write, as the host copies them quickest.
    #[inline(always)]
    pub(crate) fn writable_scalars(&mut self) -> &mut [Lanes; 2] {
        bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.scalars[..2 * LANES]))
    }

    /// The 64 bits of a register and the next.
    ///
    /// Pairs are read and written in one piece, since a load that spans two recent stores stalls.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn pair(&self, low: Sreg) -> u64 {
        let halves = bytemuck::cast_slice(&self.scalars[usize::from(low.0)..][..2]);
        bytemuck::pod_read_unaligned::<u64>(halves).rotate_left(Self::HIGH_FIRST)
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn set_pair(&mut self, low: Sreg, value: u64) {
        bytemuck::cast_slice_mut(&mut self.scalars[usize::from(low.0)..][..2])
            .copy_from_slice(&value.rotate_left(Self::HIGH_FIRST).to_ne_bytes());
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

    #[inline(always)]
    pub(crate) fn mode(&self) -> Mode {
        Mode(self.hardware[Self::MODE])
    }

    #[inline(always)]
    pub(crate) fn set_mode(&mut self, mode: Mode) {
        self.hardware[Self::MODE] = mode.0;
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
