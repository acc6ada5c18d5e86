//! The arguments of a run, once their files are read and their buffers are on the device.

use std::path::Path;

use gcn_object::{Argument as Parameter, ArgumentKind, Pointee, Scalar};
use gcn_runtime::{Arg, Buffer, Device};

use super::argument::{Argument, MOST_BYTES, Size};
use super::npy::{self, Array};
use super::number;
use crate::failure::{Failure, Result};
use crate::files;

pub(super) struct Passed {
    argument: Argument,
    buffer: Option<Buffer<u8>>,
    /// The type and shape of the buffer, if the user or a `.npy` file gave them.
    given: Option<Array>,
    /// The type of number that the kernel declares for the argument.
    declared: Option<Scalar>,
}

impl Passed {
    pub(super) fn new(
        argument: &Argument,
        parameter: Option<&Parameter>,
        device: &Device,
    ) -> Result<Self> {
        let (buffer, given) = match argument {
            Argument::In(path) | Argument::InOut(path) => {
                let (buffer, array) = upload(path, device)?;
                (Some(buffer), array)
            }
            Argument::Out(_, size) => {
                let bytes = usize::try_from(size.bytes()).unwrap_or(usize::MAX);
                let array = if let Size::Array(array) = size { Some(array.clone()) } else { None };
                (Some(device.zeroed(bytes)?), array)
            }
            Argument::Value(..) | Argument::Local(_) => (None, None),
        };
        let declared = parameter.and_then(|parameter| match parameter.kind {
            ArgumentKind::Value(value) if buffer.is_none() => value,
            ArgumentKind::Buffer { pointee: Pointee::Value(value), .. } => {
                buffer.is_some().then_some(value)
            }
            _ => None,
        });
        let declared = declared.map(|value| value.scalar);
        Ok(Self { argument: argument.clone(), buffer, given, declared })
    }

    pub(super) fn arg(&self) -> Arg<'_> {
        match (&self.argument, &self.buffer) {
            (Argument::In(_), Some(buffer)) => Arg::read_only(buffer),
            (_, Some(buffer)) => Arg::buffer(buffer),
            (Argument::Value(_, bytes), None) => Arg::bytes(bytes),
            (Argument::Local(bytes), None) => Arg::local(*bytes),
            (_, None) => Arg::bytes(&[]),
        }
    }

    /// Says so if the kernel will read the numbers as another type than they were given in. That
    /// is legal, but NumPy's default of `f64` makes it a common accident.
    pub(super) fn doubt(&self, parameter: &Parameter) -> Option<String> {
        let declared = self.declared?;
        let given = match &self.argument {
            // A value of the wrong size is the launch's to refuse.
            Argument::Value(scalar, bytes) => {
                scalar.filter(|_| bytes.len() == parameter.size as usize)?
            }
            _ => self.given.as_ref()?.element,
        };
        let is_alike = given.size() == declared.size()
            && number::is_float(given) == number::is_float(declared);
        let (given, declared) = (given.name(), declared.name());
        (!is_alike).then(|| format!("is `{parameter}`, so the {given} given is read as {declared}"))
    }

    /// The buffer's type and shape: as given, else as the kernel declares, else `fallback`, else
    /// bytes.
    pub(super) fn array(&self, fallback: Scalar) -> Array {
        let size = self.buffer.as_ref().map_or(0, Buffer::len) as u64;
        self.given.clone().unwrap_or_else(|| {
            let mut choices = self.declared.into_iter().chain([fallback]);
            let element = choices.find(|scalar| size.is_multiple_of(scalar.size().into()));
            let element = element.unwrap_or(Scalar::U8);
            Array { element, shape: vec![size / u64::from(element.size())] }
        })
    }

    pub(super) fn contents(&self) -> Result<Vec<u8>> {
        Ok(self.buffer.as_ref().map(Buffer::to_vec).transpose()?.unwrap_or_default())
    }

    /// What goes before the contents in the argument's output file.
    pub(super) fn file_header(&self) -> Vec<u8> {
        let is_npy = self.argument.destination().is_some_and(|path| npy::is_npy(path));
        if is_npy { self.array(Scalar::U8).header() } else { Vec::new() }
    }
}

fn upload(path: &Path, device: &Device) -> Result<(Buffer<u8>, Option<Array>)> {
    let file = files::read(path, MOST_BYTES)?;
    if !npy::is_npy(path) {
        return Ok((device.upload(&file)?, None));
    }
    let (array, start) = npy::read(&file)
        .map_err(|cause| Failure::fault(format!("cannot read `{}`: {cause}", path.display())))?;
    Ok((device.upload(&file[start..])?, Some(array)))
}
