//! Registers: their names, and their numbers in an operand field.

use std::fmt;

use crate::{Target, TargetSet};

/// A register file, or a special register that has a name of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "these are the manuals' names")]
pub enum Bank {
    Sgpr,
    Vgpr,
    Agpr,
    Ttmp,
    Vcc,
    Exec,
    FlatScratch,
    XnackMask,
    Tba,
    Tma,
    M0,
    Scc,
    Vccz,
    Execz,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    LdsDirect,
}

/// The special registers, with LLVM's name for each.
const SPECIAL: [(Bank, &str); 16] = [
    (Bank::Vcc, "vcc"),
    (Bank::Exec, "exec"),
    (Bank::M0, "m0"),
    (Bank::FlatScratch, "flat_scratch"),
    (Bank::XnackMask, "xnack_mask"),
    (Bank::Tba, "tba"),
    (Bank::Tma, "tma"),
    (Bank::Scc, "src_scc"),
    (Bank::Vccz, "src_vccz"),
    (Bank::Execz, "src_execz"),
    (Bank::SharedBase, "src_shared_base"),
    (Bank::SharedLimit, "src_shared_limit"),
    (Bank::PrivateBase, "src_private_base"),
    (Bank::PrivateLimit, "src_private_limit"),
    (Bank::PopsExitingWaveId, "src_pops_exiting_wave_id"),
    (Bank::LdsDirect, "src_lds_direct"),
];

impl Bank {
    /// The bank that a prefix such as the `v` of `v[0:3]` names.
    #[inline]
    pub fn from_prefix(prefix: &str) -> Option<Bank> {
        match prefix.as_bytes() {
            b"v" => Some(Bank::Vgpr),
            b"s" => Some(Bank::Sgpr),
            b"a" | b"acc" => Some(Bank::Agpr),
            b"ttmp" => Some(Bank::Ttmp),
            _ => None,
        }
    }

    const fn prefix(self) -> Option<&'static str> {
        match self {
            Bank::Vgpr => Some("v"),
            Bank::Sgpr => Some("s"),
            Bank::Agpr => Some("a"),
            Bank::Ttmp => Some("ttmp"),
            _ => None,
        }
    }

    /// How many registers have a name, whatever the target.
    pub const fn capacity(self) -> u16 {
        match self {
            Bank::Vgpr | Bank::Agpr => 256,
            Bank::Sgpr => 106,
            Bank::Ttmp => 16,
            Bank::Vcc
            | Bank::Exec
            | Bank::FlatScratch
            | Bank::XnackMask
            | Bank::Tba
            | Bank::Tma => 2,
            _ => 1,
        }
    }

    /// How many registers of this bank the target can address.
    pub const fn count_on(self, target: Target) -> u16 {
        self.window(target).1
    }

    /// Whether each lane has its own value.
    #[inline(always)]
    pub const fn is_vector(self) -> bool {
        matches!(self, Bank::Vgpr | Bank::Agpr)
    }

    /// Whether this is a value that can only be read, by an operand of any width.
    #[inline(always)]
    pub const fn is_read_only(self) -> bool {
        self as u8 >= Bank::Scc as u8
    }

    /// The operand code of the bank's first register, and the number of registers.
    #[inline]
    const fn window(self, target: Target) -> (u16, u16) {
        const ABSENT: (u16, u16) = (0, 0);
        match self {
            Bank::Vgpr => (256, 256),
            Bank::Sgpr if target.is(TargetSet::GFX6_7) => (0, 104),
            Bank::Sgpr => (0, 102),
            Bank::Vcc => (106, 2),
            Bank::Exec => (126, 2),
            Bank::M0 => (124, 1),
            Bank::Agpr if target.is(TargetSet::CDNA) => (256, 256),
            Bank::Ttmp if target.is(TargetSet::GFX9) => (108, 16),
            Bank::Ttmp => (112, 12),
            Bank::FlatScratch if target.is(TargetSet::GFX7) => (104, 2),
            Bank::FlatScratch if target.is(TargetSet::GFX8_9) => (102, 2),
            Bank::XnackMask if target.is(TargetSet::XNACK) => (104, 2),
            Bank::Tba if !target.is(TargetSet::GFX9) => (108, 2),
            Bank::Tma if !target.is(TargetSet::GFX9) => (110, 2),
            Bank::Vccz => (251, 1),
            Bank::Execz => (252, 1),
            Bank::Scc => (253, 1),
            Bank::LdsDirect if !target.is(TargetSet::CDNA2_UP) => (254, 1),
            _ if !target.is(TargetSet::GFX9) => ABSENT,
            Bank::SharedBase => (235, 1),
            Bank::SharedLimit => (236, 1),
            Bank::PrivateBase => (237, 1),
            Bank::PrivateLimit => (238, 1),
            Bank::PopsExitingWaveId => (239, 1),
            _ => ABSENT,
        }
    }
}

/// One 32-bit register, or several in a row. `vcc_hi` is register 1 of [`Bank::Vcc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    bank: Bank,
    first: u16,
    count: u16,
}

impl Register {
    /// Both halves of the vector condition code.
    pub const VCC: Register = Register::whole(Bank::Vcc);
    /// Both halves of the execute mask.
    pub const EXEC: Register = Register::whole(Bank::Exec);
    /// Both halves of the flat scratch base.
    pub const FLAT_SCRATCH: Register = Register::whole(Bank::FlatScratch);
    /// The memory descriptor register.
    pub const M0: Register = Register::whole(Bank::M0);
    /// The scalar condition code.
    pub const SCC: Register = Register::whole(Bank::Scc);

