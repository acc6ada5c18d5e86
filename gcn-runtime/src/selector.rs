//! Choosing a device, by a text such as `GCN_DEVICE`'s and by the code that is to run.

use std::str::FromStr;

use crate::info::{self, Info};
use crate::{
    Backend, Device, Emulator, Error, ErrorKind, Format, Kernel, Result, Target, discovery,
};

const VARIABLE: &str = "GCN_DEVICE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selector {
    Emulator { target: Option<Target>, format: Option<Format>, checked: bool },
    Gpu { backend: Option<Backend>, index: Option<usize> },
}

/// What the device must be able to run.
pub(crate) enum Wanted<'a> {
    Anything,
    Kernel(&'a Kernel),
    Code(&'a [u8], Target),
}

impl<'a> Wanted<'a> {
    pub(crate) fn code(bytes: &'a [u8], target: Option<Target>) -> Result<Self> {
        Ok(Self::Code(bytes, info::read(bytes, target)?.target()))
    }

    fn check(&self, info: &Info) -> Result<()> {
        match *self {
            Self::Anything => Ok(()),
            Self::Kernel(kernel) => info.choose(kernel).map(drop),
            Self::Code(_, target) if target != info.id.target => {
                Err(Error::incompatible(format!("the code is for {target}, not for {info}")))
            }
            Self::Code(bytes, _) => info.accept(bytes).map(drop),
        }
    }

    /// What an emulator should be, if it may be limited to one format.
    fn target(&self, format: Option<Format>) -> Target {
        let target = match self {
            Self::Anything => None,
            Self::Kernel(kernel) => {
                let in_format = kernel.binaries.iter().find(|binary| Some(binary.format) == format);
                in_format.or(kernel.binaries.first()).map(|binary| binary.target)
            }
            Self::Code(_, target) => Some(*target),
        };
        target.unwrap_or(Target::Gfx900)
    }
}

impl Selector {
    /// The device that the environment names, else a GPU that suits, else the emulator.
    pub(crate) fn open_best(wanted: &Wanted<'_>) -> Result<Device> {
        let text = std::env::var_os(VARIABLE).unwrap_or_default();
        let text = text.to_string_lossy();
        if !text.trim().is_empty() {
            let device = text.parse::<Self>().and_then(|selector| selector.open(wanted));
            return device.map_err(|error| error.within(format!("{VARIABLE}={text}")));
        }
        let gpu = first_gpu(None, None, wanted).ok();
        Ok(gpu.unwrap_or_else(|| Device::emulator(wanted.target(None))))
    }

    pub(crate) fn open(self, wanted: &Wanted<'_>) -> Result<Device> {
        match self {
            Self::Emulator { target, format, checked } => {
                let target = target.unwrap_or_else(|| wanted.target(format));
                let emulator = format.into_iter().fold(Emulator::new(target), Emulator::format);
                let device = emulator.checked(checked).build();
                wanted.check(device.info()).map(|()| device)
            }
            Self::Gpu { backend, index } => first_gpu(backend, index, wanted)
                .map_err(|refusal| refusal.unwrap_or_else(|| no_gpu(backend, index))),
        }
    }
}

/// The error is that of the first usable GPU, if there is one.
fn first_gpu(
    backend: Option<Backend>,
    index: Option<usize>,
    wanted: &Wanted<'_>,
) -> Result<Device, Option<Error>> {
    let mut refusal = None;
    for found in discovery::amd_devices(backend) {
        let Some(info) = found.info().filter(|_| index.is_none() || index == found.index) else {
            continue;
        };
        match wanted.check(info).and_then(|()| found.open()) {
            Ok(device) => return Ok(device),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(refusal)
}

fn no_gpu(backend: Option<Backend>, index: Option<usize>) -> Error {
    let mut message = match backend.zip(index) {
        Some((backend, index)) => format!("{backend}:{index} is no usable GPU. What was found:"),
        None => "there is no usable GPU. What was found:".to_owned(),
    };
    message.extend(discovery::survey(backend).iter().map(|found| format!("\n  {found}")));
    Error::new(ErrorKind::NoDevice, message)
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let words: Vec<_> = lower.split(':').collect();
        let unknown = || {
            Error::input(format!(
                "`{text}` names no device; use gpu, rocr, rocr:N, opencl, opencl:N, or emulator \
                 followed by any of :TARGET, :FORMAT and :checked"
            ))
        };
        let (backend, index) = match words[..] {
            ["emulator", ref options @ ..] => return emulator(options).ok_or_else(unknown),
            ["gpu"] => (None, &words[1..]),
            ["rocr"] | ["rocr", _] => (Some(Backend::Rocr), &words[1..]),
            ["opencl"] | ["opencl", _] => (Some(Backend::OpenCl), &words[1..]),
            _ => return Err(unknown()),
        };
        let index = index.first().map(|index| index.parse().map_err(|_| unknown())).transpose()?;
        Ok(Self::Gpu { backend, index })
    }
}

/// Each option may stand once.
fn emulator(options: &[&str]) -> Option<Selector> {
    let target = options.iter().find_map(|word| word.parse().ok());
    let format = options.iter().find_map(|word| word.parse().ok());
    let checked = options.contains(&"checked");
    let understood = [target.is_some(), format.is_some(), checked].into_iter().filter(|&is| is);
    (understood.count() == options.len()).then_some(Selector::Emulator { target, format, checked })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_parse() {
        let (target, format) = (Some(Target::Gfx803), Some(Format::Amdcl2));
        for (text, selector) in [
            ("gpu", Selector::Gpu { backend: None, index: None }),
            (" ROCr:1\r\n", Selector::Gpu { backend: Some(Backend::Rocr), index: Some(1) }),
            ("opencl", Selector::Gpu { backend: Some(Backend::OpenCl), index: None }),
            ("emulator", Selector::Emulator { target: None, format: None, checked: false }),
            ("emulator:checked:amdcl2:fiji", Selector::Emulator { target, format, checked: true }),
        ] {
            assert_eq!(text.parse(), Ok(selector));
        }
        for text in ["", "cuda", "gpu:0", "rocr:-1", "emulator:", "emulator:gfx803:gfx900"] {
            assert!(text.parse::<Selector>().unwrap_err().to_string().contains("names no device"));
        }
    }
}
