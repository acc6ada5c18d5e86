//! `gcn run`.

mod argument;
mod emulation;
mod fault;
mod npy;
mod number;
mod passed;
mod print;
mod shape;

use std::path::PathBuf;

use clap::Args;
use gcn_asm::Severity;
use gcn_asm::text::Options;
use gcn_object::{CodeObject, Kernel};
use gcn_runtime::{Device, Grid, Launch, Module};
use serde_json::{Value, json};

use self::argument::Argument;
use self::emulation::{Emulation, Progress};
use self::passed::Passed;
use self::print::Print;
use self::shape::ShapeOptions;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::input::{Input, Loaded};
use crate::options::{self, Form};
use crate::render::count;
use crate::{files, output};

const EXAMPLES: &str = "\
Arguments, one --arg for each of the kernel's, in order:
  u32=7  f32=2.5    a number: i8 to i64, u8 to u64, f16, f32, f64
  f32=1,2,3,4       a vector
  bytes=0100ff7f    a structure, as its bytes
  in=PATH           a buffer that the kernel only reads
  inout=PATH        a buffer that is written back
  out=PATH:BYTES    a buffer that starts zeroed
  zero=BYTES        the same, but not saved
  local=BYTES       LDS for each workgroup
A PATH that ends in .npy is a NumPy array. BYTES may be a shape, such as 64x64xf32.

Examples:
  gcn run saxpy.co --kernel saxpy --grid 1024 --workgroup 64 \\
      --arg f32=2.5 --arg in=x.bin --arg inout=y.bin
  gcn run gemm.s --kernel gemm --grid 64,64 --workgroup 16,16 --checked \\
      --arg in=a.npy --arg in=b.npy --arg out=c.npy:64x64xf32 --arg u32=64
  gcn run ids.s --grid 256 --workgroup 128 --arg zero=1024 --print 1:u32 --trace=1:0";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    /// The kernel to run [default: the only one]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    #[command(flatten)]
    shape: ShapeOptions,
    /// The kernel's next argument; see below
    #[arg(long = "arg", value_name = "KIND=VALUE")]
    arguments: Vec<Argument>,
    /// Print a buffer afterwards, by name or number, as a TYPE such as f32 or hex
    #[arg(long, value_name = "ARG[:TYPE]")]
    print: Vec<Print>,
    /// emulator, gpu, or a device of `gcn devices` [default: $GCN_DEVICE, else the best]
    #[arg(long, value_name = "D")]
    device: Option<String>,
    /// The format to assemble a source in [default: what the file says]
    #[arg(long, value_name = "F", value_parser = options::format(), hide_possible_values = true)]
    format: Option<Form>,
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    emulation: Emulation,
}

impl Run {
    pub(crate) fn execute(&self, console: Console) -> Result {
        self.check_usage(console)?;
        let options = Options { lines: true, ..self.input.options(self.format)? };
        let loaded = self.input.load(&options, console)?;
        let kernel = self.kernel_in(&loaded.object)?;
        let shape = self.shape.of(kernel)?;
        self.emulation.check_trace(&shape)?;
        let printed = self.print.iter().map(|print| print.find(kernel, &self.arguments));
        let printed = printed.collect::<Result<Vec<_>>>()?;
        self.destinations().try_for_each(|path| output::probe(path))?;

        let progress = Progress::new(&self.emulation);
        let device = self.open(&loaded, &progress)?;
        let passed = self.pass(kernel, &device, console)?;
        if let Some(rounding) = shape.rounding() {
            console.say(Severity::Warning, &self.input.name(), rounding);
        }
        let finished = launch(&loaded, &kernel.name, &device, shape.grid, &passed);
        drop(progress);
        let (launch, seconds) =
            finished.map_err(|error| fault::report(error, &self.input.name(), console))?;

        let outputs = passed.iter().filter_map(|passed| Some((passed.destination()?, passed as _)));
        output::write_all(&outputs.collect::<Vec<_>>())?;

        let tables = printed.iter().map(|printed| printed.table(&passed));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let result = || {
            let mut result = json!({ "seconds": seconds, "instructions": launch.instructions() });
            if !tables.is_empty() {
                result["buffers"] = tables.iter().map(print::Table::json).collect();
            }
            if let Some(profile) = launch.emulator_profile() {
                result["profile"] = profile_json(profile);
            }
            result
        };
        if !console.json && !console.is_short() {
            console.messages([summary(&kernel.name, &device, &launch, seconds)]);
        }
        console.result(result, |out| {
            tables.iter().try_for_each(|table| table.write(out))?;
            launch.profile().map_or(Ok(()), |profile| writeln!(out, "{profile}"))
        })
    }

