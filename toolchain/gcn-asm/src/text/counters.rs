//! The predefined symbols that count the registers which instructions have named.

use gcn_isa::Bank;

use super::assembler::Assembler;
use super::value::Value;
use crate::instruction::{Term, Value as Written};

/// Those for the current kernel of code object v2.
pub(super) const KERNEL_COUNTERS: [&str; 3] =
    [".kernel.sgpr_count", ".kernel.vgpr_count", ".kernel.agpr_count"];
/// Those for the whole file.
pub(super) const NEXT_FREE: [&str; 2] = [".amdgcn.next_free_sgpr", ".amdgcn.next_free_vgpr"];

/// One more than the highest register of each file that has been named.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Named {
    pub(super) sgprs: u16,
    pub(super) vgprs: u16,
    pub(super) agprs: u16,
}

impl Named {
    #[inline(always)]
    pub(super) fn include(&mut self, other: Named) {
        self.sgprs = self.sgprs.max(other.sgprs);
        self.vgprs = self.vgprs.max(other.vgprs);
        self.agprs = self.agprs.max(other.agprs);
    }

    /// Includes the registers that stand in `terms`.
    pub(super) fn count(&mut self, mut terms: &[Term<'_>]) {
        while let [term, rest @ ..] = terms {
            terms = rest;
            match &term.value {
                Written::Register(register) => {
                    let count = match register.bank() {
                        Bank::Sgpr => &mut self.sgprs,
                        Bank::Vgpr => &mut self.vgprs,
                        Bank::Agpr => &mut self.agprs,
                        _ => continue,
                    };
                    *count = register.end().max(*count);
                }
                Written::Call(_, inner) | Written::List(inner) => self.count(inner),
                Written::Neg(inner) | Written::Abs(inner) => {
                    self.count(std::slice::from_ref(inner))
                }
                _ => {}
            }
        }
    }
}

impl Assembler<'_> {
    /// Brings the symbols up to date. Few files read them, so no instruction does.
    pub(super) fn update_counters(&mut self) {
        let Named { sgprs, vgprs, agprs } = std::mem::take(&mut self.named);
        let counts = [sgprs, vgprs, agprs];
        for (name, count) in
            KERNEL_COUNTERS.into_iter().zip(counts).chain(NEXT_FREE.into_iter().zip(counts))
        {
            if count > 0
                && let Some(id) = self.symbols.find(name)
                && let Some(Value::Integer(value)) = &mut self.symbols[id].value
            {
                *value = i64::max(*value, count.into());
            }
        }
    }

    /// Must come before the symbol `name` is read or set.
    #[inline]
    pub(super) fn update_if_counter(&mut self, name: &str) {
        if let [b'.', b'a' | b'k', ..] = name.as_bytes() {
            self.update_counters();
        }
    }
}
