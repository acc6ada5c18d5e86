//! Launches for `math.cl`.

use super::{N, case};
use crate::Case;
use crate::inputs::{Inputs, out};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    vec![
        case("float_trigonometry", [r.awkward_floats(N), out(8 * N)]).f32_ulps(&[4]),
        case("float_exponentials", [r.floats(N, -20.0..20.0), out(16 * N)]).f32_ulps(&[3, 3, 3, 5]),
        case("float_power", [r.floats(N, 0.01..30.0), r.floats(N, -9.0..9.0), out(4 * N)]).f32_ulps(&[16]),
        case("float_roots", [r.awkward_floats(N), r.floats(N, -9.0..9.0), out(16 * N)]).f32_ulps(&[3, 2, 2, 6]),
        case("double_sine", [r.awkward_doubles(N), out(8 * N)]).f64_ulps(&[4]),
        case("double_exponential", [r.doubles(N, -720.0..720.0), out(16 * N)]).f64_ulps(&[3, 0]),
        case("double_power", [r.doubles(N, 0.0..99.0), r.doubles(N, -99.0..99.0), out(8 * N)]).f64_ulps(&[16]),
    ]
}
