//! A context with one in-order queue, and its buffers. OpenCL itself keeps a released object for
//! as long as queued commands use it.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use gcn_object::CodeObject;
use ocl::core::{CommandQueue, Context, Mem};
use ocl::ffi;

use super::platform::{Gpu, device_text};
use super::program::Built;
use super::status::{call, create};
use crate::backend::{Driver, Memory, Program};
use crate::{Error, ErrorKind, Result};

pub(super) struct Queue {
    pub(super) raw: CommandQueue,
    pub(super) context: Context,
    pub(super) gpu: Gpu,
    /// `clEnqueueFillBuffer` came with OpenCL 1.2, and Clover stops at 1.1.
    can_fill: bool,
}

impl Queue {
    pub(super) fn new(gpu: Gpu) -> Result<Self> {
        let device = gpu.device.as_raw();
        let version = device_text(gpu.device, ffi::CL_DEVICE_VERSION)?;
        let can_fill = !["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old));
        let properties = [ffi::CL_CONTEXT_PLATFORM as isize, gpu.platform.as_ptr() as isize, 0];
        let profiling = ffi::CL_QUEUE_PROFILING_ENABLE;
        // SAFETY: the properties end in zero, and the list has one device of that platform.
        unsafe {
            let context = create!(
                Context,
                clCreateContext(properties.as_ptr(), 1, &device, None, null_mut())
            )?;
            let raw =
                create!(CommandQueue, clCreateCommandQueue(context.as_ptr(), device, profiling))?;
            Ok(Self { raw, context, gpu, can_fill })
        }
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFinish(self.raw.as_ptr())) }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // Drivers crash when the process exits under their running commands.
        let _ = self.wait();
    }
}

impl Driver for Arc<Queue> {
    fn allocate(&self, size: usize, contents: Option<&[u8]>) -> Result<Box<dyn Memory>> {
        match Allocation::new(self, size, contents) {
            Ok(allocation) => Ok(Box::new(allocation)),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                Err(Error::out_of_memory(size, format!("{} ({error})", self.gpu.name)))
            }
            Err(error) => Err(error),
        }
    }

    fn load(&self, bytes: &[u8], object: &Arc<CodeObject>) -> Result<Arc<dyn Program>> {
        Ok(Arc::new(Built::new(self, bytes, object)?))
    }

    fn finish(&self) -> Result<()> {
        self.wait()
    }
}

pub(super) struct Allocation {
    pub(super) raw: Mem,
    queue: Arc<Queue>,
}

impl Allocation {
    fn new(queue: &Arc<Queue>, size: usize, contents: Option<&[u8]>) -> Result<Self> {
        let (flags, source) = match contents {
            Some(bytes) => (ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_COPY_HOST_PTR, bytes.as_ptr()),
            None => (ffi::CL_MEM_READ_WRITE, null()),
        };
        let (context, source) = (queue.context.as_ptr(), source.cast_mut().cast());
        // SAFETY: the source is null, or has `size` bytes that are only read during the call.
        let raw = unsafe { create!(Mem, clCreateBuffer(context, flags, size, source))? };
        let allocation = Self { raw, queue: queue.clone() };
        if contents.is_none() {
            allocation.zero(size)?;
        }
        Ok(allocation)
    }

    fn zero(&self, size: usize) -> Result<()> {
        if !self.queue.can_fill {
            let zeros = vec![0; size.min(4 << 20)];
            let write =
                |offset: usize| self.write(offset, &zeros[..zeros.len().min(size - offset)]);
            return (0..size).step_by(zeros.len()).try_for_each(write);
        }
        let (queue, buffer, zeros) = (self.queue.raw.as_ptr(), self.raw.as_ptr(), [0u8; 16]);
        // Drivers store one pattern per work-item, so it is as wide as the size allows.
        let (pattern, width) = (zeros.as_ptr().cast(), 1 << size.trailing_zeros().min(4));
        // SAFETY: the pattern is copied during the call, and the range is the whole buffer.
        unsafe {
            call!(clEnqueueFillBuffer(
                queue,
                buffer,
                pattern,
                width,
                0,
                size,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// The bytes from `offset` on, as a buffer of their own.
    pub(super) fn part(&self, offset: usize, size: usize) -> Result<Mem> {
        let (region, kind) = ([offset, size], ffi::CL_BUFFER_CREATE_TYPE_REGION);
        let flags = ffi::CL_MEM_READ_WRITE;
        // SAFETY: a `cl_buffer_region` is two sizes.
        unsafe {
            create!(Mem, clCreateSubBuffer(self.raw.as_ptr(), flags, kind, region.as_ptr().cast()))
        }
    }
}

impl Memory for Allocation {
    fn read(&self, offset: usize, destination: &mut [u8]) -> Result<()> {
        let (queue, buffer) = (self.queue.raw.as_ptr(), self.raw.as_ptr());
        let (size, to) = (destination.len(), destination.as_mut_ptr().cast());
        // SAFETY: the call blocks, so the slice outlives the copy.
        unsafe {
            call!(clEnqueueReadBuffer(
                queue,
                buffer,
                ffi::CL_TRUE,
                offset,
                size,
                to,
                0,
                null(),
                null_mut()
            ))
        }
    }

    fn write(&self, offset: usize, source: &[u8]) -> Result<()> {
        let (queue, buffer) = (self.queue.raw.as_ptr(), self.raw.as_ptr());
        let (size, from) = (source.len(), source.as_ptr().cast());
        // SAFETY: the call blocks, so the slice outlives the copy.
        unsafe {
            call!(clEnqueueWriteBuffer(
                queue,
                buffer,
                ffi::CL_TRUE,
                offset,
                size,
                from,
                0,
                null(),
                null_mut()
            ))
        }
    }
}