    const fn whole(bank: Bank) -> Register {
        Register { bank, first: 0, count: bank.capacity() }
    }

    /// `count` registers from `first` on; `None` if there are none, or they pass the bank's end.
    pub const fn new(bank: Bank, first: u16, count: u16) -> Option<Register> {
        if count == 0 || first as u32 + count as u32 > bank.capacity() as u32 {
            return None;
        }
        Some(Register { bank, first, count })
    }

    /// The register with a one-word name: `v7`, `ttmp3`, `vcc_lo`, `scc`.
    pub fn parse(name: &str) -> Option<Register> {
        let bytes = name.as_bytes();
        let (mut end, mut index, mut weight) = (bytes.len(), 0, 1);
        while end > 0 && weight < 10_000 && bytes[end - 1].is_ascii_digit() {
            end -= 1;
            index += (bytes[end] - b'0') as u16 * weight;
            weight *= 10;
        }
        if weight > 1 {
            return match Bank::from_prefix(&name[..end]) {
                Some(bank) => Register::new(bank, index, 1),
                None if name == "m0" => Some(Register::M0),
                None => None,
            };
        }
        let (stem, half) = match bytes {
            [stem @ .., b'_', b'l', b'o'] => (stem, Some(0)),
            [stem @ .., b'_', b'h', b'i'] => (stem, Some(1)),
            _ => (bytes, None),
        };
        let whole = Register::whole(match stem {
            b"vcc" => Bank::Vcc,
            b"exec" => Bank::Exec,
            b"flat_scratch" => Bank::FlatScratch,
            b"xnack_mask" => Bank::XnackMask,
            b"tba" => Bank::Tba,
            b"tma" => Bank::Tma,
            [b's', b'r', b'c', b'_', value @ ..] | value => match value {
                b"scc" => Bank::Scc,
                b"vccz" => Bank::Vccz,
                b"execz" => Bank::Execz,
                b"shared_base" => Bank::SharedBase,
                b"shared_limit" => Bank::SharedLimit,
                b"private_base" => Bank::PrivateBase,
                b"private_limit" => Bank::PrivateLimit,
                b"pops_exiting_wave_id" => Bank::PopsExitingWaveId,
                b"lds_direct" => Bank::LdsDirect,
                _ => return None,
            },
        });
        match half {
            None => Some(whole),
            Some(half) if whole.count == 2 => whole.part(half, 1),
            Some(_) => None,
        }
    }

    /// The file that the registers are in.
    #[inline(always)]
    pub const fn bank(self) -> Bank {
        self.bank
    }

    /// The number of the first register.
    #[inline(always)]
    pub const fn first(self) -> u16 {
        self.first
    }

    /// How many 32-bit registers there are.
    #[inline(always)]
    pub const fn count(self) -> u16 {
        self.count
    }

    /// One more than the number of the last register.
    #[inline(always)]
    pub const fn end(self) -> u16 {
        self.first + self.count
    }

    /// `count` of these registers, from the one at `offset` on.
    pub const fn part(self, offset: u16, count: u16) -> Option<Register> {
        if offset as u32 + count as u32 > self.count as u32 {
            return None;
        }
        Register::new(self.bank, self.first + offset, count)
    }

    /// Each register on its own.
    pub fn each(self) -> impl Iterator<Item = Register> {
        (self.first..self.end()).map(move |first| Register { bank: self.bank, first, count: 1 })
    }

    /// Whether the two have a register in common.
    #[inline(always)]
    pub const fn overlaps(self, other: Register) -> bool {
        self.bank as u8 == other.bank as u8 && self.first < other.end() && other.first < self.end()
    }

    /// What the first register's number must be a multiple of.
    #[inline]
    pub const fn alignment(bank: Bank, count: u16, target: Target) -> u16 {
        match (bank, count) {
            (_, 0 | 1) => 1,
            (Bank::Vgpr | Bank::Agpr, _) => 1 + target.is(TargetSet::CDNA2_UP) as u16,
            (_, 2) => 2,
            _ => 4,
        }
    }

    /// The first register's number in a 9-bit source field, if the target has all of them.
    ///
    /// The scalar file, special registers included, lies below 128. VGPRs and AGPRs both start
    /// at 256.
    #[inline]
    pub const fn code(self, target: Target) -> Option<u16> {
        let (base, count) = self.bank.window(target);
        if self.end() <= count { Some(base + self.first) } else { None }
    }

    /// The `count` registers that a source field names. A read-only value has a count of one.
    pub fn from_code(target: Target, code: u16, count: u16) -> Option<Register> {
        let within = |bank: Bank| {
            let (base, length) = bank.window(target);
            let count = if bank.is_read_only() { 1 } else { count };
            let fits = code >= base && count > 0 && code + count <= base + length;
            if fits { Some(Register { bank, first: code - base, count }) } else { None }
        };
        match code {
            256.. => within(Bank::Vgpr),
            ..102 => within(Bank::Sgpr),
            _ => (SPECIAL.iter().find_map(|&(bank, _)| within(bank)))
                .or_else(|| within(Bank::Ttmp))
                .or_else(|| within(Bank::Sgpr)),
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bank.prefix(), self.count) {
            (Some(prefix), 1) => write!(f, "{prefix}{}", self.first),
            (Some(prefix), _) => write!(f, "{prefix}[{}:{}]", self.first, self.end() - 1),
            (None, count) => {
                let name = SPECIAL.iter().find(|(bank, _)| *bank == self.bank).map_or("", |s| s.1);
                let half = ["_lo", "_hi"][usize::from(self.first)];
                write!(f, "{name}{}", if count < self.bank.capacity() { half } else { "" })
            }
        }
    }
}
