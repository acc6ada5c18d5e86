//! The interface behind which the emulator, ROCr and OpenCL stand.
//!
//! Whatever reaches a back end has been checked: ranges lie within their buffers, buffers belong
//! to the device, code suits it, and a grid is neither empty nor over a limit. Anything that a
//! back end hands out may be dropped while launches use it.

pub(crate) mod emulator;
pub(crate) mod opencl;
pub(crate) mod rocr;

use std::any::Any;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gcn_object::{CodeObject, Dispatch, Kernel, Value};

use crate::buffer::View;
use crate::{Arg, Result};

/// An open device, with one in-order queue.
pub(crate) trait Driver: Send + Sync {
    /// `size` is not zero. Without `contents`, the memory is zeroed.
    fn allocate(&self, size: usize, contents: Option<&[u8]>) -> Result<Box<dyn Memory>>;

    /// `object` is what `bytes` were read as.
    fn load(&self, bytes: &[u8], object: &Arc<CodeObject>) -> Result<Arc<dyn Program>>;

    /// Waits for every launch queued so far.
    fn finish(&self) -> Result<()>;
}

/// An allocation. Transfers wait for earlier launches.
pub(crate) trait Memory: Any + Send + Sync {
    fn read(&self, offset: usize, destination: &mut [u8]) -> Result<()>;

    fn write(&self, offset: usize, source: &[u8]) -> Result<()>;
}

/// A loaded code object.
pub(crate) trait Program: Send + Sync {
    /// Only the emulator has a use for `lines`.
    fn entry(
        self: Arc<Self>,
        kernel: &Kernel,
        lines: &dyn Fn() -> gcn_emu::SourceMap,
    ) -> Result<Box<dyn Entry>>;
}

/// A kernel of a [`Program`], which it keeps loaded.
pub(crate) trait Entry: Send + Sync {
    /// # Safety
    /// As for [`Function::launch`](crate::Function::launch).
    unsafe fn launch(&self, call: &Call<'_>) -> Result<Box<dyn Completion>>;
}

/// A launch that has passed its checks.
pub(crate) struct Call<'a> {
    /// It has the layout of the arguments even if its file has none.
    pub(crate) kernel: &'a Kernel,
    pub(crate) dispatch: Dispatch,
    pub(crate) args: &'a [Arg<'a>],
}

impl Call<'_> {
    /// The arguments as an ABI places them.
    pub(crate) fn values(&self, address: impl Fn(&View<'_>) -> u64) -> Vec<Value<'_>> {
        self.args.iter().map(|arg| arg.0.to_value(&address)).collect()
    }
}

/// The end of a launch.
pub(crate) trait Completion: Send + Sync {
    /// Returns the time that the kernel ran for.
    fn wait(&self) -> Result<Duration>;

    /// What the emulator counted.
    fn counts(&self) -> Option<&gcn_emu::Outcome> {
        None
    }
}

/// Locks a mutex. A panic cannot leave what the back ends guard half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A driver's text, up to its NUL.
pub(crate) fn c_text(bytes: &[u8]) -> String {
    let bytes = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
    String::from_utf8_lossy(bytes).into_owned()
}
