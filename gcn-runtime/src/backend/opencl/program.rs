//! Programs built from binaries, and their launches.

use std::borrow::Cow;
use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gcn_object::{ArgumentKind, CodeObject, Hidden, HostValue, Kernel};
use ocl::core::{Event, Mem};
use ocl::ffi;

use super::identity::Family;
use super::platform::Gpu;
use super::queue::{Allocation, Queue};
use super::status::{call, create, text};
use crate::arg::Given;
use crate::backend::{Call, Completion, Entry, Program, lock};
use crate::buffer::View;
use crate::{Error, ErrorKind, Format, Result};

/// A driver's queue has no limit. So that its memory has one, a launch with this number waits for
/// the one that many before it.
const LAUNCHES_PER_WAIT: u64 = 1024;

pub(super) struct Built {
    raw: ocl::core::Program,
    queue: Arc<Queue>,
}

impl Built {
    pub(super) fn new(queue: &Arc<Queue>, bytes: &[u8], object: &CodeObject) -> Result<Self> {
        let bytes = adapt(&queue.gpu, bytes, object).map_err(Error::incompatible)?;
        let (context, device) = (queue.context.as_ptr(), queue.gpu.device.as_raw());
        let options = queue.gpu.identity.build_options(object.format).as_ptr();
        // SAFETY: each list has one element, and the options end in NUL.
        let (raw, built) = unsafe {
            let (size, start) = (bytes.len(), bytes.as_ptr());
            let raw = create!(
                Program,
                clCreateProgramWithBinary(context, 1, &device, &size, &start, null_mut())
            )
            .map_err(|error| refused(&error))?;
            let built = call!(clBuildProgram(raw.as_ptr(), 1, &device, options, None, null_mut()));
            (raw, built)
        };
        let this = Self { raw, queue: queue.clone() };
        built.map_err(|error| {
            refused(&format!("{error}\n{}", this.log().unwrap_or_default()).trim())
        })?;
        Ok(this)
    }

    fn log(&self) -> Result<String> {
        let (program, device) = (self.raw.as_ptr(), self.queue.gpu.device.as_raw());
        // SAFETY: `text` passes a place of `size` bytes.
        text(|size, place, needed| unsafe {
            call!(clGetProgramBuildInfo(
                program,
                device,
                ffi::CL_PROGRAM_BUILD_LOG,
                size,
                place,
                needed
            ))
        })
    }
}

/// The file as this version of the driver wants it.
fn adapt<'a>(gpu: &Gpu, bytes: &'a [u8], object: &CodeObject) -> gcn_object::Result<Cow<'a, [u8]>> {
    Ok(match (object.format, gpu.identity.family) {
        (Format::Amdcl2, Family::Orca(build) | Family::Pal(build)) => {
            CodeObject::patch_amdcl2(bytes, &gpu.name, build)?.into()
        }
        // A target stands for several GPUs, and a Catalyst file names just one.
        (Format::Catalyst, _)
            if object
                .details
                .device
                .as_ref()
                .is_some_and(|own| !own.eq_ignore_ascii_case(&gpu.name)) =>
        {
            let mut object = object.clone();
            object.details.device = Some(gpu.name.clone());
            object.write()?.into()
        }
        (_, Family::Clover(layout)) if layout != object.details.clover_layout => {
            let mut object = object.clone();
            object.details.clover_layout = layout;
            object.write()?.into()
        }
        _ => bytes.into(),
    })
}

/// AMD's drivers answer a binary that they dislike with any status, `CL_OUT_OF_HOST_MEMORY` too.
fn refused(cause: &dyn std::fmt::Display) -> Error {
    Error::invalid_code(format!("the driver refuses the code object: {cause}"))
}

impl Program for Built {
    fn entry(
        self: Arc<Self>,
        kernel: &Kernel,
        _: &dyn Fn() -> gcn_emu::SourceMap,
    ) -> Result<Box<dyn Entry>> {
        let name = CString::new(kernel.name.as_str()).map_err(|error| refused(&error))?;
        // SAFETY: the program is built, and the name ends in NUL.
        let raw = unsafe { create!(Kernel, clCreateKernel(self.raw.as_ptr(), name.as_ptr())) };
        let state =
            State { raw: raw.map_err(|error| refused(&error))?, launches: 0, milestone: None };
        Ok(Box::new(Created { state: Mutex::new(state), built: self }))
    }
}

struct Created {
    /// A `cl_kernel` holds its arguments, so one thread at a time sets them and launches.
    state: Mutex<State>,
    built: Arc<Built>,
}

struct State {
    raw: ocl::core::Kernel,
    launches: u64,
    milestone: Option<Event>,
}

/// Sets the arguments of one launch, in order.
struct Setter<'a> {
    kernel: &'a ocl::core::Kernel,
    next: u32,
    /// Older versions of Mesa do not align a local argument, so the one before is padded.
    local_granule: usize,
    /// They must live until the launch is queued.
    sub_buffers: Vec<Mem>,
}

