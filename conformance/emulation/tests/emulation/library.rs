//! Every function of OpenCL's maths library, in float and in double.

use conformance_corpus::{Accuracy, Case, GCN, Inputs, N, case, expect, out};
use conformance_tools::Clang;
use gcn_runtime::Target;

use crate::tally::Tally;

/// An expression of `x` and `y`, the error in ULPs that OpenCL 1.2 allows it, and the size of `x`.
/// ROCm 5.2's `tgamma` misses its bound for negative numbers, where it rounds `1 - x`.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &[u64], f64)] = &[
    ("acos(x)", &[4], 1.1),      ("acosh(x)", &[4], 50.0),     ("acospi(x)", &[5], 1.1),
    ("asin(x)", &[4], 1.1),      ("asinh(x)", &[4], 50.0),     ("asinpi(x)", &[5], 1.1),
    ("atan(x)", &[5], 20.0),     ("atanh(x)", &[5], 1.1),      ("atan2pi(x, y)", &[6], 9.0),
    ("cbrt(x)", &[2], 1e9),      ("cos(x)", &[4], 1e7),        ("cosh(x)", &[4], 80.0),
    ("cospi(x)", &[4], 99.0),    ("erf(x)", &[16], 5.0),       ("erfc(x)", &[16], 8.0),
    ("exp10(x)", &[3], 30.0),    ("exp2(x)", &[3], 120.0),     ("expm1(x)", &[3], 9.0),
    ("fdim(x, y)", &[0], 9.0),   ("fmod(x, y)", &[0], 1e9),    ("hypot(x, y)", &[4], 9.0),
    ("log(x)", &[3], 9.0),       ("log10(x)", &[3], 1e5),      ("log1p(x)", &[2], 2.0),
    ("log2(x)", &[3], 1e9),      ("logb(x)", &[0], 1e9),       ("maxmag(x, y)", &[0], 9.0),
    ("nextafter(x, y)", &[0], 9.0), ("pown(x, (int)y)", &[16], 9.0), ("powr(x, y)", &[16], 9.0),
    ("remainder(x, y)", &[0], 1e6), ("rootn(x, 3)", &[16], 1e6), ("rsqrt(x)", &[2], 1e6),
    ("sinh(x)", &[4], 80.0),     ("sinpi(x)", &[4], 99.0),     ("tan(x)", &[5], 1e4),
    ("tanh(x)", &[5], 9.0),      ("tanpi(x)", &[6], 9.0),      ("tgamma(fabs(x))", &[16], 20.0),
    ("fract(x, &y)", &[0], 99.0), ("modf(x, &y)", &[0], 99.0), ("ilogb(x)", &[0], 1e9),
];

#[test]
#[ignore = "takes a minute to compile"]
fn the_maths_library_matches_pocl() {
    let (inputs, mut source, mut cases) = (Inputs::default(), String::new(), Vec::new());
    for &(function, ulps, size) in FUNCTIONS {
        for real in ["float", "double"] {
            let name = format!("{real}_{}", function.split('(').next().unwrap());
            source += &format!(
                "kernel void {name}(global {real} *a, global {real} *b, global {real} *out) {{
    {real} x = a[get_global_id(0)], y = b[get_global_id(0)];
    out[get_global_id(0)] = {function};\n}}\n"
            );
            let (numbers, bytes, accuracy): (fn(_, _, _) -> _, _, _) = match real {
                "float" => (Inputs::floats, 4, Accuracy::F32(ulps)),
                _ => (Inputs::doubles, 8, Accuracy::F64(ulps)),
            };
            let [a, b] = [size, 9.0].map(|size| numbers(&inputs, N, -size..size));
            cases.push(Case { accuracy, ..case(&name, [a, b, out(bytes * N)]) });
        }
    }
    let (mut tally, expectations) = (Tally::default(), expect(&source, cases));
    for target in GCN.into_iter().chain([Target::Gfx942]) {
        tally.compile("the maths library", &source, Clang::new(target), &expectations);
    }
    tally.conclude("the maths library", 2 * FUNCTIONS.len() * 5 * 2);
}
