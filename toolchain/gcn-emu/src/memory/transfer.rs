//! Moves data between a wave's registers and one memory, at offsets that are known to fit.

use gcn_isa::{Encoding, Field, Instruction, Role, Traits};

use super::atomic::{Atomic, Function};
use super::words::Words;
use super::{STAGING, Setting, vector};
use crate::host::Host;
use crate::wave::{LANES, Lanes, Vreg, Wave, lanes_of};

/// Where a value of less than a dword goes in its register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    signed: bool,
    /// The bits that it fills once it is extended.
    pub(crate) filled: u32,
    /// The bits of the register that survive.
    pub(crate) kept: u32,
}

impl Placement {
    pub(super) const WHOLE: Placement = Placement { signed: false, filled: u32::MAX, kept: 0 };

    pub(super) fn half(high: bool, sram_ecc: bool) -> Placement {
        let filled = if high { 0xffff_0000 } else { 0xffff };
        Placement { signed: false, filled, kept: if sram_ecc { 0 } else { !filled } }
    }

    #[inline(always)]
    pub(crate) fn merge(self, old: u32, value: u32, bytes: usize) -> u32 {
        let spare = 32 - 8 * bytes.min(4) as u32;
        let extended = if self.signed { ((value << spare) as i32 >> spare) as u32 } else { value };
        old & self.kept | extended << self.filled.trailing_zeros() & self.filled
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Load {
        into: Vreg,
        placement: Placement,
    },
    Store {
        from: Vreg,
        /// The first bit that is stored.
        shift: u8,
    },
    Atomic {
        atomic: Atomic,
        operands: [Vreg; 2],
        result: Option<Vreg>,
    },
}

/// What each lane does at its address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) operation: Operation,
    /// 1, 2, or a multiple of 4.
    pub(crate) bytes: u8,
    /// Whether it is meant to see, or to be seen by, other waves while they run.
    pub(crate) coherent: bool,
}

impl Transfer {
    pub(super) const fn load(into: Vreg, bytes: u8) -> Transfer {
        let operation = Operation::Load { into, placement: Placement::WHOLE };
        Transfer { operation, bytes, coherent: false }
    }

    pub(super) const fn store(from: Vreg, bytes: u8) -> Transfer {
        Transfer { operation: Operation::Store { from, shift: 0 }, bytes, coherent: false }
    }

    /// The transfer that a mnemonic and its operands describe; the first, if there are two.
    /// What has no vector register of its own uses [`STAGING`].
    pub(super) fn of(instruction: &Instruction, setting: Setting) -> Option<Transfer> {
        let (name, traits) = (instruction.opcode().name(), instruction.traits());
        let (result, data) = (vector(instruction, Role::Dst), vector(instruction, Role::Data));
        let data = data.unwrap_or(STAGING);
        if traits.has(Traits::ATOMIC) {
            let atomic = Atomic::of(instruction, setting)?;
            let dwords = 1 + usize::from(atomic.wide);
            let mut operands =
                [data, vector(instruction, Role::Data1).unwrap_or(data.plus(dwords))];
            let compares =
                matches!(atomic.function, Function::CompareSwap | Function::FloatCompareSwap);
            if compares && instruction.encoding() == Encoding::Ds {
                operands.reverse();
            }
            let result = instruction.register(Role::Dst).map(|_| result.unwrap_or(STAGING));
            let operation = Operation::Atomic { atomic, operands, result };
            return Some(Transfer { operation, bytes: 4 * dwords as u8, coherent: true });
        }
        let (bytes, signed) = name.split('_').find_map(size_and_sign)?;
        let high = name.contains("_d16_hi");
        let operation = if traits.has(Traits::STORE) {
            Operation::Store { from: data, shift: if high { 16 } else { 0 } }
        } else {
            let placement = match traits.has(Traits::MERGES) {
                true => Placement::half(high, setting.sram_ecc),
                false => Placement::WHOLE,
            };
            Operation::Load {
                into: result.unwrap_or(STAGING),
                placement: Placement { signed, ..placement },
            }
        };
        Some(Transfer { operation, bytes, coherent: is_coherent(instruction, setting) })
    }

