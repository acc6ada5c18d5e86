//! What a source can say of a Catalyst kernel, and of no other.

/// What a Catalyst kernel has beside what a [`Kernel`](crate::Kernel) holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CatalystOptions {
    /// The id of the buffer that stands for all unused ones; by default 11.
    pub uav_id: Option<u32>,
    /// The id of the buffer of `printf`; by default 9.
    pub printf_id: Option<u32>,
    /// The id of the buffer with the program's constants; by default 10.
    pub constants_id: Option<u32>,
    /// The id of the buffer of private memory; by default 8.
    pub private_id: Option<u32>,
    /// Its bytes per work-item; by default the scratch size or the structures' sizes.
    pub uav_private: Option<u32>,
    /// The kernel calls `printf`.
    pub uses_printf: bool,
    /// The kernel reads the program's constants.
    pub uses_constants: bool,
    /// The values of the samplers that the program defines.
    pub samplers: Vec<u32>,
    /// The images, each with its index among the arguments.
    pub images: Vec<(usize, CatalystImage)>,
    /// The note of that name.
    pub early_exit: u32,
    /// The note of that name.
    pub conditional_output: u32,
}

/// What Catalyst records of an image beside its access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CatalystImage {
    /// `1D`, `1DA`, `1DB`, `2D`, `2DA` or `3D`.
    pub shape: &'static str,
    /// The kernel uses it.
    pub is_used: bool,
}

/// The ids of the buffers that the driver provides.
#[derive(Clone, Copy)]
pub(super) struct Ids {
    pub(super) unused: u32,
    pub(super) printf: u32,
    pub(super) constants: u32,
    pub(super) private: u32,
}

impl CatalystOptions {
    /// The id of the buffer that stands for all unused ones.
    pub fn unused_id(&self) -> u32 {
        self.uav_id.unwrap_or(11)
    }

    pub(super) fn ids(&self) -> Ids {
        Ids {
            unused: self.unused_id(),
            printf: self.printf_id.unwrap_or(9),
            constants: self.constants_id.unwrap_or(10),
            private: self.private_id.unwrap_or(8),
        }
    }

    pub(super) fn image(&self, argument: usize) -> CatalystImage {
        let found = self.images.iter().find(|(index, _)| *index == argument);
        found.map_or(CatalystImage { shape: "2D", is_used: true }, |&(_, image)| image)
    }
}
