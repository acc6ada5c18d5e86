//! What a thread needs for a dispatch, and leaves for the next.

use std::sync::{Mutex, PoisonError};

use gcn_isa::Bank;

use super::Job;
use super::entry::Template;
use crate::code::Code;
use crate::wave::Wave;

/// The most register files that the process keeps.
const KEPT: usize = 64;

static REGISTERS: Mutex<Vec<Registers>> = Mutex::new(Vec::new());

/// Memory for a [`Wave`]. It is aligned by hand, since the allocator would touch every page of a
/// block that is both aligned and zeroed, and most kernels use few.
pub(super) struct Registers(Box<[u8; size_of::<Wave>() + align_of::<Wave>()]>);

impl Registers {
    /// Registers that are ready for the waves of a dispatch.
    #[cold]
    pub(super) fn take(job: &Job<'_>) -> Registers {
        let kept = REGISTERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut registers = kept.unwrap_or_else(|| Registers(bytemuck::zeroed_box()));
        Template::prepare(job, registers.wave());
        registers
    }

    pub(super) fn put(spare: impl Iterator<Item = Registers>) {
        let mut kept = REGISTERS.lock().unwrap_or_else(PoisonError::into_inner);
        let room = KEPT - kept.len();
        kept.extend(spare.take(room));
    }

    #[inline(always)]
    pub(super) fn wave(&mut self) -> &mut Wave {
        let start = self.0.as_ptr().addr().wrapping_neg() % align_of::<Wave>();
        bytemuck::from_bytes_mut(&mut self.0[start..][..size_of::<Wave>()])
    }
}

/// The code that the threads of one kernel's dispatches have decoded.
#[derive(Default)]
pub(crate) struct Spares {
    code: Mutex<Vec<Code>>,
    /// The bank by which that code names each AGPR.
    agprs: Mutex<Vec<Option<Bank>>>,
}

impl Spares {
    pub(super) fn take(&self) -> Code {
        let code = self.code.lock().unwrap_or_else(PoisonError::into_inner).pop();
        code.unwrap_or_else(|| Code::new(false))
    }

    pub(super) fn put(&self, code: Code) {
        self.code.lock().unwrap_or_else(PoisonError::into_inner).push(code);
    }

    /// Notes a use of an AGPR, and returns whether all have been by this bank. A wave keeps the
    /// two banks apart, which is right only for as long as that holds.
    pub(crate) fn names_agpr(&self, agpr: u16, bank: Bank) -> bool {
        let mut banks = self.agprs.lock().unwrap_or_else(PoisonError::into_inner);
        let count = banks.len().max(usize::from(agpr) + 1);
        banks.resize(count, None);
        *banks[usize::from(agpr)].get_or_insert(bank) == bank
    }
}
