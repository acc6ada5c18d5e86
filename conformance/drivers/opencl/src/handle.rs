//! Objects with reference counts. A handle is the address of what an `Arc` holds.

use std::sync::Arc;

use crate::Status;

/// Finishes one of the `clCreate*` functions.
pub(crate) fn create<T>(made: Result<T, Status>, status: Option<&mut Status>) -> *const T {
    status
        .into_iter()
        .for_each(|status| *status = *made.as_ref().err().unwrap_or(&Status::Success));
    made.map_or(std::ptr::null(), |object| Arc::into_raw(Arc::new(object)))
}

macro_rules! counted {
    ($($object:ty: $retain:ident $release:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $retain(handle: *const $object) -> Status {
            // SAFETY: the handle came from `create`, and is alive.
            unsafe { Arc::increment_strong_count(handle) };
            Status::Success
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $release(handle: *const $object) -> Status {
            // SAFETY: the handle came from `create`, and the caller gives up one reference.
            unsafe { Arc::decrement_strong_count(handle) };
            Status::Success
        }
    )*};
}

counted! {
    (): clRetainContext clReleaseContext;
    (): clRetainCommandQueue clReleaseCommandQueue;
    crate::memory::Memory: clRetainMemObject clReleaseMemObject;
    crate::program::Program: clRetainProgram clReleaseProgram;
    crate::program::KernelObject: clRetainKernel clReleaseKernel;
    crate::program::Event: clRetainEvent clReleaseEvent;
}
