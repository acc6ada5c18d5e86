//! Catalyst's way to pass arguments: constant buffers and tables of buffer descriptors.
//!
//! The driver keeps them apart. Here they are parts of one argument block, so that the other
//! ABIs' arguments and launches serve for Catalyst too.

/// Constant buffer 0, which holds the launch's sizes.
pub(crate) const LAUNCH_CONSTANTS: u32 = 0;
/// The descriptors of the constant buffers.
pub(crate) const CONSTANT_BUFFERS: Table = Table { start: 256, stride: 16, count: 256 };
/// The descriptors of the global buffers.
pub(crate) const UAVS: Table = Table { start: CONSTANT_BUFFERS.end(), stride: 32, count: 1024 };
/// Constant buffer 1, which holds the arguments.
pub(crate) const ARGUMENTS: u32 = UAVS.end();

/// A part of the block with a descriptor for each buffer id.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    start: u32,
    stride: u32,
    pub(crate) count: u32,
}

impl Table {
    /// The offset in the block of a buffer's descriptor.
    pub(crate) const fn slot(self, id: u32) -> u32 {
        self.start.saturating_add(self.stride.saturating_mul(id))
    }

    const fn end(self) -> u32 {
        self.slot(self.count)
    }
}

/// A request for something in user SGPRs, from the header of a Catalyst kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UserData {
    /// What is loaded, by the driver's number for it.
    pub class: u32,
    /// Which buffer of that class.
    pub slot: u32,
    /// The first SGPR.
    pub first: u8,
    /// How many SGPRs.
    pub count: u8,
}

impl UserData {
    /// The class of a constant buffer's descriptor.
    const CONSTANT_BUFFER: u32 = 2;
    /// The class of a global buffer's descriptor.
    const UAV: u32 = 4;
    /// The class of the address of the constant buffers' descriptors.
    const CONSTANT_TABLE: u32 = 0x14;
    /// The class of the address of the global buffers' descriptors.
    const UAV_TABLE: u32 = 0x17;

    pub(crate) const fn name(self) -> &'static str {
        match self.class {
            Self::CONSTANT_BUFFER => "constant_buffer",
            Self::UAV => "uav",
            Self::CONSTANT_TABLE => "constant_buffer_table",
            Self::UAV_TABLE => "uav_table",
            _ => "user_data",
        }
    }

    /// The registers' values, given the filled argument block and its address. `None` for what
    /// serves images, samplers and the driver's own tables.
    pub fn value(self, block: &[u8], address: u64) -> Option<[u32; 4]> {
        let pointer = |offset: u32| {
            let address = address + u64::from(offset);
            Some([address as u32, (address >> 32) as u32, 0, 0])
        };
        let descriptor = |table: Table| {
            let (words, _) = block.get(table.slot(self.slot) as usize..)?.as_chunks();
            Some(words.first_chunk()?.map(u32::from_le_bytes))
        };
        match self.class {
            Self::CONSTANT_BUFFER => descriptor(CONSTANT_BUFFERS),
            Self::UAV => descriptor(UAVS),
            Self::CONSTANT_TABLE => pointer(CONSTANT_BUFFERS.start),
            Self::UAV_TABLE => pointer(UAVS.start),
            _ => None,
        }
    }
}

/// A raw buffer descriptor that reaches everything from `address` on.
pub(crate) fn buffer_descriptor(address: u64) -> [u8; 16] {
    const DWORDS_UNCONVERTED: u128 = 0x0002_7fac;
    let base = u128::from(address & 0xffff_ffff_ffff);
    (base | u128::from(u32::MAX) << 64 | DWORDS_UNCONVERTED << 96).to_le_bytes()
}
