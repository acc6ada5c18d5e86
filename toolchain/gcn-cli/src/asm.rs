//! `gcn asm`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;
use gcn_object::CodeObject;
use serde_json::json;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::options::{self, Form};
use crate::{heap, output};

const EXAMPLES: &str = "\
Examples:
  gcn asm gemm.s -o gemm.co
  gcn asm gemm.s -o gemm.co --target gfx906 --format hsa_v5 -I include -D TILE=16
  gcn asm miner.s -o miner.bin --dialect clrx --target ellesmere --driver-build 2639.3
  echo s_endpgm | gcn asm - -o - --target gfx900 --format raw | od -t x4";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Asm {
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The kind of output; raw is the code section alone [default: what the file says]
    #[arg(long, value_name = "F", value_parser = options::form())]
    format: Option<Form>,
    #[command(flatten)]
    pub(crate) input: Input,
}

impl Asm {
    pub(crate) fn execute(&self, console: Console) -> Result {
        output::check_binary(&self.output, console.json)?;
        self.input.keep_from(&self.output)?;
        let options = self.input.options(self.format)?;
        heap::prepare_for(&self.input.file);
        let source = self.input.read()?;
        if CodeObject::is_binary(&source) {
            return Err(Failure::fault(format!(
                "`{}` is a code object, not source; `gcn convert` changes its format",
                self.input.name()
            )));
        }
        // The process is about to end, which frees the object faster than dropping it would.
        let output = ManuallyDrop::new(self.input.assemble(source, &options, console)?);
        output::write(&self.output, &output.bytes)?;
        let result = || {
            let kernels = output.object.iter().flat_map(|object| &object.kernels);
            json!({
                "output": self.output.to_string_lossy(),
                "bytes": output.bytes.len(),
                "target": output.id.target.name(),
                "format": output.object.as_ref().map_or("raw", |object| object.format.name()),
                "kernels": kernels.map(|kernel| &kernel.name).collect::<Vec<_>>(),
            })
        };
        console.result(result, |_| Ok(()))
    }
}
