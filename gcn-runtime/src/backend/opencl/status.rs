//! OpenCL's status codes, as errors.

use ocl::ffi::{self, cl_int};

use crate::{Error, ErrorKind, Result};

/// Calls a function that returns a status, and turns a failure into an error that names it.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::opencl::status::check(
            ::ocl::ffi::$function($($argument),*),
            stringify!($function),
        )
    };
}

/// Calls a function that makes an object, and stores its status through a last argument.
macro_rules! create {
    ($object:ident, $function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let raw = ::ocl::ffi::$function($($argument,)* &mut status);
        $crate::backend::opencl::status::check(status, stringify!($function))
            .map(|()| ::ocl::core::$object::from_raw_create_ptr(raw))
    }};
}

pub(super) use {call, create};

macro_rules! names {
    ($($name:ident)*) => { &[$((ffi::$name, stringify!($name))),*] };
}

/// What the functions that are called here may return.
const NAMES: &[(cl_int, &str)] = names!(
    CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE CL_MEM_OBJECT_ALLOCATION_FAILURE
    CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY CL_PROFILING_INFO_NOT_AVAILABLE
    CL_BUILD_PROGRAM_FAILURE CL_MISALIGNED_SUB_BUFFER_OFFSET
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST CL_INVALID_VALUE CL_INVALID_COMMAND_QUEUE
    CL_INVALID_MEM_OBJECT CL_INVALID_BINARY CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM_EXECUTABLE
    CL_INVALID_KERNEL_NAME CL_INVALID_KERNEL_DEFINITION CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE
    CL_INVALID_ARG_SIZE CL_INVALID_KERNEL_ARGS CL_INVALID_WORK_GROUP_SIZE CL_INVALID_WORK_ITEM_SIZE
    CL_INVALID_GLOBAL_OFFSET CL_INVALID_OPERATION CL_INVALID_BUFFER_SIZE CL_INVALID_GLOBAL_WORK_SIZE
);

pub(super) fn check(status: cl_int, function: &str) -> Result<()> {
    let kind = match status {
        ffi::CL_SUCCESS => return Ok(()),
        ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE
        | ffi::CL_OUT_OF_RESOURCES
        | ffi::CL_OUT_OF_HOST_MEMORY
        | ffi::CL_INVALID_BUFFER_SIZE => ErrorKind::OutOfMemory,
        ffi::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => ErrorKind::Fault,
        _ => ErrorKind::Driver,
    };
    let name = NAMES.iter().find(|(known, _)| *known == status).map_or("status", |(_, name)| name);
    Err(Error::new(kind, format!("OpenCL's `{function}` failed with {name} ({status})")))
}

/// Reads a text through one of the `clGet*Info` functions, given as its last three arguments.
pub(super) fn text(
    query: impl Fn(usize, *mut std::ffi::c_void, *mut usize) -> Result<()>,
) -> Result<String> {
    let mut size = 0;
    query(0, std::ptr::null_mut(), &mut size)?;
    let mut bytes = vec![0u8; size];
    query(size, bytes.as_mut_ptr().cast(), std::ptr::null_mut())?;
    Ok(crate::backend::c_text(&bytes).trim().to_owned())
}
