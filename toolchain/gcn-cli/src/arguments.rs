//! A kernel's arguments as `gcn info` and `gcn convert` show them.

use std::io::{self, Write};

use gcn_object::{Argument, ArgumentKind, Kernel};
use serde_json::{Value, json};

/// The declared arguments are numbered as `gcn run` numbers them.
pub(crate) fn write(out: &mut dyn Write, kernel: &Kernel) -> io::Result<()> {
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

pub(crate) fn json(argument: &Argument) -> Value {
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

pub(crate) fn host_json(kernel: &Kernel) -> Value {
    let arguments = kernel.host_arguments().map(|argument| {
        let mut value = json(argument);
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
