//! Operands, resolved to places in a wave's register files.

use gcn_isa::{Bank, Field, Instruction, Operand, OperandType, Role, Traits};

use super::Op;
use crate::wave::{LANES, Sreg, Vreg, Wave};

pub(super) const SOURCE_ROLES: [Role; 3] = [Role::Src0, Role::Src1, Role::Src2];

/// Scalar temporaries lie where the operand codes name constants. These three pairs are for sources.
const DERIVED: Sreg = Sreg(128);
/// The lanes that an instruction writes, where those are not EXEC's.
pub(super) const OWN_LANES: Sreg = Sreg(134);

/// Where a value of one or two dwords comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Vector(Vreg),
    Scalar(Sreg),
    Constant([u32; 2]),
}

impl Source {
    pub(super) const fn constant(bits: u64) -> Source {
        Source::Constant([bits as u32, (bits >> 32) as u32])
    }

    /// The operand with `role`, read as `ty`.
    ///
    /// A value that no register holds is put into a temporary by a step that joins `steps`.
    fn of(
        instruction: &Instruction,
        role: Role,
        ty: OperandType,
        steps: &mut Vec<Op>,
    ) -> Option<Source> {
        let register = match instruction.operand(role)? {
            Operand::Register(register) => register,
            constant => return constant.constant(ty).map(Source::constant),
        };
        if let Some(vector) = Vreg::of(register) {
            return Some(Source::Vector(vector));
        }
        let (bank, place) = (register.bank(), Sreg::of(register, instruction.target())?);
        if !bank.is_read_only() {
            return Some(Source::Scalar(place));
        }
        let derived = DERIVED.plus(2 * SOURCE_ROLES.iter().position(|&each| each == role)?);
        steps.push(Op::from_fn(move |wave| {
            wave.set_pair(derived, read_only_value(wave, bank, place));
        }));
        Some(Source::Scalar(derived))
    }

    /// One dword of a wider source.
    #[inline(always)]
    pub(super) fn dword(self, index: usize) -> Source {
        match self {
            Source::Vector(register) => Source::Vector(register.plus(index)),
            Source::Scalar(register) => Source::Scalar(register.plus(index)),
            Source::Constant(dwords) => Source::Constant([dwords[index % 2], 0]),
        }
    }

    /// What one lane reads, with whatever follows a 32-bit source in the high half.
    #[inline(always)]
    pub(super) fn in_lane(self, wave: &Wave, lane: usize) -> u64 {
        let [low, high] = match self {
            Source::Vector(register) => [wave[register][lane], wave[register.plus(1)][lane]],
            Source::Scalar(register) => [wave[register], wave[register.plus(1)]],
            Source::Constant(dwords) => dwords,
        };
        u64::from(low) | u64::from(high) << 32
    }

    /// [`Self::in_lane`] for every lane.
    pub(super) fn in_lanes(self, wave: &Wave) -> [u64; LANES] {
        let Source::Vector(register) = self else { return [self.scalar::<8>(wave); LANES] };
        let (low, high) = (&wave[register], &wave[register.plus(1)]);
        std::array::from_fn(|lane| u64::from(low[lane]) | u64::from(high[lane]) << 32)
    }

    /// The value of a source of 4 or 8 bytes that is no vector.
    #[inline(always)]
    pub(super) fn scalar<const BYTES: usize>(&self, wave: &Wave) -> u64 {
        match *self {
            Source::Scalar(register) if BYTES == 8 => wave.pair(register),
            Source::Scalar(register) => wave[register].into(),
            Source::Constant([low, high]) => u64::from(low) | u64::from(high) << 32,
            Source::Vector(_) => 0,
        }
    }
}

impl From<Vreg> for Source {
    fn from(register: Vreg) -> Source {
        Source::Vector(register)
    }
}

impl From<u32> for Source {
    fn from(bits: u32) -> Source {
        Source::Constant([bits, 0])
    }
}

/// How a source is read. In a mixed-precision instruction, `op_sel_hi` says.
pub(super) fn source_type(instruction: &Instruction, role: Role) -> Option<OperandType> {
    let index = SOURCE_ROLES.iter().position(|&each| each == role)?;
    if instruction.traits().has(Traits::MIX) && instruction.field(Field::OpSelHi) >> index & 1 == 0
    {
        return Some(OperandType::F32);
    }
    instruction.operand_type(role)
}

/// An aperture is a 64-bit address, so a 32-bit operand sees its low half.
fn read_only_value(wave: &Wave, bank: Bank, place: Sreg) -> u64 {
    match bank {
        Bank::Vccz => (wave.vcc() == 0).into(),
        Bank::Execz => (wave.exec() == 0).into(),
        Bank::SharedBase | Bank::PrivateBase => u64::from(wave[place]) << 32,
        Bank::SharedLimit | Bank::PrivateLimit => u64::from(wave[place]) << 32 | 0xffff_ffff,
        _ => wave[place].into(),
    }
}

/// What a step reads and writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operands {
    pub(super) sources: [Source; 3],
    pub(super) vdst: Vreg,
    /// A scalar result, or the lane mask that a vector step writes.
    pub(super) sdst: Sreg,
    /// The mask of the lanes that a vector step writes.
    pub(super) enabled: Sreg,
}

impl Operands {
    pub(super) const NONE: Operands = Operands {
        sources: [Source::constant(0); 3],
        vdst: Vreg::temporary(0),
        sdst: Sreg::DISCARDED,
        enabled: Sreg::EXEC,
    };

    /// The operands as they are written, without modifiers. See [`Source::of`] for `steps`.
    pub(super) fn of(instruction: &Instruction, steps: &mut Vec<Op>) -> Option<Operands> {
        let mut operands = Operands::NONE;
        for (source, role) in operands.sources.iter_mut().zip(SOURCE_ROLES) {
            if let Some(ty) = source_type(instruction, role) {
                *source = Source::of(instruction, role, ty, steps)?;
            }
        }
        for register in [Role::Dst, Role::SDst].into_iter().flat_map(|r| instruction.register(r)) {
            match Vreg::of(register) {
                Some(vector) => operands.vdst = vector,
                None => operands.sdst = Sreg::of(register, instruction.target())?,
            }
        }
        Some(operands)
    }

    /// The same, with its first sources replaced.
    pub(super) fn reading(mut self, sources: &[Source]) -> Operands {
        self.sources[..sources.len()].copy_from_slice(sources);
        self
    }
}
