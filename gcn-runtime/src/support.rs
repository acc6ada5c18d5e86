//! What the code that `gcn_kernel!` generates calls. It is no part of the public interface.

use bytemuck::Pod;
pub use gcn_isa::Bank;
pub use gcn_object::{Limit, Resources};

use crate::arg::Given;
pub use crate::emulate::{HostArg, emulate, host_local, host_slice, host_slice_mut, host_value};
pub use crate::patch::{Integer, Patch, fitting, integer, patch_code, patch_listing, text};
pub use crate::source_map::{SourceMap, Watch, source_map, watch};
use crate::{
    Arg, Argument, ArgumentKind, Binary, Device, DeviceSlice, DeviceSliceMut, Error, Format,
    Function, Grid, Kernel, Launch, Local, Module, Result, Target,
};

pub const fn kernel(
    name: &'static str,
    arguments: &'static [Argument],
    binaries: &'static [Binary],
) -> Kernel {
    Kernel { name, arguments, binaries, reads_offset: false }
}

pub const fn reading_offset(kernel: Kernel) -> Kernel {
    Kernel { reads_offset: true, ..kernel }
}

pub const fn value(name: &'static str, type_name: &'static str) -> Argument {
    Argument { name, kind: ArgumentKind::Value, type_name, passes_len: false }
}

pub const fn slice(name: &'static str, element: &'static str) -> Argument {
    Argument { kind: ArgumentKind::Slice, ..value(name, element) }
}

pub const fn slice_mut(name: &'static str, element: &'static str) -> Argument {
    Argument { kind: ArgumentKind::SliceMut, ..value(name, element) }
}

pub const fn local(name: &'static str, element: &'static str) -> Argument {
    Argument { kind: ArgumentKind::Local, ..value(name, element) }
}

pub const fn with_len(slice: Argument) -> Argument {
    Argument { passes_len: true, ..slice }
}

pub const fn binary(
    target: Target,
    format: Format,
    bytes: &'static [u8],
    listing: &'static str,
    resources: Resources,
    source_map: SourceMap,
) -> Binary {
    Binary { target, format, bytes, listing, resources, source_map }
}

pub fn arg_value<T: Pod>(value: &T) -> Arg<'_> {
    Arg::bytes(bytemuck::bytes_of(value))
}

pub fn arg_slice<T>(slice: &impl DeviceSlice<T>) -> Arg<'_> {
    Arg::read_only(slice)
}

pub fn arg_slice_mut<T>(slice: &mut impl DeviceSliceMut<T>) -> Arg<'_> {
    Arg::buffer(slice)
}

pub fn arg_local<T>(local: Local<T>) -> Arg<'static> {
    local.into()
}

/// Loads the binary that suits the device.
pub fn load(kernel: &Kernel, device: &Device) -> Result<Function> {
    let (binary, object) = device.info().choose(kernel)?;
    let module = Module::accepted(device, binary.bytes, object)?;
    let function = module.kernel_with_lines(kernel.name, &|| binary.source_map.unpack())?;
    Ok(function.reading_offset(kernel.reads_offset))
}

/// Launches with the declared arguments, followed by the lengths that the kernel reads.
///
/// # Safety
/// As for [`Function::launch`].
pub unsafe fn launch(
    kernel: &Kernel,
    function: &Function,
    grid: Grid,
    declared: &[Arg<'_>],
) -> Result<Launch> {
    let mut args = Vec::with_capacity(2 * declared.len());
    args.extend_from_slice(declared);
    for (argument, arg) in kernel.arguments.iter().zip(declared) {
        if let (true, Given::Buffer { view, .. }) = (argument.passes_len, &arg.0) {
            let len = u32::try_from(view.len).map_err(|_| too_long(kernel, argument, view.len))?;
            args.push(len.into());
        }
    }
    // SAFETY: the caller vouches for the kernel.
    unsafe { function.launch(grid, &args) }
}

fn too_long(kernel: &Kernel, argument: &Argument, len: usize) -> Error {
    let (kernel, name) = (kernel.name, argument.name);
    Error::input(format!(
        "cannot launch `{kernel}`: `{name}` has {len} elements, and `len({name})` has 32 bits; \
         launch it on sub-ranges"
    ))
}
