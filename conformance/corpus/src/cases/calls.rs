//! Launches for `calls.cl`.

use conformance_tools::Argument;

use super::{N, case};
use crate::Case;
use crate::inputs::{Inputs, out};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    vec![
        case("constant_table", [r.bits(4 * N), out(4 * N)]),
        case("constant_text", [r.bits(N), out(2 * N)]),
        case("constant_series", [r.doubles(N, -1.0..1.0), Argument::value(6_u32), out(8 * N)]),
        case("leaf_call", [r.bits(4 * N)]),
        case("nested_calls", [r.bits(4 * N)]),
        case("divergent_calls", [r.bits(4 * N)]),
        case("pointer_to_private", [r.bits(4 * N), out(4 * N)]),
        case("stack_arguments", [r.bits(64 * N)]),
        case("barrier_in_call", [r.bits(4 * N)]),
    ]
}
