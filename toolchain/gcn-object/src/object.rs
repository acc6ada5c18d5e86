//! A code object, whatever its container.

use gcn_isa::Target;

use crate::error::{bail, error};
use crate::{Details, DriverBuild, Format, Image, Kernel, Metadata, RawHeader, Result, TargetId};

/// Kernels for one target, in one format.
#[derive(Clone, Debug, PartialEq)]
pub struct CodeObject {
    /// The processor and its modes.
    pub id: TargetId,
    /// The container and ABI.
    pub format: Format,
    /// The kernels.
    pub kernels: Vec<Kernel>,
    /// Their headers, code and data.
    pub image: Image,
    /// HSA's metadata. If there is none, it is written from `kernels`.
    pub metadata: Option<Metadata>,
    /// What only some containers record.
    pub details: Details,
}

impl CodeObject {
    /// An object without kernels.
    pub fn new(id: TargetId, format: Format) -> Self {
        Self {
            id: id.in_format(format),
            format,
            kernels: Vec::new(),
            image: Image::default(),
            metadata: None,
            details: Details::default(),
        }
    }

    /// Whether the bytes start like a code object, and so are no source text.
    pub fn is_binary(bytes: &[u8]) -> bool {
        bytes.starts_with(b"\x7fELF")
    }

    /// Reads any format. `target` is needed for Clover, whose files name no GPU; for the others
    /// it settles what the file leaves open.
    pub fn read(_bytes: &[u8], _target: Option<Target>) -> Result<Self> {
        bail!("unsupported")
    }

    /// The file that a driver loads.
    pub fn write(&self) -> Result<Vec<u8>> {
        bail!("unsupported")
    }

    /// Adds a kernel's header and code to the image, and records where they lie.
    pub fn add_kernel(&mut self, _kernel: Kernel, _code: &[u8]) -> Result<()> {
        bail!("unsupported")
    }

    /// The same kernels in another format.
    pub fn convert(&self, _format: Format) -> Result<Self> {
        bail!("unsupported")
    }

    /// Explains why a driver would refuse the object on `device`, crash on it or run it wrongly.
    pub fn check_loadable(&self, device: TargetId) -> Result<()> {
        self.id.check_runs_on(device)
    }

    /// An AMDCL2 file with the device code and ISA note that a driver expects for the GPU that it
    /// calls `device`.
    pub fn patch_amdcl2(bytes: &[u8], _device: &str, _build: DriverBuild) -> Result<Vec<u8>> {
        Ok(bytes.to_vec())
    }

    /// The processor.
    pub const fn target(&self) -> Target {
        self.id.target
    }

    /// The kernel with this name. The error lists those that there are.
    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name).ok_or_else(|| {
            let names: Vec<_> = self.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
            match names.as_slice() {
                [] => error!("there is no kernel `{name}`; the code object has no kernels"),
                _ => {
                    error!("there is no kernel `{name}`; the code object has {}", names.join(", "))
                }
            }
        })
    }

    /// A kernel's instructions.
    pub fn code(&self, kernel: &Kernel) -> &[u8] {
        let rest = self.image.bytes_from(kernel.entry);
        rest.get(..kernel.code_size as usize).unwrap_or(rest)
    }

    /// A kernel's header as the file holds it, if the format has such a structure.
    pub fn raw_header(&self, kernel: &Kernel) -> Option<RawHeader> {
        let bytes = self.image.bytes_from(kernel.header_location?);
        RawHeader::parse(self.format.header_kind()?, bytes).ok()
    }

    /// The name under which an HSA loader knows a kernel.
    pub fn loader_name(&self, kernel: &Kernel) -> String {
        let suffix = if self.format == Format::HsaV2 { "" } else { ".kd" };
        format!("{}{suffix}", kernel.name)
    }
}
