//! The arguments of a run, once their files are read and their buffers are on the device.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use gcn_object::{Argument as Parameter, ArgumentKind, Pointee, Scalar};
use gcn_runtime::{Arg, Buffer, Device};

use super::argument::{Argument, MOST_BYTES, Size};
use super::npy::{self, Array};
use super::number;
use crate::failure::Result;
use crate::files;
use crate::output::Contents;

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
                let array = if let Size::Array(array) = size { Some(array.clone()) } else { None };
                (Some(zeroed(device, size.bytes())?), array)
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
        let path = self.argument.source().or(self.argument.destination());
        if let Some(path) = path.filter(|path| declared.size() > 1 && suggests_a_format(path)) {
            return Some(format!(
                "is `{parameter}`, and `{}` is taken as bare bytes; only `.npy` has a format here",
                path.display()
            ));
        }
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
            Array::new(element, vec![size / u64::from(element.size())])
        })
    }

    pub(super) fn contents(&self) -> Result<Vec<u8>> {
        Ok(self.buffer.as_ref().map(Buffer::to_vec).transpose()?.unwrap_or_default())
    }

    pub(super) fn destination(&self) -> Option<&Path> {
        self.argument.destination().map(AsRef::as_ref)
    }
}

fn suggests_a_format(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["npz", "csv", "tsv", "txt", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Files are copied in pieces of this size, so that no buffer is ever in memory twice.
const PIECE: usize = 1 << 20;

fn pieces(size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..size).step_by(PIECE).map(move |start| start..size.min(start + PIECE))
}

impl Contents for Passed {
    fn write_to(&self, to: &mut dyn Write) -> io::Result<()> {
        let Some(buffer) = &self.buffer else { return Ok(()) };
        if self.destination().is_some_and(npy::is_npy) {
            to.write_all(&self.array(Scalar::U8).header())?;
        }
        pieces(buffer.len()).try_for_each(|range| {
            let piece = buffer.slice(range).and_then(|slice| slice.to_vec());
            to.write_all(&piece.map_err(io::Error::other)?)
        })
    }
}

fn upload(path: &Path, device: &Device) -> Result<(Buffer<u8>, Option<Array>)> {
    let (size, mut file) = files::reader(path, MOST_BYTES)?;
    let array = npy::is_npy(path).then(|| npy::read_header(&mut file, size));
    let array = array.transpose().map_err(|cause| files::unreadable(path, cause))?;
    let mut buffer = zeroed(device, array.as_ref().map_or(size, Array::size))?;
    let mut piece = Vec::new();
    for range in pieces(buffer.len()) {
        piece.resize(range.len(), 0);
        file.read_exact(&mut piece).map_err(|error| files::unreadable(path, error))?;
        buffer.slice_mut(range)?.write(&piece)?;
    }
    Ok((buffer, array))
}

fn zeroed(device: &Device, size: u64) -> Result<Buffer<u8>> {
    Ok(device.zeroed(usize::try_from(size).unwrap_or(usize::MAX))?)
}
