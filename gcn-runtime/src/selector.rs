//! Choosing a device, by a text such as `GCN_DEVICE`'s and by the code that is to run.

use std::str::FromStr;

use crate::info::{self, Info};
use crate::{
    Backend, Device, Emulator, Error, ErrorKind, Format, Found, Kernel, Result, Target, discovery,
};

const VARIABLE: &str = "GCN_DEVICE";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Selector {
    /// `None` is any back end but the emulator.
    backend: Option<Backend>,
    index: Option<usize>,
    target: Option<Target>,
    format: Option<Format>,
    checked: bool,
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
        let gpu = Self::default().first_gpu(wanted).ok();
        Ok(gpu.unwrap_or_else(|| Device::emulator(wanted.target(None))))
    }

    pub(crate) fn open(self, wanted: &Wanted<'_>) -> Result<Device> {
        if self.backend != Some(Backend::Emulator) {
            return self
                .first_gpu(wanted)
                .map_err(|refusal| refusal.unwrap_or_else(|| self.no_gpu()));
        }
        let emulator = Emulator::new(self.target.unwrap_or_else(|| wanted.target(self.format)));
        let device =
            self.format.into_iter().fold(emulator, Emulator::format).checked(self.checked).build();
        wanted.check(device.info()).map(|()| device)
    }

    /// The error is that of the first GPU that the selector names, if there is one.
    fn first_gpu(self, wanted: &Wanted<'_>) -> Result<Device, Option<Error>> {
        let mut refusal = None;
        for found in discovery::amd_devices(self.backend).filter_map(|found| self.narrow(found)) {
            match found.info().map_or(Ok(()), |info| wanted.check(info)).and_then(|()| found.open())
            {
                Ok(device) => return Ok(device),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal)
    }

    /// The device as the selector asks for it, if it is one that it names.
    fn narrow(self, mut found: Found) -> Option<Found> {
        let has_index = self.index.is_none() || self.index == found.index;
        let info = found.info_mut()?;
        info.formats.retain(|&format| self.format.is_none_or(|only| only == format));
        let has_target = self.target.is_none_or(|target| target == info.id.target);
        (has_index && has_target && !info.formats.is_empty()).then_some(found)
    }

    fn no_gpu(self) -> Error {
        let mut message = "there is no usable GPU".to_owned();
        message.extend(self.index.map(|index| format!(" with the number {index}")));
        message.extend(self.target.map(|target| format!(" that is a {target}")));
        message.extend(self.format.map(|format| format!(" for {format}")));
        message.push_str(". What was found:");
        message.extend(discovery::survey(self.backend).iter().map(|found| format!("\n  {found}")));
        Error::new(ErrorKind::NoDevice, message)
    }

    /// Each option may stand once.
    fn parse(words: &[&str]) -> Option<Self> {
        let (kind, options) = words.split_first()?;
        let backend = match *kind {
            "gpu" => None,
            "rocr" => Some(Backend::Rocr),
            "opencl" => Some(Backend::OpenCl),
            "emulator" => Some(Backend::Emulator),
            _ => return None,
        };
        let is_emulator = backend == Some(Backend::Emulator);
        let index = first(options).filter(|_| backend.is_some() && !is_emulator);
        let (target, format) = (first(options), first(options));
        let checked = is_emulator && options.contains(&"checked");
        let given = [index.is_some(), target.is_some(), format.is_some(), checked];
        let all_understood = given.iter().filter(|&&is_given| is_given).count() == options.len();
        all_understood.then_some(Self { backend, index, target, format, checked })
    }
}

fn first<T: FromStr>(words: &[&str]) -> Option<T> {
    words.iter().find_map(|word| word.parse().ok())
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        Self::parse(&lower.split(':').collect::<Vec<_>>()).ok_or_else(|| {
            Error::input(format!(
                "`{text}` names no device; use gpu, rocr[:N], opencl[:N] or emulator[:checked], \
                 followed if you like by :TARGET and :FORMAT"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_parse() {
        let (target, format) = (Some(Target::Gfx803), Some(Format::Amdcl2));
        let on = |backend| Selector { backend: Some(backend), ..Selector::default() };
        for (text, selector) in [
            ("gpu", Selector::default()),
            (" ROCr:1\r\n", Selector { index: Some(1), ..on(Backend::Rocr) }),
            ("opencl:amdcl2", Selector { format, ..on(Backend::OpenCl) }),
            ("emulator", on(Backend::Emulator)),
            ("emulator:checked:fiji", Selector { target, checked: true, ..on(Backend::Emulator) }),
        ] {
            assert_eq!(text.parse(), Ok(selector));
        }
        for text in ["", "cuda", "gpu:0", "rocr:-1", "rocr:checked", "emulator:", "gpu:fiji:tonga"]
        {
            assert!(text.parse::<Selector>().unwrap_err().to_string().contains("names no device"));
        }
    }
}
