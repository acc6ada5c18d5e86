//! The words in which a hazard is stated, and how one is matched to two instructions.

use gcn_isa::{Bank, Class, Register, Role, TargetSet, Traits, op};

use super::class::{self, Classes};
use crate::Level;
use crate::program::{Program, Step, Use};

/// Two kinds of instruction that the hardware does not keep apart by itself.
pub(super) struct Hazard {
    /// "Producer, then consumer".
    pub(super) name: &'static str,
    pub(super) producer: (Classes, Operands),
    pub(super) consumer: (Classes, Operands),
    /// What else must hold.
    pub(super) only_if: fn(&Pair<'_>) -> bool,
    /// The first entry that has the target applies.
    pub(super) needs: &'static [(TargetSet, States, Level)],
}

/// The operands through which two instructions must share a register.
#[derive(Clone, Copy)]
pub(super) enum Operands {
    /// No register links them; the text says what the instruction does.
    Unlinked(&'static str),
    WritesScalar,
    WritesVector,
    WritesExec,
    /// Named scalar registers.
    ReadsScalar,
    /// Named scalar registers that are no lane mask, VCCZ or EXECZ.
    ReadsScalarData,
    /// A carry or a mask to select by, named or not.
    ReadsMask,
    ReadsZeroFlag,
    ReadsVector,
    UsesVector,
    /// The vector registers that are read, or partly kept.
    DependsOnVector,
    ReadsImplicitly(Bank),
    Reads(Role),
    /// The addend of a matrix instruction or a dot product.
    ReadsAddend,
    /// Its other vector sources.
    ReadsFactor,
}

/// A number of wait states.
#[derive(Clone, Copy)]
pub(super) enum States {
    Fixed(u8),
    /// So many more than the producer has passes.
    Passes(i8),
    /// After the 4x4 and after the 16x16 matrix instruction for doubles.
    Doubles(u8, u8),
}

/// Two steps that share a register as a row describes.
pub(super) struct Pair<'a> {
    pub(super) producer: &'a Step,
    pub(super) consumer: &'a Step,
    /// Their operands, if a register links them.
    pub(super) link: Option<(&'a Use, &'a Use)>,
    /// The classes of the instructions between the two.
    pub(super) between: Classes,
}

impl Pair<'_> {
    /// The registers that link the two.
    pub(super) fn register(&self) -> Option<Register> {
        self.link.map(|(first, second)| second.within(first.span))
    }
}

impl Hazard {
    /// Completes `pair` with its link, if the row applies.
    pub(super) fn matches<'a>(
        &self,
        program: &'a Program<'_>,
        mut pair: Pair<'a>,
    ) -> Option<Pair<'a>> {
        if let Operands::Unlinked(_) = self.producer.1 {
            return (self.only_if)(&pair).then_some(pair);
        }
        let mut firsts = program.uses(pair.producer);
        let seconds = program.uses(pair.consumer);
        while let [first, rest @ ..] = firsts {
            firsts = rest;
            if !self.producer.1.include(pair.producer, first) {
                continue;
            }
            let mut seconds = seconds;
            while let [second, rest @ ..] = seconds {
                seconds = rest;
                if first.span.overlaps(second.span)
                    && self.consumer.1.include(pair.consumer, second)
                {
                    pair.link = Some((first, second));
                    if (self.only_if)(&pair) {
                        return Some(pair);
                    }
                }
            }
        }
        None
    }
}

impl Operands {
    fn include(self, step: &Step, used: &Use) -> bool {
        let scalar = used.span.is_scalar();
        let is_mask = || match used.role {
            Some(role) => {
                step.instruction.parameter(role).is_some_and(|found| found.class == Class::Mask)
            }
            None => used.register.bank() == Bank::Vcc,
        };
        let is_addend = || match used.role {
            Some(Role::Src2) => !step.instruction.traits().has(Traits::SPARSE),
            role => role == Some(Role::Dst),
        };
        match self {
            Operands::Unlinked(_) => false,
            Operands::WritesScalar => used.writes && scalar,
            Operands::WritesVector => used.writes && !scalar,
            Operands::WritesExec => used.writes && used.register.bank() == Bank::Exec,
            Operands::UsesVector => !scalar,
            Operands::DependsOnVector => !scalar && (!used.writes || used.merges),
            _ if used.writes => false,
            Operands::ReadsScalar => scalar && used.role.is_some(),
            Operands::ReadsScalarData => {
                scalar && used.role.is_some() && !is_mask() && !class::is_zero_flag(step, used)
            }
            Operands::ReadsMask => scalar && is_mask(),
            Operands::ReadsZeroFlag => class::is_zero_flag(step, used),
            Operands::ReadsVector => !scalar,
            Operands::ReadsImplicitly(bank) => used.role.is_none() && used.register.bank() == bank,
            Operands::Reads(role) => used.role == Some(role),
            Operands::ReadsAddend => !scalar && is_addend(),
            Operands::ReadsFactor => !scalar && !is_addend(),
        }
    }

    /// What an instruction does through these operands.
    pub(super) fn action(self, register: Option<Register>) -> String {
        let register = register.map_or(String::new(), |register| register.to_string());
        match self {
            Operands::Unlinked(text) => text.to_owned(),
            Operands::WritesScalar | Operands::WritesVector | Operands::WritesExec => {
                format!("writes `{register}`")
            }
            Operands::UsesVector => format!("uses `{register}`"),
            Operands::ReadsZeroFlag => format!("tests `{register}` for zero"),
            Operands::ReadsImplicitly(_) | Operands::DependsOnVector => {
                format!("depends on `{register}`")
            }
            Operands::ReadsAddend => format!("reads `{register}` as its addend"),
            _ => format!("reads `{register}`"),
        }
    }
}

impl States {
    pub(super) fn after(self, producer: &Step) -> u8 {
        match self {
            States::Fixed(states) => states,
            States::Passes(more) => {
                class::passes(&producer.instruction).saturating_add_signed(more)
            }
            States::Doubles(small, _)
                if producer.instruction.opcode() == op::v_mfma_f64_4x4x4_4b_f64 =>
            {
                small
            }
            States::Doubles(_, large) => large,
        }
    }
}
