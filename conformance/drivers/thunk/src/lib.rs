//! A stand-in for `libhsakmt`, the thunk between ROCr and the kernel driver.
//!
//! Preloaded into a process, it shows AMD's unmodified runtimes some discrete GPUs whose memory is
//! the host's, and whose packet processor is the emulator. It opens no device.
//!
//! `THUNK_GPUS` lists the GPUs, such as `gfx803,gfx906:sramecc+`. ROCr itself reads `HSA_XNACK`.
//! The functions of `control` let a test hold the queues and inject failures.
//!
//! Every exported function has the contract that `hsakmt.h` gives it, and only ROCr calls it.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod control;
mod event;
mod memory;
mod queue;
mod topology;

/// `HSAKMT_STATUS`.
#[derive(Clone, Copy)]
#[repr(u32)]
enum Status {
    Success = 0,
    Error = 1,
    NoMemory = 6,
    NotSupported = 11,
    WaitTimeout = 31,
}

/// Functions that ignore their arguments, which the C calling convention allows.
macro_rules! constant {
    ($status:ident: $($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            Status::$status
        }
    )*};
}

constant!(Success:
    hsaKmtOpenKFD hsaKmtCloseKFD hsaKmtReleaseSystemProperties hsaKmtRuntimeDisable
    hsaKmtSetMemoryPolicy hsaKmtSetQueueCUMask hsaKmtSetTrapHandler hsaKmtUpdateQueue
    hsaKmtGetAMDGPUDeviceHandle hsaKmtDestroyEvent
);
constant!(NotSupported:
    hsaKmtAllocQueueGWS hsaKmtGetTileConfig hsaKmtRuntimeEnable hsaKmtOpenSMI
    hsaKmtSVMGetAttr hsaKmtSVMSetAttr hsaKmtShareMemory
);

/// The clock of signals' timestamps, in nanoseconds.
fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
