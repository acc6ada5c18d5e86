//! Finding the GPUs.

use std::fmt;
use std::sync::Arc;

use crate::backend::{Driver, opencl, rocr};
use crate::error::list;
use crate::info::Info;
use crate::{Backend, Device, Error, ErrorKind, Format, Result, Target};

/// An entry of [`Device::survey`]: a device, usable or not, or a driver that is missing.
#[derive(Clone)]
pub struct Found {
    backend: Backend,
    /// Its place among the back end's devices. A missing driver has none.
    pub(crate) index: Option<usize>,
    name: String,
    driver: String,
    state: Result<(Info, Connect), String>,
}

type Connect = Arc<dyn Fn() -> Result<Box<dyn Driver>> + Send + Sync>;

impl Found {
    pub(crate) fn usable(
        index: usize,
        info: Info,
        connect: impl Fn() -> Result<Box<dyn Driver>> + Send + Sync + 'static,
    ) -> Self {
        let (backend, name, driver) = (info.backend, info.name.clone(), info.driver.clone());
        Self { backend, index: Some(index), name, driver, state: Ok((info, Arc::new(connect))) }
    }

    pub(crate) fn unusable(
        backend: Backend,
        index: usize,
        name: &str,
        driver: &str,
        why: String,
    ) -> Self {
        let (name, driver) = (name.to_owned(), driver.to_owned());
        Self { backend, index: Some(index), name, driver, state: Err(why) }
    }

    /// The entry of a back end that has no devices.
    pub(crate) fn nothing(backend: Backend, why: impl fmt::Display) -> Self {
        Self { index: None, ..Self::unusable(backend, 0, "", "", why.to_string()) }
    }

    /// What [`Device::open`] and `GCN_DEVICE` take for it, such as `rocr:0`.
    pub fn selector(&self) -> String {
        match self.index {
            Some(index) => format!("{}:{index}", self.backend),
            None => self.backend.to_string(),
        }
    }

    /// The back end that reported it.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The name that the driver gives to the device; empty if the entry is a missing driver.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The driver's name and version; empty if the entry is a missing driver.
    pub fn driver(&self) -> &str {
        &self.driver
    }

    /// The processor, if the device is usable.
    pub fn target(&self) -> Option<Target> {
        self.info().map(|info| info.id.target)
    }

    /// The formats that it loads, the best first.
    pub fn formats(&self) -> &[Format] {
        self.info().map_or(&[], |info| &info.formats)
    }

    /// Why it cannot be used.
    pub fn problem(&self) -> Option<&str> {
        self.state.as_ref().err().map(String::as_str)
    }

    /// Opens the device.
    pub fn open(&self) -> Result<Device> {
        match &self.state {
            Ok((info, connect)) => {
                let driver = connect().map_err(|error| error.within(format!("cannot open {info}")));
                Ok(Device::new(info.clone(), driver?))
            }
            Err(_) => Err(Error::new(ErrorKind::NoDevice, self.to_string())),
        }
    }

    pub(crate) fn info_mut(&mut self) -> Option<&mut Info> {
        self.state.as_mut().ok().map(|(info, _)| info)
    }

    pub(crate) fn info(&self) -> Option<&Info> {
        self.state.as_ref().ok().map(|(info, _)| info)
    }
}

/// One line, which starts with the selector.
impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.selector())?;
        match &self.state {
            Ok((info, _)) => write!(f, "{info}, which takes {}", list(&info.formats)),
            Err(why) if self.index.is_none() => f.write_str(why),
            Err(why) => write!(f, "{} ({}) cannot be used: {why}", self.name, self.driver),
        }
    }
}

impl fmt::Debug for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Which OpenCL platforms are asked for their devices. Asking starts a platform, which can be slow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Platforms {
    Amd,
    All,
}

/// The devices that may be usable. A back end is started only when the iterator reaches it.
pub(crate) fn amd_devices(only: Option<Backend>) -> impl Iterator<Item = Found> {
    find(only, Platforms::Amd)
}

pub(crate) fn survey(only: Option<Backend>) -> Vec<Found> {
    find(only, Platforms::All).collect()
}

fn find(only: Option<Backend>, platforms: Platforms) -> impl Iterator<Item = Found> {
    let backends = [Backend::Rocr, Backend::OpenCl].into_iter();
    backends.filter(move |&backend| only.is_none_or(|only| only == backend)).flat_map(
        move |backend| {
            if backend == Backend::Rocr { rocr::find() } else { opencl::find(platforms) }
        },
    )
}
