//! Widens the elements of a matrix to floats.

use super::lanewise;
use crate::alu::{Kernel, Level};
use crate::float::{Format, half_to_single};

/// The type of the elements of a matrix instruction's first or second source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alu) enum Element {
    I8,
    Fp8,
    Bf8,
    F16,
    Bf16,
    /// A float of which only ten bits of the fraction count.
    Xf32,
    F32,
}

impl Element {
    pub(in crate::alu) fn named(name: &str) -> Option<Element> {
        Some(match name {
            "i8" => Element::I8,
            "fp8" => Element::Fp8,
            "bf8" => Element::Bf8,
            "f16" => Element::F16,
            "bf16" => Element::Bf16,
            "xf32" => Element::Xf32,
            "f32" => Element::F32,
            _ => return None,
        })
    }

    pub(in crate::alu) fn bits(self) -> u8 {
        match self {
            Element::I8 | Element::Fp8 | Element::Bf8 => 8,
            Element::F16 | Element::Bf16 => 16,
            Element::Xf32 | Element::F32 => 32,
        }
    }

    /// The third source of [`Self::kernel`].
    pub(in crate::alu) fn least(self, flushes: bool) -> u32 {
        match self {
            _ if !flushes => 0,
            Element::F16 => half_to_single(Format::HALF.smallest_normal() as u32).to_bits(),
            _ => f32::MIN_POSITIVE.to_bits(),
        }
    }

    /// The kernel's sources are a dword, the element's lowest bit, and a magnitude below which
    /// a 16-bit or 32-bit float counts as zero.
    pub(in crate::alu) fn kernel(self, level: Level) -> Kernel {
        match self {
            Element::I8 => {
                lanewise!(level, |a: u32, at: u32| f32::from(a.wrapping_shr(at) as i8).to_bits())
            }
            Element::Fp8 => lanewise!(level, |a: u32, at: u32| Format::FP8
                .byte_value(a.wrapping_shr(at))
                .to_bits()),
            Element::Bf8 => lanewise!(level, |a: u32, at: u32| Format::BF8
                .byte_value(a.wrapping_shr(at))
                .to_bits()),
            Element::F16 => lanewise!(level, |a: u32, at: u32, least: u32| {
                zero_below(half_to_single(a.wrapping_shr(at)).to_bits(), least)
            }),
            Element::Bf16 => lanewise!(level, |a: u32, at: u32, least: u32| zero_below(
                a.wrapping_shr(at) << 16,
                least
            )),
            Element::Xf32 => {
                lanewise!(level, |a: f32| if a.is_nan() { u32::MAX } else { a.to_bits() & !0x1fff })
            }
            Element::F32 => lanewise!(level, |a: u32, _: (), least: u32| zero_below(a, least)),
        }
    }
}

#[inline(always)]
fn zero_below(bits: u32, least: u32) -> u32 {
    if bits & 0x7fff_ffff < least { bits & 0x8000_0000 } else { bits }
}
