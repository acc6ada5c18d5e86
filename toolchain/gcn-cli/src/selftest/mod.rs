//! `gcn selftest`.

mod kernels;
mod trials;

use std::io::{self, Write};

use clap::Args;
use gcn_asm::Severity;
use gcn_runtime::{Device, Emulator, ErrorKind};
use serde_json::{Value, json};

use self::trials::{TRIALS, Trial};
use crate::console::{self, Console};
use crate::devices;
use crate::failure::{Failure, Result};

const EXAMPLES: &str = "\
Examples:
  gcn selftest
  gcn selftest --device opencl:0 --json > verdict.json
  gcn selftest --device emulator:gfx803:amdcl2";

#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Selftest {
    /// The device to test [default: $GCN_DEVICE, else every usable GPU, else the emulator]
    #[arg(long, value_name = "D", env = "GCN_DEVICE", hide_env = true)]
    device: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
enum Verdict {
    Passed,
    /// The device takes none of the kernel's binaries.
    Skipped(String),
    Failed(String),
}

impl Selftest {
    pub(crate) fn execute(&self, console: Console) -> Result {
        let mut reports = Vec::new();
        for device in self.devices(console)? {
            // A GPU may hang, so each line is printed as soon as it is known.
            let say = |line: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
                if console.json { Ok(()) } else { console::output(line) }
            };
            say(&|out| writeln!(out, "gcn {} on {device}", env!("CARGO_PKG_VERSION")))?;
            let mut verdicts = Vec::new();
            for trial in &TRIALS {
                say(&|out| write!(out, "  {:<15}", trial.name))?;
                let verdict = judge(trial, &device);
                let (word, cause) = verdict.parts();
                let cause = cause.map_or(String::new(), |cause| format!(": {cause}"));
                say(&|out| writeln!(out, "{word}{cause}"))?;
                verdicts.push(verdict);
            }
            say(&|out| {
                writeln!(out, "verdict: {}", if passed(&verdicts) { "passed" } else { "failed" })
            })?;
            reports.push((device, verdicts));
        }
        let result = || reports.iter().map(|(device, verdicts)| report(device, verdicts)).collect();
        let printed = console.result(result, |_| Ok(()));
        if reports.iter().all(|(_, verdicts)| passed(verdicts)) {
            printed
        } else {
            Err(Failure::Reported)
        }
    }

    fn devices(&self, console: Console) -> Result<Vec<Device>> {
        if let Some(selector) = self.device.as_deref().filter(|text| !text.trim().is_empty()) {
            return Ok(vec![Device::open(selector).map_err(devices::refusal)?]);
        }
        let usable = Device::survey().into_iter().filter(|found| found.problem().is_none());
        let gpus = usable.map(|found| found.open()).collect::<gcn_runtime::Result<Vec<_>>>()?;
        if !gpus.is_empty() {
            return Ok(gpus);
        }
        let message =
            "there is no usable GPU, so only the emulator is tested; `gcn devices` says why";
        console.say(Severity::Warning, "gcn", message);
        Ok(vec![Device::open("emulator")?])
    }
}

impl Verdict {
    fn parts(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Passed => ("passed", None),
            Self::Skipped(cause) => ("skipped", Some(cause)),
            Self::Failed(cause) => ("failed", Some(cause)),
        }
    }
}

/// A device on which nothing ran has not passed.
fn passed(verdicts: &[Verdict]) -> bool {
    let has_failed = verdicts.iter().any(|verdict| matches!(verdict, Verdict::Failed(_)));
    !has_failed && verdicts.contains(&Verdict::Passed)
}

/// Compares the device with the emulator, and the emulator with plain Rust.
fn judge(trial: &Trial, device: &Device) -> Verdict {
    let actual = match trial.run(device) {
        Err(error) if error.kind() == ErrorKind::Incompatible => {
            return Verdict::Skipped(format!("it has no binary that {} takes", device.name()));
        }
        actual => actual.map_err(|error| error.to_string()),
    };
    let compared = actual.and_then(|actual| {
        let emulated = trial.run(&Emulator::new(device.target()).checked(true).build());
        let emulated = emulated.map_err(|error| format!("on the emulator: {error}"))?;
        compare(("the device", &actual), ("the emulator", &emulated), trial.tolerance)?;
        compare(("the emulator", &emulated), ("the CPU", &trial.expected()), trial.tolerance)
    });
    compared.map_or_else(Verdict::Failed, |()| Verdict::Passed)
}

fn compare(
    (tested, actual): (&str, &[u32]),
    (reference, expected): (&str, &[u32]),
    tolerance: u32,
) -> std::result::Result<(), String> {
    let pairs = actual.iter().zip(expected).enumerate();
    let mut wrong = pairs.filter(|(_, (actual, expected))| actual.abs_diff(**expected) > tolerance);
    let Some((index, (found, wanted))) = wrong.next() else { return Ok(()) };
    Err(format!(
        "word {index} is {found:#010x} on {tested} and {wanted:#010x} on {reference}; {} of {} differ",
        wrong.count() + 1,
        expected.len()
    ))
}

fn report(device: &Device, verdicts: &[Verdict]) -> Value {
    let kernels = TRIALS.iter().zip(verdicts).map(|(trial, verdict)| {
        let (result, cause) = verdict.parts();
        json!({ "name": trial.name, "result": result, "cause": cause })
    });
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "backend": device.backend().to_string(),
        "name": device.name(),
        "driver": device.driver(),
        "target": device.target().name(),
        "passed": passed(verdicts),
        "kernels": kernels.collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_past_the_tolerance_fails() {
        assert_eq!(compare(("a", &[7, 9]), ("b", &[9, 7]), 2), Ok(()));
        let fault = compare(("a", &[1, 7, 9]), ("b", &[1, 9, 7]), 1).unwrap_err();
        assert_eq!(fault, "word 1 is 0x00000007 on a and 0x00000009 on b; 2 of 3 differ");
        assert!(!passed(&[Verdict::Passed, Verdict::Failed(fault)]));
        assert!(!passed(&[Verdict::Skipped(String::new())]));
    }
}
