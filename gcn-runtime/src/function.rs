//! A loaded kernel, and the checks that every launch passes.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use gcn_object::{ArgumentKind, Axis, Dispatch, Hidden, Kernel};

use crate::arg::Given;
use crate::backend::{Call, Entry};
use crate::grid::GridLimits;
use crate::{Arg, Device, Error, Format, Grid, Launch, Resources, Result};

/// A kernel of a [`Module`](crate::Module), ready to launch.
#[derive(Clone)]
pub struct Function {
    loaded: Arc<Loaded>,
    limits: GridLimits,
}

struct Loaded {
    device: Device,
    format: Format,
    kernel: Kernel,
    entry: Box<dyn Entry>,
}

impl Function {
    pub(crate) fn new(
        device: &Device,
        format: Format,
        kernel: &Kernel,
        entry: Box<dyn Entry>,
    ) -> Self {
        let device_workgroup = device.max_workgroup_size();
        let limits = GridLimits {
            required_workgroup: kernel.required_workgroup.map(|size| size.map(|n| n as usize)),
            kernel_workgroup: match kernel.max_workgroup {
                0 => device_workgroup,
                limit => limit as usize,
            },
            device_workgroup,
            reads_offset: Axis::ALL
                .iter()
                .any(|&axis| kernel.hidden(Hidden::GlobalOffset(axis)).is_some()),
        };
        let loaded = Loaded { device: device.clone(), format, kernel: kernel.clone(), entry };
        Self { loaded: Arc::new(loaded), limits }
    }

    /// Some formats pass the global offset whether or not the code reads it.
    pub(crate) fn reading_offset(mut self, reads: bool) -> Self {
        self.limits.reads_offset &= reads;
        self
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.loaded.kernel.name
    }

    /// The device on which it is loaded.
    pub fn device(&self) -> &Device {
        &self.loaded.device
    }

    /// The format of the binary that was loaded.
    pub fn format(&self) -> Format {
        self.loaded.format
    }

    /// The registers and memory that it takes.
    pub fn resources(&self) -> Resources {
        self.loaded.kernel.resources(self.device().target())
    }

    /// Queues the kernel behind earlier launches and transfers.
    ///
    /// The arguments are checked against the kernel's metadata, and hidden ones are added. A
    /// converted kernel takes the arguments that it had before. If the code object has no metadata,
    /// the arguments are placed in order, each aligned to its size.
    ///
    /// # Safety
    /// Code on a GPU can reach any memory of the process. With this grid and these arguments the
    /// kernel must stay within its buffers, and write only to those that are writable. On the
    /// emulator every launch is safe.
    pub unsafe fn launch(&self, grid: Grid, args: &[Arg<'_>]) -> Result<Launch> {
        let call = self.check(grid, args);
        let (kernel, dispatch) =
            call.map_err(|error| error.within(format_args!("cannot launch `{}`", self.name())))?;
        if dispatch.grid.contains(&0) {
            return Ok(Launch { completion: None });
        }
        // SAFETY: the caller vouches for the kernel.
        let completion =
            unsafe { self.loaded.entry.launch(&Call { kernel: &kernel, dispatch, args }) };
        Ok(Launch { completion: Some(completion?) })
    }

    fn check(&self, grid: Grid, args: &[Arg<'_>]) -> Result<(Cow<'_, Kernel>, Dispatch)> {
        let Loaded { device, format, kernel, .. } = &*self.loaded;
        let values: Vec<_> = args.iter().map(|arg| arg.0.to_value(|_| 0)).collect();
        let kernel = match kernel.arguments_unknown {
            true => Cow::Owned(kernel.assuming_parameters(*format, &values)),
            false => Cow::Borrowed(kernel),
        };
        kernel.check_values(&values).map_err(|error| Error::input(error.to_string()))?;
        let mut lds = u128::from(kernel.header.lds);
        for (position, (parameter, arg)) in kernel.parameters().zip(args).enumerate() {
            match (parameter.kind, &arg.0) {
                (_, Given::Buffer { view, .. }) if view.allocation.device != *device => {
                    return Err(Error::input(format!(
                        "argument {}, `{parameter}`, is a buffer of another device, {}; \
                         make it with the `Device` that loaded the kernel",
                        position + 1,
                        view.allocation.device
                    )));
                }
                (ArgumentKind::Local(pointee), Given::Local { size }) => {
                    lds = lds.next_multiple_of(pointee.alignment().max(1).into()) + *size as u128;
                }
                _ => {}
            }
        }
        if lds > device.max_lds() as u128 {
            return Err(Error::input(format!(
                "with its local arguments a workgroup needs {lds} bytes of LDS, \
                 and {device} allows {}",
                device.max_lds()
            )));
        }
        Ok((kernel, grid.resolve(&self.limits)?))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function")
            .field("name", &self.name())
            .field("format", &self.format())
            .field("device", self.device())
            .finish()
    }
}
