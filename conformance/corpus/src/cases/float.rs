//! Launches for `float.cl`.

use conformance_tools::Argument;

use super::{N, case};
use crate::Case;
use crate::inputs::{Inputs, out};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    let (floats, doubles) = (|| r.awkward_floats(N), || r.awkward_doubles(N));
    let moderate = |count| r.floats(count, -300.0..300.0);
    let halves = || r.halves(2 * N, -30.0..30.0);
    let int = Argument::value::<i32>;
    vec![
        case("float_arithmetic", [floats(), floats(), out(16 * N)]).f32_ulps(&[0]),
        case("float_divide", [floats(), floats(), out(8 * N)]).f32_ulps(&[0]),
        case("float_round", [floats(), out(16 * N)]).f32_ulps(&[0]),
        case("float_compare", [floats(), floats(), out(4 * N)]),
        case("float_limits", [r.floats(N, -2.0..4.0), r.floats(N, -2.0..4.0), out(16 * N)]),
        case("float_parts", [moderate(N), out(16 * N)]),
        case("float_to_integer", [moderate(N), out(16 * N)]),
        case("integer_to_float", [r.bits(8 * N), out(16 * N)]),
        case("double_arithmetic", [doubles(), doubles(), out(32 * N)]).f64_ulps(&[0]),
        case("double_divide", [doubles(), doubles(), out(16 * N)]).f64_ulps(&[0]),
        case("double_round", [r.doubles(N, -50.0..50.0), out(32 * N)]),
        case("double_convert", [r.doubles(N, -1e9..1e9), r.bits(8 * N), out(32 * N)]),
        case("half_storage", [halves(), r.floats(N, -7e4..7e4), out(4 * N)]),
        case("half_arithmetic", [halves(), halves(), out(8 * N)]),
        case("half_accumulate", [halves(), halves(), out(4 * N)]),
        case("polybench_gemm", [
            moderate(13 * 11), moderate(11 * 27), moderate(13 * 27), Argument::value(1.5_f32),
            Argument::value(-0.25_f32), int(13), int(27), int(11),
        ]).grid([32, 16], [32, 8]),
        case("matrix_vector", [r.doubles(9 * N, -1.0..1.0), r.doubles(9, -1.0..1.0), int(9), out(8 * N)]),
        case("jacobi", [moderate(24 * 24), int(24), out(4 * 24 * 24)]).grid([24, 24], [12, 8]),
        case("gravity", [moderate(4 * N), int(7), out(16 * N)]),
    ]
}
