//! `gcn convert`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use gcn_asm::text::Options;
use gcn_object::{Argument, ArgumentKind, Kernel};
use serde_json::{Value, json};

use crate::console::Console;
use crate::failure::Result;
use crate::input::{self, Input};
use crate::options::{self, Form};
use crate::{files, info, output};

const EXAMPLES: &str = "\
Examples:
  gcn convert gemm.co --format amdcl2 -o gemm.bin
  gcn convert gemm.co --format amdcl2 --driver-build 2639.3 -o gemm.bin
  gcn convert old.co --format hsa_v5 -o new.co";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Convert {
    /// The format to convert to; raw is the code section alone
    #[arg(long, value_name = "F", value_parser = options::form())]
    format: Form,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    pub(crate) input: Input,
}

impl Convert {
    pub(crate) fn execute(&self, console: Console) -> Result {
        output::check_binary(&self.output, console.json)?;
        let options = Options { driver_version: None, ..self.input.options(None)? };
        let object = self.input.load(&options, console)?.object;
        let (bytes, format, kernels) = match self.format {
            Form::Raw => (input::code_section(&object), "raw", Vec::new()),
            Form::Object(format) => {
                let mut converted = object.convert(format)?;
                let details = &mut converted.details;
                details.driver_build = self.input.driver_build.or(details.driver_build);
                details.device = self.input.alias().or(details.device.take());
                (converted.write()?, format.name(), converted.kernels)
            }
        };
        output::write(&self.output, &bytes)?;
        if files::is_standard(&self.output) {
            return Ok(());
        }
        let result = || {
            json!({
                "output": self.output.to_string_lossy(),
                "bytes": bytes.len(),
                "target": object.target().name(),
                "format": format,
                "kernels": kernels.iter().map(host_json).collect::<Vec<_>>(),
            })
        };
        console.result(result, |out| kernels.iter().try_for_each(|kernel| write_host(out, kernel)))
    }
}

/// Lists the calls of `clSetKernelArg` that a plain OpenCL host makes.
pub(crate) fn write_host(out: &mut dyn Write, kernel: &Kernel) -> io::Result<()> {
    writeln!(out, "an OpenCL host passes to {}:", kernel.name.escape_debug())?;
    for (index, argument) in kernel.host_arguments().enumerate() {
        let line =
            format!("{index:>4}  {:<36} {}", argument.to_string(), host_value(kernel, argument));
        writeln!(out, "{}", line.trim_end())?;
    }
    if kernel.host_arguments().next().is_none() {
        writeln!(out, "      nothing")?;
    }
    Ok(())
}

fn host_json(kernel: &Kernel) -> Value {
    let arguments = kernel.host_arguments().map(|argument| {
        let mut value = info::argument_json(argument);
        value["value"] = host_value(kernel, argument).into();
        value
    });
    json!({ "name": kernel.name, "arguments": arguments.collect::<Value>() })
}

/// What to pass for an argument of a converted kernel, where that is not what it took before.
fn host_value(kernel: &Kernel, argument: &Argument) -> String {
    let Some(original) = &kernel.original else { return String::new() };
    let covers = |before: &&Argument| (before.offset..before.end()).contains(&argument.offset);
    let Some(before) = original.iter().find(covers) else {
        let is_local = matches!(argument.kind, ArgumentKind::Local(_));
        return if is_local { "the size of all local arguments, aligned" } else { "zero" }
            .to_owned();
    };
    let whole = match before.kind {
        ArgumentKind::Local(pointee) => format!(
            "its offset in LDS: a multiple of {} from {} on, after earlier local arguments",
            pointee.alignment(),
            kernel.header.lds
        ),
        ArgumentKind::Hidden(hidden) => format!("the launch's {}", hidden.name()),
        _ if before.kind == argument.kind => return String::new(),
        _ => format!("the bytes of `{before}`"),
    };
    if before.size == argument.size {
        return whole;
    }
    let start = argument.offset - before.offset;
    format!("{whole}: bytes {start} to {}", start + argument.size - 1)
}
