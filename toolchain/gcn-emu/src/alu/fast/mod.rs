//! The common vector operations, on the host's vector unit.
//!
//! An operation is a function of one lane. The types of its parameters say how the sources are
//! read, and the type of its result what is written.

pub(super) mod compare;
pub(super) mod element;
pub(super) mod float;
pub(super) mod integer;
pub(super) mod uniform;

use super::Op;
use super::port::{Offset, Port};
use crate::host::{Host, per_host, unlikely};
use crate::wave::{LANES, Lanes, Vreg, Wave};

/// The kernel that applies a function of one to three sources to every lane.
macro_rules! lanewise {
    ($level:expr, |$a:tt: $A:ty| $body:expr) => {
        lanewise!($level, |$a: $A, _: (), _: ()| $body)
    };
    ($level:expr, |$a:tt: $A:ty, $b:tt: $B:ty| $body:expr) => {
        lanewise!($level, |$a: $A, $b: $B, _: ()| $body)
    };
    ($level:expr, |$a:tt: $A:ty, $b:tt: $B:ty, $c:tt: $C:ty| $body:expr) => {
        $crate::host::kernel!($level, |host, op: $crate::alu::Op, wave| {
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
    /// How many dwords are spread over the lanes if the source is uniform.
    const DWORDS: usize;

    /// `uniform` is what [`Self::prepare`] gave.
    fn from_dwords(low: u32, high: u32, uniform: u32) -> Self;

    /// The first register that holds the source, and a value for all lanes.
    #[inline(always)]
    fn prepare(_: impl Host, port: &Port, _: &mut Wave) -> (Offset, u32) {
        (port.lanes, 0)
    }
}

/// A 64-bit value as its low and its high dword, which is how registers hold it.
type Halves = [u32; 2];

macro_rules! inputs {
    ($($ty:ty, $dwords:literal, |$low:pat_param, $high:pat_param| $value:expr;)*) => {
        $(impl Input for $ty {
            const DWORDS: usize = $dwords;

            #[inline(always)]
            fn from_dwords($low: u32, $high: u32, _: u32) -> $ty {
                $value
            }
        })*
    };
}

inputs! {
    (), 0, |_, _| {};
    u16, 1, |low, _| low as u16;
    i16, 1, |low, _| low as i16;
    u32, 1, |low, _| low;
    i32, 1, |low, _| low as i32;
    f32, 1, |low, _| f32::from_bits(low);
    u64, 2, |low, high| low as u64 | (high as u64) << 32;
    i64, 2, |low, high| low as i64 | (high as i64) << 32;
    f64, 2, |low, high| f64::from_bits(low as u64 | (high as u64) << 32);
    Halves, 2, |low, high| [low, high];
}

/// A source that is known to be the same in all lanes.
struct Uniform(u32);

impl Input for Uniform {
    const DWORDS: usize = 0;

    #[inline(always)]
    fn from_dwords(_: u32, _: u32, uniform: u32) -> Uniform {
        Uniform(uniform)
    }

    #[inline(always)]
    fn prepare(_: impl Host, port: &Port, wave: &mut Wave) -> (Offset, u32) {
        (port.lanes, port.scalar::<4>(wave) as u32)
    }
}

/// The lane's bit of a mask in scalar registers.
impl Input for bool {
    const DWORDS: usize = 0;

    #[inline(always)]
    fn from_dwords(low: u32, _: u32, _: u32) -> bool {
        (low as i32) < 0
    }

    #[inline(always)]
    fn prepare(host: impl Host, port: &Port, wave: &mut Wave) -> (Offset, u32) {
        wave[Vreg::temporary(0)] = host.expand(port.scalar::<8>(wave));
        (Offset::of(Vreg::temporary(0)), 0)
    }
}

/// What the sign of the flag that comes with each lane's result means.
enum Flag {
    Nothing,
    /// It is the lane's bit of the scalar destination.
    Mask,
    /// It is the opposite of that bit.
    Complement,
    /// As `Mask`, but turned over if the third source, a constant, is all ones.
    Comparison,
    /// The result is not to be trusted, and the operation's exact form must run instead.
    Declined,
    /// There is no flag, but a float that is NaN declines.
    Nan,
    /// As `Declined`. Otherwise the scalar destination is cleared.
    Scaled,
}

/// A way to write a result.
trait Output {
    const DWORDS: usize;
    const FLAG: Flag;

    /// The low dword, the high dword and the flag.
    fn dwords(self) -> [u32; 3];
}

/// A result, and whether it is right.
struct Provided<T>(T, bool);

/// A source of a division, and whether it is right to leave it unscaled.
struct Unscaled<T>(T, bool);

/// A sum, and whether it has no carry. Hosts are quicker to find that than the opposite.
struct Fits(u32, bool);

/// A sum, and a dword whose sign is its carry.
struct Carrying<T>(T, u32);

macro_rules! outputs {
    ($($ty:ty, $dwords:literal, $flag:ident, |$value:pat_param| $parts:expr;)*) => {
        $(impl Output for $ty {
            const DWORDS: usize = $dwords;
            const FLAG: Flag = Flag::$flag;

            #[inline(always)]
            fn dwords(self) -> [u32; 3] {
                let $value = self;
                $parts
            }
        })*
    };
}

#[inline(always)]
fn split(bits: u64, flag: bool) -> [u32; 3] {
    [bits as u32, (bits >> 32) as u32, if flag { u32::MAX } else { 0 }]
}

// Which NaN a host gives depends on its make, and on the order that the compiler chose.
outputs! {
    bool, 0, Comparison, |holds| split(0, holds);
    u16, 1, Nothing, |value| [value as u32, 0, 0];
    i16, 1, Nothing, |value| [value as u16 as u32, 0, 0];
    u32, 1, Nothing, |value| [value, 0, 0];
    i32, 1, Nothing, |value| [value as u32, 0, 0];
    u64, 2, Nothing, |value| split(value, false);
    i64, 2, Nothing, |value| split(value as u64, false);
    Halves, 2, Nothing, |[low, high]| [low, high, 0];
    Fits, 1, Complement, |Fits(sum, fits)| split(sum as u64, fits);
    Carrying<Halves>, 2, Mask, |Carrying([low, high], carry)| [low, high, carry];
    Carrying<u32>, 1, Mask, |Carrying(sum, carry)| [sum, 0, carry];
    (u64, bool), 2, Mask, |(sum, carry)| split(sum, carry);
    f32, 1, Nan, |value| [value.to_bits(), 0, 0];
    f64, 2, Declined, |value| split(value.to_bits(), value.is_nan());
    Provided<u32>, 1, Declined, |Provided(bits, right)| split(bits as u64, !right);
    Provided<f32>, 1, Declined, |Provided(value, right)| split(value.to_bits() as u64, !right);
    Provided<f64>, 2, Declined, |Provided(value, right)| split(value.to_bits(), !right);
    Unscaled<u32>, 1, Scaled, |Unscaled(bits, right)| split(bits as u64, !right);
    Unscaled<u64>, 2, Scaled, |Unscaled(bits, right)| split(bits, !right);
}

/// Every lane is computed before any is written, since the destination may be a source.
#[inline(always)]
fn apply<H: Host, A: Input, B: Input, C: Input, R: Output>(
    host: H,
    op: &Op,
    wave: &mut Wave,
    function: impl Fn(A, B, C) -> R,
) {
    let [(a, a_uniform), (b, b_uniform), (c, c_uniform)] = prepare::<A, B, C>(host, op, wave);
    let ([a, a_high], [b, b_high], [c, c_high]) = (pair(wave, a), pair(wave, b), pair(wave, c));
    let (mut low, mut high, mut flags) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
    let mut lane = 0;
    while lane < LANES {
        let dwords = function(
            A::from_dwords(a[lane], a_high[lane], a_uniform),
            B::from_dwords(b[lane], b_high[lane], b_uniform),
            C::from_dwords(c[lane], c_high[lane], c_uniform),
        )
        .dwords();
        low.0[lane] = dwords[0];
        if R::DWORDS == 2 {
            high.0[lane] = dwords[1];
        }
        if !matches!(R::FLAG, Flag::Nothing | Flag::Nan) {
            flags.0[lane] = dwords[2];
        }
        lane += 1;
    }
    write::<R, H>(host, op, wave, [&low, &high, &flags]);
}

/// Each source's first register, and its value if it is [`Uniform`].
#[cfg_attr(optimised, inline(always))]
fn prepare<A: Input, B: Input, C: Input>(
    host: impl Host,
    op: &Op,
    wave: &mut Wave,
) -> [(Offset, u32); 3] {
    let ports = &op.ports;
    if ports.uniform & const { lanewise_bit::<A>(0) | lanewise_bit::<B>(1) | lanewise_bit::<C>(2) }
        != 0
    {
        ports.spread(0, A::DWORDS, wave);
        ports.spread(1, B::DWORDS, wave);
        ports.spread(2, C::DWORDS, wave);
    }
    let [a, b, c] = &ports.sources;
    [A::prepare(host, a, wave), B::prepare(host, b, wave), C::prepare(host, c, wave)]
}

/// Writes the enabled lanes of a result, unless its flags decline it.
#[cfg_attr(optimised, inline(always))]
fn write<R: Output, H: Host>(host: H, op: &Op, wave: &mut Wave, [low, high, flags]: [&Lanes; 3]) {
    let ports = &op.ports;
    let enabled = wave.pair(ports.enabled);
    let mask = match R::FLAG {
        Flag::Nan if host.any_nan(low, enabled) => return op.run_rare(wave),
        Flag::Declined | Flag::Scaled if host.any(flags, enabled) => return op.run_rare(wave),
        Flag::Nothing | Flag::Nan | Flag::Declined | Flag::Scaled => 0,
        Flag::Mask => host.mask(flags),
        Flag::Complement => !host.mask(flags),
        Flag::Comparison => host.mask(flags) ^ ports.sources[2].constant,
    };
    if R::DWORDS > 0 {
        if enabled == u64::MAX {
            host.copy(&mut wave[ports.vdst], low);
            if R::DWORDS > 1 {
                host.copy(&mut wave[ports.vdst.plus(1)], high);
            }
        } else if !H::EXPANDS || enabled == wave.expanded.mask {
            unlikely();
            let (vectors, expanded) = (&mut wave.vectors, &wave.expanded);
            host.blend(&mut vectors[ports.vdst.index()], low, enabled, expanded);
            if R::DWORDS > 1 {
                host.blend(&mut vectors[ports.vdst.plus(1).index()], high, enabled, expanded);
            }
        } else {
            return run_with_new_mask(op, wave);
        }
    }
    if !matches!(R::FLAG, Flag::Nothing | Flag::Nan | Flag::Declined) {
        wave.set_pair(ports.sdst, mask & enabled);
    }
}

#[cfg_attr(optimised, inline(always))]
fn pair(wave: &Wave, low: Offset) -> [&[u32; LANES]; 2] {
    [&wave[low].0, &wave[low.plus(1)].0]
}

const fn lanewise_bit<T: Input>(index: u8) -> u8 {
    ((T::DWORDS > 0) as u8) << index
}

/// Kernels jump here instead of calling, so that they need no stack frame.
#[cold]
#[inline(never)]
fn run_with_new_mask(op: &Op, wave: &mut Wave) {
    expand(wave.pair(op.ports.enabled), wave);
    op.run(wave);
}

per_host! {
    fn expand<host>(mask: u64, wave: &mut Wave) {
        (wave.expanded.mask, wave.expanded.lanes) = (mask, host.expand(mask));
    }
}
