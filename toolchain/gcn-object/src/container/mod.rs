//! The files that drivers load.

/// The width of a pointer on the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PointerWidth {
    /// 32 bits.
    Bits32,
    /// 64 bits.
    #[default]
    Bits64,
}

/// The version of AMD's OpenCL driver: the `2639.3` of `AMD-APP (2639.3)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriverBuild(u32);

impl DriverBuild {
    /// The build `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self(major.saturating_mul(100).saturating_add(minor))
    }
}

/// The two layouts of Clover's container.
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

/// What only some containers record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// AMDCL2 and Catalyst: the driver that the file is for; by default 2580 and 1800.11.
    pub driver_build: Option<DriverBuild>,
    /// AMDCL2 and Catalyst: AMD's name of the GPU, where a target stands for several.
    pub device: Option<String>,
    /// AMDCL2 and Catalyst: the options that the compiler had.
    pub compile_options: String,
    /// The width of a pointer.
    pub pointer_width: PointerWidth,
    /// Clover: which Mesa reads the file.
    pub clover_layout: CloverLayout,
}
