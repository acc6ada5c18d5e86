//! Fields with a structure of their own, and the names by which they are written.

mod buffer_format;
mod dpp;
mod hwreg;
mod message;
mod sdwa;
mod swizzle;
mod waitcnt;

pub use buffer_format::BufferFormat;
pub use dpp::{Dpp, DppControl};
pub use hwreg::Hwreg;
pub use message::Message;
pub use sdwa::{Sdwa, SdwaSelect, SdwaUnused};
pub use swizzle::Swizzle;
pub use waitcnt::{Counter, Waitcnt};

/// The operands that `gpr_idx(..)` can index, from bit 0 on.
pub const GPR_INDEX_MODES: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

/// The parameters that `v_interp_mov_f32` can take, from 0 on.
pub const VERTICES: [&str; 3] = ["p10", "p20", "p0"];

/// The channels of an attribute, from 0 on.
pub const CHANNELS: [char; 4] = ['x', 'y', 'z', 'w'];

/// The targets of an export: a name, its first number, and how many take an index after the name.
pub const EXPORT_TARGETS: [(&str, u32, u32); 5] =
    [("mrtz", 8, 0), ("null", 9, 0), ("mrt", 0, 8), ("pos", 12, 4), ("param", 32, 32)];
