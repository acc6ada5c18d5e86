//! The common vector operations, on the host's vector unit.
//!
//! An operation is a function of one lane. The types of its parameters say how the sources are
//! read, and the type of its result what is written.

pub(super) mod compare;
pub(super) mod element;
pub(super) mod float;
pub(super) mod integer;

use super::Op;
use super::operands::Source;
use super::simd::Host;
use crate::wave::{LANES, Lanes, Vreg, Wave};

/// How many temporaries, from the first on, hold sources that are the same in all lanes.
pub(super) const BROADCASTS: u8 = 6;

/// The kernel that applies a function of one to three sources to every lane.
macro_rules! lanewise {
    ($level:expr, |$a:tt: $A:ty| $body:expr) => {
        lanewise!($level, |$a: $A, _: (), _: ()| $body)
    };
    ($level:expr, |$a:tt: $A:ty, $b:tt: $B:ty| $body:expr) => {
        lanewise!($level, |$a: $A, $b: $B, _: ()| $body)
    };
    ($level:expr, |$a:tt: $A:ty, $b:tt: $B:ty, $c:tt: $C:ty| $body:expr) => {
        $crate::alu::simd::kernel!($level, |host, op: $crate::alu::Op, wave| {
            $crate::alu::fast::apply(
                host,
                op,
                wave,
                #[inline(always)]
                |$a: $A, $b: $B, $c: $C| $body,
            )
        })
    };
}
use lanewise;

/// A way to read a source.
trait Input {
    const DWORDS: usize;

    fn from_dwords(low: u32, high: u32) -> Self;

    /// The registers that hold the source, which are `spare` and the next unless it is a vector.
    #[inline(always)]
    fn place(_: impl Host, source: &Source, spare: Vreg, wave: &mut Wave) -> Vreg {
        if Self::DWORDS == 0 {
            return spare;
        }
        if let Source::Vector(register) = source {
            return *register;
        }
        if Self::DWORDS == 1 {
            wave[spare].0 = [source.scalar::<4>(wave) as u32; LANES];
        } else {
            let bits = source.scalar::<8>(wave);
            wave[spare].0 = [bits as u32; LANES];
            wave[spare.plus(1)].0 = [(bits >> 32) as u32; LANES];
        }
        spare
    }
}

macro_rules! inputs {
    ($($ty:ty, $dwords:literal, |$bits:pat_param| $value:expr;)*) => {
        $(impl Input for $ty {
            const DWORDS: usize = $dwords;

            #[inline(always)]
            fn from_dwords(low: u32, high: u32) -> $ty {
                let $bits = if $dwords == 2 { low as u64 | (high as u64) << 32 } else { low as u64 };
                $value
            }
        })*
    };
}

inputs! {
    (), 0, |_| {};
    u16, 1, |bits| bits as u16;
    i16, 1, |bits| bits as i16;
    u32, 1, |bits| bits as u32;
    i32, 1, |bits| bits as i32;
    f32, 1, |bits| f32::from_bits(bits as u32);
    u64, 2, |bits| bits;
    i64, 2, |bits| bits as i64;
    f64, 2, |bits| f64::from_bits(bits);
}

/// The lane's bit of a mask in scalar registers.
impl Input for bool {
    const DWORDS: usize = 1;

    #[inline(always)]
    fn from_dwords(low: u32, _: u32) -> bool {
        low != 0
    }

    #[inline(always)]
    fn place(host: impl Host, source: &Source, spare: Vreg, wave: &mut Wave) -> Vreg {
        let mut flags = Lanes::ZERO;
        host.merge(&mut flags, &Lanes([u32::MAX; LANES]), source.scalar::<8>(wave));
        wave[spare] = flags;
        spare
    }
}

/// What the flag that comes with each lane's result means.
enum Flag {
    Nothing,
    /// It is the lane's bit of the scalar destination.
    Mask,
    /// As `Mask`, but turned over if the third source, a constant, is all ones.
    Comparison,
    /// The result is not to be trusted, and the operation's exact form must run instead.
    Declined,
    /// As `Declined`. Otherwise the scalar destination is cleared.
    Scaled,
}

/// A way to write a result.
trait Output {
    const DWORDS: usize;
    const FLAG: Flag;

    fn bits_and_flag(self) -> (u64, bool);
}

