//! PoCL, the OpenCL for CPUs that gives the reference results and times.

use std::sync::LazyLock;
use std::time::Duration;

use ocl::core::{self, ArgVal};
use ocl::{Buffer, Context, Device, Platform, Queue};

use crate::{Argument, Launch, cache, timing};

/// OpenCL C, built by PoCL.
pub struct Program {
    program: ocl::Program,
    queue: Queue,
}

/// What a launch gave.
pub struct Finished {
    /// The contents of the buffer arguments, in order.
    pub buffers: Vec<Vec<u8>>,
    /// From enqueueing to completion, without transfers. A kernel's first launch with a workgroup
    /// size includes generating its code.
    pub time: Duration,
}

impl Program {
    /// Builds `source` as OpenCL C 1.2.
    pub fn build(source: &str) -> Self {
        Self::try_build(source).unwrap_or_else(|error| panic!("PoCL: {error}"))
    }

    fn try_build(source: &str) -> ocl::Result<Self> {
        let (platform, device) = *DEVICE;
        let context = Context::builder().platform(platform).devices(device).build()?;
        let program =
            ocl::Program::builder().src(source).cmplr_opt("-cl-std=CL1.2").build(&context)?;
        Ok(Self { program, queue: Queue::new(&context, device, None)? })
    }

    /// Runs one launch on fresh buffers.
    pub fn run(&self, launch: &Launch) -> Finished {
        self.try_run(launch).unwrap_or_else(|error| panic!("PoCL, {}: {error}", launch.kernel))
    }

    fn try_run(&self, launch: &Launch) -> ocl::Result<Finished> {
        let kernel = core::create_kernel(&self.program, &launch.kernel)?;
        let mut buffers = Vec::new();
        for (index, argument) in (0..).zip(&launch.arguments) {
            let value = match argument {
                // SAFETY: the pointer and length are those of `bytes`, which outlives the call
                // that copies them.
                Argument::Value(bytes) => unsafe {
                    ArgVal::from_raw(bytes.len(), bytes.as_ptr().cast(), false)
                },
                Argument::Local(bytes) => ArgVal::local::<u8>(bytes),
                Argument::Buffer(bytes) => {
                    let builder = Buffer::builder().queue(self.queue.clone()).len(bytes.len());
                    buffers.push(builder.copy_host_slice(bytes).build()?);
                    ArgVal::mem(&buffers[buffers.len() - 1])
                }
            };
            core::set_kernel_arg(&kernel, index, value)?;
        }
        let mut outcome = Ok(());
        let time = timing::time(|| outcome = self.dispatch(&kernel, launch));
        outcome?;
        Ok(Finished { buffers: buffers.iter().map(read).collect::<ocl::Result<_>>()?, time })
    }

    fn dispatch(&self, kernel: &core::Kernel, launch: &Launch) -> ocl::Result<()> {
        let padded = |sizes: &[usize]| std::array::from_fn(|axis| *sizes.get(axis).unwrap_or(&1));
        let (grid, workgroup) = (padded(&launch.grid), Some(padded(&launch.workgroup)));
        let dimensions = launch.grid.len() as u32;
        let (after, event) = (None::<core::Event>, None::<&mut core::Event>);
        // SAFETY: the kernels are the project's own, and keep within the buffers of their launches.
        unsafe {
            core::enqueue_kernel(
                &self.queue,
                kernel,
                dimensions,
                None,
                &grid,
                workgroup,
                after,
                event,
            )?;
        }
        self.queue.finish()
    }
}

/// The buffers after each of `launches` of the kernels in `source`. They are cached.
pub fn results(source: &str, launches: &[&Launch]) -> Vec<Vec<Vec<u8>>> {
    let joined = cache::bytes("pocl", (source, launches), || {
        let program = Program::build(source);
        launches.iter().flat_map(|launch| program.run(launch).buffers).collect::<Vec<_>>().concat()
    });
    let mut rest = &joined[..];
    let mut next = |like: &[u8]| rest.split_off(..like.len()).expect("a whole entry").to_vec();
    launches.iter().map(|launch| launch.buffers().map(&mut next).collect()).collect()
}

fn read(buffer: &Buffer<u8>) -> ocl::Result<Vec<u8>> {
    let mut bytes = vec![0; buffer.len()];
    buffer.read(&mut bytes).enq()?;
    Ok(bytes)
}

/// Found once, because PoCL tells a second thread that it has no devices while it starts.
static DEVICE: LazyLock<(Platform, Device)> = LazyLock::new(|| {
    let platform = platform();
    (platform, Device::first(platform).expect("PoCL has a device"))
});

fn platform() -> Platform {
    let is_pocl =
        |platform: &Platform| platform.name().is_ok_and(|name| name.starts_with("Portable Comp"));
    let platforms = core::get_platform_ids().unwrap_or_default();
    (platforms.into_iter().map(Platform::new).find(is_pocl))
        .expect("PoCL is not among the OpenCL platforms; install the package pocl-opencl-icd")
}
