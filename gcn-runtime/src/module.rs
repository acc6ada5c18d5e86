//! A code object on a device.

use std::fmt;
use std::sync::Arc;

use gcn_emu::SourceMap;
use gcn_object::CodeObject;

use crate::backend::Program;
use crate::{Device, Error, Format, Function, Result};

/// A loaded code object of any format, whoever made it.
///
/// ```no_run
/// use gcn_runtime::{Arg, Device, Grid, Module};
///
/// let bytes = std::fs::read("scale.co")?;
/// let device = Device::best_for_code(&bytes, None)?;
/// let data = device.upload(&[1.0f32; 256])?;
/// // SAFETY: `scale` is `data[i] *= factor`, and there is one work-item for each element.
/// unsafe {
///     let scale = Module::load(&device, &bytes)?.kernel("scale")?;
///     scale.launch(Grid::covering(256), &[Arg::buffer(&data), Arg::value(2.0f32)])?;
/// }
/// assert_eq!(data.to_vec()?, [2.0; 256]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Module {
    device: Device,
    object: Arc<CodeObject>,
    program: Arc<dyn Program>,
}

impl Module {
    /// Loads a code object, after checking it for what the device's driver would refuse, accept
    /// wrongly or crash on.
    ///
    /// # Safety
    /// On a GPU the bytes go to the driver's loader, which trusts them: they must come from a
    /// compiler or an assembler. On the emulator any bytes are safe.
    pub unsafe fn load(device: &Device, bytes: &[u8]) -> Result<Self> {
        Self::accepted(device, bytes, device.info().accept(bytes)?)
    }

    pub(crate) fn accepted(device: &Device, bytes: &[u8], object: CodeObject) -> Result<Self> {
        let object = Arc::new(object);
        let program = device.connection().load(bytes, &object)?;
        Ok(Self { device: device.clone(), object, program })
    }

    /// The format that the code object is in.
    pub fn format(&self) -> Format {
        self.object.format
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.object.kernels.iter().map(|kernel| kernel.name.as_str())
    }

    /// The kernel with this name. It stays usable when the module is dropped.
    pub fn kernel(&self, name: &str) -> Result<Function> {
        self.kernel_with_lines(name, &SourceMap::default)
    }

    /// Like [`Self::kernel`], with source lines for the emulator's reports.
    #[doc(hidden)]
    pub fn kernel_with_lines(&self, name: &str, lines: &dyn Fn() -> SourceMap) -> Result<Function> {
        let kernel = self.object.kernel(name).map_err(Error::invalid_code)?;
        self.device.info().check_kernel(kernel)?;
        let entry = self.program.clone().entry(kernel, lines)?;
        Ok(Function::new(&self.device, self.object.format, kernel, entry))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("format", &self.format())
            .field("kernels", &self.kernel_names().collect::<Vec<_>>())
            .field("device", &self.device)
            .finish()
    }
}
