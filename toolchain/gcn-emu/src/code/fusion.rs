//! Runs the two or three instructions of a 64-bit vector addition as one step.
//!
//! Nearly every address is computed so. As one step it needs no lane mask between the halves, and
//! as a rule none after them.

use gcn_isa::{
    Encoding, Field, Instruction, Mode, Operand, OperandType, Register, Role, Traits, op,
};

use crate::alu::simd::Host;
use crate::alu::{self, Op};
use crate::memory::{Access, Bus, per_host};
use crate::trap::Trapped;
use crate::wave::{LANES, Lanes, Sreg, Vreg, Wave};

/// The lanes that are added at a time.
const CHUNK: usize = 8;

/// A source as the union of three parts, two of which are zero, so that reading it takes no branch.
#[derive(Clone, Copy)]
struct Source {
    vector: Vreg,
    scalar: Sreg,
    constant: u32,
}

impl Source {
    const ZERO: Source = Source { vector: Vreg::ZERO, scalar: Sreg::ZERO, constant: 0 };

    fn of(instruction: &Instruction, role: Role) -> Option<Source> {
        Some(match instruction.operand(role)? {
            Operand::Register(register) if register.bank().is_read_only() => return None,
            Operand::Register(register) => match Vreg::of(register) {
                Some(vector) => Source { vector, ..Source::ZERO },
                None => {
                    Source { scalar: Sreg::of(register, instruction.target())?, ..Source::ZERO }
                }
            },
            constant => {
                Source { constant: constant.constant(OperandType::B32)? as u32, ..Source::ZERO }
            }
        })
    }
}

pub(super) struct Addition {
    /// The two low halves, the second of which is a vector, and then the two high halves.
    sources: [Source; 4],
    results: [Vreg; 2],
    /// Where the carry goes, if anything may read it.
    carry: Option<Sreg>,
    /// The instructions one by one, for when some lanes are off.
    pub(super) parts: Vec<Op>,
}

impl Addition {
    /// The addition that `code` starts with, if it does. The code after it tells whether the carry
    /// is needed.
    pub(super) fn compile(code: impl Iterator<Item = Instruction>, mode: u32) -> Option<Addition> {
        let mut code = code.peekable();
        // Compilers first move the high half of a scalar base into the result's register.
        let moved = code.next_if(|first| is_plain(first, op::v_mov_b32));
        let low = code.next().filter(|next| is_plain(next, op::v_add_co_u32))?;
        let high = code.next().filter(|next| is_plain(next, op::v_addc_co_u32))?;
        let (carry, target) = (low.register(Role::SDst)?, low.target());
        let results = [Vreg::of(low.register(Role::Dst)?)?, Vreg::of(high.register(Role::Dst)?)?];
        let [a, b] = [Source::of(&low, Role::Src0)?, Source::of(&low, Role::Src1)?];
        let mut highs = [Source::of(&high, Role::Src0)?, Source::of(&high, Role::Src1)?];
        let reads = |role| high.register(role).is_some_and(|source| source.overlaps(carry));
        if [Role::Src2, Role::SDst].map(|role| high.register(role)) != [Some(carry); 2]
            || reads(Role::Src0)
            || reads(Role::Src1)
            || carry.overlaps(Register::EXEC)
            || carry.bank().is_read_only()
            || b.vector == Vreg::ZERO
            || highs.iter().any(|source| source.vector == results[0])
        {
            return None;
        }
        if let Some(moved) = &moved {
            let into = Vreg::of(moved.register(Role::Dst)?)?;
            if into != results[1] || [a.vector, b.vector, results[0]].contains(&into) {
                return None;
            }
            let value = Source::of(moved, Role::Src0)?;
            highs = highs.map(|source| if source.vector == into { value } else { source });
        }
        let parts = moved.iter().chain([&low, &high]).map(|part| alu::compile(part, mode));
        Some(Addition {
            sources: [a, b, highs[0], highs[1]],
            results,
            carry: Some(Sreg::of(carry, target)?).filter(|_| !is_dead(carry, code)),
            parts: parts.collect::<Option<_>>()?,
        })
    }
}

fn is_plain(instruction: &Instruction, opcode: gcn_isa::Opcode) -> bool {
    instruction.opcode() == opcode
        && !matches!(instruction.encoding(), Encoding::Sdwa | Encoding::Dpp)
        && ![Field::Clamp, Field::Omod, Field::Neg, Field::Abs, Field::OpSel]
            .into_iter()
            .any(|field| instruction.flag(field))
}

/// Whether `code` replaces a register, or ends the wave, before anything could read it.
fn is_dead(register: Register, code: impl Iterator<Item = Instruction>) -> bool {
    const UNKNOWN: Traits = Traits::BRANCH.or(Traits::JUMP).or(Traits::INDEXED_SOURCE);
    for instruction in code {
        let accesses = instruction.accesses();
        let mut uses = accesses.iter().filter(|access| access.register.overlaps(register));
        if instruction.traits().has(UNKNOWN)
            || alu::changes_mode(&instruction)
            || instruction.opcode() == op::s_getreg_b32
            || uses.clone().any(|access| access.mode != Mode::Write)
        {
            return false;
        }
        if instruction.traits().has(Traits::ENDS)
            || instruction.encoding().is_valu() && uses.any(|access| access.register == register)
        {
            return true;
        }
    }
    false
}

impl Access for Addition {
    fn run(&self, wave: &mut Wave, _: &mut Bus<'_>) -> Trapped {
        match self.carry {
            _ if wave.exec() != u64::MAX => self.parts.iter().for_each(|part| part.run(wave)),
            Some(carry) => add_with_carry(self, carry, wave),
            None => add(self, wave),
        }
        Ok(())
    }
}

per_host! {
    fn add<_host>(addition: &Addition, wave: &mut Wave) {
        addition.add(wave);
    }
}

per_host! {
    fn add_with_carry<host>(addition: &Addition, carry: Sreg, wave: &mut Wave) {
        let carries = addition.add(wave);
        wave.set_pair(carry, host.mask(&carries));
    }
}

impl Addition {
    /// Returns lanes whose signs are the carries.
    #[inline(always)]
    fn add(&self, wave: &mut Wave) -> Lanes {
        let ([a, b, c, d], [low, high]) = (self.sources, self.results);
        let uniform = |source: Source| wave[source.scalar] | source.constant;
        let (uniforms, mut carries) = ([uniform(a), uniform(c), uniform(d)], Lanes::ZERO);
        for first in (0..LANES).step_by(CHUNK) {
            let mut sums = [[0; CHUNK]; 2];
            for lane in first..first + CHUNK {
                let x = wave[a.vector][lane] | uniforms[0];
                let y = [wave[c.vector][lane] | uniforms[1], wave[d.vector][lane] | uniforms[2]];
                let sum = x.wrapping_add(wave[b.vector][lane]);
                let upper = y[0].wrapping_add(y[1]).wrapping_add(u32::from(sum < x));
                (sums[0][lane - first], sums[1][lane - first]) = (sum, upper);
                carries[lane] = y[0] & y[1] | (y[0] | y[1]) & !upper;
            }
            wave[low][first..first + CHUNK].copy_from_slice(&sums[0]);
            wave[high][first..first + CHUNK].copy_from_slice(&sums[1]);
        }
        carries
    }
}
