//! The back end on OpenCL: AMD's ROCm, PAL and Orca drivers, and Mesa's Clover.
//!
//! The objects are `ocl`'s, but calls that can fail go through `ocl::ffi`. Its own wrappers sleep
//! for ten seconds when there is no platform, and panic on a status that they do not know.

#[cfg(any(feature = "opencl", test))]
mod identity;
#[cfg(feature = "opencl")]
mod platform;
#[cfg(feature = "opencl")]
mod program;
#[cfg(feature = "opencl")]
mod queue;
#[cfg(feature = "opencl")]
mod status;

#[cfg(feature = "opencl")]
pub(crate) use platform::find;

#[cfg(not(feature = "opencl"))]
pub(crate) fn find(_: crate::discovery::Platforms) -> Vec<crate::Found> {
    let why = "this program was built without the cargo feature `opencl`";
    vec![crate::Found::nothing(crate::Backend::OpenCl, why)]
}
