//! What only some containers record.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::error::error;
use crate::{CatalystKernel, CloverKernel, Error, Result};

/// The width of a pointer on the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PointerWidth {
    /// 32 bits.
    Bits32,
    /// 64 bits.
    #[default]
    Bits64,
}

impl PointerWidth {
    /// The size of a pointer.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bits32 => 4,
            Self::Bits64 => 8,
        }
    }
}

/// The version of AMD's OpenCL driver: the `2639.3` of `AMD-APP (2639.3)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriverBuild(u32);

impl DriverBuild {
    /// What AMDCL2 is written for unless another is asked for.
    pub const AMDCL2: Self = Self::new(2580, 0);
    /// Likewise for Catalyst.
    pub const CATALYST: Self = Self::new(1800, 11);

    /// The build `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self(major.saturating_mul(100).saturating_add(if minor < 100 { minor } else { 99 }))
    }

    /// The build that CLRX writes as one number, such as 263903.
    pub const fn from_number(number: u32) -> Self {
        Self(number)
    }

    /// The build in a text such as `OpenCL 1.2 AMD-APP (2639.3)`.
    pub fn named_in(text: &str) -> Option<Self> {
        text.split_once("AMD-APP (")?.1.split_once(')')?.0.parse().ok()
    }

    /// The inverse of [`DriverBuild::from_number`].
    pub const fn number(self) -> u32 {
        self.0
    }
}

impl fmt::Display for DriverBuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 100, self.0 % 100)
    }
}

/// Takes `2639.3`, `2639`, and CLRX's `263903`.
impl FromStr for DriverBuild {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        match (major.parse(), minor.parse()) {
            (Ok(number @ 100_000..), Ok(0)) => Ok(Self(number)),
            (Ok(major @ ..10_000), Ok(minor)) => Ok(Self::new(major, minor)),
            _ => Err(error!("`{text}` is no driver build; write it as in `AMD-APP (2639.3)`")),
        }
    }
}

/// The layouts of Clover's container.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CloverLayout {
    /// Up to Mesa 13.
    Mesa13,
    /// From Mesa 17 on.
    #[default]
    Mesa17,
    /// From Mesa 21 on, with attributes and `printf` tables.
    Mesa21,
}

impl CloverLayout {
    /// The first Mesa that has it, as CLRX numbers versions.
    pub const fn mesa_version(self) -> u32 {
        [130_000, 170_000, 210_000][self as usize]
    }

    /// The layout that a version of Mesa reads.
    pub fn of_mesa(version: u32) -> Self {
        let mut later = [Self::Mesa21, Self::Mesa17].into_iter();
        later.find(|layout| layout.mesa_version() <= version).unwrap_or(Self::Mesa13)
    }
}

/// What only some containers record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// AMDCL2 and Catalyst: the driver that the file is for; by default 2580 and 1800.11.
    pub driver_build: Option<DriverBuild>,
    /// AMDCL2 and Catalyst: AMD's name of the GPU, where a target stands for several.
    pub device: Option<String>,
    /// AMDCL2: the minor version and stepping in the ISA note, in place of the device's own.
    pub isa_override: [Option<u32>; 2],
    /// AMDCL2 and Catalyst: the options that the compiler had.
    pub compile_options: String,
    /// AMDCL2 and Catalyst: how the compiler names itself, if not as usual.
    pub compiler: Option<String>,
    /// The width of a pointer.
    pub pointer_width: PointerWidth,
    /// Clover: which Mesa reads the file.
    pub clover_layout: CloverLayout,
    /// HSA: the formats of the kernels' calls of `printf`.
    pub printf: Vec<String>,
    /// Why a driver cannot load the file that this was read from. Writing it anew may mend that.
    pub defect: Option<Error>,
}

/// A container's own description of a kernel, where that says more than a
/// [`Kernel`](crate::Kernel) does. It is written as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Native {
    /// It is derived from the kernel.
    #[default]
    None,
    /// AMDCL2's metadata record.
    Amdcl2(Vec<u8>),
    /// Clover's arguments and registers.
    Clover(CloverKernel),
    /// Catalyst's metadata and notes.
    Catalyst(CatalystKernel),
}

impl Native {
    /// The constants that a launch has to provide in a buffer, and that buffer's id.
    pub(crate) const fn constants(&self) -> Option<&(u32, Arc<[u8]>)> {
        if let Self::Catalyst(kernel) = self { kernel.constants.as_ref() } else { None }
    }
}
