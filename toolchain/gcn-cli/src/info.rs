//! `gcn info`.

use std::io::{self, Write};

use clap::Args;
use gcn_asm::text::Options;
use gcn_asm::verify::Levels;
use gcn_check::Rules;
use gcn_object::{CodeObject, Kernel, Limit, Resources};
use serde_json::{Value, json};

use crate::arguments;
use crate::console::Console;
use crate::failure::Result;
use crate::input::Input;
use crate::options::{self, Form};
use crate::render::count;

const EXAMPLES: &str = "\
Examples:
  gcn info gemm.co
  gcn info gemm.s -D TILE=32 --kernel gemm --json
  gcn info mesa.bin --target tahiti";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Info {
    /// Show only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The format to assemble a source in [default: what the file says]
    #[arg(long, value_name = "F", value_parser = options::format(), hide_possible_values = true)]
    format: Option<Form>,
    #[command(flatten)]
    pub(crate) input: Input,
}

impl Info {
    pub(crate) fn execute(&self, console: Console) -> Result {
        // A kernel with mistakes has a size too.
        let levels = Levels::default().allow(Rules::ALL);
        let options = Options { levels, ..self.input.options(self.format)? };
        let object = &self.input.load(&options, console)?.object;
        let kernels = match &self.kernel {
            Some(name) => std::slice::from_ref(object.kernel(name)?),
            None => &object.kernels,
        };
        let result = || {
            json!({
                "target": object.target().name(),
                "target_id": object.id.to_string(),
                "format": object.format.name(),
                "kernels": kernels.iter().map(|kernel| kernel_json(object, kernel)).collect::<Value>(),
            })
        };
        console.result(result, |out| {
            let (name, total) = (self.input.name(), count(object.kernels.len() as u64, "kernel"));
            writeln!(out, "{name}: {} for {}, {total}", object.format, object.id)?;
            kernels.iter().try_for_each(|kernel| write_kernel(out, object, kernel))
        })
    }
}

fn write_kernel(out: &mut dyn Write, object: &CodeObject, kernel: &Kernel) -> io::Result<()> {
    let resources = kernel.resources(object.target());
    let Resources { sgprs, vgprs, agprs, lds, gds, scratch, .. } = resources;
    let agprs = if agprs > 0 { format!(", {agprs} AGPRs") } else { String::new() };
    let stack = if kernel.header.dynamic_stack { ", and a dynamic stack" } else { "" };
    let entry = kernel.header.entry_registers(object.target()).into_iter();
    let entry: Vec<_> =
        entry.map(|(what, register)| format!("{register} {}", what.name())).collect();
    let workgroup = match kernel.required_workgroup {
        Some([x, y, z]) => format!("exactly {x} x {y} x {z} work-items"),
        None => format!("up to {} work-items", kernel.max_workgroup),
    };
    let block = match kernel.arguments_unknown {
        true => format!("{} bytes; the file does not describe them", kernel.kernarg_size),
        false => format!("{} bytes", kernel.kernarg_size),
    };
    writeln!(out, "\nkernel {}", kernel.name.escape_debug())?;
    for (label, text) in [
        ("code", format!("{} bytes", kernel.code_size)),
        ("registers", format!("{sgprs} SGPRs, {vgprs} VGPRs{agprs}")),
        ("LDS", format!("{lds} bytes")),
        ("GDS", format!("{gds} bytes")),
        ("scratch", format!("{scratch} bytes per work-item{stack}")),
        ("workgroup", workgroup),
        ("occupancy", occupancy(object, kernel, resources)),
        ("at entry", entry.join(", ")),
        ("arguments", block),
    ] {
        writeln!(out, "  {label:<10} {text}")?;
    }
    arguments::write(out, kernel)?;
    if kernel.original.is_some() { arguments::write_host(out, kernel) } else { Ok(()) }
}

fn occupancy(object: &CodeObject, kernel: &Kernel, resources: Resources) -> String {
    let Resources { occupancy, limited_by, .. } = resources;
    let text = format!("{} per SIMD, limited by {limited_by}", count(occupancy.into(), "wave"));
    let unit = if limited_by == Limit::Lds { " bytes" } else { "" };
    match limited_by.budget(object.target(), occupancy + 1, kernel.max_workgroup) {
        Some(budget) => format!("{text} (one more needs at most {budget}{unit})"),
        None => text,
    }
}

fn kernel_json(object: &CodeObject, kernel: &Kernel) -> Value {
    let resources = kernel.resources(object.target());
    let entry = kernel.header.entry_registers(object.target()).into_iter();
    let entry = entry.map(|(what, at)| json!({ "value": what.name(), "register": at.to_string() }));
    let hidden = kernel.launch_arguments().iter().filter(|argument| argument.is_hidden());
    let parameters = kernel.parameters().map(arguments::json).collect::<Value>();
    json!({
        "name": kernel.name,
        "code_size": kernel.code_size,
        "sgprs": resources.sgprs,
        "vgprs": resources.vgprs,
        "agprs": resources.agprs,
        "lds": resources.lds,
        "gds": resources.gds,
        "scratch": resources.scratch,
        "dynamic_stack": kernel.header.dynamic_stack,
        "workgroup_size": kernel.required_workgroup,
        "max_workgroup_size": kernel.max_workgroup,
        "occupancy": resources.occupancy,
        "limited_by": resources.limited_by.to_string(),
        "entry_registers": entry.collect::<Value>(),
        "kernarg_size": kernel.kernarg_size,
        "arguments": (!kernel.arguments_unknown).then_some(parameters),
        "hidden_arguments": hidden.map(arguments::json).collect::<Value>(),
    })
}
