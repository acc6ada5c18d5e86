//! The registers that an instruction uses, in the form that the sanitizer tests quickly.

use gcn_isa::{Encoding, Instruction, Mode, Operand, OperandType, Register, Role, Traits, op};

use super::slot::{Slot, Slots, VECTORS};
use crate::wave::{Sreg, Wave};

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
        let mut effects = Effects::new(kind, reach);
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

    /// The effects of pure instructions in a row that all see the same EXEC. What one has written
    /// is no input of the later ones.
    pub(super) fn of_all(parts: &[&Effects]) -> Effects {
        let mut all = Effects::new(Kind::Pure, Reach::Enabled);
        for part in parts {
            for &used in part.uses.iter().filter(|used| used.mode != Mode::Write) {
                if !all.used.contains(used.slot) {
                    all.add(Use { mode: Mode::Read, ..used });
                }
            }
            for &used in part.uses.iter().filter(|used| used.mode != Mode::Read) {
                if !all.written.contains(used.slot) {
                    all.add(Use { mode: Mode::Write, ..used });
                }
            }
        }
        all
    }

    fn new(kind: Kind, reach: Reach) -> Effects {
        Effects {
            kind,
            reach,
            uses: Vec::new(),
            used: Slots::default(),
            written: Slots::default(),
            scalar_inputs: 0,
            vector_inputs: Vectors::NONE,
            scalar_outputs: 0,
            vector_outputs: Vectors::NONE,
        }
    }

    pub(super) fn writes_exec(&self) -> bool {
        Slot::EXEC.into_iter().any(|half| self.written.contains(half))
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
