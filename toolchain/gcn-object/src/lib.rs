//! AMD GCN kernel ABIs and code object containers.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.
//!
//! ```
//! use gcn_isa::Target;
//! use gcn_object::{Argument, CodeObject, Format, Header, Kernel, Scalar, ValueType};
//!
//! let scale = Argument::value("scale", ValueType::scalar(Scalar::F32));
//! let mut kernel = Kernel::new("nothing", Header::new(Target::Gfx803));
//! kernel.lay_out(Format::Amdcl2, vec![scale], false);
//!
//! let mut object = CodeObject::new(Target::Gfx803.into(), Format::Amdcl2);
//! object.add_kernel(kernel, &0xbf81_0000u32.to_le_bytes())?;
//!
//! let object = CodeObject::read(&object.write()?, None)?;
//! assert_eq!(object.kernels[0].parameters().next().unwrap().offset, 48);
//! # Ok::<(), gcn_object::Error>(())
//! ```
//!
//! Every container is read into one model, [`CodeObject`], and written from it. What sets the ABIs
//! apart is data in that model: the registers that a [`Header`] enables, and the offsets of the
//! [`Argument`]s, among which are the values that a driver adds.

mod abi;
mod container;
mod convert;
mod discover;
mod error;
mod format;
mod header;
mod image;
mod kernel;
mod metadata;
mod object;
pub mod sort;
mod target_id;
mod validate;

pub use abi::{
    Access, Argument, ArgumentKind, Axis, Dispatch, Entry, Handle, Hidden, HostValue, Limit,
    Packet, Pointee, QueueValues, Resources, Scalar, Space, UserData, Value, ValueType,
};
pub use container::{
    CatalystImage, CatalystKernel, CatalystOptions, CloverArgument, CloverKernel, CloverLayout,
    Details, DriverBuild, Native, PointerWidth,
};
pub use error::{Error, Result};
pub use format::{Format, UnknownFormat};
pub use header::{
    Denormals, ExtraSgprs, FloatMode, Header, HeaderField, HeaderKind, Preload, RawHeader,
    Rounding, UserSgpr, UserSgprs,
};
pub use image::{
    Binding, Image, Location, Relocation, RelocationKind, Section, SectionId, SectionKind, Symbol,
    SymbolKind,
};
pub use kernel::Kernel;
pub use metadata::Metadata;
pub use object::CodeObject;
pub use target_id::{Feature, TargetId};
