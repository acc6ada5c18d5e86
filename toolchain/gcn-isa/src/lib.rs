//! AMD GCN targets and instructions: table, encoder, decoder and printer.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.
//!
//! ```
//! use gcn_isa::{Instruction, Register, Role, Target, op};
//!
//! let add = Instruction::decode(Target::Gfx803, &0x3200_0000u32.to_le_bytes()).unwrap();
//! assert_eq!(add.opcode(), op::v_add_co_u32);
//! assert_eq!(add.register(Role::SDst), Some(Register::VCC));
//! assert_eq!(add.to_string(), "v_add_u32_e32 v0, vcc, s0, v0");
//! ```
//!
//! An [`Instruction`] is its bits. The table says which operands it has, `encoding` where each
//! field lies, and `placement` how an operand is stored in its field. Reading and writing go
//! through the same three, so there is no second description to keep in step.

mod access;
mod encoding;
mod immediate;
mod instruction;
mod modifier;
mod operand;
mod placement;
mod print;
mod register;
mod table;
mod target;

pub use access::{Access, Accesses, Mode};
pub use encoding::{Bits, Encoding, Field};
pub use immediate::{
    BufferFormat, CHANNELS, Counter, Dpp, DppControl, EXPORT_TARGETS, GPR_INDEX_MODES, Hwreg,
    Message, Sdwa, SdwaSelect, SdwaUnused, Swizzle, VERTICES, Waitcnt,
};
pub use instruction::{Encoded, Instruction};
pub use modifier::{Modifier, Notation};
pub use operand::{Inline, Operand, OperandType};
pub use register::{Bank, Register};
pub use table::{Class, Opcode, Parameter, Role, Traits, op};
pub use target::{Generation, Target, TargetSet, UnknownTarget};
