//! An instruction in the graph, with its registers worked out once.

use gcn_isa::{Access, Field, Instruction, Mode, Register, Role, Traits, op};

use crate::slots::Span;

/// What is special about the way on from a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    /// The graph's edges say all.
    Plain,
    /// A followed call returns.
    Return,
    /// Unknown code runs, and then comes back to the next instruction.
    UnknownCall,
    /// Unknown code runs. Inside a call, it may come back to the caller.
    UnknownJump,
    /// A path leads to bytes that are not the kernel's code.
    Astray,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) offset: usize,
    pub(crate) instruction: Instruction,
    pub(crate) exit: Exit,
    /// Whether it lies in a subroutine that was followed.
    pub(crate) in_call: bool,
    /// Whether `s_set_gpr_idx_on` may be in force.
    pub(super) in_index_mode: bool,
    /// The start and end of its entries in the program's list of uses.
    pub(super) uses: (u32, u32),
}

/// One access to some registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) register: Register,
    pub(crate) span: Span,
    pub(crate) role: Option<Role>,
    pub(crate) writes: bool,
    /// Whether a write may keep part of the old value.
    pub(crate) merges: bool,
}

impl Step {
    /// Appends the instruction's reads, then its writes, to `uses`.
    pub(super) fn new(offset: usize, instruction: Instruction, uses: &mut Vec<Use>) -> Step {
        let start = uses.len() as u32;
        let accesses = instruction.accesses();
        append(&instruction, &accesses, false, uses);
        append(&instruction, &accesses, true, uses);
        if matches!(
            instruction.opcode(),
            op::v_pk_fma_f32 | op::v_pk_mul_f32 | op::v_pk_add_f32 | op::v_pk_mov_b32
        ) {
            uses[start as usize..].iter_mut().for_each(|used| narrow_packed(&instruction, used));
        }
        let uses = (start, uses.len() as u32);
        Step { offset, instruction, exit: Exit::Plain, in_call: false, in_index_mode: false, uses }
    }

    /// Whether an index may move the registers that it reads, or those that it writes.
    #[inline(always)]
    pub(crate) const fn is_indexed(&self, which: Traits) -> bool {
        self.instruction.traits().has(which)
            || self.in_index_mode && self.instruction.encoding().is_valu()
    }

    /// Whether code that the checks cannot see runs after this step.
    #[inline(always)]
    pub(crate) const fn leaves(&self) -> bool {
        matches!(self.exit, Exit::UnknownCall | Exit::UnknownJump)
    }

    /// The mnemonic on this target.
    pub(crate) fn mnemonic(&self) -> &'static str {
        self.instruction.opcode().mnemonic(self.instruction.target())
    }
}

fn append(instruction: &Instruction, mut accesses: &[Access], writes: bool, uses: &mut Vec<Use>) {
    while let [Access { register, mode, role }, rest @ ..] = accesses {
        if matches!(mode, Mode::Read) != writes
            && let Some(span) = Span::of(*register, instruction.target())
        {
            let merges = matches!(mode, Mode::Merge);
            uses.push(Use { register: *register, span, role: *role, writes, merges });
        }
        accesses = rest;
    }
}

/// A packed source is only one register if both results select the same half of it.
fn narrow_packed(instruction: &Instruction, used: &mut Use) {
    let source = match used.role {
        Some(Role::Src0) => 0,
        Some(Role::Src1) => 1,
        Some(Role::Src2) => 2,
        _ => return,
    };
    let [low, high] =
        [Field::OpSel, Field::OpSelHi].map(|field| (instruction.field(field) >> source & 1) as u16);
    if (low == high || instruction.opcode() == op::v_pk_mov_b32)
        && let Some(half) = used.register.part(low, 1)
    {
        (used.register, used.span) = (half, Span::one(used.span.first + low));
    }
}

impl Use {
    /// Those of the registers that lie in `span`; all of them if none does.
    pub(crate) fn within(&self, span: Span) -> Register {
        let (first, end) = (self.span.first.max(span.first), self.span.end.min(span.end));
        self.register
            .part(first - self.span.first, end.saturating_sub(first))
            .unwrap_or(self.register)
    }

    pub(crate) const fn verb(&self) -> &'static str {
        if self.writes { "overwrites" } else { "reads" }
    }
}
