//! The results of the instructions with which addresses are made.

use gcn_isa::{Encoding, Field, Operand, OperandType, Role, op};

use super::Values;
use super::state::{State, Value};
use crate::Hint;
use crate::program::Step;

type Known = Option<Value>;

impl Values<'_> {
    /// One register of an operand, or a constant that stands there.
    pub(super) fn operand(&self, step: &Step, state: &State, role: Role, half: u16) -> Known {
        let mut uses = self.program.uses(step);
        while let [used, rest @ ..] = uses {
            if !used.writes && matches!(used.role, Some(found) if found as u8 == role as u8) {
                let slot = used.span.first + half;
                return if used.span.has(slot) { state.get(slot) } else { None };
            }
            uses = rest;
        }
        match step.instruction.operand(role)? {
            _ if half > 0 => None,
            Operand::Literal(_) if self.program.code.has_hint(step.offset, Hint::Unknown) => None,
            Operand::Inline(inline) => Some(Value::constant(inline.integer()? as u32)),
            operand => Some(Value::constant(operand.constant(OperandType::B32)? as u32)),
        }
    }

    /// The first two registers of an ALU instruction's result.
    pub(super) fn result(&self, step: &Step, state: &State) -> [Known; 2] {
        let instruction = &step.instruction;
        let source = |role| self.operand(step, state, role, 0);
        let (a, b, c) = (|| source(Role::Src0), || source(Role::Src1), || source(Role::Src2));
        let mut high = None;
        let low = match instruction.opcode() {
            op::s_mov_b32 | op::v_mov_b32 | op::v_readfirstlane_b32 => a(),
            op::s_mov_b64 | op::v_mov_b64 => {
                high = self.operand(step, state, Role::Src0, 1);
                a()
            }
            op::v_pk_mov_b32 => a(),
            op::s_movk_i32 if !self.program.code.has_hint(step.offset, Hint::Unknown) => {
                Some(Value::constant(instruction.immediate() as u32))
            }
            op::s_add_u32 | op::s_add_i32 | op::v_add_u32 | op::v_add_co_u32 => add(a(), b()),
            op::s_sub_u32 | op::s_sub_i32 | op::v_sub_u32 | op::v_sub_co_u32 => subtract(a(), b()),
            op::v_subrev_u32 | op::v_subrev_co_u32 => subtract(b(), a()),
            op::v_add3_u32 => add(add(a(), b()), c()),
            op::s_lshl_b32 | op::v_lshl_b32 => shift(a(), b()),
            op::v_lshlrev_b32 => shift(b(), a()),
            op::v_lshl_add_u32 | op::v_lshl_add_u64 => add(shift(a(), b()), c()),
            op::s_mul_i32 | op::v_mul_lo_u32 => multiply(a(), b(), u32::MAX),
            op::v_mul_u32_u24 => multiply(a(), b(), 0xff_ffff),
            op::v_mad_u32_u24 => add(multiply(a(), b(), 0xff_ffff), c()),
            op::v_mad_u64_u32 | op::v_mad_i64_i32 => add(None, c()),
            op::s_and_b32 | op::v_and_b32 => mask(a(), b()),
            op::s_cselect_b32 | op::s_cselect_b64 | op::v_cndmask_b32 => {
                a().filter(|&a| Some(a) == b())
            }
            _ => None,
        };
        if matches!((low, high), (None, None)) || self.is_modified(step) {
            [None; 2]
        } else {
            [low, high]
        }
    }

    fn is_modified(&self, step: &Step) -> bool {
        let instruction = &step.instruction;
        match instruction.encoding() {
            Encoding::Dpp | Encoding::Sdwa => true,
            Encoding::Vop3 => {
                [Field::Clamp, Field::Neg, Field::Abs].iter().any(|&field| instruction.flag(field))
            }
            _ => false,
        }
    }
}

fn is_address(value: Known) -> bool {
    matches!(value, Some(Value::Buffer(_) | Value::Distance | Value::Kernarg(_)))
}

pub(super) fn add(a: Known, b: Known) -> Known {
    use Value::*;
    match (a, b) {
        (None, None) => None,
        (Some(Between(a, a_end)), Some(Between(b, b_end))) if a == a_end && b == b_end => {
            Some(Value::constant(a.wrapping_add(b)))
        }
        (Some(Between(a, a_end)), Some(Between(b, b_end))) => {
            Some(Between(a.checked_add(b)?, a_end.checked_add(b_end)?))
        }
        _ if is_address(a) && is_address(b) => Some(Distance),
        (Some(Kernarg(offset)), Some(Between(more, end)))
        | (Some(Between(more, end)), Some(Kernarg(offset))) => {
            (more == end).then_some(Kernarg(offset.wrapping_add(more as i32)))
        }
        (Some(address @ (Buffer(_) | Distance)), _)
        | (_, Some(address @ (Buffer(_) | Distance))) => Some(address),
        _ => None,
    }
}

fn subtract(a: Known, b: Known) -> Known {
    match b {
        _ if is_address(b) => Some(Value::Distance),
        Some(Value::Between(b, end)) if b == end => add(a, Some(Value::constant(b.wrapping_neg()))),
        _ => add(a, None),
    }
}

fn shift(value: Known, count: Known) -> Known {
    match count? {
        Value::Between(0, 0) => value,
        Value::Between(count, end) if count == end => {
            multiply(value, Some(Value::constant(1 << (count % 32))), u32::MAX)
        }
        _ => None,
    }
}

/// The product of factors that are at most `largest`.
fn multiply(a: Known, b: Known, largest: u32) -> Known {
    match (a?, b?) {
        (Value::Between(a, a_end), Value::Between(b, b_end)) if a_end.max(b_end) <= largest => {
            Some(Value::Between(a.checked_mul(b)?, a_end.checked_mul(b_end)?))
        }
        _ => None,
    }
}

fn mask(a: Known, b: Known) -> Known {
    match (a, b) {
        (Some(Value::Between(a, a_end)), Some(Value::Between(b, b_end)))
            if a == a_end && b == b_end =>
        {
            Some(Value::constant(a & b))
        }
        (Some(Value::Between(_, end)), _) | (_, Some(Value::Between(_, end))) => {
            Some(Value::Between(0, end))
        }
        _ => None,
    }
}
