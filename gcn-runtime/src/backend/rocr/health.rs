//! Failures that ROCr reports through callbacks, on a thread of its own.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Once, OnceLock};

use super::api::{Api, RawQueue, Status, SystemEvent};
use crate::{Error, ErrorKind, Result};

const MEMORY_FAULT_EVENT: u32 = 0;

/// After a memory fault, the kernel driver stops every queue of the process.
static PROCESS_FAULT: OnceLock<String> = OnceLock::new();
static OPEN_QUEUES: AtomicUsize = AtomicUsize::new(0);

/// Whether a queue still runs. A failure is final: the packets behind it are never processed.
pub(super) struct Health {
    api: &'static Api,
    failure: OnceLock<Status>,
}

impl Health {
    /// It is boxed because ROCr keeps its address.
    pub(super) fn new(api: &'static Api) -> Box<Self> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            let no_data = std::ptr::null_mut();
            // SAFETY: the handler is a plain function, and uses no data. If ROCr refuses it, a
            // memory fault aborts the process as it does by default.
            let _ = unsafe { (api.hsa_amd_register_system_event_handler)(on_event, no_data) };
        });
        OPEN_QUEUES.fetch_add(1, Relaxed);
        Box::new(Self { api, failure: OnceLock::new() })
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(fault) = PROCESS_FAULT.get() {
            let message = format!("{fault}; no GPU takes more work from this process. {ADVICE}");
            return Err(Error::new(ErrorKind::Fault, message));
        }
        let Some(&status) = self.failure.get() else { return Ok(()) };
        let stopped = "the device's queue has stopped, so open the device again";
        Err(if status == Status::OUT_OF_RESOURCES {
            let cause = "ROCr cannot allocate the scratch memory of a launch";
            Error::new(ErrorKind::OutOfMemory, format!("{cause}; {stopped}"))
        } else {
            let cause = self.api.explain(status);
            Error::new(ErrorKind::Fault, format!("a launch failed ({cause}); {stopped}. {ADVICE}"))
        })
    }

    /// The error callback of a queue whose data is a `Health`.
    pub(super) extern "C" fn on_queue_error(status: Status, _: *mut RawQueue, health: *mut c_void) {
        // SAFETY: a queue is destroyed before its `Health`, and ROCr calls nothing after that.
        let health = unsafe { &*health.cast::<Self>() };
        health.failure.get_or_init(|| status);
    }
}

impl Drop for Health {
    fn drop(&mut self) {
        OPEN_QUEUES.fetch_sub(1, Relaxed);
    }
}

const ADVICE: &str = "Run the kernel on the checking emulator to find the instruction";

/// Unless a handler returns success, ROCr aborts the process.
extern "C" fn on_event(event: &SystemEvent, _: *mut c_void) -> Status {
    if OPEN_QUEUES.load(Relaxed) == 0 {
        return Status::ERROR;
    }
    PROCESS_FAULT.get_or_init(|| match event.event_type {
        MEMORY_FAULT_EVENT => {
            format!("a kernel accessed {:#x}, where it has no memory", event.virtual_address)
        }
        _ => "the GPU reported a hardware exception".to_owned(),
    });
    Status::SUCCESS
}
