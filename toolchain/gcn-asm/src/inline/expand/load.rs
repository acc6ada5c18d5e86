//! Loads of any size from any offset, for `load_arg!` and the other built-in macros.

use gcn_check::Hint;
use gcn_isa::{Bank, Register};
use gcn_object::{ArgumentKind, Entry, Scalar, UserSgpr};

use super::Expander;
use super::built_in::dword;
use crate::inline::abi::{Loadable, Source};
use crate::inline::ast::Expr;
use crate::inline::evaluate::{Fault, Meaning, Outcome};
use crate::inline::name::Symbol;
use crate::inline::program::{Item, ItemKind};
use crate::inline::value::Value;

const LOADS: [(u16, &str); 5] = [
    (16, "s_load_dwordx16"),
    (8, "s_load_dwordx8"),
    (4, "s_load_dwordx4"),
    (2, "s_load_dwordx2"),
    (1, "s_load_dword"),
];

impl<'a> Expander<'a> {
    pub(super) fn load_arg(&mut self, into: &'a Expr, what: &'a Expr) -> Outcome<()> {
        let loadable = match self.meaning_of(what) {
            Meaning::Value(Value::Loadable(loadable), _) if loadable.skip == 0 => loadable,
            Meaning::Broken => return Err(Fault::Inherited),
            _ => Source::Argument(self.evaluator.argument(what)?).into(),
        };
        let (bytes, room, is_signed) =
            match loadable.source.within(self.abi.kernel).map(|it| it.kind) {
                Some(ArgumentKind::Value(Some(ty))) => {
                    let is_signed = ty.lanes == 1 && matches!(ty.scalar, Scalar::I8 | Scalar::I16);
                    (ty.scalar.size() * u32::from(ty.lanes), ty.size(), is_signed)
                }
                Some(ArgumentKind::Buffer { .. }) => (8, 8, false),
                _ => (4, 4, false),
            };
        // Three elements take the room of four, and a load of four is the one that exists.
        let counts = [bytes, room].map(|bytes| bytes.div_ceil(4) as u16);
        let into = self.destination(into, Bank::Sgpr, &counts)?;
        self.load(into, loadable, if into.count() == counts[0] { bytes } else { room }, is_signed)
    }

    /// Loads so many bytes, extends the last dword, and waits.
    pub(super) fn load(
        &mut self,
        into: Register,
        from: Loadable,
        bytes: u32,
        is_signed: bool,
    ) -> Outcome<()> {
        let ((base, offset), span) = (self.abi.locate(from), self.origin.span);
        let (start, skew) = (offset & !3, offset & 3);
        let dwords = (skew + bytes).div_ceil(4) as u16;
        let pointer = self.intact(Entry::User(base))?;
        let is_direct =
            into.bank() == Bank::Sgpr && !into.overlaps(pointer) && (skew == 0 || dwords == 1);
        let landing = if is_direct { into } else { self.allocate(Bank::Sgpr, dwords, span)? };
        let mut done = 0;
        while let Some(&(count, mnemonic)) = LOADS.iter().find(|(count, _)| {
            let alignment = Register::alignment(Bank::Sgpr, *count, self.abi.target);
            done + count <= dwords && (landing.first() + done) % alignment == 0
        }) {
            let part = Value::Register(landing.part(done, count).unwrap_or(landing));
            let offset = Value::integer(self.scalar_offset(start + 4 * u32::from(done)));
            self.emit(mnemonic, &[part, Value::Register(pointer), offset])?;
            if let Some(Item { kind: ItemKind::Instruction(_, hint), .. }) =
                self.program.items.last_mut()
            {
                *hint = (base == UserSgpr::Kernarg).then_some(Hint::Kernarg);
            }
            done += count;
        }
        self.wait()?;
        let taken = self.taken;
        for index in 0..into.count() {
            let width = bytes.saturating_sub(4 * u32::from(index)).min(4);
            let (result, low) = (dword(into, index), dword(landing, index));
            let field =
                |skew: u32, width: u32| Value::integer(i128::from((8 * width) << 16 | (8 * skew)));
            if skew + width > 4 {
                let (high, rest) = (Value::Register(self.allocate(Bank::Sgpr, 1, span)?), 4 - skew);
                self.emit(
                    "s_bfe_u32",
                    &[high.clone(), dword(landing, index + 1), field(0, width - rest)],
                )?;
                self.emit(
                    "s_lshl_b32",
                    &[high.clone(), high.clone(), Value::integer((8 * rest).into())],
                )?;
                self.emit("s_lshr_b32", &[result.clone(), low, Value::integer((8 * skew).into())])?;
                self.emit("s_or_b32", &[result.clone(), result, high])?;
                self.taken = taken;
            } else if width < 4 {
                self.emit(
                    if is_signed { "s_bfe_i32" } else { "s_bfe_u32" },
                    &[result, low, field(skew, width)],
                )?;
            } else if !is_direct {
                self.emit("s_mov_b32", &[result, low])?;
            }
        }
        Ok(())
    }

    pub(super) fn wait(&mut self) -> Outcome<()> {
        self.emit("s_waitcnt", &[Value::Call(Symbol::LGKMCNT, [Value::integer(0)].into())])
    }
}
