//! AMD GCN assembly inline in Rust: checked at compile time, run on a GPU or an emulator.

#[doc(hidden)]
#[path = "support.rs"]
pub mod __support;
mod arg;
mod backend;
mod buffer;
mod device;
mod discovery;
mod emulate;
mod emulator;
mod error;
mod function;
mod grid;
mod info;
mod kernel;
mod launch;
mod module;
mod patch;
mod selector;
mod source_map;

pub use arg::{Arg, Local};
pub use buffer::{Buffer, DeviceSlice, DeviceSliceMut, Slice, SliceMut};
#[doc(no_inline)]
pub use bytemuck::{self, Pod};
pub use device::Device;
pub use discovery::Found;
pub use emulator::Emulator;
pub use error::{Error, ErrorKind, Result};
pub use function::Function;
pub use gcn_isa::{Target, UnknownTarget};
pub use gcn_macros::gcn_kernel;
pub use gcn_object::{Format, Limit, Resources, UnknownFormat};
pub use grid::{Extent, Grid};
pub use info::Backend;
pub use kernel::{Argument, ArgumentKind, Binary, Kernel};
pub use launch::Launch;
pub use module::Module;
