//! The `gcn` command: assembles, checks, disassembles, converts and runs AMD GCN kernels.
//!
//! `gcn --help` and `docs/command.md` describe it.

mod arguments;
mod asm;
mod check;
mod console;
mod convert;
mod devices;
mod disasm;
mod failure;
mod files;
mod heap;
mod info;
mod input;
mod options;
mod output;
mod render;
mod run;
mod selftest;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use gcn_asm::Severity;

use crate::console::Console;
use crate::failure::{Failure, Result};

const EXAMPLES: &str = "\
Examples:
  gcn asm saxpy.s -o saxpy.co
  gcn check saxpy.co
  gcn run saxpy.co --kernel saxpy --grid 1024 --workgroup 64 \\
      --arg f32=2.5 --arg in=x.npy --arg inout=y.npy --checked

Exit status: 0; 1 for a fault in the input or the kernel; 2 for wrong usage.";

/// Assembles, checks, disassembles, converts and runs AMD GCN kernels
#[derive(Debug, Parser)]
#[command(name = "gcn", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Assemble and check a source file
    Asm(asm::Asm),
    /// Check a source file or a binary for mistakes
    Check(check::Check),
    /// Print a binary as source that assembles again
    Disasm(disasm::Disasm),
    /// Show the kernels of a file: arguments, registers, LDS and occupancy
    Info(info::Info),
    /// Wrap compiled kernels for another driver
    Convert(convert::Convert),
    /// Run a kernel on a GPU or on the emulator
    Run(Box<run::Run>),
    /// List the devices, and why any cannot be used
    #[command(after_help = "Examples:\n  gcn devices\n  gcn devices --json")]
    Devices,
    /// Run a set of kernels on a device, and compare them with the emulator
    Selftest(selftest::Selftest),
    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  source <(gcn completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    fn execute(&self, console: Console) -> Result {
        match self {
            Self::Asm(asm) => asm.execute(console),
            Self::Check(check) => check.execute(console),
            Self::Disasm(disasm) => disasm.execute(console),
            Self::Info(info) => info.execute(console),
            Self::Convert(convert) => convert.execute(console),
            Self::Run(run) => run.execute(console),
            Self::Devices => devices::list(console),
            Self::Selftest(selftest) => selftest.execute(console),
            Self::Completions { shell } => {
                // The generator panics if it cannot write, so it is kept away from the pipe.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "gcn", &mut script);
                console::output(|out| out.write_all(&script))
            }
        }
    }

    /// What the short form of a message names when no line is at fault.
    fn subject(&self) -> String {
        match self {
            Self::Asm(asm) => asm.input.name(),
            Self::Check(check) => check.input.name(),
            Self::Disasm(disasm) => files::name(&disasm.file),
            Self::Info(info) => info.input.name(),
            Self::Convert(convert) => convert.input.name(),
            Self::Run(run) => run.input.name(),
            _ => "gcn".to_owned(),
        }
    }
}

fn main() -> ExitCode {
    let Cli { command, console } = Cli::parse();
    let Err(failure) = command.execute(console) else { return ExitCode::SUCCESS };
    if let Failure::Usage(message) | Failure::Fault(message) = &failure {
        console.say(Severity::Error, &command.subject(), message);
    }
    failure.status()
}

#[cfg(test)]
#[test]
fn the_options_are_consistent() {
    Cli::command().debug_assert();
}
