//! What a thread needs for a dispatch, and leaves for the next.

use std::sync::{Mutex, PoisonError};

use crate::code::Code;
use crate::wave::Wave;

/// The most register files that a thread keeps: those of the largest workgroup.
const KEPT: usize = 16;

/// Memory for a [`Wave`]. It is aligned by hand, since the allocator would touch every page of a
/// block that is both aligned and zeroed, and most kernels use few.
pub(super) struct Registers(Box<[u8]>);

impl Registers {
    pub(super) fn new() -> Registers {
        Registers(vec![0; size_of::<Wave>() + align_of::<Wave>()].into())
    }

    #[inline(always)]
    pub(super) fn wave(&mut self) -> &mut Wave {
        let start = self.0.as_ptr().addr().wrapping_neg() % align_of::<Wave>();
        bytemuck::from_bytes_mut(&mut self.0[start..][..size_of::<Wave>()])
    }
}

pub(super) struct Spare {
    pub(super) code: Code,
    pub(super) registers: Vec<Registers>,
}

/// Those of one kernel.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Vec<Spare>>);

impl Spares {
    pub(super) fn take(&self) -> Spare {
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(|| Spare { code: Code::new(false), registers: Vec::new() })
    }

    pub(super) fn put(&self, mut spare: Spare) {
        spare.registers.truncate(KEPT);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(spare);
    }
}
