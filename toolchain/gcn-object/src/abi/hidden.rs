//! The arguments that a driver adds.

use crate::{Axis, Dispatch};

/// A value that the driver puts into the argument block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hidden {
    /// The id of the first work-item.
    GlobalOffset(Axis),
    /// The number of whole workgroups.
    GroupCount(Axis),
    /// The size of a workgroup.
    GroupSize(Axis),
    /// The size of the last workgroup, if it is partial.
    Remainder(Axis),
    /// The size of the grid, in work-items.
    GridSize(Axis),
    /// The number of dimensions.
    Dimensions,
    /// The bytes of LDS that the launch adds.
    DynamicLdsSize,
    /// The high half of the flat address of scratch memory.
    PrivateBase,
    /// The high half of the flat address of LDS.
    SharedBase,
    /// The address of the queue.
    Queue,
    /// The buffer of `printf`.
    PrintfBuffer,
    /// The buffer for calls to the host.
    HostcallBuffer,
    /// The heap of `malloc`.
    Heap,
    /// The queue for kernels that launch kernels.
    DefaultQueue,
    /// What to do when such a kernel has finished.
    CompletionAction,
    /// The state of a barrier between devices.
    MultigridSync,
    /// Unused room.
    None,
}

/// The names in the metadata of HSA v3 and later.
const NAMES: &[(Hidden, &str)] = &[
    (Hidden::GlobalOffset(Axis::X), "hidden_global_offset_x"),
    (Hidden::GlobalOffset(Axis::Y), "hidden_global_offset_y"),
    (Hidden::GlobalOffset(Axis::Z), "hidden_global_offset_z"),
    (Hidden::GroupCount(Axis::X), "hidden_block_count_x"),
    (Hidden::GroupCount(Axis::Y), "hidden_block_count_y"),
    (Hidden::GroupCount(Axis::Z), "hidden_block_count_z"),
    (Hidden::GroupSize(Axis::X), "hidden_group_size_x"),
    (Hidden::GroupSize(Axis::Y), "hidden_group_size_y"),
    (Hidden::GroupSize(Axis::Z), "hidden_group_size_z"),
    (Hidden::Remainder(Axis::X), "hidden_remainder_x"),
    (Hidden::Remainder(Axis::Y), "hidden_remainder_y"),
    (Hidden::Remainder(Axis::Z), "hidden_remainder_z"),
    (Hidden::GridSize(Axis::X), "hidden_grid_size_x"),
    (Hidden::GridSize(Axis::Y), "hidden_grid_size_y"),
    (Hidden::GridSize(Axis::Z), "hidden_grid_size_z"),
    (Hidden::Dimensions, "hidden_grid_dims"),
    (Hidden::DynamicLdsSize, "hidden_dynamic_lds_size"),
    (Hidden::PrivateBase, "hidden_private_base"),
    (Hidden::SharedBase, "hidden_shared_base"),
    (Hidden::Queue, "hidden_queue_ptr"),
    (Hidden::PrintfBuffer, "hidden_printf_buffer"),
    (Hidden::HostcallBuffer, "hidden_hostcall_buffer"),
    (Hidden::Heap, "hidden_heap_v1"),
    (Hidden::DefaultQueue, "hidden_default_queue"),
    (Hidden::CompletionAction, "hidden_completion_action"),
    (Hidden::MultigridSync, "hidden_multigrid_sync_arg"),
    (Hidden::None, "hidden_none"),
];

impl Hidden {
    /// Its `.value_kind` in HSA's metadata, such as `hidden_global_offset_x`.
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(hidden, _)| *hidden == self).map_or("", |(_, name)| name)
    }

    /// The inverse of [`Hidden::name`].
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(hidden, _)| *hidden)
    }

    /// Its value, as far as the launch decides it, and else zero.
    pub(crate) fn value(self, dispatch: &Dispatch, dynamic_lds: u32) -> u64 {
        let grid = |axis: Axis| u64::from(dispatch.grid[axis as usize]);
        let group = |axis: Axis| u64::from(dispatch.workgroup[axis as usize].max(1));
        match self {
            Self::GlobalOffset(axis) => dispatch.offset[axis as usize],
            Self::GroupCount(axis) => grid(axis) / group(axis),
            Self::GroupSize(axis) => group(axis),
            Self::Remainder(axis) => grid(axis) % group(axis),
            Self::GridSize(axis) => grid(axis),
            Self::Dimensions => dispatch.dimensions.into(),
            Self::DynamicLdsSize => dynamic_lds.into(),
            _ => 0,
        }
    }
}
