//! Launches for `memory.cl`.

use conformance_tools::Argument;

use super::{N, case};
use crate::Case;
use crate::inputs::{Inputs, out};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    let words = |count: usize| r.bits(4 * count);
    let floats = |count| r.floats(count, -1.0..1.0);
    vec![
        case("gather_scatter", [words(N), r.bits(2 * N), out(4 * N)]),
        case("unaligned_vectors", [r.bits(3 * N + 1), words(N + 2), out(12 * N)]),
        case("wide_vectors", [words(16 * N), out(64 * N)]),
        case("records", [r.bits(16 * N)]),
        case("constant_argument", [words(8), r.bits(N + 8), out(4 * N)]),
        case("private_in_registers", [words(N), Argument::value(7_u32), out(4 * N)]),
        case("private_in_scratch", [words(N), out(4 * N)]),
        case("private_narrow", [words(N), out(4 * N)]),
        case("insertion_sort", [words(8 * N)]),
        case("reduce", [floats(4 * N), Argument::Local(4 * N), out(4 * 4)]).grid([4 * N], [N]),
        case("prefix_sum", [r.bits(8 * N)]),
        case("transpose", [words(32 * 32), out(4 * 32 * 32)]).grid([32, 32], [16, 16]),
        case("bitonic_sort", [words(N)]),
        case("tiled_gemm", [floats(N), floats(N), Argument::value(16_u32), out(4 * N)])
            .grid([16, 16], [8, 8]),
        case("local_widths", [words(4 * N), Argument::Local(129), Argument::Local(16 * 128), out(16 * N)]),
        case("exchange_through_global", [out(4 * N), out(4 * N)]),
        case("global_atomics", [words(N), out(4 * 11)]),
        case("global_atomics_64", [r.bits(8 * N), out(8 * 4)]),
        case("returning_atomics", [words(N), out(16 * N)]),
        case("compare_and_swap_loop", [words(N), Argument::buffer(&[1_u32; 32])]),
        case("local_atomics", [words(N), out(4 * N)]),
        case("byte_histogram", [words(N), out(4 * 128)]),
    ]
}
