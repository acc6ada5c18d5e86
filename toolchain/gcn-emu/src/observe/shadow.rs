//! Which bits of a wave's registers, and of LDS and scratch memory, nothing has written.

use super::effects::Effects;
use super::sites::SiteId;
use super::slot::{SCALARS, Slot, VECTORS};
use crate::wave::{LANES, Lanes, lanes_of};

/// What was first read without having been written.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Register(Slot),
    /// The byte of LDS at this offset.
    Lds(u32),
    /// The byte of a work-item's scratch memory at this offset.
    Scratch(u32),
}

/// Where undefined bits entered a computation.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) source: Source,
    pub(super) site: SiteId,
}

#[derive(Clone, Copy)]
struct Vector {
    /// The lanes that have an undefined bit.
    lanes: u64,
    /// Those of them whose bits are listed. In the others all are undefined.
    listed: u64,
    origin: Option<Origin>,
}

impl Vector {
    const UNWRITTEN: Vector = Vector { lanes: u64::MAX, listed: 0, origin: None };
}

/// The undefined bits of a wave's registers. A register without an origin was never written.
pub(super) struct Registers {
    /// The last is no register, and is always defined.
    vectors: [Vector; VECTORS + 1],
    vector_bits: Vec<Lanes>,
    /// The scalar registers that have an undefined bit, and those of them that are listed.
    scalars: u128,
    listed: u128,
    scalar_bits: [(u32, Option<Origin>); SCALARS],
}

impl Default for Registers {
    fn default() -> Registers {
        let mut vectors = [Vector::UNWRITTEN; VECTORS + 1];
        vectors[VECTORS].lanes = 0;
        Registers {
            vectors,
            vector_bits: Vec::new(),
            scalars: u128::MAX,
            listed: 0,
            scalar_bits: [(0, None); SCALARS],
        }
    }
}

impl Registers {
    /// Makes all undefined in a wave with so many VGPRs and AGPRs, but for `loaded`.
    pub(super) fn reset(&mut self, [vgprs, agprs]: [usize; 2], loaded: &[Slot]) {
        let (low, high) = self.vectors[..VECTORS].split_at_mut(VECTORS / 2);
        low.iter_mut()
            .take(vgprs)
            .chain(high.iter_mut().take(agprs))
            .for_each(|each| *each = Vector::UNWRITTEN);
        (self.scalars, self.listed) = (u128::MAX, 0);
        for slot in loaded {
            match slot.index() {
                Ok(index) => self.vectors[index].lanes = 0,
                Err(index) => self.scalars &= !(1 << index),
            }
        }
    }

    /// Whether an instruction has an input with an undefined bit, in these lanes.
    #[inline(always)]
    pub(super) fn taints(&self, effects: &Effects, lanes: u64) -> bool {
        let mut undefined = 0;
        effects.vector_inputs.for_each(|index| undefined |= self.vectors[index].lanes);
        undefined & lanes != 0 || self.scalars & effects.scalar_inputs != 0
    }

    /// Makes an instruction's results defined, in these lanes.
    #[inline(always)]
    pub(super) fn define(&mut self, effects: &Effects, lanes: u64) {
        self.scalars &= !effects.scalar_outputs;
        effects.vector_outputs.for_each(|index| self.vectors[index].lanes &= !lanes);
    }

    /// The lanes in which a register has an undefined bit: all or none for a scalar.
    #[inline(always)]
    pub(super) fn lanes(&self, slot: Slot) -> u64 {
        match slot.index() {
            Ok(index) => self.vectors[index].lanes,
            Err(index) => 0u64.wrapping_sub((self.scalars >> index) as u64 & 1),
        }
    }

    /// The undefined bits of a register in one lane.
    #[inline(always)]
    pub(super) fn bits(&self, slot: Slot, lane: usize) -> u32 {
        match slot.index() {
            _ if self.lanes(slot) >> lane & 1 == 0 => 0,
            Ok(index) if self.vectors[index].listed >> lane & 1 != 0 => {
                self.vector_bits[index][lane]
            }
            Err(index) if self.listed >> index & 1 != 0 => self.scalar_bits[index].0,
            _ => slot.width(),
        }
    }

