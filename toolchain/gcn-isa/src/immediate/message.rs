//! The operand of `s_sendmsg`.

use std::fmt;

use crate::{Target, TargetSet};

/// A message to the host or to another part of the chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    /// Which message, below 16.
    pub id: u8,
    /// Its operation, below 8.
    pub operation: u8,
    /// A geometry shader's stream, below 4.
    pub stream: u8,
}

/// Names, with the number and the targets of each.
type Names = &'static [(&'static str, u8, TargetSet)];

const GS: u8 = 2;
const GS_DONE: u8 = 3;
const SYSMSG: u8 = 15;

const GS_OPERATIONS: Names = &[
    ("GS_OP_NOP", 0, TargetSet::ALL),
    ("GS_OP_CUT", 1, TargetSet::ALL),
    ("GS_OP_EMIT", 2, TargetSet::ALL),
    ("GS_OP_EMIT_CUT", 3, TargetSet::ALL),
];

const SYSTEM_OPERATIONS: Names = &[
    ("SYSMSG_OP_ECC_ERR_INTERRUPT", 1, TargetSet::ALL),
    ("SYSMSG_OP_REG_RD", 2, TargetSet::ALL),
    ("SYSMSG_OP_HOST_TRAP_ACK", 3, TargetSet::ALL.but(TargetSet::GFX9)),
    ("SYSMSG_OP_TTRACE_PC", 4, TargetSet::ALL),
];

impl Message {
    /// Each message's name, id and targets.
    pub const NAMES: Names = &[
        ("MSG_INTERRUPT", 1, TargetSet::ALL),
        ("MSG_GS", GS, TargetSet::ALL),
        ("MSG_GS_DONE", GS_DONE, TargetSet::ALL),
        ("MSG_SAVEWAVE", 4, TargetSet::GFX8_9),
        ("MSG_STALL_WAVE_GEN", 5, TargetSet::GFX9),
        ("MSG_HALT_WAVES", 6, TargetSet::GFX9),
        ("MSG_ORDERED_PS_DONE", 7, TargetSet::GFX9),
        ("MSG_EARLY_PRIM_DEALLOC", 8, TargetSet::GFX9),
        ("MSG_GS_ALLOC_REQ", 9, TargetSet::GFX9),
        ("MSG_GET_DOORBELL", 10, TargetSet::GFX9),
        ("MSG_SYSMSG", SYSMSG, TargetSet::ALL),
    ];

    /// The operations of the message `id`. If there are any, it must have one.
    pub fn operations(id: u8) -> Names {
        match id {
            GS => &GS_OPERATIONS[1..],
            GS_DONE => GS_OPERATIONS,
            SYSMSG => SYSTEM_OPERATIONS,
            _ => &[],
        }
    }

    /// Whether this message and operation concern a stream.
    pub const fn has_stream(self) -> bool {
        matches!(self.id, GS | GS_DONE) && self.operation != 0
    }

    /// The immediate.
    pub const fn bits(self) -> u32 {
        self.id as u32 | (self.operation as u32) << 4 | (self.stream as u32) << 8
    }

    pub(crate) fn print(bits: u32, target: Target, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, operation, stream) = (bits as u8 & 15, bits as u8 >> 4 & 7, (bits >> 8) as u8 & 3);
        let message = Message { id, operation, stream };
        let name_in = |names: Names, number| {
            names.iter().find(|row| row.1 == number && target.is(row.2)).map(|row| row.0)
        };
        let operations = Self::operations(id);
        match (name_in(Self::NAMES, id), name_in(operations, operation)) {
            _ if message.bits() != bits => write!(f, "{bits}"),
            (Some(name), Some(operation)) if message.has_stream() => {
                write!(f, "sendmsg({name}, {operation}, {stream})")
            }
            (Some(name), Some(operation)) if stream == 0 => {
                write!(f, "sendmsg({name}, {operation})")
            }
            (Some(name), None) if operations.is_empty() && (operation, stream) == (0, 0) => {
                write!(f, "sendmsg({name})")
            }
            _ => write!(f, "sendmsg({id}, {operation}, {stream})"),
        }
    }
}
