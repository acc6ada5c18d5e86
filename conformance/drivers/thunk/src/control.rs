//! What a test can do to the stand-in. It finds these functions by name in its own process.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

pub(crate) static HELD: AtomicBool = AtomicBool::new(false);
pub(crate) static OUT_OF_MEMORY: AtomicBool = AtomicBool::new(false);
pub(crate) static NEXT_ERROR: AtomicI64 = AtomicI64::new(0);

/// Keeps every queue from starting another packet, or lets them go on.
#[unsafe(no_mangle)]
extern "C" fn thunk_hold_queues(hold: bool) {
    HELD.store(hold, SeqCst);
}

/// Makes every allocation fail, scratch memory included, or succeed again.
#[unsafe(no_mangle)]
extern "C" fn thunk_fail_allocations(fail: bool) {
    OUT_OF_MEMORY.store(fail, SeqCst);
}

/// Makes the next dispatch stop its queue with this error code of the packet processor.
#[unsafe(no_mangle)]
extern "C" fn thunk_fail_next_dispatch(code: i64) {
    NEXT_ERROR.store(code, SeqCst);
}
