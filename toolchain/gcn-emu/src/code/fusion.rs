//! Runs the two or three instructions of a 64-bit vector addition as one step.
//!
//! Nearly every address is computed so. As one step it needs no lane mask between the halves, and
//! as a rule none after them.

use gcn_isa::{Encoding, Field, Instruction, Operand, OperandType, Register, Role, op};

use super::lookahead::is_dead;
use crate::alu::{self, Op};
use crate::host::{Host, per_host};
use crate::memory::{Access, Bus};
use crate::mode::Mode;
use crate::trap::Trapped;
use crate::wave::{Lanes, ROW, ROWS, Sreg, Vreg, Wave};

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

    fn is_uniform(self) -> bool {
        self.vector == Vreg::ZERO
    }
}

pub(super) struct Addition {
    /// The two low halves, the second of which is a vector, and then the two high halves.
    sources: [Source; 4],
    results: [Vreg; 2],
    form: Form,
    /// The instructions one by one, for when some lanes are off.
    pub(super) parts: Vec<Op>,
}

enum Form {
    /// The first of each two halves is uniform, as when an index is added to a base.
    Based,
    General,
    /// Something may read the carry, which goes here.
    Carrying(Sreg),
}

impl Addition {
    /// The addition that `code` starts with, if it does. The code after it tells whether the carry
    /// is needed.
    pub(super) fn compile(code: impl Iterator<Item = Instruction>, mode: Mode) -> Option<Addition> {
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
            || b.is_uniform()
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
        if !highs[0].is_uniform() {
            highs.reverse();
        }
        let form = match is_dead(carry, code) {
            true if a.is_uniform() && highs[0].is_uniform() => Form::Based,
            true => Form::General,
            false => Form::Carrying(Sreg::of(carry, target)?),
        };
        let parts = moved.iter().chain([&low, &high]).map(|part| alu::compile(part, mode));
        Some(Addition {
            sources: [a, b, highs[0], highs[1]],
            results,
            form,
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

impl Access for Addition {
    fn run(&self, wave: &mut Wave, _: &mut Bus<'_>) -> Trapped {
        match self.form {
            _ if wave.exec() != u64::MAX => self.run_parts(wave),
            Form::Based => add_to_base(self, wave),
            Form::General => add(self, wave),
            Form::Carrying(carry) => add_with_carry(self, carry, wave),
        }
    }
}

per_host! {
    fn add_to_base<_>(addition: &Addition, wave: &mut Wave) -> Trapped {
        addition.add::<true>(wave);
        Ok(())
    }
}

per_host! {
    fn add<_>(addition: &Addition, wave: &mut Wave) -> Trapped {
        addition.add::<false>(wave);
        Ok(())
    }
}

per_host! {
    fn add_with_carry<host>(addition: &Addition, carry: Sreg, wave: &mut Wave) -> Trapped {
        let carries = addition.add::<false>(wave);
        wave.set_pair(carry, host.mask(&carries));
        Ok(())
    }
}

impl Addition {
    #[inline(never)]
    fn run_parts(&self, wave: &mut Wave) -> Trapped {
        self.parts.iter().for_each(|part| part.run(wave));
        Ok(())
    }

    /// Returns lanes whose signs are the carries.
    #[inline(always)]
    fn add<const BASED: bool>(&self, wave: &mut Wave) -> Lanes {
        let ([a, b, c, d], [low, high]) = (self.sources, self.results);
        let uniform = |source: Source| wave[source.scalar] | source.constant;
        let (uniforms, mut carries) = ([uniform(a), uniform(c), uniform(d)], Lanes::ZERO);
        // A row at a time, since a result may replace a source.
        for row in 0..ROWS {
            let (mut sums, mut uppers) = ([0; ROW], [0; ROW]);
            for place in 0..ROW {
                let lane = row * ROW + place;
                let own = |source: Source| if BASED { 0 } else { wave[source.vector][lane] };
                let (x, y) = (own(a) | uniforms[0], own(c) | uniforms[1]);
                let z = wave[d.vector][lane].wrapping_add(uniforms[2]);
                sums[place] = x.wrapping_add(wave[b.vector][lane]);
                uppers[place] = y.wrapping_add(z).wrapping_add(u32::from(sums[place] < x));
                carries[lane] = y & z | (y | z) & !uppers[place];
            }
            wave[low].rows_mut()[row] = sums;
            wave[high].rows_mut()[row] = uppers;
        }
        carries
    }
}