    #[inline(always)]
    pub(crate) fn size(self) -> usize {
        self.bytes.into()
    }

    #[inline(always)]
    pub(crate) fn writes(self) -> bool {
        !matches!(self.operation, Operation::Load { .. })
    }

    /// The register of the amounts, if it only adds to dwords.
    #[inline(always)]
    pub(super) fn amounts(&self) -> Option<Vreg> {
        match self.operation {
            Operation::Atomic {
                atomic: Atomic { function: Function::Add, wide: false, .. },
                operands,
                result: None,
            } => Some(operands[0]),
            _ => None,
        }
    }

    /// [`Self::amounts`], if the wave ends without waiting for the addition.
    #[inline(always)]
    pub(super) fn deferred_amounts(&self) -> Option<Vreg> {
        let is_last = matches!(self.operation, Operation::Atomic { atomic, .. } if atomic.is_last);
        self.amounts().filter(|_| is_last)
    }

    /// The same with registers that lie so many places on.
    pub(super) fn advanced(mut self, registers: usize) -> Transfer {
        match &mut self.operation {
            Operation::Load { into: register, .. } | Operation::Store { from: register, .. } => {
                *register = register.plus(registers);
            }
            Operation::Atomic { result, .. } => *result = result.map(|first| first.plus(registers)),
        }
        self
    }

    /// The parts that may lie apart in memory, each with its distance from the first byte.
    pub(super) fn dwords(self) -> impl Iterator<Item = (u32, Transfer)> {
        let whole = matches!(self.operation, Operation::Atomic { .. });
        let (count, bytes) =
            if whole { (1, self.bytes) } else { (self.bytes.div_ceil(4), self.bytes.min(4)) };
        (0..count).map(move |n| (4 * u32::from(n), Transfer { bytes, ..self.advanced(n.into()) }))
    }

    /// What is left of it in lanes whose address is out of range: they read zero.
    pub(super) fn drop_lanes(self, wave: &mut Wave, mask: u64) {
        let (into, kept) = match self.operation {
            Operation::Load { into, placement } => (into, placement.kept),
            Operation::Atomic { result: Some(into), .. } => (into, 0),
            _ => return,
        };
        for dword in 0..self.size().div_ceil(4) {
            lanes_of(mask).for_each(|lane| wave[into.plus(dword)][lane] &= kept);
        }
    }
}

pub(super) fn is_coherent(instruction: &Instruction, setting: Setting) -> bool {
    instruction.flag(Field::Glc) || instruction.flag(Field::Scc) || setting.guesses
}

fn size_and_sign(word: &str) -> Option<(u8, bool)> {
    Some(match word {
        "ubyte" | "byte" | "u8" | "b8" => (1, false),
        "sbyte" | "i8" => (1, true),
        "ushort" | "short" | "u16" | "b16" => (2, false),
        "sshort" | "i16" => (2, true),
        "dword" | "b32" => (4, false),
        "dwordx2" | "b64" => (8, false),
        "dwordx3" | "b96" => (12, false),
        "dwordx4" | "b128" => (16, false),
        "dwordx8" => (32, false),
        "dwordx16" => (64, false),
        _ => return None,
    })
}

/// Carries out a transfer in the lanes of `mask`. Atomics must be aligned.
#[inline(always)]
pub(super) fn run(
    host: impl Host,
    transfer: &Transfer,
    words: Words<'_>,
    offsets: &Lanes,
    mask: u64,
    wave: &mut Wave,
) {
    let bytes = transfer.size();
    let aligned = || bytes >= 4 && offsets.iter().fold(0, |all, offset| all | offset) % 4 == 0;
    match transfer.operation {
        Operation::Load { into, .. } if aligned() => {
            gather(words, offsets, mask, bytes / 4, wave, into)
        }
        Operation::Load { into, placement } => {
            load_lanes(words, offsets, mask, bytes, wave, into, placement)
        }
        Operation::Store { from, .. } if aligned() => {
            scatter(words, offsets, mask, bytes / 4, wave, from)
        }
        Operation::Store { from, shift } => {
            store_lanes(words, offsets, mask, bytes, wave, from, shift)
        }
        Operation::Atomic { atomic, operands, result } => match transfer.amounts() {
            Some(amounts) => {
                let amounts = &wave[amounts];
                add(words, offsets, mask & host.lanes_where(|lane| amounts[lane] != 0), amounts);
            }
            None => update(words, offsets, mask, atomic, wave, operands, result),
        },
    }
}

