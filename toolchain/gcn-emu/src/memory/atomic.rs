//! What each atomic operation computes.

use gcn_isa::{Encoding, Instruction, TargetSet};

use super::Setting;
use crate::float::{Format, half_to_single, single_to_half};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Swap,
    /// The first operand is the new value, and the second the comparand.
    CompareSwap,
    Add,
    Sub,
    ReverseSub,
    Increment,
    Decrement,
    Wrap,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    MaskOr,
    /// Each dword is replaced if the new one has its top bit set, which is then cleared.
    ConditionalExchange,
    FloatCompareSwap,
    FloatMin,
    FloatMax,
    FloatAdd,
    PackedAddF16,
    PackedAddBf16,
}

/// An atomic operation on a dword or on two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Atomic {
    pub(crate) function: Function,
    pub(crate) wide: bool,
    /// Whether the wave ends without waiting for it.
    pub(super) is_last: bool,
    flushes_sources: bool,
    flushes_results: bool,
}

impl Atomic {
    pub(super) const fn integer(function: Function) -> Atomic {
        Atomic {
            function,
            wide: false,
            is_last: false,
            flushes_sources: false,
            flushes_results: false,
        }
    }

    /// The mnemonic names the operation, and then its type.
    pub(super) fn of(
        instruction: &Instruction,
        Setting { mode, is_last, .. }: Setting,
    ) -> Option<Atomic> {
        use Function::*;
        let name = instruction.opcode().name();
        let name =
            name.rsplit_once("atomic_").map_or(name.strip_prefix("ds_"), |(_, n)| Some(n))?;
        let (stem, ty) = (name.split('_').next()?, name.rsplit('_').next()?);
        let float = matches!(ty, "f32" | "f64");
        let function = match stem {
            "swap" | "wrxchg" | "wrxchg2" | "wrxchg2st64" | "write" => Swap,
            "cmpst" if float => FloatCompareSwap,
            "cmpswap" | "cmpst" => CompareSwap,
            "fcmpswap" => FloatCompareSwap,
            "add" if float => FloatAdd,
            "add" => Add,
            "sub" => Sub,
            "rsub" => ReverseSub,
            "inc" => Increment,
            "dec" => Decrement,
            "wrap" => Wrap,
            "min" if float => FloatMin,
            "max" if float => FloatMax,
            "fmin" => FloatMin,
            "fmax" => FloatMax,
            "min" if ty.starts_with('i') => SignedMin,
            "max" if ty.starts_with('i') => SignedMax,
            "smin" => SignedMin,
            "smax" => SignedMax,
            "min" | "umin" => UnsignedMin,
            "max" | "umax" => UnsignedMax,
            "and" => And,
            "or" => Or,
            "xor" => Xor,
            "mskor" => MaskOr,
            "condxchg32" => ConditionalExchange,
            "pk" if ty == "f16" => PackedAddF16,
            "pk" => PackedAddBf16,
            _ => return None,
        };
        let wide = ty == "x2" || ty.ends_with("64");
        // LDS follows MODE. The cache's adder ignores it, and before gfx942 flushes floats.
        let follows = |format| (mode.flushes_sources(format), mode.flushes_results(format));
        let (flushes_sources, flushes_results) = match (instruction.encoding(), function) {
            (_, FloatAdd) if wide => (false, false),
            (Encoding::Ds, _) if wide || function == PackedAddF16 => follows(Format::DOUBLE),
            (Encoding::Ds, _) => follows(Format::SINGLE),
            (_, FloatAdd) if !instruction.target().is(TargetSet::GFX942) => (true, true),
            _ => (false, false),
        };
        Some(Atomic { function, wide, is_last, flushes_sources, flushes_results })
    }

    /// Whether the result has nothing of the old value.
    pub(crate) fn replaces(self) -> bool {
        self.function == Function::Swap
    }

    /// What memory holds afterwards. Only the low half counts unless the operation is wide.
    pub(super) fn apply(self, old: u64, first: u64, second: u64) -> u64 {
        use Function::*;
        let signed = |bits: u64| if self.wide { bits as i64 } else { (bits as i32).into() };
        let replace_if = |condition: bool| if condition { first } else { old };
        match self.function {
            Swap => first,
            CompareSwap => replace_if(old == second),
            Add => old.wrapping_add(first),
            Sub => old.wrapping_sub(first),
            ReverseSub => first.wrapping_sub(old),
            Increment if old >= first => 0,
            Increment => old + 1,
            Decrement if old == 0 || old > first => first,
            Decrement => old - 1,
            Wrap if old >= first => old - first,
            Wrap => old.wrapping_add(second),
            SignedMin => replace_if(signed(first) < signed(old)),
            SignedMax => replace_if(signed(first) > signed(old)),
            UnsignedMin => old.min(first),
            UnsignedMax => old.max(first),
            And => old & first,
            Or => old | first,
            Xor => old ^ first,
            MaskOr => old & !first | second,
            ConditionalExchange => {
                const FLAGS: u64 = 1 << 63 | 1 << 31;
                let taken = ((first & FLAGS) >> 31) * u64::from(u32::MAX);
                old & !taken | first & taken & !FLAGS
            }
            FloatCompareSwap => replace_if(self.value(old) == self.value(second)),
            FloatMin | FloatMax => {
                let (new, held) = (self.value(first), self.value(old));
                let order = new.total_cmp(&held);
                let better = if self.function == FloatMin { order.is_lt() } else { order.is_gt() };
                replace_if(!new.is_nan() && (better || held.is_nan()))
            }
            FloatAdd if self.wide => match self.value(old) + self.value(first) {
                sum if sum.is_nan() => 0x7ff8 << 48,
                sum => sum.to_bits(),
            },
            FloatAdd => {
                let sum = quieted(self.value(old) as f32 + self.value(first) as f32).to_bits();
                flushed(sum.into(), Format::SINGLE, self.flushes_results)
            }
            PackedAddF16 | PackedAddBf16 => {
                let half = |shift: u32| self.add_halves(old >> shift, first >> shift) << shift;
                half(0) | half(16)
            }
        }
    }

    fn value(self, bits: u64) -> f64 {
        match self.wide {
            true => f64::from_bits(flushed(bits, Format::DOUBLE, self.flushes_sources)),
            false => {
                f32::from_bits(flushed(bits, Format::SINGLE, self.flushes_sources) as u32).into()
            }
        }
    }

    /// A float has more than twice the digits of either format, so rounding twice does no harm.
    fn add_halves(self, a: u64, b: u64) -> u64 {
        if self.function == Function::PackedAddF16 {
            let value = |bits: u64| {
                half_to_single(flushed(bits & 0xffff, Format::HALF, self.flushes_sources) as u32)
            };
            let sum = single_to_half(quieted(value(a) + value(b)));
            return flushed(sum.into(), Format::HALF, self.flushes_results);
        }
        let value = |bits: u64| f32::from_bits((bits as u32) << 16);
        let sum = u64::from(quieted(value(a) + value(b)).to_bits());
        (sum + 0x7fff + (sum >> 16 & 1)) >> 16
    }
}

/// Hosts differ in which NaN a sum gives.
fn quieted(value: f32) -> f32 {
    if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { value }
}

fn flushed(bits: u64, format: Format, flushes: bool) -> u64 {
    if flushes { format.flush(bits) } else { bits }
}
