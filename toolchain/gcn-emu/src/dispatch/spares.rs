//! What a thread needs for a dispatch, and leaves for the next.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use gcn_isa::Bank;

use crate::code::Code;
use crate::wave::Wave;

/// The most register files that the process keeps.
const KEPT: usize = 64;

static REGISTERS: Mutex<Vec<Registers>> = Mutex::new(Vec::new());

/// Memory for a [`Wave`]. It is aligned by hand, since the allocator would touch every page of a
/// block that is both aligned and zeroed, and most kernels use few.
pub(super) struct Registers(Box<[u8]>);

impl Registers {
    pub(super) fn take() -> Registers {
        let kept = REGISTERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        kept.unwrap_or_else(|| Registers(vec![0; size_of::<Wave>() + align_of::<Wave>()].into()))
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
    agprs: Mutex<BTreeMap<u16, Bank>>,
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
        *self.agprs.lock().unwrap_or_else(PoisonError::into_inner).entry(agpr).or_insert(bank)
            == bank
    }
}
