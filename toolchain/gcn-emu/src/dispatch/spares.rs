//! What a thread needs for a dispatch, and leaves for the next.

use std::sync::{Mutex, PoisonError};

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
pub(crate) struct Spares(Mutex<Vec<Code>>);

impl Spares {
    pub(super) fn take(&self) -> Code {
        let code = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        code.unwrap_or_else(|| Code::new(false))
    }

    pub(super) fn put(&self, code: Code) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(code);
    }
}
