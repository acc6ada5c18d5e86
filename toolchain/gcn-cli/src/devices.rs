//! `gcn devices`.

use gcn_runtime::{Device, ErrorKind, Format, Found, Target};
use serde_json::{Value, json};

use crate::console::Console;
use crate::failure::{Failure, Result};

pub(crate) fn list(console: Console) -> Result {
    let found = Device::survey();
    let driver = Device::emulator(Target::Gfx900).driver().to_owned();
    let emulator = json!({
        "device": "emulator",
        "name": "emulator",
        "driver": driver,
        "target": null,
        "formats": Format::ALL.iter().map(|format| format.name()).collect::<Value>(),
        "usable": true,
        "problem": null,
    });
    console.result(
        || found.iter().map(describe).chain([emulator]).collect(),
        |out| {
            found.iter().try_for_each(|device| writeln!(out, "{device}"))?;
            writeln!(out, "emulator: this CPU ({driver}), which takes every target and format")
        },
    )
}

fn describe(device: &Found) -> Value {
    json!({
        "device": device.selector(),
        "name": device.name(),
        "driver": device.driver(),
        "target": device.target().map(|target| target.name()),
        "formats": device.formats().iter().map(|format| format.name()).collect::<Value>(),
        "usable": device.problem().is_none(),
        "problem": device.problem(),
    })
}

/// A text that names no kind of device is wrong usage. A device that is absent is not.
pub(crate) fn refusal(error: gcn_runtime::Error) -> Failure {
    if error.kind() == ErrorKind::InvalidInput { Failure::usage(error) } else { error.into() }
}
