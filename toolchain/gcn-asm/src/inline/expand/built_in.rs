//! The built-in macros.

use gcn_isa::{Bank, Register, Target, TargetSet};
use gcn_object::Axis;

use super::Expander;
use crate::inline::abi::Source;
use crate::inline::ast::{Binary, Expr, Ident};
use crate::inline::evaluate::{Outcome, fail, fail_with};
use crate::inline::late::Late;
use crate::inline::name::Symbol;
use crate::inline::output::RustValue;
use crate::inline::program::{Item, ItemKind, Origin};
use crate::inline::registers::counted;
use crate::inline::value::Value;

#[derive(Clone, Copy, Debug)]
pub(in crate::inline) enum BuiltInMacro {
    GlobalId(Axis),
    GroupSize(Axis),
    LoadArg,
    BufferDescriptor,
    AddressOf,
    Assert,
    Dbg,
}

const ALL: [(&str, BuiltInMacro); 11] = [
    ("global_id_x", BuiltInMacro::GlobalId(Axis::X)),
    ("global_id_y", BuiltInMacro::GlobalId(Axis::Y)),
    ("global_id_z", BuiltInMacro::GlobalId(Axis::Z)),
    ("group_size_x", BuiltInMacro::GroupSize(Axis::X)),
    ("group_size_y", BuiltInMacro::GroupSize(Axis::Y)),
    ("group_size_z", BuiltInMacro::GroupSize(Axis::Z)),
    ("load_arg", BuiltInMacro::LoadArg),
    ("buffer_descriptor", BuiltInMacro::BufferDescriptor),
    ("address_of", BuiltInMacro::AddressOf),
    ("assert", BuiltInMacro::Assert),
    ("dbg", BuiltInMacro::Dbg),
];

/// A descriptor's last word: channels x, y, z and w, each a 32-bit float. A data format of zero
/// would mark the descriptor as invalid, even for the loads that ignore the format.
const RAW_BUFFER: i128 = 0x0002_7fac;
/// Sends addresses through the IOMMU.
const ATC: i128 = 1 << 24;
/// The APUs on which HSA shares the host's page tables.
const FULL_PROFILE: TargetSet = TargetSet::of(&[Target::Gfx700, Target::Gfx801]);

impl BuiltInMacro {
    pub(in crate::inline) fn named(name: &str) -> Option<BuiltInMacro> {
        ALL.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        ALL.iter().map(|row| row.0)
    }

    fn parameters(self) -> &'static [&'static str] {
        match self {
            BuiltInMacro::GlobalId(_) => &["vgpr"],
            BuiltInMacro::GroupSize(_) => &["sgpr"],
            BuiltInMacro::LoadArg => &["sgprs", "argument"],
            BuiltInMacro::BufferDescriptor => &["sgprs", "base", "bytes"],
            BuiltInMacro::AddressOf => &["sgprs", "label"],
            BuiltInMacro::Assert => &["condition", "text"],
            BuiltInMacro::Dbg => &["registers"],
        }
    }
}

/// One register of several, as an operand.
pub(super) fn dword(registers: Register, index: u16) -> Value {
    Value::Register(registers.part(index, 1).unwrap_or(registers))
}

impl<'a> Expander<'a> {
    pub(super) fn built_in(
        &mut self,
        which: BuiltInMacro,
        name: Ident,
        arguments: &'a [Expr],
    ) -> Outcome<()> {
        if !matches!(which, BuiltInMacro::Assert) {
            self.push(ItemKind::Call, Vec::new());
        }
        let taken = self.taken;
        let outcome = match (which, arguments) {
            (BuiltInMacro::GlobalId(axis), [id]) => self.global_id(axis, id),
            (BuiltInMacro::GroupSize(axis), [size]) => self
                .destination(size, Bank::Sgpr, &[1])
                .and_then(|size| self.group_size(axis, size)),
            (BuiltInMacro::LoadArg, [into, argument]) => self.load_arg(into, argument),
            (BuiltInMacro::BufferDescriptor, [into, slice]) => self.slice_descriptor(into, slice),
            (BuiltInMacro::BufferDescriptor, [into, base, bytes]) => {
                self.buffer_descriptor(into, base, bytes)
            }
            (BuiltInMacro::AddressOf, [into, label]) => self.address_of(into, label),
            (BuiltInMacro::Assert, [condition, text @ ..]) if text.len() <= 1 => {
                self.assert(condition, text.first())
            }
            (BuiltInMacro::Dbg, [_, ..]) => arguments.iter().try_for_each(|it| self.watch(it)),
            _ => self.wrong_count(name, which.parameters(), arguments.len()),
        };
        self.taken = taken;
        outcome
    }

    /// The registers that a macro writes, of which there may be any of these counts.
    pub(super) fn destination(
        &mut self,
        written: &'a Expr,
        bank: Bank,
        counts: &[u16],
    ) -> Outcome<Register> {
        let wanted = counted(counts[0], bank);
        let register = match self.evaluator.value(written)? {
            Value::Register(register) => register,
            other => return self.evaluator.mismatch(&wanted, &other, written.span),
        };
        let is_scalar = !register.bank().is_vector() && !register.bank().is_read_only();
        if (register.bank() == bank || bank == Bank::Sgpr && is_scalar)
            && counts.contains(&register.count())
        {
            return Ok(register);
        }
        let (name, found) =
            (self.evaluator.tokens.quote(written.span), counted(register.count(), register.bank()));
        fail(written.span, format!("expected {wanted}, and `{name}` is {found}"))
    }

