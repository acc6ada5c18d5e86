//! Random floats against the host's own arithmetic.

use std::collections::BTreeSet;

use gcn_isa::Target;

use crate::machine::{Code, LANES, MODE, State, VGPRS};
use crate::shared::Random;

/// Runs `code` on `v[4:5]`, `v[6:7]` and `v[8:9]`, and hands each lane's `v[0:1]` to `judge`.
fn sweep(
    code: &str,
    mode: u32,
    rounds: usize,
    mut sources: impl FnMut() -> [u64; 3],
    judge: impl Fn([u64; 3], u64),
) {
    let code = Code::new(Target::Gfx900, code).unwrap_or_else(|error| panic!("{error}"));
    let (mut state, mut executed) = (State::new(0), BTreeSet::new());
    state.0[MODE.start] = mode;
    for _ in 0..rounds {
        let inputs: [_; LANES] = std::array::from_fn(|_| sources());
        for (lane, input) in inputs.iter().enumerate() {
            for dword in 0..6 {
                state.register(VGPRS, 4 + dword)[lane] =
                    (input[dword / 2] >> (dword % 2 * 32)) as u32;
            }
        }
        let mut after = code.run(&state, &mut executed).unwrap();
        for (lane, input) in inputs.into_iter().enumerate() {
            let [low, high] = [0, 1].map(|dword| u64::from(after.register(VGPRS, dword)[lane]));
            judge(input, low | high << 32);
        }
    }
}

/// A float with `exponent_bits` and `fraction_bits`. Many are very large, very small or special.
fn edgy(random: &mut Random, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let (any, top) = (random.next(), (1 << exponent_bits) - 1);
    let exponent = [0, any % 60, top / 2 + any % 4, any % top, any % top, top - any % 5]
        [random.next() as usize % 6];
    let fraction = random.next() >> (64 - fraction_bits);
    let fraction = [
        fraction,
        fraction,
        fraction,
        0,
        fraction >> (any % u64::from(fraction_bits)),
        (1 << fraction_bits) - 1,
    ];
    (any >> 63 << exponent_bits | exponent) << fraction_bits | fraction[random.next() as usize % 6]
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[test]
fn the_division_of_floats_is_correctly_rounded() {
    let code = "v_div_scale_f32 v1, s[0:1], v6, v6, v4; v_div_scale_f32 v2, vcc, v4, v6, v4; v_rcp_f32 v3, v1
        v_fma_f32 v10, -v1, v3, 1.0; v_fma_f32 v3, v10, v3, v3; v_mul_f32 v10, v2, v3; v_fma_f32 v11, -v1, v10, v2
        v_fma_f32 v10, v11, v3, v10; v_fma_f32 v1, -v1, v10, v2; v_div_fmas_f32 v1, v1, v3, v10
        v_div_fixup_f32 v0, v1, v6, v4";
    let mut random = Random(4);
    sweep(
        code,
        0x3f0,
        300,
        || [0; 3].map(|_| edgy(&mut random, 8, 23)),
        |[a, b, _], found| {
            let (expected, found) = (single(a) / single(b), single(found));
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "{a:#x} / {b:#x} is {found:e}, not {expected:e}"
            );
        },
    );
}

#[test]
fn the_division_of_doubles_is_correctly_rounded() {
    let code = "v_div_scale_f64 v[0:1], s[0:1], v[6:7], v[6:7], v[4:5]; v_rcp_f64 v[2:3], v[0:1]
        v_fma_f64 v[8:9], -v[0:1], v[2:3], 1.0; v_fma_f64 v[2:3], v[2:3], v[8:9], v[2:3]
        v_fma_f64 v[8:9], -v[0:1], v[2:3], 1.0; v_fma_f64 v[2:3], v[2:3], v[8:9], v[2:3]
        v_div_scale_f64 v[8:9], vcc, v[4:5], v[6:7], v[4:5]; v_mul_f64 v[10:11], v[8:9], v[2:3]
        v_fma_f64 v[0:1], -v[0:1], v[10:11], v[8:9]; v_div_fmas_f64 v[0:1], v[0:1], v[2:3], v[10:11]
        v_div_fixup_f64 v[0:1], v[0:1], v[6:7], v[4:5]";
    let mut random = Random(5);
    sweep(
        code,
        0x3f0,
        300,
        || [0; 3].map(|_| edgy(&mut random, 11, 52)),
        |[a, b, _], found| {
            let (expected, found) = (f64::from_bits(a) / f64::from_bits(b), f64::from_bits(found));
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "{a:#x} / {b:#x} is {found:e}, not {expected:e}"
            );
        },
    );
}

/// A product of floats is exact in a double, so comparing with it shows which way it was rounded.
#[test]
fn directed_rounding_gives_the_neighbour_on_that_side() {
    for direction in 1..4 {
        let mut random = Random(6);
        sweep(
            "v_mul_f32 v0, v4, v6",
            0x3f0 | direction,
            30,
            || [0; 3].map(|_| edgy(&mut random, 8, 23)),
            |[a, b, _], found| {
                let exact = f64::from(single(a)) * f64::from(single(b));
                let (nearest, up) = (exact as f32, direction == 1 || direction == 3 && exact < 0.0);
                let expected = match f64::from(nearest) {
                    rounded if up && rounded < exact => nearest.next_up(),
                    rounded if !up && rounded > exact => nearest.next_down(),
                    _ => nearest,
                };
                assert!(
                    found as u32 == expected.to_bits() || exact.is_nan(),
                    "{a:#x} * {b:#x} in direction {direction}"
                );
            },
        );
    }
}

#[test]
fn transcendentals_are_within_one_unit_of_the_hosts() {
    use std::f64::consts::TAU;
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function, f64, f64); 7] = [
        ("v_rcp_f32", f64::recip, -1e6, 1e6),
        ("v_sqrt_f32", f64::sqrt, 0.0, 1e6),
        ("v_rsq_f32", |x| x.powf(-0.5), 0.0, 1e6),
        ("v_exp_f32", f64::exp2, -125.0, 127.0),
        ("v_log_f32", f64::log2, 0.0, 4.0),
        ("v_sin_f32", |x| (x * TAU).sin(), -3.0, 3.0),
        ("v_cos_f32", |x| (x * TAU).cos(), -3.0, 3.0),
    ];
    for (name, function, least, most) in functions {
        let mut random = Random(7);
        let source = || {
            [((least + (most - least) * (random.next() as f64 / u64::MAX as f64)) as f32)
                .to_bits()
                .into(); 3]
        };
        sweep(&format!("{name} v0, v4"), 0x3f0, 30, source, |[x, ..], found| {
            let expected = function(single(x).into()) as f32;
            assert!((found as u32).abs_diff(expected.to_bits()) <= 1, "{name} of {}", single(x));
        });
    }
}
