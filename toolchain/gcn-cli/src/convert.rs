//! `gcn convert`.

use std::path::PathBuf;

use clap::Args;
use gcn_asm::text::Options;
use serde_json::json;

use crate::arguments::{host_json, write_host};
use crate::console::Console;
use crate::failure::Result;
use crate::input::{self, Input};
use crate::options::{self, Form};
use crate::{files, output};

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
        let loaded = self.input.load(&options, console)?;
        if loaded.was_source() {
            self.input.keep_from(&self.output)?;
        }
        let mut object = loaded.object;
        let id = input::with_modes(object.id, &options);
        if id != object.id {
            // The file's own metadata names the old id, and is written anew without it.
            (object.id, object.metadata) = (id, None);
        }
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