/// A counted loop is quicker, where it will do.
#[inline(always)]
fn each_lane(mask: u64, visit: impl FnMut(usize)) {
    if mask == u64::MAX { (0..LANES).for_each(visit) } else { lanes_of(mask).for_each(visit) }
}

#[inline(never)]
fn gather(
    words: Words<'_>,
    offsets: &Lanes,
    mask: u64,
    dwords: usize,
    wave: &mut Wave,
    into: Vreg,
) {
    for dword in 0..dwords {
        let (words, values) = (words.from(dword), &mut wave[into.plus(dword)]);
        each_lane(mask, |lane| values[lane] = words.dword(offsets[lane] as usize / 4));
    }
}

#[inline(never)]
fn scatter(words: Words<'_>, offsets: &Lanes, mask: u64, dwords: usize, wave: &Wave, from: Vreg) {
    for dword in 0..dwords {
        let (words, values) = (words.from(dword), &wave[from.plus(dword)]);
        each_lane(mask, |lane| words.set_dword(offsets[lane] as usize / 4, values[lane]));
    }
}

#[inline(never)]
fn add(words: Words<'_>, offsets: &Lanes, mask: u64, amounts: &Lanes) {
    each_lane(mask, |lane| words.add(offsets[lane] as usize / 4, amounts[lane]));
}

#[inline(never)]
fn load_lanes(
    words: Words<'_>,
    offsets: &Lanes,
    mask: u64,
    bytes: usize,
    wave: &mut Wave,
    into: Vreg,
    placement: Placement,
) {
    if bytes < 4 {
        let values = &mut wave[into];
        for lane in lanes_of(mask) {
            let value = words.load(offsets[lane] as usize, bytes);
            values[lane] = placement.merge(values[lane], value, bytes);
        }
    }
    for dword in 0..bytes / 4 {
        let (words, values) = (words.from(dword), &mut wave[into.plus(dword)]);
        lanes_of(mask).for_each(|lane| values[lane] = words.load(offsets[lane] as usize, 4));
    }
}

#[inline(never)]
fn store_lanes(
    words: Words<'_>,
    offsets: &Lanes,
    mask: u64,
    bytes: usize,
    wave: &Wave,
    from: Vreg,
    shift: u8,
) {
    if bytes < 4 {
        let values = &wave[from];
        for lane in lanes_of(mask) {
            words.store(offsets[lane] as usize, bytes, values[lane] >> shift);
        }
    }
    for dword in 0..bytes / 4 {
        let (words, values) = (words.from(dword), &wave[from.plus(dword)]);
        lanes_of(mask).for_each(|lane| words.store(offsets[lane] as usize, 4, values[lane]));
    }
}

#[inline(never)]
fn update(
    words: Words<'_>,
    offsets: &Lanes,
    mask: u64,
    atomic: Atomic,
    wave: &mut Wave,
    operands: [Vreg; 2],
    result: Option<Vreg>,
) {
    for lane in lanes_of(mask) {
        let index = offsets[lane] as usize / 4;
        let [first, second] = operands.map(|low| {
            let high = if atomic.wide { wave[low.plus(1)][lane] } else { 0 };
            u64::from(wave[low][lane]) | u64::from(high) << 32
        });
        let old = match atomic.wide {
            true => words.update_pair(index, |old| atomic.apply(old, first, second)),
            false => {
                words.update(index, |old| atomic.apply(old.into(), first, second) as u32).into()
            }
        };
        if let Some(result) = result {
            wave[result][lane] = old as u32;
            if atomic.wide {
                wave[result.plus(1)][lane] = (old >> 32) as u32;
            }
        }
    }
}
