//! The scalar and vector ALU: what each instruction computes.
//!
//! [`compile`] turns an instruction into an [`Op`] once, for one value of MODE, so that running it
//! decides nothing that the bits had settled.
//!
//! - `scalar` has the scalar ALU.
//! - `vector` takes a vector instruction apart into steps: its modifiers, lane selections and
//!   packed halves become plain operations on temporaries.
//! - `fast` runs the common plain operations on the host's vector unit, and `exact` runs the
//!   others a lane at a time. `exact` also takes over wherever hosts could disagree: NaNs, and
//!   rounding other than to nearest.
//! - `operands` says where values lie, and `port` says it again as the kernels want it.
//! - `matrix` has MFMA.

mod exact;
mod fast;
mod matrix;
mod operands;
mod port;
mod scalar;
mod steps;
mod vector;

use gcn_isa::{Bank, Instruction, Traits, op};

use crate::host::Level;
use crate::mode::Mode;
use crate::wave::Wave;
use operands::Operands;
use port::Ports;

type Kernel = crate::host::Kernel<Op>;
type Closure = Box<dyn Fn(&mut Wave) + Send + Sync>;

/// An instruction, or a step of one, that is ready to run.
pub(crate) struct Op {
    kernel: Kernel,
    ports: Ports,
    /// All of a rare operation, or the cases of a common one that its kernel declines.
    rare: Option<Closure>,
}

impl Op {
    fn new(kernel: Kernel, operands: Operands) -> Op {
        Op { kernel, ports: operands.into(), rare: None }
    }

    fn from_fn(run: impl Fn(&mut Wave) + Send + Sync + 'static) -> Op {
        Op { rare: Some(Box::new(run)), ..Op::new(Kernel::portable(Op::run_rare), Operands::NONE) }
    }

    /// `kernel`, with `exact` for what it declines.
    fn with_fallback(kernel: Kernel, operands: Operands, exact: Op) -> Op {
        Op { rare: exact.rare, ..Op::new(kernel, operands) }
    }

    fn sequence(steps: Vec<Op>) -> Op {
        match <[Op; 1]>::try_from(steps) {
            Ok([only]) => only,
            Err(steps) => Op::from_fn(move |wave| steps.iter().for_each(|step| step.run(wave))),
        }
    }

    #[inline(never)]
    fn run_rare(&self, wave: &mut Wave) {
        if let Some(run) = &self.rare {
            run(wave);
        }
    }

    #[inline(always)]
    pub(crate) fn run(&self, wave: &mut Wave) {
        self.kernel.run(self, wave);
    }
}

/// What `instruction` does while MODE holds `mode`.
///
/// It is `None` for what the ALU does not run, such as branches and interpolation, and for an
/// instruction with a reserved value in a field.
pub(crate) fn compile(instruction: &Instruction, mode: Mode) -> Option<Op> {
    compile_for(Level::detect(), instruction, mode)
}

fn compile_for(level: Level, instruction: &Instruction, mode: Mode) -> Option<Op> {
    let (encoding, traits) = (instruction.encoding(), instruction.traits());
    if encoding.is_salu() {
        scalar::compile(instruction)
    } else if traits.has(Traits::MATRIX) {
        matrix::compile(level, instruction, mode)
    } else if encoding.is_valu() && !traits.has(Traits::INTERPOLATES) {
        vector::compile(level, instruction, mode)
    } else {
        None
    }
}

/// Whether one of its sources is `lds_direct`.
pub(crate) fn reads_lds(instruction: &Instruction) -> bool {
    instruction.accesses().iter().any(|access| access.register.bank() == Bank::LdsDirect)
}

/// Whether the instructions that follow may have to be compiled for another MODE.
pub(crate) fn changes_mode(instruction: &Instruction) -> bool {
    matches!(
        instruction.opcode(),
        op::s_setreg_b32
            | op::s_setreg_imm32_b32
            | op::s_setvskip
            | op::s_set_gpr_idx_on
            | op::s_set_gpr_idx_off
    )
}

#[cfg(test)]
mod tests;
