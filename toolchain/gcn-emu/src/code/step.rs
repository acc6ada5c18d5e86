//! One instruction, ready to run.

use gcn_isa::{Encoding, Field, Instruction, Role, Traits, op};

use super::control::Exit;
use crate::alu::{self, Op};
use crate::memory::{self, Access, Bus, Setting};
use crate::trap::{Trap, Trapped};
use crate::wave::{Sreg, Wave};

/// An instruction after which the wave goes on with the next.
pub(crate) enum Step {
    Alu(Op),
    /// A memory instruction, or some ALU instructions in one.
    Access(Box<dyn Access>),
    /// An ALU instruction that has `lds_direct` as a source.
    Direct(Box<Op>),
    /// `s_getpc_b64`.
    Constant(Sreg, u64),
    /// Does nothing here, but a wave that waits for another workgroup does it.
    Poll,
    Nothing,
}

impl Step {
    #[inline(always)]
    pub(crate) fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        // Two tests are predicted better than one jump through a table.
        if let Step::Alu(op) = self {
            op.run(wave);
            return Ok(());
        }
        if let Step::Access(access) = self {
            return access.run(wave, bus);
        }
        self.run_rare(wave, bus);
        Ok(())
    }

    #[cold]
    fn run_rare(&self, wave: &mut Wave, bus: &mut Bus<'_>) {
        match self {
            Step::Direct(op) => {
                memory::read_lds_direct(wave, bus);
                op.run(wave);
            }
            &Step::Constant(register, value) => wave.set_pair(register, value),
            Step::Poll => bus.polls += 1,
            Step::Alu(_) | Step::Access(_) | Step::Nothing => {}
        }
    }
}

pub(super) enum Compiled {
    Step(Step),
    Exit(Exit),
}

pub(super) fn compile(
    instruction: &Instruction,
    address: u64,
    setting: Setting,
) -> Result<Compiled, Trap> {
    const RESERVED: Trap = Trap::Unsupported("an instruction with a reserved value in a field");
    let (encoding, traits) = (instruction.encoding(), instruction.traits());
    let next = address.wrapping_add(instruction.size() as u64);
    if let Some(exit) = Exit::of(instruction, address) {
        return exit.map(Compiled::Exit).ok_or(RESERVED);
    }
    let is_set = instruction.field(Field::Simm16) & 1 != 0;
    let has_data =
        traits.has(Traits::MEMORY) || traits.has(Traits::CROSS_LANE.or(Traits::GDS_ONLY));
    let step = match instruction.opcode() {
        _ if setting.mode.skips_vectors() && !encoding.is_salu() && !encoding.is_smem() => {
            Step::Nothing
        }
        _ if encoding == Encoding::Mimg => return Err(Trap::Unsupported("image instructions")),
        _ if encoding == Encoding::Exp => return Err(Trap::Unsupported("exports")),
        _ if traits.has(Traits::INTERPOLATES) => return Err(Trap::Unsupported("interpolation")),
        op::s_setkill if is_set => return Ok(Compiled::Exit(Exit::End)),
        op::s_sethalt if !is_set => Step::Nothing,
        op::s_trap | op::s_sethalt | op::s_sendmsghalt | op::s_rfe_b64 | op::s_rfe_restore_b64 => {
            return Err(Trap::Unsupported("traps, halts or trap handlers"));
        }
        op::s_getpc_b64 => {
            let result =
                instruction.register(Role::Dst).and_then(|to| Sreg::of(to, instruction.target()));
            Step::Constant(result.ok_or(RESERVED)?, next)
        }
        op::s_sleep => Step::Poll,
        op::s_set_gpr_idx_off | op::s_set_gpr_idx_mode => {
            Step::Alu(alu::compile(instruction, setting.mode).ok_or(RESERVED)?)
        }
        // What is left of SOPP waits, or talks to hardware that has no bearing on results.
        _ if encoding == Encoding::Sopp => Step::Nothing,
        _ if encoding.is_salu() || encoding.is_valu() => {
            let op = alu::compile(instruction, setting.mode).ok_or(RESERVED)?;
            if alu::reads_lds(instruction) { Step::Direct(Box::new(op)) } else { Step::Alu(op) }
        }
        opcode if has_data || matches!(opcode, op::s_memtime | op::s_memrealtime) => {
            Step::Access(memory::compile(instruction, setting).ok_or(RESERVED)?)
        }
        op::ds_nop => Step::Nothing,
        // The rest manage caches, and there are none.
        _ => Step::Poll,
    };
    Ok(Compiled::Step(step))
}
