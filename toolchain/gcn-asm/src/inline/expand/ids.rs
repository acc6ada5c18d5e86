//! The ids and sizes that a wave starts with, and the macros that read them.

use gcn_check::{Level, Rule};
use gcn_isa::{Access, Bank, Mode, Register, TargetSet, Traits};
use gcn_object::{Axis, Entry, UserSgpr};

use super::Expander;
use crate::inline::Diagnostic;
use crate::inline::abi::Source;
use crate::inline::ast::Expr;
use crate::inline::evaluate::Outcome;
use crate::inline::program::ItemKind;
use crate::inline::value::Value;

impl<'a> Expander<'a> {
    /// From gfx90a on, the three ids share v0. This moves them to where older targets have them.
    pub(super) fn unpack_ids(&mut self) -> Outcome<()> {
        if !self.abi.unpacks_ids {
            return Ok(());
        }
        let span = self.origin.span;
        let packed = Value::Register(self.evaluator.entry_register(Entry::LocalId(Axis::X), span)?);
        for axis in
            Axis::ALL.into_iter().rev().filter(|&axis| axis <= self.abi.kernel.header.last_local_id)
        {
            let id = Value::Register(self.evaluator.entry_register(Entry::LocalId(axis), span)?);
            self.emit(
                "v_bfe_u32",
                &[id, packed.clone(), Value::integer(10 * axis as i128), Value::integer(10)],
            )?;
        }
        Ok(())
    }

    /// An entry register that the statement reads without naming it. Those who number their
    /// registers easily load something else there, so this warns of a write on the way here.
    pub(super) fn intact(&mut self, entry: Entry) -> Outcome<Register> {
        let span = self.origin.span;
        let register = self.evaluator.entry_register(entry, span)?;
        if entry == Entry::User(UserSgpr::Kernarg) || !self.evaluator.numbered.touches(register) {
            return Ok(register);
        }
        self.evaluator.spend(self.program.items.len() as u64 / 16, span)?;
        let instructions = self.program.items.iter().rev().filter_map(|item| match &item.kind {
            ItemKind::Instruction(instruction, _) if item.origin.span != self.prologue => {
                Some((instruction, item.origin.span))
            }
            _ => None,
        });
        let leaves = |traits: Traits| {
            traits.has(Traits::ENDS.or(Traits::BRANCH).or(Traits::JUMP))
                && !traits.has(Traits::CONDITIONAL.or(Traits::CALL))
        };
        let writes =
            |access: &Access| access.mode != Mode::Read && access.register.overlaps(register);
        let writer = instructions
            .take_while(|it| !leaves(it.0.traits()))
            .find(|it| it.0.accesses().iter().any(writes));
        if let Some((_, place)) = writer {
            let name = entry.name();
            let warning = Diagnostic::warning(
                span,
                format!("this reads `{name}` ({register}), which has been overwritten"),
            )
            .with_note(Some(place), "it is overwritten here")
            .with_help(
                "do this first, or use other registers; a `let` never takes this one".to_owned(),
            );
            self.raise(Rule::Uninitialized, Level::Warning, warning);
        }
        Ok(register)
    }

    pub(super) fn global_id(&mut self, axis: Axis, into: &'a Expr) -> Outcome<()> {
        let (id, span) =
            (Value::Register(self.destination(into, Bank::Vgpr, &[1])?), self.origin.span);
        let group = Value::Register(self.intact(Entry::GroupId(axis))?);
        let local = Value::Register(self.intact(Entry::LocalId(axis))?);
        let temporary = self.allocate(Bank::Sgpr, 1, span)?;
        let first = Value::Register(temporary);
        let size = match self.abi.kernel.required_workgroup {
            Some(size) => Value::integer(size[axis as usize].into()),
            None => self.group_size(axis, temporary).map(|()| first.clone())?,
        };
        self.emit("s_mul_i32", &[first.clone(), group, size])?;
        if self.abi.target.is(TargetSet::GFX9) {
            self.emit("v_add_u32", &[id, first, local])
        } else {
            self.emit("v_add_co_u32", &[id, Value::Register(Register::VCC), first, local])
        }
    }

    pub(super) fn group_size(&mut self, axis: Axis, into: Register) -> Outcome<()> {
        match self.abi.kernel.required_workgroup {
            Some(size) => self.emit(
                "s_mov_b32",
                &[Value::Register(into), Value::integer(size[axis as usize].into())],
            ),
            None => self.load(into, Source::GroupSize(axis).into(), 2, false),
        }
    }
}
