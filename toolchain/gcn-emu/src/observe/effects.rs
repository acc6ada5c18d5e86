//! The registers that an instruction uses, in the form that the sanitizer tests quickly.

use gcn_isa::{
    Bank, Encoding, Instruction, Mode, Operand, OperandType, Register, Role, Target, Traits, op,
};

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

/// The indices of some vector registers. Unused places hold [`VECTORS`], so that going through
/// the usual few takes no branch.
pub(super) struct Vectors {
    few: [u16; 3],
    more: Vec<u16>,
}

impl Vectors {
    const NONE: Vectors = Vectors { few: [VECTORS as u16; 3], more: Vec::new() };

    fn push(&mut self, index: u16) {
        match self.few.iter_mut().find(|place| usize::from(**place) == VECTORS) {
            Some(place) => *place = index,
            None => self.more.push(index),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        usize::from(self.few[0]) == VECTORS
    }

    #[inline(always)]
    pub(super) fn for_each(&self, mut visit: impl FnMut(usize)) {
        self.few.iter().for_each(|&index| visit(index.into()));
        self.more.iter().for_each(|&index| visit(index.into()));
    }
}

/// One use of a register.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) slot: Slot,
    pub(super) mode: Mode,
    pub(super) role: Option<Role>,
}

/// The lanes in which an instruction uses its vector registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Enabled,
    /// It writes the lanes that are on, and reads others.
    Neighbours,
    All,
    First,
    /// The one that a scalar register or else a constant selects.
    Selected(Result<Sreg, u32>),
}

impl Reach {
    #[inline(always)]
    pub(super) fn lanes(self, wave: &Wave) -> u64 {
        if self == Reach::Enabled { wave.exec() } else { self.other_lanes(wave) }
    }

    #[cold]
    fn other_lanes(self, wave: &Wave) -> u64 {
        match self {
            Reach::Enabled => wave.exec(),
            Reach::Neighbours | Reach::All => u64::MAX,
            Reach::First => 1 << (wave.exec().trailing_zeros() % 64),
            Reach::Selected(lane) => 1 << (lane.map_or_else(|lane| lane, |from| wave[from]) % 64),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Its results depend on registers alone.
    Pure,
    Memory,
    Control,
}

pub(super) struct Effects {
    pub(super) kind: Kind,
    pub(super) reach: Reach,
    pub(super) uses: Vec<Use>,
    pub(super) used: Slots,
    pub(super) written: Slots,
    /// The registers whose value matters, those that are only partly replaced included.
    pub(super) scalar_inputs: u128,
    pub(super) vector_inputs: Vectors,
    pub(super) scalar_outputs: u128,
    pub(super) vector_outputs: Vectors,
}

impl Effects {
    /// Whether the registers that it uses depend on M0.
    #[inline(always)]
    pub(super) fn is_indexed(instruction: &Instruction, mode: crate::mode::Mode) -> bool {
        instruction.traits().has(Traits::INDEXED_SOURCE.or(Traits::INDEXED_DESTINATION))
            || mode.indexes_gprs() && instruction.encoding().is_valu()
    }

    /// `m0` is given if the instruction [is indexed](Effects::is_indexed).
    pub(super) fn of(instruction: &Instruction, m0: Option<u32>) -> Effects {
        let (target, traits, encoding) =
            (instruction.target(), instruction.traits(), instruction.encoding());
        let selected = || match instruction.operand(Role::Src1) {
            Some(Operand::Register(from)) => Sreg::of(from, target).ok_or(0),
            other => {
                Err(other.and_then(|lane| lane.constant(OperandType::B32)).unwrap_or(0) as u32)
            }
        };
        let reach = match instruction.opcode() {
            op::v_readlane_b32 | op::v_writelane_b32 => Reach::Selected(selected()),
            op::v_readfirstlane_b32 => Reach::First,
            _ if encoding == Encoding::Dpp => Reach::Neighbours,
            _ if traits.has(Traits::MATRIX) => Reach::All,
            _ => Reach::Enabled,
        };
        let kind = match encoding.is_salu() || encoding.is_valu() || traits.has(Traits::CROSS_LANE)
        {
            _ if traits.has(Traits::BRANCH.or(Traits::JUMP)) => Kind::Control,
            true => Kind::Pure,
            false => Kind::Memory,
        };
        let mut effects = Effects {
            kind,
            reach,
            uses: Vec::new(),
            used: Slots::default(),
            written: Slots::default(),
            scalar_inputs: 0,
            vector_inputs: Vectors::NONE,
            scalar_outputs: 0,
            vector_outputs: Vectors::NONE,
        };
        for access in instruction.accesses().iter() {
            let (register, role) = (access.register, access.role);
            let index = m0.map_or(0, |m0| index(instruction, register, role, m0));
            let first = u16::try_from(index.saturating_add(register.first().into())).ok();
            let moved =
                first.and_then(|first| Register::new(register.bank(), first, register.count()));
            // One lane is replaced as a whole.
            let replaces = access.mode == Mode::Merge && matches!(reach, Reach::Selected(_));
            let mode = if replaces { Mode::Write } else { access.mode };
            for slot in moved.into_iter().flat_map(|moved| Slot::all(moved, target)) {
                effects.add(Use { slot, mode, role });
            }
        }
        effects
    }

    fn add(&mut self, used: Use) {
        self.uses.push(used);
        self.used.insert(used.slot);
        let note = |scalars: &mut u128, vectors: &mut Vectors| match used.slot.index() {
            Ok(index) => vectors.push(index as u16),
            Err(index) => *scalars |= 1 << index,
        };
        if used.mode != Mode::Write {
            note(&mut self.scalar_inputs, &mut self.vector_inputs);
        }
        if used.mode != Mode::Read {
            self.written.insert(used.slot);
            note(&mut self.scalar_outputs, &mut self.vector_outputs);
        }
    }
}

/// What M0 adds to an operand's register number.
fn index(instruction: &Instruction, register: Register, role: Option<Role>, m0: u32) -> u32 {
    let traits = instruction.traits();
    if traits.has(Traits::INDEXED_SOURCE.or(Traits::INDEXED_DESTINATION)) {
        let indexed = role == Some(Role::Src0) && traits.has(Traits::INDEXED_SOURCE)
            || role == Some(Role::Dst) && traits.has(Traits::INDEXED_DESTINATION);
        return if indexed { m0 } else { 0 };
    }
    let operand =
        [Role::Src0, Role::Src1, Role::Src2, Role::Dst].iter().position(|&r| Some(r) == role);
    let indexed =
        register.bank().is_vector() && operand.is_some_and(|bit| m0 >> (12 + bit) & 1 != 0);
    if indexed { m0 & 0xff } else { 0 }
}
