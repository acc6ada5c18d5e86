//! A stand-in for the OpenCL drivers that cannot be had: Orca, PAL and Clover.
//!
//! Preloaded into a process, it takes the place of the OpenCL functions that the runtime calls. It
//! has one device, whose strings come from the environment, and runs each command at once.
//!
//! | Variable | Value |
//! |---|---|
//! | `STAND_IN_PLATFORM` | `CL_PLATFORM_NAME` |
//! | `STAND_IN_DRIVER` | `CL_DRIVER_VERSION` |
//! | `STAND_IN_DEVICE` | `CL_DEVICE_NAME` |
//! | `STAND_IN_TARGET` | the processor that the emulator plays |
//!
//! AMDCL2 and HSA-style Clover files are read here and not by `gcn-object`, and their arguments are
//! placed by the drivers' rules, so that a mistake in the toolchain is not made twice. The older
//! formats have no dispatch packet, and are left to the emulator's own loader.
//!
//! Every exported function has the contract that OpenCL gives it.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod amdcl2;
mod clover;
mod device;
mod file;
mod handle;
mod kernel;
mod memory;
mod program;

/// OpenCL's status codes.
#[derive(Clone, Copy, Debug)]
#[repr(i32)]
enum Status {
    Success = 0,
    MemObjectAllocationFailure = -4,
    BuildProgramFailure = -11,
    MisalignedSubBufferOffset = -13,
    ExecStatusErrorForEventsInWaitList = -14,
    InvalidValue = -30,
    InvalidKernelName = -46,
    InvalidArgIndex = -49,
    InvalidArgSize = -51,
    InvalidKernelArgs = -52,
    InvalidWorkGroupSize = -54,
    InvalidOperation = -59,
    InvalidBufferSize = -61,
    /// No version of OpenCL has it. Real drivers return such codes too.
    Unheard = -9999,
}

fn status(result: Result<(), Status>) -> Status {
    result.err().unwrap_or(Status::Success)
}

/// Answers one of the `clGet*Info` functions.
unsafe fn answer(value: &[u8], room: usize, place: *mut u8, size: Option<&mut usize>) -> Status {
    size.into_iter().for_each(|size| *size = value.len());
    if !place.is_null() {
        if room < value.len() {
            return Status::InvalidValue;
        }
        // SAFETY: the place has `room` bytes.
        unsafe { place.copy_from_nonoverlapping(value.as_ptr(), value.len()) };
    }
    Status::Success
}

fn c_string(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}
