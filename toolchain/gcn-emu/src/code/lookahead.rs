//! What the code after an instruction tells about it.

use gcn_isa::{Encoding, Instruction, Mode, Register, Role, Traits, op};

use crate::alu;

/// Whether a compare-and-swap at the same address soon follows a load. Compilers start such a
/// loop with a plain load, whose race does no harm.
pub(super) fn is_first_guess(load: &Instruction, code: impl Iterator<Item = Instruction>) -> bool {
    let place = |of: &Instruction| {
        (of.encoding(), of.register(Role::Addr), of.register(Role::Base), of.offset())
    };
    let swaps = |next: &Instruction| {
        (next.traits().has(Traits::COMPARE_SWAP) || next.opcode().name().starts_with("ds_cmpst"))
            && place(next) == place(load)
    };
    load.traits().has(Traits::LOAD)
        && !load.encoding().is_smem()
        && code.take_while(|next| !next.traits().has(Traits::ENDS)).any(|next| swaps(&next))
}

/// Whether only arithmetic lies between an atomic operation and the wave's end.
pub(super) fn is_last_access(
    atomic: &Instruction,
    mut code: impl Iterator<Item = Instruction>,
) -> bool {
    let computes = |next: &Instruction| {
        matches!(next.encoding(), Encoding::Sop1 | Encoding::Sop2)
            && !next.traits().has(Traits::JUMP)
    };
    atomic.traits().has(Traits::ATOMIC)
        && code.find(|next| !computes(next)).is_some_and(|next| next.traits().has(Traits::ENDS))
}

/// Whether `code` replaces a register, or ends the wave, before anything could read it.
pub(super) fn is_dead(register: Register, code: impl Iterator<Item = Instruction>) -> bool {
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
