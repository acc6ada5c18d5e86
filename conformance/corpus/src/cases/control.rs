//! Launches for `control.cl`.

use conformance_tools::Argument;

use super::{N, case};
use crate::Case;
use crate::inputs::{Inputs, out};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    let words = |count: usize| r.bits(4 * count);
    vec![
        case("collatz", [out(4 * 100)]).grid([100], [50]),
        case("greatest_divisor", [words(N), words(N), out(4 * N)]),
        case("nested_exits", [words(N), out(4 * N)]),
        case("stack_machine", [words(N), out(4 * N)]),
        case("irreducible_loop", [words(N), out(4 * N)]),
        case("lower_bound", [words(N), Argument::value(200_u32), out(4 * N)]),
        case("julia", [Argument::value([-0.8_f32, 0.156]), Argument::value(30_u32), out(24 * 24)])
            .grid([24, 24], [8, 12]),
        case("grid_stride", [words(900), Argument::value(900_u64), out(4 * 900)]),
        case("uniform_branches", [words(16), Argument::value(14_u32), out(4 * N)]),
        case("sparse_rows", [r.bits(N), r.bits(8 * N), r.floats(256, -1.0..1.0), out(4 * N)]),
    ]
}
