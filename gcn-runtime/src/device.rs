//! An open GPU or emulator.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use crate::backend::Driver;
use crate::info::Info;
use crate::selector::{Selector, Wanted};
use crate::{Backend, Buffer, Emulator, Error, Format, Found, Kernel, Result, Target, discovery};

/// A GPU or an emulator, with one queue on which launches and transfers run in order.
///
/// A clone is another handle to the same device and queue. Opening a GPU again gives a separate
/// device, which shares no buffers with the first.
///
/// ```
/// use gcn_runtime::{Device, Target};
///
/// let device = Device::emulator(Target::Gfx900);
/// let mut numbers = device.upload(&[1u32, 2, 3])?;
/// numbers.slice_mut(..2)?.write(&[7, 8])?;
/// assert_eq!(numbers.to_vec()?, [7, 8, 3]);
/// # Ok::<(), gcn_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Open>);

struct Open {
    info: Info,
    driver: Box<dyn Driver>,
}

impl Device {
    pub(crate) fn new(info: Info, driver: Box<dyn Driver>) -> Self {
        Self(Arc::new(Open { info, driver }))
    }

    /// A GPU for which `kernel` has a binary, and else the emulator of its first binary, with
    /// checks off.
    ///
    /// The environment variable `GCN_DEVICE` overrides the choice. It takes what
    /// [`open`](Self::open) takes, and a device that it names but that cannot be used is an error.
    pub fn best_for(kernel: &Kernel) -> Result<Self> {
        Selector::open_best(&Wanted::Kernel(kernel))
    }

    /// Like [`best_for`](Self::best_for), for a code object that [`Module`](crate::Module) is to
    /// load. A Clover file names no GPU, so it needs `target`.
    pub fn best_for_code(bytes: &[u8], target: Option<Target>) -> Result<Self> {
        Selector::open_best(&Wanted::code(bytes, target)?)
    }

    /// The first usable GPU. It never falls back to the emulator: the error says what was found.
    pub fn gpu() -> Result<Self> {
        Self::open("gpu")
    }

    /// Every usable GPU. One that both ROCr and OpenCL reach is there twice.
    pub fn all() -> Vec<Self> {
        discovery::amd_devices(None).filter_map(|found| found.open().ok()).collect()
    }

    /// Every device that a driver reports, usable or not, and every driver that is missing.
    pub fn survey() -> Vec<Found> {
        discovery::survey(None)
    }

    /// An emulator with checks off. [`Emulator`] builds one with other options.
    pub fn emulator(target: Target) -> Self {
        Emulator::new(target).build()
    }

    /// The device that a text names.
    ///
    /// | Text | Device |
    /// |---|---|
    /// | `gpu` | the first usable GPU |
    /// | `rocr`, `opencl` | the first usable GPU of that back end |
    /// | `rocr:1`, `opencl:0` | the device with that [`Found::selector`] |
    /// | `emulator` | the emulator: for the code at hand if there is any, else for gfx900 |
    /// | `emulator:checked` | the emulator with checks on |
    ///
    /// Each may be followed by a target, and by the one format that the device is to take:
    /// `gpu:gfx900`, `rocr:0:hsa_v5`, `emulator:gfx803:amdcl2`.
    pub fn open(selector: &str) -> Result<Self> {
        selector.parse::<Selector>()?.open(&Wanted::Anything)
    }

    /// Like [`open`](Self::open), among the devices that can load a code object.
    pub fn open_for_code(selector: &str, bytes: &[u8], target: Option<Target>) -> Result<Self> {
        selector.parse::<Selector>()?.open(&Wanted::code(bytes, target)?)
    }

    /// The name that the driver gives to the device.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// The processor.
    pub fn target(&self) -> Target {
        self.0.info.id.target
    }

    /// The formats that it loads, the best first.
    pub fn formats(&self) -> &[Format] {
        &self.0.info.formats
    }

    /// The way by which it is reached.
    pub fn backend(&self) -> Backend {
        self.0.info.backend
    }

    /// The driver's name and version.
    pub fn driver(&self) -> &str {
        &self.0.info.driver
    }

    /// Whether it is the emulator.
    pub fn is_emulator(&self) -> bool {
        self.backend() == Backend::Emulator
    }

    /// A sub-range of a buffer must start at a multiple of this many bytes. It is 256, unless an
    /// OpenCL driver demands more.
    pub fn alignment(&self) -> usize {
        self.0.info.alignment
    }

    /// The most work-items in a workgroup.
    pub fn max_workgroup_size(&self) -> usize {
        self.0.info.max_workgroup
    }

    /// The most bytes of LDS for a workgroup.
    pub fn max_lds(&self) -> usize {
        self.0.info.lds as usize
    }

    /// A buffer with a copy of `elements`.
    pub fn upload<T: Pod>(&self, elements: &[T]) -> Result<Buffer<T>> {
        self.allocate(elements.len(), Some(bytemuck::cast_slice(elements)))
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, None)
    }

    fn allocate<T: Pod>(&self, len: usize, contents: Option<&[u8]>) -> Result<Buffer<T>> {
        let size = len as u128 * size_of::<T>() as u128;
        let memory = match isize::try_from(size) {
            Ok(0) => None,
            Ok(size) => Some(self.0.driver.allocate(size as usize, contents)?),
            Err(_) => return Err(Error::out_of_memory(size, self)),
        };
        Ok(Buffer::new(self, len, memory))
    }

    /// Waits for every launch queued so far, and reports a fault of any of them.
    pub fn finish(&self) -> Result<()> {
        self.0.driver.finish()
    }

    pub(crate) fn info(&self) -> &Info {
        &self.0.info
    }

    pub(crate) fn connection(&self) -> &dyn Driver {
        &*self.0.driver
    }
}

/// Two handles are equal if one is a clone of the other, so that they share buffers.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.info.fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("name", &self.name())
            .field("target", &self.target())
            .field("formats", &self.formats())
            .finish_non_exhaustive()
    }
}
