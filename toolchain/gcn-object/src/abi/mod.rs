//! The contract between a driver and a kernel: entry registers, arguments and launches.

mod argument;
mod driver;
mod entry;
mod hidden;
mod launch;
pub(crate) mod layout;
mod packet;
mod resources;
pub(crate) mod user_data;

pub use argument::{Access, Argument, ArgumentKind, Handle, Pointee, Scalar, Space, ValueType};
pub use driver::QueueValues;
pub use entry::{Axis, Entry};
pub use hidden::Hidden;
pub use launch::{Dispatch, HostValue, Value};
pub use packet::Packet;
pub use resources::{Limit, Resources};
pub use user_data::UserData;
