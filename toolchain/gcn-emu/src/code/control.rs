//! The instructions that end a block.

use gcn_isa::{Instruction, Operand, OperandType, Role, Traits, op};

use crate::mode::Mode;
use crate::trap::{Trap, Trapped};
use crate::wave::{Sreg, Wave};

/// One of the two ways out of a block that always lead to the same code.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    Next,
    Taken,
}

/// Where a wave goes after a block.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flow {
    Along(Side, u64),
    /// To an address, or in a MODE, that may be another next time.
    To(u64),
    /// On to the next instruction, once the whole workgroup has got here.
    Barrier,
    End,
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
    /// The same, but its last instruction may have changed MODE.
    NewMode,
    /// Is taken if two registers are both zero, or if they are not.
    Branch {
        tested: [Sreg; 2],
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
        let branch = |tested, if_zero| Some(Exit::Branch { tested, if_zero, target });
        let [vcc, exec] = [Sreg::VCC, Sreg::EXEC].map(|low| [low, low.plus(1)]);
        let source = |role| Value::of(instruction, role);
        let link =
            instruction.register(Role::Dst).and_then(|to| Sreg::of(to, instruction.target()));
        let fork = |target| Some(Exit::Fork { mask: source(Role::Src0)?, target: target? });
        Some(match instruction.opcode() {
            op::s_cbranch_scc0 => branch([Sreg::SCC; 2], true),
            op::s_cbranch_scc1 => branch([Sreg::SCC; 2], false),
            op::s_cbranch_vccz => branch(vcc, true),
            op::s_cbranch_vccnz => branch(vcc, false),
            op::s_cbranch_execz => branch(exec, true),
            op::s_cbranch_execnz => branch(exec, false),
            op::s_branch => branch([Sreg::ZERO; 2], true),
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
    pub(crate) fn take(&self, wave: &mut Wave, next: u64) -> Trapped<Flow> {
        if let Exit::Branch { tested: [low, high], if_zero, target } = *self {
            if (wave[low] | wave[high] == 0) != if_zero {
                return Ok(Flow::Along(Side::Next, next));
            }
            // A jump that the host can predict lets it run on into the next block, which a
            // conditional move would not.
            std::hint::black_box(());
            return Ok(Flow::Along(Side::Taken, target));
        }
        Ok(match *self {
            Exit::End => Flow::End,
            Exit::Barrier => Flow::Barrier,
            Exit::None | Exit::Branch { .. } => Flow::Along(Side::Next, next),
            Exit::NewMode => Flow::To(next),
            Exit::Jump { target, link } => {
                let target = target.get(wave) & !3;
                link.into_iter().for_each(|link| wave.set_pair(link, next));
                Flow::To(target)
            }
            Exit::Fork { mask, target } => {
                Flow::To(fork(wave, mask.get(wave), target.get(wave) & !3, next))
            }
            Exit::Join(depth) => Flow::To(join(wave, depth.get(wave) as u32, next)),
            Exit::Trap(trap) => return Err(Box::new(trap)),
        })
    }
}

/// The registers of the next free entry on the stack of forks: the mask, then the address.
pub(crate) fn stack_entry(mode: Mode) -> Sreg {
    Sreg(4 * mode.fork_depth() as u8)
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
    wave.set_mode(wave.mode().at_fork_depth(wave.mode().fork_depth() + 1));
    wave.set_pair(Sreg::EXEC, now.0);
    now.1
}

#[inline(never)]
fn join(wave: &mut Wave, depth: u32, next: u64) -> u64 {
    if wave.mode().fork_depth() == depth {
        return next;
    }
    wave.set_mode(wave.mode().at_fork_depth(wave.mode().fork_depth().wrapping_sub(1)));
    let entry = stack_entry(wave.mode());
    wave.set_pair(Sreg::EXEC, wave.pair(entry));
    wave.pair(entry.plus(2)) & !3
}
