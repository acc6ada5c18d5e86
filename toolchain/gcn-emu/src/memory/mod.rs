//! Memory, and the instructions that reach it.
//!
//! An instruction is an addressing scheme and a [`Transfer`]. `flat`, `buffer`, `share` and
//! `scalar` have the schemes, which give each lane an address. `bus` sorts the lanes by the memory
//! that they hit and checks their bounds, and `transfer` moves the data lane by lane, or `rows` a
//! row of lanes at a time. `stream` and `dwords` are short cuts for the commonest accesses to global
//! memory and to LDS.

mod atomic;
mod buffer;
mod bus;
mod dwords;
mod event;
mod flat;
mod format;
mod map;
mod permute;
mod rows;
mod scalar;
mod share;
mod stream;
mod sums;
mod swizzled;
mod transfer;
mod wave_sync;
mod words;

use gcn_isa::{Encoding, Instruction, Role, Traits};

pub(crate) use bus::{Bus, Share, Space};
pub(crate) use event::{Event, Offsets, Touch};
pub(crate) use map::{Apertures, Contents, Hint, Map, Pointer, Region, layout};
pub(crate) use share::read_lds_direct;
pub(crate) use sums::Sums;
pub(crate) use transfer::{Operation, Transfer};
pub(crate) use wave_sync::{Resources, Turn};
pub(crate) use words::{Words, low_bytes};

use crate::mode::Mode;
use crate::trap::Trapped;
use crate::wave::{Sreg, Vreg, Wave};

/// Holds data on its way between two kinds of memory, or to and from scalar registers.
const STAGING: Vreg = Vreg::temporary(128);
/// Holds the bytes of a value that is not aligned in swizzled memory.
const BYTE: Vreg = Vreg::temporary(144);

/// What decides how an instruction acts, besides its bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub(crate) mode: Mode,
    /// With SRAM ECC, a load into half a register clears the other half.
    pub(crate) sram_ecc: bool,
    /// The load only fetches the first guess of a compare-and-swap loop.
    pub(crate) guesses: bool,
    /// The wave ends without waiting for the atomic operation.
    pub(crate) is_last: bool,
}

/// A memory instruction that is ready to run.
pub(crate) trait Access: Send {
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped;
}

/// `None` for an instruction that is no access, or has an operand that cannot be.
pub(crate) fn compile(instruction: &Instruction, setting: Setting) -> Option<Box<dyn Access>> {
    Some(match instruction.encoding() {
        _ if instruction.traits().has(Traits::CROSS_LANE) => {
            Box::new(permute::Permute::compile(instruction)?)
        }
        Encoding::Flat | Encoding::Global | Encoding::Scratch => {
            Box::new(flat::Flat::compile(instruction, setting)?)
        }
        Encoding::Mubuf | Encoding::Mtbuf => {
            Box::new(buffer::Buffered::compile(instruction, setting)?)
        }
        Encoding::Ds if instruction.opcode().name().starts_with("ds_gws") => {
            Box::new(wave_sync::WaveSync::compile(instruction))
        }
        Encoding::Ds => dwords::Dwords::or_general(share::Shared::compile(instruction, setting)?),
        Encoding::Smrd | Encoding::Smem => scalar::compile(instruction, setting)?,
        _ => return None,
    })
}

fn vector(instruction: &Instruction, role: Role) -> Option<Vreg> {
    Vreg::of(instruction.register(role)?)
}

fn scalar(instruction: &Instruction, role: Role) -> Option<Sreg> {
    Sreg::of(instruction.register(role)?, instruction.target())
}
