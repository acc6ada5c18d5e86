//! The conversions of typed buffer instructions.

use gcn_isa::{BufferFormat, Instruction, Role, TargetSet, Traits};

use super::transfer::Placement;
use super::{STAGING, Setting, vector};
use crate::float::{half_to_single, single_to_half};
use crate::wave::{Vreg, Wave, lanes_of};

/// The widths of each data format's components, from the lowest bit on.
const WIDTHS: [&[u32]; 15] = [
    &[],
    &[8],
    &[16],
    &[8, 8],
    &[32],
    &[16, 16],
    &[11, 11, 10],
    &[10, 11, 11],
    &[2, 10, 10, 10],
    &[10, 10, 10, 2],
    &[8, 8, 8, 8],
    &[32, 32],
    &[16, 16, 16, 16],
    &[32, 32, 32],
    &[32, 32, 32, 32],
];

const SELECT_ONE: u8 = 1;
const SELECT_RED: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    SnormOgl,
    Float,
}

/// Where an instruction's components lie in registers.
#[derive(Clone, Copy)]
pub(super) struct Channels {
    first: Vreg,
    count: usize,
    /// Whether each has 16 bits, and whether two then share a register.
    d16: bool,
    packed: bool,
    /// Whether the only one is in the high half.
    high: bool,
    sram_ecc: bool,
}

impl Channels {
    pub(super) fn of(instruction: &Instruction, setting: Setting) -> Option<Channels> {
        let (name, d16) = (instruction.opcode().name(), instruction.traits().has(Traits::D16));
        let registers = vector(instruction, Role::Dst).or(vector(instruction, Role::Data));
        Some(Channels {
            first: registers.unwrap_or(STAGING),
            count: name.rsplit('_').next()?.len(),
            d16,
            packed: d16 && instruction.target().is(TargetSet::PACKED_D16),
            high: name.contains("_hi_"),
            sram_ecc: setting.sram_ecc,
        })
    }

    fn place(self, channel: usize) -> (Vreg, Placement) {
        if !self.packed {
            return (self.first.plus(channel), Placement::WHOLE);
        }
        let (second, alone) =
            (channel % 2 == 1, channel + 1 == self.count && channel.is_multiple_of(2));
        (self.first.plus(channel / 2), Placement::half(self.high || second, self.sram_ecc && alone))
    }
}

/// How an element lies in memory.
pub(super) struct Element {
    widths: &'static [u32],
    number: Number,
    /// What each channel of a load gets.
    selects: [u8; 4],
}

impl Element {
    /// Without `selects`, each channel is its own component, or zero.
    pub(super) fn new(format: BufferFormat, selects: Option<[u8; 4]>) -> Option<Element> {
        use Number::*;
        let widths = *WIDTHS.get(usize::from(format.data))?;
        let numbers = [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, SnormOgl, Float];
        let own =
            [0, 1, 2, 3].map(|n| if usize::from(n) < widths.len() { SELECT_RED + n } else { 0 });
        Some(Element {
            widths,
            number: numbers[usize::from(format.number)],
            selects: selects.unwrap_or(own),
        })
    }

    /// The size, which is taken to be a byte for the invalid format.
    pub(super) fn bytes(&self) -> u8 {
        (self.widths.iter().sum::<u32>() / 8).max(1) as u8
    }

    fn is_integer(&self) -> bool {
        matches!(self.number, Number::Uint | Number::Sint)
    }

