//! What a device is, and which code it takes.

use std::fmt;

use gcn_object::{ArgumentKind, CodeObject, PointerWidth, TargetId};

use crate::error::list;
use crate::{Binary, Error, ErrorKind, Format, Kernel, Result};

/// The way by which a device is reached. It prints as in `GCN_DEVICE`: `rocr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The emulator, on this machine's CPU.
    Emulator,
    /// ROCr, the HSA runtime of ROCm.
    Rocr,
    /// An OpenCL driver. It needs the cargo feature `opencl`.
    OpenCl,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Emulator => "emulator",
            Self::Rocr => "rocr",
            Self::OpenCl => "opencl",
        })
    }
}

/// What AMD's OpenCL demands of a sub-buffer. Every back end demands at least as much, so that
/// what works on one works on the others.
pub(crate) const ALIGNMENT: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Info {
    pub(crate) backend: Backend,
    pub(crate) name: String,
    pub(crate) driver: String,
    pub(crate) id: TargetId,
    /// The best first.
    pub(crate) formats: Vec<Format>,
    pub(crate) max_workgroup: usize,
    pub(crate) lds: u32,
    pub(crate) has_gds: bool,
    /// Whether local arguments lie after a kernel's own LDS. Mesa counts them from 0.
    pub(crate) locals_follow_lds: bool,
    pub(crate) alignment: usize,
    /// The only width that the driver takes, if it insists on one.
    pub(crate) pointer_width: Option<PointerWidth>,
}

impl Info {
    /// Reads a code object, and explains why the device would refuse it or run it wrongly.
    pub(crate) fn accept(&self, bytes: &[u8]) -> Result<CodeObject> {
        let object = read(bytes, Some(self.id.target))?;
        self.check(&object).map_err(|error| error.within(format!("cannot load on {self}")))?;
        Ok(object)
    }

    fn check(&self, object: &CodeObject) -> Result<()> {
        object.id.check_runs_on(self.id).map_err(Error::incompatible)?;
        if !self.formats.contains(&object.format) {
            let best = self.formats.first().unwrap_or(&Format::HsaV4);
            let fix = if object.format.is_hsa() && (best.is_hsa() || *best == Format::Amdcl2) {
                format!("`gcn convert --format {best}` converts it")
            } else {
                format!("assemble it as {best}")
            };
            return Err(Error::incompatible(format!(
                "the code object is {}, but the device takes {}; {fix}",
                object.format,
                list(&self.formats)
            )));
        }
        if let Some(width) = self.pointer_width.filter(|&own| own != object.details.pointer_width) {
            return Err(Error::incompatible(match width {
                PointerWidth::Bits32 => {
                    "the code has 64-bit pointers, but the driver runs with 32 bits; \
                     use a 64-bit program, and set GPU_FORCE_64BIT_PTR=1"
                }
                PointerWidth::Bits64 => {
                    "the code has 32-bit pointers, but the driver runs with 64 bits; \
                     assemble it with `.64bit`, or set GPU_FORCE_64BIT_PTR=0"
                }
            }));
        }
        if self.backend == Backend::OpenCl {
            object.check_opencl().map_err(Error::incompatible)?;
        }
        if self.backend != Backend::Emulator {
            object.check_loadable(self.id).map_err(Error::invalid_code)?;
        }
        Ok(())
    }

    /// Explains why the device cannot run a kernel of an object that it accepts.
    pub(crate) fn check_kernel(&self, kernel: &gcn_object::Kernel) -> Result<()> {
        let (name, header) = (&kernel.name, &kernel.header);
        if header.gds > 0 && !self.has_gds {
            return Err(Error::incompatible(format!(
                "`{name}` needs GDS, which the driver of {self} cannot give to a kernel"
            )));
        }
        let has_local =
            kernel.host_arguments().any(|own| matches!(own.kind, ArgumentKind::Local(_)));
        if header.lds > 0 && has_local && !self.locals_follow_lds {
            return Err(Error::incompatible(format!(
                "`{name}` has both LDS of its own and local arguments, which the driver of {self} \
                 puts at the same offset; pass all of its LDS as local arguments"
            )));
        }
        if header.lds > self.lds {
            return Err(Error::incompatible(format!(
                "`{name}` needs {} bytes of LDS, and {self} allows {}",
                header.lds, self.lds
            )));
        }
        Ok(())
    }

    /// The best of a kernel's binaries that the device can run.
    pub(crate) fn choose(&self, kernel: &Kernel) -> Result<(&'static Binary, CodeObject)> {
        let rank = |binary: &Binary| self.formats.iter().position(|&own| own == binary.format);
        let mut candidates: Vec<_> = (kernel.binaries.iter())
            .filter(|binary| binary.target == self.id.target && rank(binary).is_some())
            .collect();
        if self.backend != Backend::Emulator {
            gcn_object::sort::by_key(&mut candidates, |binary| rank(binary));
        }
        let mut refusal = None;
        for binary in candidates {
            let accepted = self.accept(binary.bytes).and_then(|object| {
                self.check_kernel(object.kernel(kernel.name).map_err(Error::invalid_code)?)?;
                Ok(object)
            });
            match accepted {
                Ok(object) => return Ok((binary, object)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal.unwrap_or_else(|| self.missing_binary(kernel)))
    }

    fn missing_binary(&self, kernel: &Kernel) -> Error {
        let target = self.id.target;
        let mut additions = Vec::new();
        if kernel.binaries.iter().all(|binary| binary.target != target) {
            additions.push(format!("`{target}` to `targets`"));
        }
        let has_format = kernel.binaries.iter().any(|own| self.formats.contains(&own.format));
        let fix = match self.formats.iter().find(|format| format.header_kind().is_some()) {
            None => {
                "its driver takes only files with a header of their own, through `Module`".into()
            }
            Some(format) => {
                if !has_format || additions.is_empty() {
                    let name = if *format == Format::HsaV4 { "hsa" } else { format.name() };
                    additions.push(format!("`{name}` to `formats`"));
                }
                format!("add {} in its `#[kernel]` header", additions.join(" and "))
            }
        };
        Error::incompatible(format!(
            "`{}` has no binary for {self}, only for {}; {fix}",
            kernel.name,
            list(kernel.binaries)
        ))
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backend {
            Backend::Emulator => write!(f, "the {} emulator", self.id),
            _ if self.name == self.id.to_string() => write!(f, "{} ({})", self.name, self.driver),
            _ => write!(f, "{} ({}, {})", self.name, self.id, self.driver),
        }
    }
}

pub(crate) fn read(bytes: &[u8], target: Option<crate::Target>) -> Result<CodeObject> {
    CodeObject::read(bytes, target).map_err(|error| {
        // A sound file for another GPU fails only because of the target that was asked for.
        let sound = target.is_some() && CodeObject::read(bytes, None).is_ok();
        let kind = if sound { ErrorKind::Incompatible } else { ErrorKind::InvalidCode };
        Error::new(kind, format!("cannot load the code object: {error}"))
    })
}
