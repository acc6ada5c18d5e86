//! ROCr's C interface, loaded at run time. Names and values are those of `hsa.h` and
//! `hsa_ext_amd.h`.

use std::ffi::{CStr, OsString, c_char, c_void};
use std::mem::transmute;
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::Library;

use crate::{Error, ErrorKind, Result};

/// `hsa_status_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub(super) struct Status(pub(super) u32);

impl Status {
    pub(super) const SUCCESS: Self = Self(0);
    pub(super) const ERROR: Self = Self(0x1000);
    pub(super) const INVALID_ALLOCATION: Self = Self(0x1003);
    pub(super) const OUT_OF_RESOURCES: Self = Self(0x1008);
}

/// Any of the opaque handles: an agent, an ISA, a pool, a signal, an executable and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Handle(pub(super) u64);

/// `hsa_queue_t`.
#[repr(C)]
pub(super) struct RawQueue {
    kind: u32,
    features: u32,
    pub(super) base_address: *mut [u32; 16],
    pub(super) doorbell_signal: Handle,
    pub(super) size: u32,
}

/// `hsa_amd_event_t`.
#[repr(C)]
pub(super) struct SystemEvent {
    pub(super) event_type: u32,
    agent: Handle,
    /// Only a memory fault has this field.
    pub(super) virtual_address: u64,
}

pub(super) type Visitor = extern "C" fn(Handle, *mut c_void) -> Status;
pub(super) type InfoQuery = unsafe extern "C" fn(Handle, u32, *mut c_void) -> Status;
type QueueErrorHandler = extern "C" fn(Status, *mut RawQueue, *mut c_void);
type SystemEventHandler = extern "C" fn(&SystemEvent, *mut c_void) -> Status;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// An initialised ROCr.
        pub(super) struct Api {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            fn resolve(library: &'static Library) -> Result<Self, libloading::Error> {
                // One lookup for all types, since each of `get` is compiled anew by every user.
                type Untyped = unsafe extern "C" fn();
                let mut found = Vec::new();
                for name in [$(stringify!($name)),*] {
                    // SAFETY: each is a function, and the library stays loaded.
                    found.push(*unsafe { library.get::<Untyped>(name.as_bytes()) }?);
                }
                let [$($name),*] = found[..] else { unreachable!("there is one for each name") };
                // SAFETY: the signatures are those of ROCr's headers.
                Ok(unsafe {
                    Self {
                        $($name: transmute::<Untyped, unsafe extern "C" fn($($parameter),*) $(-> $result)?>($name),)*
                    }
                })
            }
        }
    };
}

functions! {
    hsa_init() -> Status;
    hsa_status_string(Status, *mut *const c_char) -> Status;
    hsa_system_get_info(u32, *mut c_void) -> Status;
    hsa_iterate_agents(Visitor, *mut c_void) -> Status;
    hsa_agent_get_info(Handle, u32, *mut c_void) -> Status;
    hsa_isa_get_info_alt(Handle, u32, *mut c_void) -> Status;

    hsa_amd_agent_iterate_memory_pools(Handle, Visitor, *mut c_void) -> Status;
    hsa_amd_memory_pool_get_info(Handle, u32, *mut c_void) -> Status;
    hsa_amd_memory_pool_allocate(Handle, usize, u32, *mut *mut u8) -> Status;
    hsa_amd_memory_pool_free(*mut u8) -> Status;
    hsa_amd_agents_allow_access(u32, *const Handle, *const u32, *const u8) -> Status;
    hsa_amd_memory_fill(*mut u8, u32, usize) -> Status;
    hsa_memory_copy(*mut u8, *const u8, usize) -> Status;

    hsa_code_object_reader_create_from_memory(*const u8, usize, *mut Handle) -> Status;
    hsa_code_object_reader_destroy(Handle) -> Status;
    hsa_executable_create_alt(u32, u32, *const c_char, *mut Handle) -> Status;
    hsa_executable_load_agent_code_object(Handle, Handle, Handle, *const c_char, *mut Handle) -> Status;
    hsa_executable_freeze(Handle, *const c_char) -> Status;
    hsa_executable_destroy(Handle) -> Status;
    hsa_executable_get_symbol_by_name(Handle, *const c_char, *const Handle, *mut Handle) -> Status;
    hsa_executable_symbol_get_info(Handle, u32, *mut c_void) -> Status;

    hsa_signal_create(i64, u32, *const Handle, *mut Handle) -> Status;
    hsa_signal_destroy(Handle) -> Status;
    hsa_signal_load_scacquire(Handle) -> i64;
    hsa_signal_silent_store_relaxed(Handle, i64);
    hsa_signal_store_screlease(Handle, i64);
    hsa_signal_wait_scacquire(Handle, u32, i64, u64, u32) -> i64;

    hsa_queue_create(Handle, u32, u32, QueueErrorHandler, *mut c_void, u32, u32, *mut *mut RawQueue) -> Status;
    hsa_queue_destroy(*mut RawQueue) -> Status;
    hsa_queue_add_write_index_relaxed(*mut RawQueue, u64) -> u64;
    hsa_amd_profiling_set_profiler_enabled(*mut RawQueue, i32) -> Status;
    hsa_amd_profiling_get_dispatch_time(Handle, Handle, *mut [u64; 2]) -> Status;
    hsa_amd_register_system_event_handler(SystemEventHandler, *mut c_void) -> Status;
}