impl Setter<'_> {
    fn all(&mut self, call: &Call<'_>) -> Result<()> {
        if call.kernel.original.is_none() {
            return call.kernel.parameters().zip(call.args).try_for_each(|(parameter, arg)| {
                match (&arg.0, arg.0.bytes()) {
                    (Given::Buffer { view, .. }, _) => self.buffer(view),
                    (Given::Local { size }, _) => self.local(*size),
                    // A vector of three takes the room of four.
                    (_, bytes)
                        if bytes.len() < parameter.size as usize
                            && !matches!(parameter.kind, ArgumentKind::Indirect { .. }) =>
                    {
                        let mut padded = bytes.to_vec();
                        padded.resize(parameter.size as usize, 0);
                        self.bytes(&padded)
                    }
                    (_, bytes) => self.bytes(bytes),
                }
            });
        }
        let values = call.kernel.host_values(&call.dispatch, &call.values(|_| 0));
        values.map_err(Error::invalid_code)?.iter().try_for_each(|value| match value {
            HostValue::Bytes(bytes) => self.bytes(bytes),
            HostValue::Local(size) => self.local(*size as usize),
            HostValue::Buffer(index) => match &call.args[*index].0 {
                Given::Buffer { view, .. } => self.buffer(view),
                _ => Err(Error::invalid_code("a converted kernel's two argument lists disagree")),
            },
        })
    }

    fn buffer(&mut self, view: &View<'_>) -> Result<()> {
        let handle = match view.memory_as::<Allocation>() {
            None => null_mut(),
            Some(whole) if view.offset == 0 => whole.raw.as_ptr(),
            Some(whole) => {
                let part = whole.part(view.offset, view.size())?;
                let handle = part.as_ptr();
                self.sub_buffers.push(part);
                handle
            }
        };
        self.bytes(&handle.expose_provenance().to_ne_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.set(bytes.len(), Some(bytes))
    }

    fn local(&mut self, size: usize) -> Result<()> {
        // OpenCL refuses a size of zero.
        self.set(size.max(1).next_multiple_of(self.local_granule), None)
    }

    fn set(&mut self, size: usize, value: Option<&[u8]>) -> Result<()> {
        let (index, value) = (self.next, value.map_or(null(), <[u8]>::as_ptr));
        self.next += 1;
        // SAFETY: the value is null or has `size` bytes, and its kind was checked against the
        // metadata that the driver has read too.
        unsafe { call!(clSetKernelArg(self.kernel.as_ptr(), index, size, value.cast())) }
    }
}

impl Entry for Created {
    unsafe fn launch(&self, call: &Call<'_>) -> Result<Box<dyn Completion>> {
        let (queue, dispatch) = (&self.built.queue, &call.dispatch);
        let offset = dispatch.offset.map(|offset| offset as usize);
        let (grid, workgroup) =
            (dispatch.grid.map(|n| n as usize), dispatch.workgroup.map(usize::from));
        let mut state = lock(&self.state);
        let local_granule =
            if matches!(queue.gpu.identity.family, Family::Clover(_)) { 16 } else { 1 };
        let mut setter =
            Setter { kernel: &state.raw, next: 0, local_granule, sub_buffers: Vec::new() };
        setter.all(call)?;
        let mut event = null_mut();
        // SAFETY: the arrays have three elements, and the caller vouches for the kernel.
        let event = unsafe {
            call!(clEnqueueNDRangeKernel(
                queue.raw.as_ptr(),
                state.raw.as_ptr(),
                dispatch.dimensions.into(),
                offset.as_ptr(),
                grid.as_ptr(),
                workgroup.as_ptr(),
                0,
                null(),
                &mut event,
            ))
            .map_err(|error| explain(error, call.kernel))?;
            Event::from_raw_create_ptr(event)
        };
        drop(setter);
        // Only ROCm starts a command without being asked to.
        if queue.gpu.identity.family != Family::Rocm {
            // SAFETY: the queue is alive.
            unsafe { call!(clFlush(queue.raw.as_ptr()))? };
        }
        state.launches += 1;
        if state.launches.is_multiple_of(LAUNCHES_PER_WAIT) {
            state.milestone.replace(event.clone()).as_ref().map_or(Ok(()), wait)?;
        }
        Ok(Box::new(Queued(event)))
    }
}

/// AMD's OpenCL builds a kernel with a hidden argument that it does not know, and then refuses
/// every launch of it.
fn explain(error: Error, kernel: &Kernel) -> Error {
    let hidden = Hidden::DynamicLdsSize;
    if error.kind() != ErrorKind::Driver || kernel.hidden(hidden).is_none() {
        return error;
    }
    Error::incompatible(format!(
        "cannot launch `{}` ({error}): it has the argument `{}`, which the OpenCL of ROCm 5 does \
         not know; compile it with `-mcode-object-version=4`, or use ROCr",
        kernel.name,
        hidden.name()
    ))
}

struct Queued(Event);

fn wait(event: &Event) -> Result<()> {
    // SAFETY: the list has one live event.
    unsafe { call!(clWaitForEvents(1, event.as_ptr_ref())) }
}

impl Queued {
    fn nanoseconds(&self, moment: ffi::cl_profiling_info) -> Result<u64> {
        let mut time = 0u64;
        let place = (&raw mut time).cast();
        // SAFETY: the event is alive, and the place has eight bytes.
        unsafe {
            call!(clGetEventProfilingInfo(*self.0.as_ptr_ref(), moment, 8, place, null_mut()))?
        };
        Ok(time)
    }
}

impl Completion for Queued {
    fn wait(&self) -> Result<Duration> {
        wait(&self.0)?;
        let start = self.nanoseconds(ffi::CL_PROFILING_COMMAND_START)?;
        let end = self.nanoseconds(ffi::CL_PROFILING_COMMAND_END)?;
        Ok(Duration::from_nanos(end.saturating_sub(start)))
    }
}
