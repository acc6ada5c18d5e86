//! Launches as a user of `ocl` writes them: set the arguments, enqueue, and keep the event.

use ocl::enums::ProfilingInfo;
use ocl::{
    Buffer, CommandQueueProperties, Context, Device, Event, Kernel, Platform, Program, Queue,
};

use crate::Launcher;

pub(crate) struct Bare {
    kernel: Kernel,
    buffers: [Buffer<f32>; 2],
    last: Event,
}

impl Bare {
    pub(crate) fn new(code_object: &[u8]) -> Self {
        let platform = Platform::first().unwrap();
        let device = Device::first(platform).unwrap();
        let context = Context::builder().platform(platform).devices(device).build().unwrap();
        let queue =
            Queue::new(&context, device, Some(CommandQueueProperties::new().profiling())).unwrap();
        let program =
            Program::builder().devices(device).binaries(&[code_object]).build(&context).unwrap();
        let buffers =
            [(); 2].map(|()| Buffer::builder().queue(queue.clone()).len(64).build().unwrap());
        let mut builder = Kernel::builder();
        builder
            .program(&program)
            .name("idle")
            .queue(queue)
            .global_work_size(64)
            .local_work_size(64);
        let kernel =
            builder.arg(2.0f32).arg(&buffers[0]).arg(&buffers[1]).arg(64u32).build().unwrap();
        Self { kernel, buffers, last: Event::empty() }
    }
}

impl Launcher for Bare {
    fn launch(&mut self) {
        self.kernel.set_arg(0, 2.0f32).unwrap();
        self.kernel.set_arg(1, &self.buffers[0]).unwrap();
        self.kernel.set_arg(2, &self.buffers[1]).unwrap();
        self.kernel.set_arg(3, 64u32).unwrap();
        self.last = Event::empty();
        // SAFETY: the kernel does nothing.
        unsafe { self.kernel.cmd().enew(&mut self.last).enq() }.unwrap();
    }

    fn wait(&mut self) {
        self.last.wait_for().unwrap();
        for moment in [ProfilingInfo::Start, ProfilingInfo::End] {
            self.last.profiling_info(moment).unwrap();
        }
    }
}