    fn kernel_in<'a>(&self, object: &'a CodeObject) -> Result<&'a Kernel> {
        match (&self.kernel, &object.kernels[..]) {
            (Some(name), _) => Ok(object.kernel(name)?),
            (None, [only]) => Ok(only),
            (None, []) => Err(Failure::fault(format!("`{}` has no kernel", self.input.name()))),
            (None, all) => Err(Failure::usage(format!(
                "`{}` has {} kernels, which `gcn info` lists; choose one with `--kernel`",
                self.input.name(),
                all.len()
            ))),
        }
    }

    fn destinations(&self) -> impl Iterator<Item = &PathBuf> {
        self.arguments.iter().filter_map(Argument::destination)
    }

    fn check_usage(&self, console: Console) -> Result {
        let sources = self.arguments.iter().filter_map(Argument::source).chain([&self.input.file]);
        if sources.filter(|path| files::is_standard(path)).count() > 1 {
            return Err(Failure::usage("standard input can stand for only one file"));
        }
        for (index, path) in self.destinations().enumerate() {
            output::check_binary(path, console.json)?;
            if files::is_standard(path) && (self.emulation.profile || !self.print.is_empty()) {
                return Err(Failure::usage("`--print` and `--profile` need standard output"));
            }
            let mut taken = self.destinations().take(index).chain([&self.input.file]);
            if taken.any(|other| output::same(path, other)) {
                return Err(Failure::usage(format!(
                    "`{}` would be overwritten: it is the kernel's file, or another output",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    fn open(&self, loaded: &Loaded, progress: &Progress) -> Result<Device> {
        let (bytes, target) = (&loaded.bytes, Some(loaded.object.target()));
        let selector = self.device.as_deref();
        let needs_emulator = self.emulation.is_wanted();
        let device = match selector.or(needs_emulator.then_some("emulator")) {
            Some(selector) => Device::open_for_code(selector, bytes, target),
            None => Device::best_for_code(bytes, target),
        };
        self.emulation.apply(device.map_err(crate::devices::refusal)?, progress)
    }

    fn pass(&self, kernel: &Kernel, device: &Device, console: Console) -> Result<Vec<Passed>> {
        let mut parameters = kernel.parameters();
        let pass = |(number, argument)| {
            let parameter = parameters.next();
            let passed = Passed::new(argument, parameter, device)?;
            if let Some(doubt) = parameter.and_then(|parameter| passed.doubt(parameter)) {
                let message = format!("argument {number} of `{}` {doubt}", kernel.name);
                console.say(Severity::Warning, &self.input.name(), message);
            }
            Ok(passed)
        };
        (1..).zip(&self.arguments).map(pass).collect()
    }
}

/// Runs the kernel to its end, and gives the seconds that it took.
fn launch(
    loaded: &Loaded,
    name: &str,
    device: &Device,
    grid: Grid,
    passed: &[Passed],
) -> gcn_runtime::Result<(Launch, f64)> {
    let lines = || loaded.source_map(name).unwrap_or_default();
    let arguments: Vec<_> = passed.iter().map(Passed::arg).collect();
    // SAFETY: running a kernel of the user's choice is this command's purpose. The user
    // vouches for it as for any program that they start; on the emulator nothing can go wrong.
    let launch = unsafe {
        let module = Module::load(device, &loaded.bytes)?;
        module.kernel_with_lines(name, &lines)?.launch(grid, &arguments)?
    };
    let seconds = launch.wait()?.as_secs_f64();
    Ok((launch, seconds))
}

fn summary(name: &str, device: &Device, launch: &Launch, seconds: f64) -> String {
    let instructions = launch.instructions().map(|total| count(total, "wave instruction"));
    let instructions = instructions.map_or(String::new(), |text| format!(", {text}"));
    format!("ran {name} on {device} in {:.3} ms{instructions}", seconds * 1e3)
}

fn profile_json(profile: &gcn_emu::Profile) -> Value {
    let row = |(place, counts): (&gcn_emu::Place, gcn_emu::Counts)| {
        json!({
            "file": place.location.as_ref().map(|location| &*location.file),
            "line": place.location.as_ref().map(|location| location.line),
            "address": place.address,
            "instruction": place.instruction.map(|instruction| instruction.to_string()),
            "executions": counts.executions,
            "lanes": counts.lanes,
            "bank_conflicts": counts.bank_conflicts,
        })
    };
    profile.lines().into_iter().map(row).collect()
}
