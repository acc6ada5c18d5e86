//! `gcn info`.

use std::io::{self, Write};

use clap::Args;
use gcn_asm::text::Options;
use gcn_asm::verify::Levels;
use gcn_check::Rules;
use gcn_object::{Argument, ArgumentKind, CodeObject, Kernel, Limit, Resources};
use serde_json::{Value, json};

use crate::console::Console;
use crate::convert;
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
    write_arguments(out, kernel)?;
    if kernel.original.is_some() { convert::write_host(out, kernel) } else { Ok(()) }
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

/// The declared arguments are numbered as `gcn run` numbers them.
fn write_arguments(out: &mut dyn Write, kernel: &Kernel) -> io::Result<()> {
    if !kernel.launch_arguments().is_empty() {
        writeln!(out, "{:>8} {:>7} {:>5}", "number", "offset", "size")?;
    }
    let mut numbers = 1..;
    for argument in kernel.launch_arguments() {
        let number = if argument.is_hidden() { None } else { numbers.next() };
        let number = number.map_or(String::new(), |number: u32| number.to_string());
        let text = argument.to_string();
        writeln!(
            out,
            "{number:>8} {:>7} {:>5}  {}",
            argument.offset,
            argument.size,
            text.escape_debug()
        )?;
    }
    Ok(())
}

fn kernel_json(object: &CodeObject, kernel: &Kernel) -> Value {
    let resources = kernel.resources(object.target());
    let entry = kernel.header.entry_registers(object.target()).into_iter();
    let entry = entry.map(|(what, at)| json!({ "value": what.name(), "register": at.to_string() }));
    let hidden = kernel.launch_arguments().iter().filter(|argument| argument.is_hidden());
    let parameters = kernel.parameters().map(argument_json).collect::<Value>();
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
        "hidden_arguments": hidden.map(argument_json).collect::<Value>(),
    })
}

pub(crate) fn argument_json(argument: &Argument) -> Value {
    let kind = match argument.kind {
        ArgumentKind::Value(_) | ArgumentKind::Indirect { .. } => "value",
        ArgumentKind::Buffer { .. } => "buffer",
        ArgumentKind::Local(_) => "local",
        ArgumentKind::Hidden(hidden) => hidden.name(),
        ArgumentKind::Handle(kind) => kind.name(),
    };
    json!({
        "name": argument.name,
        "kind": kind,
        "declaration": argument.to_string(),
        "offset": argument.offset,
        "size": argument.size,
    })
}
