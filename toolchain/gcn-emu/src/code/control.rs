//! The instructions that end a block.

use gcn_isa::{Instruction, Operand, OperandType, Role, Traits, op};

use crate::trap::Trap;
use crate::wave::{Sreg, Wave};

/// MODE's field CSP, the depth of the stack of forks.
pub(super) const STACK_POINTER: u32 = 7 << STACK_SHIFT;
const STACK_SHIFT: u32 = 29;

/// Where a wave goes after a block.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flow {
    To(u64),
    /// On to the next instruction, once the whole workgroup has got here.
    Barrier,
    End,
    Trap(Trap),
}

/// A scalar operand of up to 64 bits.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Registers(Sreg),
    Constant(u64),
}

impl Value {
    fn of(instruction: &Instruction, role: Role) -> Option<Value> {
        match instruction.operand(role)? {
            Operand::Register(register) if register.bank().is_read_only() => None,
            Operand::Register(register) => {
                Sreg::of(register, instruction.target()).map(Value::Registers)
            }
            constant => constant.constant(OperandType::B64).map(Value::Constant),
        }
    }

    #[inline(always)]
    fn get(self, wave: &Wave) -> u64 {
        match self {
            Value::Registers(first) => wave.pair(first),
            Value::Constant(value) => value,
        }
    }
}

pub(crate) enum Exit {
    /// The block has no instruction of this kind.
    None,
    /// Is taken if some registers' bits under a mask are all zero, or if they are not.
    Branch {
        tested: Sreg,
        mask: u64,
        if_zero: bool,
        target: u64,
    },
    Jump {
        target: Value,
        link: Option<Sreg>,
    },
    Fork {
        mask: Value,
        target: Value,
    },
    /// With the depth that the stack had before the fork.
    Join(Value),
    Barrier,
    End,
    Trap(Trap),
}

impl Exit {
    /// `None` if the wave just goes on; `Some(None)` if an operand cannot be.
    pub(super) fn of(instruction: &Instruction, address: u64) -> Option<Option<Exit>> {
        let distance = instruction.branch_distance().unwrap_or(0);
        let target = address.wrapping_add_signed(distance.into());
        let branch = |tested, mask, if_zero| Some(Exit::Branch { tested, mask, if_zero, target });
        let source = |role| Value::of(instruction, role);
        let link =
            instruction.register(Role::Dst).and_then(|to| Sreg::of(to, instruction.target()));
        let fork = |target| Some(Exit::Fork { mask: source(Role::Src0)?, target: target? });
        Some(match instruction.opcode() {
            op::s_cbranch_scc0 => branch(Sreg::SCC, 1, true),
            op::s_cbranch_scc1 => branch(Sreg::SCC, 1, false),
            op::s_cbranch_vccz => branch(Sreg::VCC, u64::MAX, true),
            op::s_cbranch_vccnz => branch(Sreg::VCC, u64::MAX, false),
            op::s_cbranch_execz => branch(Sreg::EXEC, u64::MAX, true),
            op::s_cbranch_execnz => branch(Sreg::EXEC, u64::MAX, false),
            op::s_branch => branch(Sreg::SCC, 0, true),
            op::s_call_b64 => Some(Exit::Jump { target: Value::Constant(target), link }),
            op::s_setpc_b64 | op::s_swappc_b64 => {
                source(Role::Src0).map(|target| Exit::Jump { target, link })
            }
            op::s_cbranch_i_fork => fork(Some(Value::Constant(target))),
            op::s_cbranch_g_fork => fork(source(Role::Src1)),
            op::s_cbranch_join => source(Role::Src0).map(Exit::Join),
            op::s_barrier => Some(Exit::Barrier),
            _ if instruction.traits().has(Traits::ENDS) => Some(Exit::End),
            // The branches that are left ask whether a debugger is attached.
            _ => return None,
        })
    }

    /// Executes it. `next` is the address after it.
    #[inline(always)]
    pub(crate) fn take(&self, wave: &mut Wave, next: u64) -> Flow {
        match *self {
            Exit::Branch { tested, mask, if_zero, target } => {
                let is_zero = if mask == u64::MAX {
                    wave.pair(tested) == 0
                } else {
                    wave[tested] & mask as u32 == 0
                };
                if is_zero == if_zero {
                    // A jump that the host can predict lets it run on into the next block, which a
                    // conditional move would not.
                    return Flow::To(std::hint::black_box(target));
                }
                Flow::To(next)
            }
            _ => self.take_other(wave, next),
        }
    }

    #[inline(never)]
    fn take_other(&self, wave: &mut Wave, next: u64) -> Flow {
        Flow::To(match *self {
            Exit::None | Exit::Branch { .. } => next,
            Exit::Jump { target, link } => {
                let target = target.get(wave) & !3;
                link.into_iter().for_each(|link| wave.set_pair(link, next));
                target
            }
            Exit::Fork { mask, target } => fork(wave, mask.get(wave), target.get(wave) & !3, next),
            Exit::Join(depth) => join(wave, depth.get(wave) as u32, next),
            Exit::Barrier => return Flow::Barrier,
            Exit::End => return Flow::End,
            Exit::Trap(trap) => return Flow::Trap(trap),
        })
    }
}

/// The registers of the stack's entry at a depth: the mask, then the address.
pub(crate) fn stack_entry(mode: u32) -> Sreg {
    Sreg(4 * (mode >> STACK_SHIFT) as u8)
}

/// The side with fewer lanes runs first, and the other is pushed.
#[inline(never)]
fn fork(wave: &mut Wave, mask: u64, target: u64, next: u64) -> u64 {
    let (pass, fail) = ((wave.exec() & mask, target), (wave.exec() & !mask, next));
    if fail.0 == 0 || pass.0 == 0 {
        return if fail.0 == 0 { target } else { next };
    }
    let (now, later) =
        if fail.0.count_ones() < pass.0.count_ones() { (fail, pass) } else { (pass, fail) };
    let entry = stack_entry(wave.mode());
    wave.set_pair(entry, later.0);
    wave.set_pair(entry.plus(2), later.1);
    wave.hardware[Wave::MODE] = wave.mode().wrapping_add(1 << STACK_SHIFT);
    wave.set_pair(Sreg::EXEC, now.0);
    now.1
}

#[inline(never)]
fn join(wave: &mut Wave, depth: u32, next: u64) -> u64 {
    if wave.mode() >> STACK_SHIFT == depth {
        return next;
    }
    wave.hardware[Wave::MODE] = wave.mode().wrapping_sub(1 << STACK_SHIFT);
    let entry = stack_entry(wave.mode());
    wave.set_pair(Sreg::EXEC, wave.pair(entry));
    wave.pair(entry.plus(2)) & !3
}
