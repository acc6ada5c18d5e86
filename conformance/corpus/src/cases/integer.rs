//! Launches for `integer.cl`.

use conformance_tools::Argument;

use super::{N, case};
use crate::Case;
use crate::inputs::{Inputs, out};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    let binary = |kernel, size, row| case(kernel, [r.bits(size * N), r.bits(size * N), out(row * N)]);
    vec![
        binary("divide_u32", 4, 8),
        binary("divide_i32", 4, 8),
        binary("divide_u64", 8, 8),
        binary("remainder_i64", 8, 8),
        binary("divide_narrow", 2, 4),
        binary("divide_by_constants", 8, 16),
        binary("multiply", 4, 16),
        binary("arithmetic_64", 8, 32),
        binary("shift", 8, 32),
        case("count_bits", [r.bits(8 * N), out(16 * N)]),
        binary("bit_fields", 4, 16),
        binary("saturate", 4, 16),
        binary("bytes", 4, 8),
        binary("shorts", 4, 16),
        binary("dot_products", 4, 8),
        binary("vector_select", 16, 16),
        case("uniform_arithmetic", [
            Argument::value(0x1234_5678_u32), Argument::value(-77_777_i32),
            Argument::value(0x1234_5678_9abc_def0_u64), out(32 * 16),
        ]).grid([16 * 3], [3]),
        case("sha256_rounds", [r.bits(16 * N), out(16 * N)]),
        binary("add_256_bits", 32, 32),
        case("mixed_arguments", [
            Argument::value(201_u8), Argument::value([0.5_f32, -3.0, 1.25, 7.0]), out(4 * N),
            Argument::Local(4 * N / 2),
        ]),
        case("small_arguments", [
            Argument::value(-3_i8), Argument::value(60_000_u16), Argument::value(-128_i8),
            Argument::value(-5_i64 << 40), Argument::value([-300_i16, 7]),
            Argument::value([0xe8_u8, 0x03, 0, 0, 0x25, 0, 2, 0x7f]),
            Argument::value([1_u32, 20, 300, 0]), out(8 * N),
        ]),
        case("work_item_ids", [out(16 * 10 * 9 * 12)]).grid([10, 9, 12], [5, 3, 6]),
    ]
}