/// A result, and whether it is right.
struct Provided<T>(T, bool);

/// A source of a division, and whether it is right to leave it unscaled.
struct Unscaled<T>(T, bool);

macro_rules! outputs {
    ($($ty:ty, $dwords:literal, $flag:ident, |$value:pat_param| $parts:expr;)*) => {
        $(impl Output for $ty {
            const DWORDS: usize = $dwords;
            const FLAG: Flag = Flag::$flag;

            #[inline(always)]
            fn bits_and_flag(self) -> (u64, bool) {
                let $value = self;
                $parts
            }
        })*
    };
}

// Which NaN a host gives depends on its make, and on the order that the compiler chose.
outputs! {
    bool, 0, Comparison, |holds| (0, holds);
    u16, 1, Nothing, |value| (value as u64, false);
    i16, 1, Nothing, |value| (value as u16 as u64, false);
    u32, 1, Nothing, |value| (value as u64, false);
    i32, 1, Nothing, |value| (value as u32 as u64, false);
    u64, 2, Nothing, |value| (value, false);
    i64, 2, Nothing, |value| (value as u64, false);
    (u32, bool), 1, Mask, |(value, carry)| (value as u64, carry);
    (u64, bool), 2, Mask, |parts| parts;
    f32, 1, Declined, |value| (value.to_bits() as u64, value.is_nan());
    f64, 2, Declined, |value| (value.to_bits(), value.is_nan());
    Provided<u32>, 1, Declined, |Provided(bits, right)| (bits as u64, !right);
    Provided<f32>, 1, Declined, |Provided(value, right)| (value.to_bits() as u64, !right);
    Provided<f64>, 2, Declined, |Provided(value, right)| (value.to_bits(), !right);
    Unscaled<u32>, 1, Scaled, |Unscaled(bits, right)| (bits as u64, !right);
    Unscaled<u64>, 2, Scaled, |Unscaled(bits, right)| (bits, !right);
}

/// Every lane is computed before any is written, since the destination may be a source.
#[inline(always)]
fn apply<A: Input, B: Input, C: Input, R: Output>(
    host: impl Host,
    op: &Op,
    wave: &mut Wave,
    function: impl Fn(A, B, C) -> R,
) {
    let operands = &op.operands;
    let a = A::place(host, &operands.sources[0], Vreg::temporary(0), wave);
    let b = B::place(host, &operands.sources[1], Vreg::temporary(2), wave);
    let c = C::place(host, &operands.sources[2], Vreg::temporary(4), wave);
    let (a, a_high) = (&wave[a].0, &wave[a.plus(1)].0);
    let (b, b_high) = (&wave[b].0, &wave[b.plus(1)].0);
    let (c, c_high) = (&wave[c].0, &wave[c.plus(1)].0);
    let (mut low, mut high, mut flags) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
    let mut lane = 0;
    while lane < LANES {
        let (bits, flag) = function(
            A::from_dwords(a[lane], a_high[lane]),
            B::from_dwords(b[lane], b_high[lane]),
            C::from_dwords(c[lane], c_high[lane]),
        )
        .bits_and_flag();
        low.0[lane] = bits as u32;
        if R::DWORDS == 2 {
            high.0[lane] = (bits >> 32) as u32;
        }
        if !matches!(R::FLAG, Flag::Nothing) {
            flags.0[lane] = if flag { u32::MAX } else { 0 };
        }
        lane += 1;
    }
    let enabled = operands.enabled_lanes(wave);
    match R::FLAG {
        Flag::Declined | Flag::Scaled if host.any(&flags, enabled) => return op.run_rare(wave),
        Flag::Scaled => wave.set_pair(operands.sdst, 0),
        Flag::Declined | Flag::Nothing => {}
        Flag::Mask => wave.set_pair(operands.sdst, host.mask(&flags) & enabled),
        Flag::Comparison => {
            let inverted = operands.sources[2].scalar::<8>(wave);
            wave.set_pair(operands.sdst, (host.mask(&flags) ^ inverted) & enabled);
        }
    }
    if R::DWORDS > 0 {
        host.merge(&mut wave[operands.vdst], &low, enabled);
    }
    if R::DWORDS > 1 {
        host.merge(&mut wave[operands.vdst.plus(1)], &high, enabled);
    }
}
