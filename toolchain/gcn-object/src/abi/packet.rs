//! The AQL packet that launches a kernel.

use crate::{Axis, Dispatch};

/// `hsa_kernel_dispatch_packet_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The type of the packet, its barrier bit and its fences.
    pub header: u16,
    /// The shape of the launch. The packet does not hold the global offset.
    pub dispatch: Dispatch,
    /// Bytes of scratch per work-item.
    pub scratch: u32,
    /// Bytes of LDS per workgroup, in all.
    pub lds: u32,
    /// The address of the kernel's header.
    pub kernel_object: u64,
    /// The address of the argument block.
    pub kernarg: u64,
    /// The handle of the signal that is decremented at the end, or zero.
    pub completion_signal: u64,
}

impl Packet {
    /// The size in bytes.
    pub const SIZE: usize = 64;
    /// A kernel dispatch that waits for earlier packets, with system-wide fences on both sides.
    pub const IN_ORDER: u16 = 2 | 1 << 8 | 2 << 9 | 2 << 11;

    /// The byte offset of a workgroup's size, a `u16`.
    pub const fn workgroup_offset(axis: Axis) -> u32 {
        4 + 2 * axis as u32
    }

    /// The byte offset of the grid's size, a `u32`.
    pub const fn grid_offset(axis: Axis) -> u32 {
        12 + 4 * axis as u32
    }

    /// The packet as it lies in a queue.
    pub fn to_bytes(&self) -> [u8; Self::SIZE] {
        let [x, y, z] = self.dispatch.workgroup.map(u64::from);
        let grid = self.dispatch.grid.map(u64::from);
        let words = [
            u64::from(self.header) | u64::from(self.dispatch.dimensions) << 16 | x << 32 | y << 48,
            z | grid[0] << 32,
            grid[1] | grid[2] << 32,
            u64::from(self.scratch) | u64::from(self.lds) << 32,
            self.kernel_object,
            self.kernarg,
            0,
            self.completion_signal,
        ];
        let mut bytes = [0; Self::SIZE];
        bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        bytes
    }

    /// The inverse of [`Packet::to_bytes`].
    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Self {
        let at = |offset: u32| {
            bytes[offset as usize..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
        };
        Self {
            header: at(0) as u16,
            dispatch: Dispatch {
                dimensions: at(2) as u8 & 3,
                grid: Axis::ALL.map(|axis| at(Self::grid_offset(axis)) as u32),
                workgroup: Axis::ALL.map(|axis| at(Self::workgroup_offset(axis)) as u16),
                offset: [0; 3],
            },
            scratch: at(24) as u32,
            lds: at(28) as u32,
            kernel_object: at(32),
            kernarg: at(40),
            completion_signal: at(56),
        }
    }
}