    /// The first of some lanes in which a register has an undefined bit among `bits`.
    pub(super) fn first_undefined(&self, slot: Slot, lanes: u64, bits: u32) -> Option<usize> {
        lanes_of(self.lanes(slot) & lanes).find(|&lane| self.bits(slot, lane) & bits != 0)
    }

    pub(super) fn origin(&self, slot: Slot) -> Option<Origin> {
        match slot.index() {
            Ok(index) => self.vectors[index].origin,
            Err(index) => self.scalar_bits[index].1.filter(|_| self.listed >> index & 1 != 0),
        }
    }

    /// Replaces the undefined bits of a register in one lane.
    pub(super) fn set(&mut self, slot: Slot, lane: usize, bits: u32, origin: Option<Origin>) {
        match slot.index() {
            Ok(index) => {
                let (vector, bit) = (&mut self.vectors[index], 1 << (lane % LANES));
                if bits == 0 {
                    return vector.lanes &= !bit;
                }
                *vector = Vector { lanes: vector.lanes | bit, listed: vector.listed | bit, origin };
                if self.vector_bits.len() <= index {
                    self.vector_bits.resize(index + 1, Lanes::ZERO);
                }
                self.vector_bits[index][lane] = bits;
            }
            Err(index) => {
                self.scalars = self.scalars & !(1 << index) | u128::from(bits != 0) << index;
                self.listed |= 1 << index;
                self.scalar_bits[index] = (bits, origin);
            }
        }
    }
}

/// Which bits of a memory are defined.
#[derive(Default)]
pub(super) struct Bytes {
    /// Those of each byte. The bytes past the list's end have none.
    bits: Vec<u8>,
    /// All bytes below this are wholly defined.
    prefix: usize,
}

impl Bytes {
    pub(super) fn reset(&mut self) {
        self.bits.clear();
        self.prefix = 0;
    }

    /// Whether all the bytes before `end` are defined.
    #[inline(always)]
    pub(super) fn is_defined_up_to(&mut self, end: usize) -> bool {
        while self.prefix < end {
            let count = (end - self.prefix).min(64);
            if !self.is_defined(self.prefix, count) {
                return false;
            }
            self.prefix += count;
        }
        true
    }

    #[inline(always)]
    pub(super) fn is_defined(&self, offset: usize, count: usize) -> bool {
        let Some(bytes) = self.bits.get(offset..offset + count) else { return false };
        match bytes.try_into() {
            Ok(dword) => u32::from_ne_bytes(dword) == u32::MAX,
            Err(_) => bytes.iter().fold(u8::MAX, |all, byte| all & byte) == u8::MAX,
        }
    }

    /// The undefined bits of up to four bytes.
    pub(super) fn get(&self, offset: usize, count: usize) -> u32 {
        let undefined =
            |byte: usize| u32::from(!self.bits.get(offset + byte).copied().unwrap_or(0));
        (0..count).fold(0, |all, byte| all | undefined(byte) << (8 * byte))
    }

    #[inline(always)]
    pub(super) fn define(&mut self, offset: usize, count: usize) {
        if offset + count > self.prefix {
            self.part(offset, count).fill(u8::MAX);
        }
    }

    /// Replaces the undefined bits of up to four bytes.
    pub(super) fn set(&mut self, offset: usize, count: usize, undefined: u32) {
        self.part(offset, count).copy_from_slice(&(!undefined).to_le_bytes()[..count]);
        if undefined != 0 {
            self.prefix = self.prefix.min(offset);
        }
    }

    #[inline(always)]
    fn part(&mut self, offset: usize, count: usize) -> &mut [u8] {
        if self.bits.len() < offset + count {
            self.bits.resize((offset + count).next_multiple_of(1024), 0);
        }
        &mut self.bits[offset..offset + count]
    }
}
