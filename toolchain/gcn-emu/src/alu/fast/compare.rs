//! Comparisons. The others are these with the sources swapped, or the result turned over.

use gcn_isa::OperandType;

use super::{Halves, lanewise};
use crate::alu::{Kernel, Level};
use crate::float::flush;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alu) enum Relation {
    Never,
    Less,
    Equal,
    /// This and the following are for floats only.
    LessOrEqual,
    LessOrGreater,
    Ordered,
}

/// What the sources hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::alu) enum Number {
    U32,
    I32,
    U64,
    I64,
    F32,
    /// Floats whose denormals count as zero.
    FlushedF32,
    F64,
}

pub(in crate::alu) fn kernel(level: Level, relation: Relation, number: Number) -> Kernel {
    use Number::*;
    use Relation::*;
    match (relation, number) {
        (Never, _) => lanewise!(level, |_: ()| false),
        (Equal, U32 | I32) => lanewise!(level, |a: u32, b: u32| a == b),
        (Equal, U64 | I64) => {
            lanewise!(level, |a: Halves, b: Halves| (a[0] == b[0]) & (a[1] == b[1]))
        }
        (_, U32) => lanewise!(level, |a: u32, b: u32| a < b),
        (_, I32) => lanewise!(level, |a: i32, b: i32| a < b),
        (_, U64) => lanewise!(level, |a: Halves, b: Halves| is_less(a, b, a[1] < b[1])),
        (_, I64) => {
            lanewise!(level, |a: Halves, b: Halves| is_less(a, b, (a[1] as i32) < b[1] as i32))
        }
        (Less, F32) => lanewise!(level, |a: f32, b: f32| a < b),
        (Equal, F32) => lanewise!(level, |a: f32, b: f32| a == b),
        (LessOrEqual, F32) => lanewise!(level, |a: f32, b: f32| a <= b),
        (LessOrGreater, F32) => lanewise!(level, |a: f32, b: f32| (a < b) | (a > b)),
        (Less, FlushedF32) => lanewise!(level, |a: f32, b: f32| flush(a) < flush(b)),
        (Equal, FlushedF32) => lanewise!(level, |a: f32, b: f32| flush(a) == flush(b)),
        (LessOrEqual, FlushedF32) => lanewise!(level, |a: f32, b: f32| flush(a) <= flush(b)),
        (LessOrGreater, FlushedF32) => {
            lanewise!(level, |a: f32, b: f32| (flush(a) < flush(b)) | (flush(a) > flush(b)))
        }
        (Ordered, F32 | FlushedF32) => lanewise!(level, |a: f32, b: f32| !a.is_nan() & !b.is_nan()),
        (Less, F64) => lanewise!(level, |a: f64, b: f64| a < b),
        (Equal, F64) => lanewise!(level, |a: f64, b: f64| a == b),
        (LessOrEqual, F64) => lanewise!(level, |a: f64, b: f64| a <= b),
        (LessOrGreater, F64) => lanewise!(level, |a: f64, b: f64| (a < b) | (a > b)),
        (Ordered, F64) => lanewise!(level, |a: f64, b: f64| !a.is_nan() & !b.is_nan()),
    }
}

#[inline(always)]
fn is_less(a: Halves, b: Halves, high_is_less: bool) -> bool {
    high_is_less | (a[1] == b[1]) & (a[0] < b[0])
}

/// Whether the first source is in one of the classes that the second lists.
pub(in crate::alu) fn class_kernel(level: Level, ty: OperandType) -> Kernel {
    match ty {
        OperandType::F16 => lanewise!(level, |a: u32, set: u32| in_class::<10>(a << 16, set)),
        OperandType::F32 => lanewise!(level, |a: u32, set: u32| in_class::<23>(a, set)),
        _ => lanewise!(level, |a: u64, set: u32| {
            in_class::<52>((a >> 32) as u32 | u32::from(a as u32 != 0), set)
        }),
    }
}

/// `leading` is the first 32 bits of a float, with its lowest set if any later one is.
#[inline(always)]
fn in_class<const FRACTION_BITS: u32>(leading: u32, set: u32) -> bool {
    let normal: u32 = match FRACTION_BITS {
        10 => 1 << 26,
        23 => 1 << 23,
        _ => 1 << 20,
    };
    let (magnitude, infinity) = (leading & 0x7fff_ffff, 0x8000_0000 - normal);
    let rank = u32::from(magnitude > 0)
        + u32::from(magnitude >= normal)
        + u32::from(magnitude == infinity);
    let class = if magnitude > infinity {
        u32::from(magnitude & (normal / 2) != 0)
    } else if leading >> 31 == 1 {
        5 - rank
    } else {
        6 + rank
    };
    set >> class & 1 == 1
}
