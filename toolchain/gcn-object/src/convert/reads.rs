//! Which parts of its argument block a kernel reads.
//!
//! The low half of the block's address is followed along every path, through copies and through
//! additions of constants, up to the scalar loads that use it.

use std::collections::HashSet;

use gcn_isa::{Instruction, Mode, Register, Role, Target, op};

use super::scan::{added_constant, instructions};
use crate::{Argument, Entry, Kernel, UserSgpr, sort};

/// Beyond this many steps for each instruction, the analysis gives up.
const EFFORT: usize = 64;

#[derive(Default)]
pub(super) struct Reads {
    /// The offsets of the dwords that are loaded, in order.
    dwords: Vec<i64>,
    /// The address goes where it cannot be followed, so anything may be read.
    escapes: bool,
    /// It goes to a function.
    pub(super) is_passed_on: bool,
}

/// Before the instruction with this index, the register holds the address plus the offset.
type Fact = (usize, Register, i64);

impl Reads {
    pub(super) fn new(target: Target, kernel: &Kernel, code: &[u8]) -> Self {
        let mut reads = Self { escapes: kernel.header.preload.dwords != 0, ..Self::default() };
        let code: Vec<_> = instructions(target, code).collect();
        let pointer = kernel.header.entry_register(target, Entry::User(UserSgpr::Kernarg));
        let mut work: Vec<Fact> =
            pointer.and_then(|pair| Some((0, pair.part(0, 1)?, 0))).into_iter().collect();
        let mut seen = HashSet::new();
        while let Some(fact @ (index, register, offset)) = work.pop() {
            let Some((at, instruction)) = code.get(index).filter(|_| seen.insert(fact)) else {
                continue;
            };
            if seen.len() > EFFORT * code.len() {
                reads.escapes = true;
                break;
            }
            let held = reads.step(instruction, register, offset);
            let ends =
                [op::s_endpgm, op::s_branch, op::s_setpc_b64].contains(&instruction.opcode());
            let jump = instruction.branch_distance().and_then(|distance| {
                let found = code.binary_search_by_key(&(at + i64::from(distance)), |&(at, _)| at);
                reads.escapes |= found.is_err();
                found.ok()
            });
            for next in jump.into_iter().chain((!ends).then_some(index + 1)) {
                for &(register, offset) in held.iter().flatten() {
                    work.push((next, register, offset));
                }
            }
        }
        sort::ascending(&mut reads.dwords);
        reads
    }

    /// Where the address is after the instruction: in the same register, and in a new one.
    fn step(
        &mut self,
        instruction: &Instruction,
        register: Register,
        offset: i64,
    ) -> [Option<(Register, i64)>; 2] {
        let accesses = instruction.accesses();
        let touching = || accesses.iter().filter(|access| access.register.overlaps(register));
        let kept =
            touching().all(|access| access.mode != Mode::Write).then_some((register, offset));
        let opcode = instruction.opcode();
        if [op::s_swappc_b64, op::s_setpc_b64, op::s_call_b64].contains(&opcode) {
            (self.escapes, self.is_passed_on) = (true, true);
        }
        let Some(read) = touching().find(|access| access.mode != Mode::Write) else {
            return [kept, None];
        };
        let written = instruction.register(Role::Dst).or(instruction.register(Role::SDst));
        let is_load = opcode.name().starts_with("s_load_dword") && read.role == Some(Role::Base);
        if is_load && instruction.register(Role::SOffset).is_none() {
            let (start, count) =
                (offset + instruction.offset(), written.map_or(0, Register::count));
            self.dwords.extend((0..count.into()).map(|dword: i64| (start & !3) + 4 * dword));
            return [kept, None];
        }
        let copy = match opcode {
            op::s_mov_b32 | op::s_mov_b64 => written
                .and_then(|to| to.part(register.first() - read.register.first(), 1))
                .zip(Some(0)),
            _ => written.zip(added_constant(instruction, register)),
        };
        self.escapes |= copy.is_none();
        [kept, copy.map(|(register, added)| (register, offset + added))]
    }

    /// Whether a load covers a part of the argument.
    pub(super) fn loads(&self, argument: &Argument) -> bool {
        let (start, end) = (i64::from(argument.offset) & !3, i64::from(argument.end()));
        let next = self.dwords.get(self.dwords.partition_point(|&dword| dword < start));
        next.is_some_and(|&dword| dword < end)
    }

    pub(super) fn may_read(&self, argument: &Argument) -> bool {
        self.escapes || self.loads(argument)
    }
}
