//! `gcn check`.

use clap::Args;
use gcn_asm::{Diagnostic, text, verify};
use gcn_object::CodeObject;
use serde_json::json;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::input::{self, Input};
use crate::options::{self, Form};
use crate::render;

const EXAMPLES: &str = "\
Examples:
  gcn check gemm.s --target gfx900 -D TILE=16
  gcn check theirs.co --allow uninitialized --deny xnack_replay
  gcn check fragment.s --target gfx803 --format raw --message-format short";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Check {
    /// The format to check a source for; raw is code with no header [default: what the file says]
    #[arg(long, value_name = "F", value_parser = options::form())]
    format: Option<Form>,
    #[command(flatten)]
    pub(crate) input: Input,
}

impl Check {
    pub(crate) fn execute(&self, console: Console) -> Result {
        let diagnostics = self.diagnose(console)?;
        console.diagnostics(&self.input.name(), &diagnostics);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let result = || {
            json!({
                "errors": errors,
                "warnings": diagnostics.len() - errors,
                "diagnostics": diagnostics.iter().map(render::json).collect::<Vec<_>>(),
            })
        };
        let printed = console.result(result, |_| Ok(()));
        if errors > 0 { Err(Failure::Reported) } else { printed }
    }

    fn diagnose(&self, console: Console) -> Result<Vec<Diagnostic>> {
        let Self { format, input } = self;
        let options = input.options(*format)?;
        let bytes = input.read()?;
        Ok(if !input::is_binary(&bytes) {
            text::assemble(input.source(bytes), &options).diagnostics
        } else if options.raw && !CodeObject::is_binary(&bytes) {
            let id = input::with_modes(input::raw_target(input.target)?, &options);
            verify::verify_raw(&input.name(), id, &bytes, options.levels)
        } else {
            let mut object = input.binary(&bytes, &options, console)?;
            object.id = input::with_modes(object.id, &options);
            verify::verify_binary(&input.name(), &object, options.levels)
        })
    }
}