    fn buffer_descriptor(
        &mut self,
        into: &'a Expr,
        base: &'a Expr,
        bytes: &'a Expr,
    ) -> Outcome<()> {
        let into = self.destination(into, Bank::Sgpr, &[4])?;
        let address = match self.evaluator.value(base)? {
            loadable @ Value::Loadable(_) => loadable,
            _ => Value::Register(self.destination(base, Bank::Sgpr, &[2])?),
        };
        let size = match self.evaluator.value(bytes)? {
            Value::Register(_) => Value::Register(self.destination(bytes, Bank::Sgpr, &[1])?),
            Value::Integer(size, _) if u32::try_from(size).is_err() => {
                return fail(
                    bytes.span,
                    format!("a descriptor covers from 0 to {} bytes, not {size}", u32::MAX),
                );
            }
            size @ (Value::Integer(..) | Value::Late(_) | Value::Loadable(_)) => size,
            other => return self.evaluator.mismatch("an SGPR or an integer", &other, bytes.span),
        };
        self.descriptor(into, address, size)
    }

    fn slice_descriptor(&mut self, into: &'a Expr, slice: &'a Expr) -> Outcome<()> {
        let into = self.destination(into, Bank::Sgpr, &[4])?;
        let index = self.evaluator.argument(slice)?;
        let length = self.evaluator.length(index, slice.span)?;
        self.descriptor(into, Value::Loadable(Source::Argument(index).into()), length)?;
        let (declared, most) = (&self.abi.signature.declared[index], i128::from(u32::MAX));
        let (size, longest) = match declared.ty.map(|ty| i128::from(ty.size())) {
            Some(1) => return Ok(()),
            Some(size) => (Value::integer(size), Value::integer(most / size)),
            None => {
                let size = Late::rust(RustValue::SizeOf(declared.argument.ty.clone()));
                (
                    Value::Late(size.clone()),
                    Value::Late(Late::binary(Binary::Divide, Late::integer(most), size)),
                )
            }
        };
        self.emit("s_min_u32", &[dword(into, 2), dword(into, 2), longest])?;
        self.emit("s_mul_i32", &[dword(into, 2), dword(into, 2), size])
    }

    fn descriptor(&mut self, into: Register, base: Value, mut bytes: Value) -> Outcome<()> {
        let (address, span) = (into.part(0, 2).unwrap_or(into), self.origin.span);
        // The size is set last, so it must not lie where the address goes.
        if matches!(bytes, Value::Register(size) if size.overlaps(address)) {
            let copy = Value::Register(self.allocate(Bank::Sgpr, 1, span)?);
            self.emit("s_mov_b32", &[copy.clone(), std::mem::replace(&mut bytes, copy)])?;
        }
        if let Value::Register(base) = base
            && base != address
        {
            self.emit("s_mov_b64", &[Value::Register(address), Value::Register(base)])?;
        }
        let loads = matches!(base, Value::Loadable(_)) || matches!(bytes, Value::Loadable(_));
        if !matches!(bytes, Value::Register(size) if Some(size) == into.part(2, 1)) {
            let how =
                if matches!(bytes, Value::Loadable(_)) { "s_load_dword" } else { "s_mov_b32" };
            self.emit(how, &[dword(into, 2), bytes])?;
        }
        if matches!(base, Value::Loadable(_)) {
            self.emit("s_load_dwordx2", &[Value::Register(address), base])?;
        }
        if loads {
            self.wait()?;
        }
        self.emit("s_and_b32", &[dword(into, 1), dword(into, 1), Value::integer(0xffff)])?;
        let atc =
            if self.abi.format.is_hsa() && self.abi.target.is(FULL_PROFILE) { ATC } else { 0 };
        self.emit("s_mov_b32", &[dword(into, 3), Value::integer(RAW_BUFFER | atc)])
    }

    fn address_of(&mut self, into: &'a Expr, label: &'a Expr) -> Outcome<()> {
        let into = self.destination(into, Bank::Sgpr, &[2])?;
        let place = match self.evaluator.label(label)? {
            Value::Late(place) if !place.needs_rustc => place,
            other => return self.evaluator.mismatch("a label", &other, label.span),
        };
        self.emit("s_getpc_b64", &[Value::Register(into)])?;
        let here = self.new_label(Ident { symbol: Symbol::PC, span: self.origin.span });
        self.push(ItemKind::Label(here), Vec::new());
        let distance = Late::binary(Binary::Subtract, place, Late::label(here));
        let high = Late::binary(Binary::ShiftRight, distance.clone(), Late::integer(32));
        self.emit("s_add_u32", &[dword(into, 0), dword(into, 0), Value::Late(distance)])?;
        self.emit("s_addc_u32", &[dword(into, 1), dword(into, 1), Value::Late(high)])
    }

    fn assert(&mut self, condition: &'a Expr, text: Option<&'a Expr>) -> Outcome<()> {
        let text = text.map(|text| self.evaluator.text(text)).transpose()?;
        if self.evaluator.condition(condition)? {
            return Ok(());
        }
        let written = self.evaluator.tokens.quote(condition.span);
        fail(self.origin.span, format!("assertion failed: {}", text.unwrap_or(&written)))
    }

    fn watch(&mut self, written: &'a Expr) -> Outcome<()> {
        let register = match self.evaluator.value(written)? {
            Value::Register(register) if register.code(self.abi.target).is_some() => register,
            Value::Register(register) => {
                return fail(
                    written.span,
                    format!("{} has no register `{register}`", self.abi.target),
                );
            }
            word @ Value::Word(_) => {
                return self.evaluator.mismatch("a register", &word, written.span);
            }
            other => {
                return fail_with(
                    written.span,
                    format!("expected a register, found {}", other.describe()),
                    "`dbg!` prints registers while the emulator runs",
                );
            }
        };
        let origin = Origin { span: written.span, ..self.origin };
        self.program.items.push(Item {
            kind: ItemKind::Watch(register),
            origin,
            holes: Vec::new(),
        });
        Ok(())
    }
}