/// Calls a function that returns a [`Status`], and turns a failure into an error that names it.
macro_rules! call {
    ($api:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $api.check(($api.$function)($($argument),*), stringify!($function))
    };
}

pub(super) use call;

/// Names the library to load in place of the usual ones.
const LIBRARY_VARIABLE: &str = "GCN_ROCR_LIBRARY";
const LIBRARY: &str = if cfg!(windows) { "hsa-runtime64.dll" } else { "libhsa-runtime64.so.1" };

impl Api {
    /// Loads and initialises ROCr, once for the process, or says why that is impossible. It is
    /// never shut down, since others in the process may be using it.
    pub(super) fn get() -> Result<&'static Self, &'static str> {
        static API: OnceLock<Result<Api, String>> = OnceLock::new();
        API.get_or_init(Self::start).as_ref().map_err(String::as_str)
    }

    fn start() -> Result<Self, String> {
        let library = Box::leak(Box::new(open_library()?));
        let api = Self::resolve(library).map_err(|error| format!("ROCr is too old: {error}"))?;
        // SAFETY: it takes no arguments, and counts how often it was called.
        match unsafe { (api.hsa_init)() } {
            Status::SUCCESS => Ok(api),
            Status::OUT_OF_RESOURCES => {
                Err("ROCr is installed, but cannot open the kernel driver; \
                 it needs the amdgpu module, and access to /dev/kfd (the `render` group)"
                    .to_owned())
            }
            status => {
                Err(format!("ROCr is installed, but fails to start: {}", api.explain(status)))
            }
        }
    }

    pub(super) fn check(&self, status: Status, function: &str) -> Result<()> {
        let kind = match status {
            Status::SUCCESS => return Ok(()),
            Status::OUT_OF_RESOURCES | Status::INVALID_ALLOCATION => ErrorKind::OutOfMemory,
            _ => ErrorKind::Driver,
        };
        Err(Error::new(kind, format!("ROCr's `{function}` failed: {}", self.explain(status))))
    }

    pub(super) fn explain(&self, status: Status) -> String {
        let mut text = std::ptr::null();
        // SAFETY: on success, ROCr stores a pointer to a static C string.
        unsafe {
            match (self.hsa_status_string)(status, &mut text) {
                Status::SUCCESS if !text.is_null() => CStr::from_ptr(text).to_string_lossy().into(),
                _ => format!("status {:#x}", status.0),
            }
        }
    }

    /// Reads an attribute of an agent, an ISA, a pool or a symbol.
    ///
    /// # Safety
    /// `query` must suit the handle, and `T` must be at least as large as the attribute.
    pub(super) unsafe fn info<T: bytemuck::Pod>(
        &self,
        query: InfoQuery,
        handle: Handle,
        attribute: u32,
    ) -> Result<T> {
        let mut value = T::zeroed();
        // SAFETY: the caller vouches for the handle and for the size of `value`.
        let status = unsafe { query(handle, attribute, (&raw mut value).cast()) };
        self.check(status, "get_info").map(|()| value)
    }
}

/// Gathers what one of ROCr's `iterate` functions visits.
pub(super) fn gather(
    iterate: impl FnOnce(Visitor, *mut c_void) -> Result<()>,
) -> Result<Vec<Handle>> {
    extern "C" fn push(handle: Handle, handles: *mut c_void) -> Status {
        // SAFETY: this is the pointer given below, and the vector outlives the iteration.
        unsafe { &mut *handles.cast::<Vec<Handle>>() }.push(handle);
        Status::SUCCESS
    }
    let mut handles = Vec::new();
    iterate(push, (&raw mut handles).cast())?;
    Ok(handles)
}

fn open_library() -> Result<Library, String> {
    // SAFETY: loading ROCr runs only its own initialisers, which ask nothing of the caller.
    let open = |path: OsString| unsafe { Library::new(path) };
    if let Some(path) = std::env::var_os(LIBRARY_VARIABLE) {
        return open(path).map_err(|error| format!("{LIBRARY_VARIABLE} names no library: {error}"));
    }
    // AMD's own packages install outside the loader's search path.
    let root = std::env::var_os("ROCM_PATH").map_or_else(|| "/opt/rocm".into(), PathBuf::from);
    open(LIBRARY.into()).or_else(|error| {
        open(root.join("lib").join(LIBRARY).into())
            .map_err(|_| format!("ROCr is not installed ({error})"))
    })
}
