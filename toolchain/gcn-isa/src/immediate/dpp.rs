//! Data-parallel primitives: the first source comes from another lane.

use std::fmt;

use crate::{Encoding, Field, Instruction, Target, TargetSet};

/// Which lane each lane reads. A row is 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "these are the manuals' names")]
pub enum DppControl {
    /// Two bits for each lane of four.
    QuadPerm(u8),
    RowShl(u8),
    RowShr(u8),
    RowRor(u8),
    WaveShl,
    WaveRol,
    WaveShr,
    WaveRor,
    RowMirror,
    RowHalfMirror,
    RowBcast15,
    RowBcast31,
    /// One lane of each row goes to all of that row.
    RowNewBcast(u8),
}

impl DppControl {
    /// The controls but `quad_perm`: a name, the range of its argument, and the code for the
    /// range's start. One with the range `(0, 0)` has no argument.
    pub const NAMES: &[(&str, (u32, u32), u32)] = &[
        ("row_shl", (1, 15), 0x101),
        ("row_shr", (1, 15), 0x111),
        ("row_ror", (1, 15), 0x121),
        ("wave_shl", (1, 1), 0x130),
        ("wave_rol", (1, 1), 0x134),
        ("wave_shr", (1, 1), 0x138),
        ("wave_ror", (1, 1), 0x13c),
        ("row_mirror", (0, 0), 0x140),
        ("row_half_mirror", (0, 0), 0x141),
        ("row_bcast", (15, 15), 0x142),
        ("row_bcast", (31, 31), 0x143),
        ("row_newbcast", (0, 15), 0x150),
    ];

    /// Reads the field; `None` if the value is reserved on `target`.
    pub const fn from_bits(target: Target, bits: u32) -> Option<DppControl> {
        let amount = bits as u8 & 15;
        Some(match bits {
            0..=0xff => Self::QuadPerm(bits as u8),
            0x101..=0x10f => Self::RowShl(amount),
            0x111..=0x11f => Self::RowShr(amount),
            0x121..=0x12f => Self::RowRor(amount),
            0x130 => Self::WaveShl,
            0x134 => Self::WaveRol,
            0x138 => Self::WaveShr,
            0x13c => Self::WaveRor,
            0x140 => Self::RowMirror,
            0x141 => Self::RowHalfMirror,
            0x142 => Self::RowBcast15,
            0x143 => Self::RowBcast31,
            0x150..=0x15f if target.is(TargetSet::CDNA2_UP) => Self::RowNewBcast(amount),
            _ => return None,
        })
    }

    /// Whether no lane's source lies outside its row or the wave.
    pub(crate) fn has_every_source(self) -> bool {
        use DppControl::{RowBcast15, RowBcast31, RowShl, RowShr, WaveShl, WaveShr};
        !matches!(self, RowShl(_) | RowShr(_) | WaveShl | WaveShr | RowBcast15 | RowBcast31)
    }

    pub(crate) fn print(bits: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if bits <= 0xff {
            let [a, b, c, d] = [0, 2, 4, 6].map(|shift| bits >> shift & 3);
            return write!(f, "quad_perm:[{a},{b},{c},{d}]");
        }
        match Self::NAMES
            .iter()
            .find(|(_, (low, high), code)| bits.wrapping_sub(*code) <= high - low)
        {
            Some((name, (_, 0), _)) => f.write_str(name),
            Some((name, (low, _), code)) => write!(f, "{name}:{}", bits - code + low),
            None => write!(f, "dpp_ctrl:{bits:#x}"),
        }
    }
}

/// The controls of a DPP instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dpp {
    /// Which lane each lane reads; `None` if the field holds a reserved value.
    pub control: Option<DppControl>,
    /// The rows that are written.
    pub row_mask: u8,
    /// The groups of four lanes that are written, in each row.
    pub bank_mask: u8,
    /// A lane whose source is missing or disabled reads 0, instead of not being written.
    pub bound_ctrl: bool,
}

impl Instruction {
    /// The controls, if the format is DPP.
    pub fn dpp(&self) -> Option<Dpp> {
        matches!(self.encoding(), Encoding::Dpp).then(|| Dpp {
            control: DppControl::from_bits(self.target(), self.field(Field::DppCtrl)),
            row_mask: self.field(Field::RowMask) as u8,
            bank_mask: self.field(Field::BankMask) as u8,
            bound_ctrl: self.flag(Field::BoundCtrl),
        })
    }
}
