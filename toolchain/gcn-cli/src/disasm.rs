//! `gcn disasm`.

use std::path::PathBuf;

use clap::Args;
use gcn_asm::disasm;
use gcn_object::CodeObject;
use serde_json::json;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::options::{self, Form, Gpu};
use crate::{files, input, output};

const EXAMPLES: &str = "\
Examples:
  gcn disasm gemm.co > gemm.s
  gcn disasm code.bin --target gfx803 --format raw";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Disasm {
    /// The binary, or - for standard input
    pub(crate) file: PathBuf,
    /// The processor, which raw code and Clover's files do not name
    #[arg(long, value_name = "T", value_parser = options::target(), hide_possible_values = true)]
    target: Option<Gpu>,
    /// The kind of input; raw is the code section alone [default: what the file says]
    #[arg(long, value_name = "F", value_parser = options::form())]
    format: Option<Form>,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-", conflicts_with = "json")]
    output: PathBuf,
}

impl Disasm {
    pub(crate) fn execute(&self, console: Console) -> Result {
        if output::same(&self.file, &self.output) {
            return Err(Failure::usage("the output would replace the binary; choose another `-o`"));
        }
        let bytes = files::read(&self.file, input::MOST_BYTES)?;
        let (target, format, text) = self.disassemble(&bytes)?;
        let result = || json!({ "target": target.name(), "format": format, "text": text });
        console.result(result, |_| Ok(()))?;
        if console.json { Ok(()) } else { output::write(&self.output, text.as_bytes()) }
    }

    fn disassemble(&self, bytes: &[u8]) -> Result<(gcn_isa::Target, &'static str, String)> {
        let name = files::name(&self.file);
        let object = input::parse(&self.file, bytes, self.target.map(|gpu| gpu.id.target));
        match (object, self.format) {
            (Ok(object), Some(Form::Raw)) => {
                let target = object.target();
                Ok((target, "raw", disasm::raw(target, &input::code_section(&object))))
            }
            (Err(_), Some(Form::Raw)) if !CodeObject::is_binary(bytes) => {
                let target = input::raw_target(self.target)?.target;
                Ok((target, "raw", disasm::raw(target, bytes)))
            }
            (Ok(object), Some(Form::Object(format))) if format != object.format => {
                Err(Failure::fault(format!("`{name}` is {}, not {format}", object.format)))
            }
            (Ok(object), _) => Ok((object.target(), object.format.name(), disasm::object(&object))),
            (Err(_), _) if !input::is_binary(bytes) => Err(Failure::fault(format!(
                "`{name}` is not a code object; if it is bare code, add `--format raw --target T`"
            ))),
            (Err(failure), _) => Err(failure),
        }
    }
}
