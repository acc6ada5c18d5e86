//! Starts a program under one driver or another.
//!
//! A driver is chosen when a process starts, so each test or benchmark runs its own program again,
//! with a stand-in preloaded and `GCN_DEVICE` set.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use conformance_tools::{cache, workspace};

/// The platform of Orca and PAL.
pub const AMD: &str = "AMD Accelerated Parallel Processing";
/// The platform of Mesa.
pub const CLOVER: &str = "Clover";

/// What a process finds when it looks for a GPU.
#[derive(Clone, Copy, Debug)]
pub enum Driver<'a> {
    /// The machine's ROCr over the thunk stand-in, with these GPUs.
    Rocr(&'a str),
    /// Debian 13's ROCr, likewise.
    RecentRocr(&'a str),
    /// Debian 13's build of AMD's OpenCL, over its ROCr and the thunk stand-in.
    AmdOpenCl(&'a str),
    /// The OpenCL stand-in.
    StandIn {
        /// `CL_PLATFORM_NAME`.
        platform: &'a str,
        /// `CL_DRIVER_VERSION`.
        version: &'a str,
        /// `CL_DEVICE_NAME`.
        device: &'a str,
        /// The processor behind that name.
        target: &'a str,
    },
}

impl Driver<'_> {
    /// The running program, to be started again under this driver.
    pub fn command(self) -> Command {
        let (mut command, selector) = match self {
            Self::Rocr(gpus) => (over_thunk(Command::new(program()), gpus), "rocr"),
            Self::RecentRocr(gpus) => (over_thunk(on_debian_13(), gpus), "rocr"),
            Self::AmdOpenCl(gpus) => (over_thunk(on_debian_13(), gpus), "opencl"),
            Self::StandIn { platform, version, device, target } => {
                let mut command = Command::new(program());
                command.env("LD_PRELOAD", stand_in("opencl"));
                command.env("STAND_IN_PLATFORM", platform).env("STAND_IN_DRIVER", version);
                command.env("STAND_IN_DEVICE", device).env("STAND_IN_TARGET", target);
                (command, "opencl")
            }
        };
        command.env("GCN_DEVICE", selector);
        command
    }
}

/// The path of the running program.
pub fn program() -> PathBuf {
    env::current_exe().expect("the program has a path")
}

/// Cargo puts the shared libraries beside the programs of tests and benchmarks.
fn stand_in(name: &str) -> PathBuf {
    let library = program().with_file_name(format!("libconformance_{name}.so"));
    assert!(library.exists(), "{} is missing; turn on the feature `tools`", library.display());
    library
}

fn over_thunk(mut command: Command, gpus: &str) -> Command {
    command.env("LD_PRELOAD", stand_in("thunk")).env("THUNK_GPUS", gpus);
    // ROCr's image support aborts without the GPU's tiling tables.
    command.env("HSA_DISABLE_IMAGE", "1");
    command
}

/// The running program, on the libraries and the loader of Debian 13.
fn on_debian_13() -> Command {
    let script = workspace().join(".ci/unpack-amd-opencl");
    let root = cache::path("amd-opencl", fs::read(&script).expect("the script"), |folder| {
        let status = Command::new(&script).arg(folder).status().expect("the script starts");
        assert!(status.success(), "AMD's OpenCL could not be unpacked");
    });
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    let mut command = Command::new(libraries.join("ld-linux-x86-64.so.2"));
    command.arg("--library-path").arg(&libraries).arg(program());
    command.env("OCL_ICD_VENDORS", root.join(Path::new("etc/OpenCL/vendors")));
    command
}

/// The controls of the thunk stand-in, in a process that has it preloaded.
pub mod thunk {
    /// Keeps every queue from starting another packet, or lets them go on.
    pub fn hold_queues(hold: bool) {
        call("thunk_hold_queues", hold);
    }

    /// Makes every allocation fail, scratch memory included, or succeed again.
    pub fn fail_allocations(fail: bool) {
        call("thunk_fail_allocations", fail);
    }

    /// Makes the next dispatch stop its queue with this error code of the packet processor.
    pub fn fail_next_dispatch(code: i64) {
        call("thunk_fail_next_dispatch", code);
    }

    fn call<T>(function: &str, argument: T) {
        let path = std::env::var_os("LD_PRELOAD").expect("the thunk stand-in is preloaded");
        // SAFETY: the library is loaded already, and each control takes one such argument.
        unsafe {
            let library = libloading::Library::new(path).expect("the stand-in");
            library.get::<extern "C" fn(T)>(function.as_bytes()).expect("a control")(argument);
        }
    }
}
