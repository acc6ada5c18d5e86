//! Moves data between a wave's registers and one memory, at offsets that are known to fit.

use gcn_isa::{Encoding, Field, Instruction, Role, Traits};

use super::atomic::{Atomic, Function};
use super::host::{Rows, per_host};
use super::words::{ROW, Words};
use super::{STAGING, Setting, vector};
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
            let atomic = Atomic::of(instruction, setting.mode)?;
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

    pub(crate) fn size(self) -> usize {
        self.bytes.into()
    }

    pub(crate) fn writes(self) -> bool {
        !matches!(self.operation, Operation::Load { .. })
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

/// How the offsets of a row of lanes lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Each lane's bytes follow those of the lane before.
    Contiguous,
    /// All are the same.
    Uniform,
    Scattered,
}

impl Shape {
    #[inline(always)]
    pub(crate) fn of(offsets: &[u32; ROW], bytes: u32) -> Shape {
        let first = offsets[0];
        let fits = |step: u32| {
            let mut differences = 0;
            for (lane, offset) in offsets.iter().enumerate() {
                differences |= offset ^ first.wrapping_add(lane as u32 * step);
            }
            differences == 0
        };
        match offsets[ROW - 1].checked_sub(first) {
            Some(0) if fits(0) => Shape::Uniform,
            Some(span) if span == (ROW as u32 - 1) * bytes && fits(bytes) => Shape::Contiguous,
            _ => Shape::Scattered,
        }
    }
}

#[inline(always)]
fn rows(lanes: &Lanes) -> &[[u32; ROW]; LANES / ROW] {
    bytemuck::cast_ref(lanes)
}

#[inline(always)]
fn rows_mut(lanes: &mut Lanes) -> &mut [[u32; ROW]; LANES / ROW] {
    bytemuck::cast_mut(lanes)
}

per_host! {
    /// Carries out a transfer in the lanes of `mask`. Atomics must be aligned.
    pub(super) fn run<host>(
        transfer: &Transfer,
        words: Words<'_>,
        offsets: &Lanes,
        mask: u64,
        wave: &mut Wave,
    ) {
        let bytes = transfer.size();
        match transfer.operation {
            Operation::Load { into, placement } => {
                let rest = match bytes {
                    1 | 2 => mask,
                    _ => load_rows(host, words, offsets, mask, bytes / 4, wave, into),
                };
                if rest != 0 {
                    load_lanes(words, offsets, rest, bytes, wave, into, placement);
                }
            }
            Operation::Store { from, shift } => {
                let rest = store_rows(host, words, offsets, mask, bytes, wave, (from, shift));
                if rest != 0 {
                    store_lanes(words, offsets, rest, bytes, wave, from, shift);
                }
            }
            Operation::Atomic { atomic, operands, result } => {
                update(words, offsets, mask, atomic, wave, operands, result);
            }
        }
    }
}

/// Loads aligned dwords into the rows that are wholly enabled, and returns the lanes left over.
#[inline(always)]
fn load_rows(
    host: impl Rows,
    words: Words<'_>,
    offsets: &Lanes,
    mut mask: u64,
    dwords: usize,
    wave: &mut Wave,
    into: Vreg,
) -> u64 {
    for (row, offsets) in rows(offsets).iter().enumerate() {
        if (mask >> (ROW * row)) as u16 != u16::MAX || offsets[0] % 4 != 0 {
            continue;
        }
        let first = offsets[0] as usize / 4;
        match Shape::of(offsets, 4) {
            Shape::Contiguous if dwords == 1 => {
                host.read_row(words.row(first), &mut rows_mut(&mut wave[into])[row]);
            }
            Shape::Uniform => {
                for dword in 0..dwords {
                    rows_mut(&mut wave[into.plus(dword)])[row] = [words.dword(first + dword); ROW];
                }
            }
            _ if offsets.iter().fold(0, |all, offset| all | offset) % 4 != 0 => continue,
            _ => {
                for dword in 0..dwords {
                    let (words, values) = (words.from(dword), &mut wave[into.plus(dword)]);
                    for (value, &offset) in rows_mut(values)[row].iter_mut().zip(offsets) {
                        *value = words.dword(offset as usize / 4);
                    }
                }
            }
        }
        mask &= !(u64::from(u16::MAX) << (ROW * row));
    }
    mask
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

/// Stores the rows that are wholly enabled, contiguous and aligned, and returns the lanes left
/// over. Narrow values are joined into dwords, which need no locked update.
#[inline(always)]
fn store_rows(
    host: impl Rows,
    words: Words<'_>,
    offsets: &Lanes,
    mut mask: u64,
    bytes: usize,
    wave: &Wave,
    (from, shift): (Vreg, u8),
) -> u64 {
    for (row, offsets) in rows(offsets).iter().enumerate() {
        if (mask >> (ROW * row)) as u16 != u16::MAX
            || offsets[0] % 4 != 0
            || Shape::of(offsets, bytes as u32) != Shape::Contiguous
        {
            continue;
        }
        let (first, values) = (offsets[0] as usize / 4, &rows(&wave[from])[row]);
        match bytes {
            4 => host.write_row(words.row(first), values),
            1 | 2 => {
                for (index, parts) in (first..).zip(values.chunks(4 / bytes)) {
                    let join = |dword: u32, part: &u32| {
                        dword << (8 * bytes) | part >> shift & super::low_bytes(bytes)
                    };
                    words.set_dword(index, parts.iter().rev().fold(0, join));
                }
            }
            _ => {
                for dword in 0..bytes / 4 {
                    for (lane, &value) in rows(&wave[from.plus(dword)])[row].iter().enumerate() {
                        words.set_dword(first + lane * (bytes / 4) + dword, value);
                    }
                }
            }
        }
        mask &= !(u64::from(u16::MAX) << (ROW * row));
    }
    mask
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
    if atomic.function == Function::Add && !atomic.wide && result.is_none() {
        let amounts = &wave[operands[0]];
        return lanes_of(mask)
            .for_each(|lane| words.add(offsets[lane] as usize / 4, amounts[lane]));
    }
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
