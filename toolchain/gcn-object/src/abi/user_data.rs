//! Catalyst's way to pass arguments: constant buffers and tables of buffer descriptors.
//!
//! The driver keeps them apart. Here they are parts of one argument block, so that the other
//! ABIs' arguments and launches serve for Catalyst too.

/// Constant buffer 0, which holds the launch's sizes.
pub(crate) const LAUNCH_CONSTANTS: u32 = 0;
/// The descriptors of the constant buffers, 16 bytes each.
pub(crate) const CONSTANT_TABLE: u32 = 256;
/// The descriptors of the global buffers, 32 bytes each.
pub(crate) const UAV_TABLE: u32 = CONSTANT_TABLE + 16 * 256;
/// Constant buffer 1, which holds the arguments.
pub(crate) const ARGUMENTS: u32 = UAV_TABLE + 32 * 1024;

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
    pub const CONSTANT_BUFFER: u32 = 2;
    /// The class of a global buffer's descriptor.
    pub const UAV: u32 = 4;
    /// The class of the address of the constant buffers' descriptors.
    pub const CONSTANT_TABLE: u32 = 0x14;
    /// The class of the address of the global buffers' descriptors.
    pub const UAV_TABLE: u32 = 0x17;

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
        let descriptor = |table: u32, stride: usize| {
            let at = table as usize + stride.checked_mul(self.slot as usize)?;
            let (words, _) = block.get(at..at + 16)?.as_chunks();
            Some([0, 1, 2, 3].map(|index| u32::from_le_bytes(words[index])))
        };
        match self.class {
            Self::CONSTANT_BUFFER => descriptor(CONSTANT_TABLE, 16),
            Self::UAV => descriptor(UAV_TABLE, 32),
            Self::CONSTANT_TABLE => pointer(CONSTANT_TABLE),
            Self::UAV_TABLE => pointer(UAV_TABLE),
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