    /// Converts the elements in [`STAGING`] into the instruction's registers. Lanes that are not
    /// `inside` the buffer get zero, but for channels that select one.
    pub(super) fn unpack(&self, channels: Channels, inside: u64, wave: &mut Wave) {
        let one = if self.is_integer() { 1 } else { 1f32.to_bits() };
        for lane in lanes_of(wave.exec()) {
            let mut components = [0; 4];
            if inside >> lane & 1 != 0 && !self.widths.is_empty() {
                components[3] = one;
                let mut start = 0;
                for (component, &width) in components.iter_mut().zip(self.widths) {
                    let dword = wave[STAGING.plus(start as usize / 32)][lane];
                    *component =
                        self.widen(dword >> (start % 32) & u32::MAX >> (32 - width), width);
                    start += width;
                }
            }
            for (channel, &select) in self.selects.iter().enumerate().take(channels.count) {
                let mut value = match select {
                    SELECT_RED.. => components[usize::from(select - SELECT_RED)],
                    SELECT_ONE => one,
                    _ => 0,
                };
                if channels.d16 {
                    value = match self.is_integer() {
                        true => value & 0xffff,
                        false => single_to_half(f32::from_bits(value)),
                    };
                }
                let (register, placement) = channels.place(channel);
                wave[register][lane] = placement.merge(wave[register][lane], value, 4);
            }
        }
    }

    /// Converts the instruction's registers into elements in [`STAGING`], and returns how many
    /// bytes of each are stored. Components that the instruction lacks are zero, as far as they
    /// share a dword with one that it has.
    pub(super) fn pack(&self, channels: Channels, wave: &mut Wave) -> u8 {
        for lane in lanes_of(wave.exec()) {
            let (mut dwords, mut start) = ([0; 4], 0);
            for (channel, &width) in self.widths.iter().enumerate().take(channels.count) {
                let (register, placement) = channels.place(channel);
                let bits = wave[register][lane] >> placement.filled.trailing_zeros();
                let value = match self.number {
                    _ if !channels.d16 => bits,
                    Number::Uint => bits & 0xffff,
                    Number::Sint => bits as i16 as u32,
                    _ => half_to_single(bits & 0xffff).to_bits(),
                };
                let narrowed = self.narrow(value, width) & u32::MAX >> (32 - width);
                dwords[start as usize / 32] |= narrowed << (start % 32);
                start += width;
            }
            (0..4).for_each(|dword| wave[STAGING.plus(dword)][lane] = dwords[dword]);
        }
        let bits: u32 = self.widths.iter().take(channels.count).sum();
        self.bytes().min(bits.div_ceil(32).max(1) as u8 * 4)
    }

    /// A component as a register holds it.
    fn widen(&self, bits: u32, width: u32) -> u32 {
        let signed = ((bits << (32 - width)) as i32) >> (32 - width);
        let largest = f64::from(u32::MAX >> (32 - width));
        let value = match self.number {
            Number::Uint => return bits,
            Number::Sint => return signed as u32,
            Number::Float if width == 32 => return bits,
            Number::Float if width == 16 => return half_to_single(bits).to_bits(),
            // The floats of 10 and 11 bits are halves without the sign and the lowest bits.
            Number::Float => return half_to_single(bits << (15 - width)).to_bits(),
            Number::Unorm => f64::from(bits) / largest,
            Number::Snorm => (f64::from(signed) / (largest / 2.0).floor()).max(-1.0),
            Number::SnormOgl => (2.0 * f64::from(signed) + 1.0) / largest,
            Number::Uscaled => bits.into(),
            Number::Sscaled => signed.into(),
        };
        (value as f32).to_bits()
    }

    /// A register's value as a component. What does not fit is clamped.
    fn narrow(&self, bits: u32, width: u32) -> u32 {
        let (float, largest) = (f32::from_bits(bits), f64::from(u32::MAX >> (32 - width)));
        let (value, positive) = (f64::from(float), (largest / 2.0).floor());
        let (value, least, most) = match self.number {
            Number::Float if width == 32 => return bits,
            Number::Float if width == 16 => return single_to_half(float),
            Number::Float if float < 0.0 => return 0,
            Number::Float => return (single_to_half(float) & 0x7fff) >> (15 - width),
            Number::Unorm => (value * largest, 0.0, largest),
            Number::Snorm | Number::SnormOgl => (value * positive, -positive, positive),
            Number::Uscaled => (value, 0.0, largest),
            Number::Sscaled => (value, -positive - 1.0, positive),
            Number::Uint => (bits.into(), 0.0, largest),
            Number::Sint => ((bits as i32).into(), -positive - 1.0, positive),
        };
        value.round_ties_even().clamp(least, most) as i64 as u32
    }
}
