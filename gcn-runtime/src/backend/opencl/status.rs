//! OpenCL's status codes, as errors.

use ocl::core::Status;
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
    let name = match <Status as ocl::core::FromPrimitive>::from_i32(status) {
        Some(known) => format!("{known:?}"),
        None => format!("status {status}"),
    };
    Err(Error::new(kind, format!("OpenCL's `{function}` failed with {name}")))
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
