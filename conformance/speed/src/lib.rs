//! The five workloads on which the emulator's speed is measured, and a way to run them.

use std::time::{Duration, Instant};

use conformance_tools::{Argument, Clang, Launch, Random};
use gcn_emu::{Buffer, Kernel, Options, Program, StandardError};
use gcn_isa::Target;
use gcn_object::Dispatch;

/// Their OpenCL C.
pub const SOURCE: &str = include_str!("../../../testdata/workloads/workloads.cl");

/// The launches that the source's comments give.
pub fn workloads() -> Vec<Launch> {
    const ITEMS: usize = 4 << 20;
    let mut random = Random::new(5);
    let mut floats = |count: usize| {
        Argument::buffer(&(0..count).map(|_| random.float(-1.0..1.0) as f32).collect::<Vec<_>>())
    };
    let zeros = |count: usize| Argument::Buffer(vec![0; 4 * count]);
    let launch = |kernel: &str, grid: &[usize], arguments| Launch {
        kernel: kernel.to_owned(),
        grid: grid.to_vec(),
        workgroup: if grid.len() == 1 { vec![256] } else { vec![16, 16] },
        arguments,
    };
    let mut random = Random::new(6);
    let data: Vec<_> = (0..ITEMS).map(|_| random.u32()).collect();
    let (a, b) = (floats(512 * 512), floats(512 * 512));
    vec![
        launch("saxpy", &[ITEMS], vec![Argument::value(2.5f32), floats(ITEMS), floats(ITEMS)]),
        launch("gemm", &[512, 512], vec![a, b, zeros(512 * 512), Argument::value(512u32)]),
        launch("mandelbrot", &[1024, 1024], vec![zeros(1024 * 1024), Argument::value(256u32)]),
        launch("arx", &[1 << 18], vec![zeros(1 << 18), Argument::value(256u32)]),
        launch("histogram", &[ITEMS], vec![Argument::buffer(&data), zeros(256)]),
    ]
}

/// The workloads as clang compiles them for `target`.
pub fn program(target: Target) -> Program {
    Program::read(&Clang::new(target).code_object(SOURCE), None).expect("clang's code object loads")
}

/// A launch with its buffers in the emulator's memory.
pub struct Prepared<'a> {
    launch: &'a Launch,
    kernel: Kernel,
    buffers: Vec<Buffer>,
}

impl<'a> Prepared<'a> {
    /// Finds the kernel, and fills the buffers.
    pub fn new(program: &Program, launch: &'a Launch) -> Prepared<'a> {
        let buffers =
            launch.buffers().map(|bytes| Buffer::copy_of(bytes).expect("memory")).collect();
        Prepared { launch, kernel: program.kernel(&launch.kernel).expect("the kernel"), buffers }
    }

    /// Runs it without a fault, and returns the time and the number of wave instructions.
    pub fn run(&self, options: &Options) -> (Duration, u64) {
        let Launch { kernel, grid, workgroup, arguments } = self.launch;
        let padded = |sizes: &[usize]| [0, 1, 2].map(|axis| *sizes.get(axis).unwrap_or(&1));
        let dispatch = Dispatch {
            dimensions: grid.len() as u8,
            grid: padded(grid).map(|size| size as u32),
            workgroup: padded(workgroup).map(|size| size as u16),
            offset: [0; 3],
        };
        // All are writable, as OpenCL's are, so the sanitizer has to follow the inputs too.
        let mut buffers =
            self.buffers.iter().map(|buffer| gcn_emu::Argument::output(buffer.view()));
        let arguments = arguments.iter().map(|argument| match argument {
            Argument::Value(bytes) => gcn_emu::Argument::Bytes(bytes),
            Argument::Buffer(_) => buffers.next().expect("a buffer for each"),
            Argument::Local(bytes) => gcn_emu::Argument::Local(*bytes as u32),
        });
        let (arguments, start) = (arguments.collect::<Vec<_>>(), Instant::now());
        match self.kernel.run(&dispatch, &arguments, options, &mut StandardError) {
            Ok(outcome) => (start.elapsed(), outcome.instructions),
            Err(error) => panic!("{kernel}: {error}"),
        }
    }

    /// The contents of the buffers.
    pub fn results(&self) -> Vec<Vec<u8>> {
        self.buffers.iter().map(Buffer::to_vec).collect()
    }
}
