//! The scalar registers that hold a known address in or near the code.

use std::rc::Rc;

use gcn_isa::{Instruction, Operand, OperandType, Role, op};

use super::{Step, Use};
use crate::slots::{Slot, Span};
use crate::{Code, Hint};

/// The low halves of addresses, as offsets from the section's start. The high halves only take a
/// carry, and tell nothing more. Most code knows no address, which costs no allocation.
#[derive(Clone, Debug, Default)]
pub(super) struct Addresses(Option<Rc<[(Slot, i64)]>>);

impl Addresses {
    fn all(&self) -> &[(Slot, i64)] {
        self.0.as_deref().unwrap_or(&[])
    }

    fn from_list(list: Vec<(Slot, i64)>) -> Addresses {
        Addresses(if list.is_empty() { None } else { Some(list.into()) })
    }

    /// The address that an operand holds.
    pub(super) fn of(&self, instruction: &Instruction, role: Role) -> Option<i64> {
        let slot = Span::of(instruction.register(role)?, instruction.target())?.first;
        self.all().iter().find(|known| known.0 == slot).map(|known| known.1)
    }

    /// Keeps what `other` agrees with, and tells whether anything was lost.
    pub(super) fn meet(&mut self, other: &Addresses) -> bool {
        let agreed = |known: &(Slot, i64)| other.all().contains(known);
        let lost = !self.all().iter().all(agreed);
        if lost {
            *self = Addresses::from_list(self.all().iter().copied().filter(agreed).collect());
        }
        lost
    }

    /// What is known after a step.
    pub(super) fn after(&self, code: &Code<'_>, step: &Step, uses: &[Use]) -> Addresses {
        let starts = matches!(
            step.instruction.opcode(),
            op::s_getpc_b64 | op::s_swappc_b64 | op::s_call_b64
        );
        if self.0.is_none() && !starts {
            return Addresses(None);
        }
        let mut writes = uses.iter().filter(|used| used.writes && used.span.is_scalar()).peekable();
        if writes.peek().is_none() {
            return self.clone();
        }
        let mut list = self.all().to_vec();
        for written in writes {
            list.retain(|known| !written.span.has(known.0));
            if written.role == Some(Role::Dst) {
                let next = (step.offset + step.instruction.size()) as i64;
                let result = if starts { Some(next) } else { self.result(code, step) };
                list.extend(result.map(|address| (written.span.first, address)));
            }
        }
        Addresses::from_list(list)
    }

    fn result(&self, code: &Code<'_>, step: &Step) -> Option<i64> {
        let instruction = &step.instruction;
        let address = |role| self.of(instruction, role);
        let number = |role| match instruction.operand(role)? {
            Operand::Literal(_) if code.has_hint(step.offset, Hint::Unknown) => None,
            operand => operand.constant(OperandType::B32).map(|bits| i64::from(bits as i32)),
        };
        match instruction.opcode() {
            op::s_mov_b32 | op::s_mov_b64 => address(Role::Src0),
            op::s_add_u32 | op::s_add_i32 => match address(Role::Src0) {
                Some(base) => base.checked_add(number(Role::Src1)?),
                None => address(Role::Src1)?.checked_add(number(Role::Src0)?),
            },
            op::s_sub_u32 | op::s_sub_i32 => address(Role::Src0)?.checked_sub(number(Role::Src1)?),
            op::s_addk_i32 => address(Role::Dst)?.checked_add(instruction.immediate().into()),
            op::s_load_dwordx2 if instruction.register(Role::SOffset).is_none() => {
                let stored_at = address(Role::Base)?.checked_add(instruction.offset())?;
                let found = code.pointers.binary_search_by_key(&stored_at, |pointer| pointer.0);
                found.ok().map(|index| code.pointers[index].1)
            }
            _ => None,
        }
    }
}
