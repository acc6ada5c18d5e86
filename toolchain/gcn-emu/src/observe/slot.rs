//! The registers that the sanitizer follows, in one numbering.

use gcn_isa::{Bank, Register, Target};

use crate::wave::{Sreg, Vreg, Wave};

/// The VGPRs and AGPRs.
pub(super) const VECTORS: usize = 512;
/// The scalar registers that can be written. SCC takes an operand code that is reserved.
pub(super) const SCALARS: usize = 128;
const SCC: usize = 125;

/// One 32-bit register: first come the vector registers, then the scalar ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot(u16);

impl Slot {
    pub(super) const M0: Slot = Slot::scalar(Sreg::M0);
    pub(super) const EXEC: [Slot; 2] = [Slot::scalar(Sreg::EXEC), Slot::scalar(Sreg::EXEC.plus(1))];

    pub(super) const fn scalar(register: Sreg) -> Slot {
        let index = if register.0 == Sreg::SCC.0 { SCC } else { register.0 as usize % SCALARS };
        Slot((VECTORS + index) as u16)
    }

    /// `None` for a temporary.
    pub(super) fn vector(register: Vreg) -> Option<Slot> {
        (register.index() < VECTORS).then_some(Slot(register.index() as u16))
    }

    /// The slots of some registers; none for a value that cannot be written.
    pub(super) fn all(register: Register, target: Target) -> impl Iterator<Item = Slot> {
        register.each().filter_map(move |each| match (Vreg::of(each), each.bank()) {
            (Some(vector), _) => Slot::vector(vector),
            (None, bank) if bank.is_read_only() && bank != Bank::Scc => None,
            (None, _) => Sreg::of(each, target).map(Slot::scalar),
        })
    }

    /// Its index among the vector registers, or else among the scalar ones.
    #[inline(always)]
    pub(super) fn index(self) -> Result<usize, usize> {
        let index = usize::from(self.0);
        if index < VECTORS { Ok(index) } else { Err(index % SCALARS) }
    }

    /// Its dwords in a wave: one per lane, or one.
    pub(super) fn values(self, wave: &mut Wave) -> &mut [u32] {
        match self.index() {
            Ok(index) => &mut wave.vectors[index].0,
            Err(SCC) => std::slice::from_mut(&mut wave[Sreg::SCC]),
            Err(index) => std::slice::from_mut(&mut wave.scalars[index]),
        }
    }

    /// The bits that it has.
    pub(super) fn width(self) -> u32 {
        if self.index() == Err(SCC) { 1 } else { u32::MAX }
    }

    pub(super) fn name(self, target: Target) -> String {
        let register = match self.index() {
            Ok(index @ ..256) => Register::new(Bank::Vgpr, index as u16, 1),
            Ok(index) => Register::new(Bank::Agpr, index as u16 - 256, 1),
            Err(SCC) => return "scc".to_owned(),
            Err(code) => Register::from_code(target, code as u16, 1),
        };
        register.map_or_else(String::new, |register| register.to_string())
    }
}

/// A set of slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots([u64; (VECTORS + SCALARS) / 64]);

impl Slots {
    pub(super) fn insert(&mut self, slot: Slot) {
        self.0[usize::from(slot.0) / 64] |= 1 << (slot.0 % 64);
    }

    pub(super) fn contains(&self, slot: Slot) -> bool {
        self.0[usize::from(slot.0) / 64] >> (slot.0 % 64) & 1 != 0
    }

    #[inline(always)]
    pub(super) fn intersects(&self, other: &Slots) -> bool {
        self.0.iter().zip(other.0).fold(0, |all, (a, b)| all | a & b) != 0
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Slots) {
        self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a |= b);
    }
}
