//! What each float operation gives, in any mode. One definition serves all three widths.

use gcn_isa::{Opcode, Role, Target, TargetSet, op::*};

use super::division;
use super::lane::Lane;
use crate::alu::Op;
use crate::alu::operands::{Operands, SOURCE_ROLES};
use crate::float::{Format, Rounding, Unrounded, elementary};
use crate::mode::Mode;

pub(in crate::alu) fn compile(
    target: Target,
    opcode: Opcode,
    mode: Mode,
    operands: Operands,
) -> Option<Op> {
    let function = function(opcode)?;
    let ty = |role| opcode.parameters().iter().find(|each| each.role == role).map(|each| each.ty);
    let format = |role| ty(role).and_then(Format::of);
    let input = format(Role::Src0).unwrap_or(Format::SINGLE);
    let floats = SOURCE_ROLES.into_iter().map_while(format).count();
    let output = format(Role::Dst).unwrap_or(input);
    let wide = ty(Role::Dst)?.dwords() == 2;
    let flushes =
        mode.flushes_sources(input) && opcode != v_div_fmas_f32 && opcode != v_div_fmas_f64;
    Some(Op::from_fn(move |wave| {
        let vcc = wave.vcc();
        super::run(&operands, wide, wave, &|mut bits, index| {
            for source in &mut bits[..floats] {
                *source &= input.sign() | (input.sign() - 1);
                *source = if flushes { input.flush(*source) } else { *source };
            }
            function(&Lane {
                target,
                mode,
                input,
                floats,
                output,
                bits,
                vcc: vcc >> index & 1 == 1,
            })
        });
    }))
}

/// Defines [`function`]. A row names the lane, and the values of the sources that are floats.
macro_rules! operations {
    ($($($opcode:ident)|+ ($lane:pat_param $(, $value:ident)*) => $body:expr;)*) => {
        #[allow(non_upper_case_globals, reason = "mnemonics")]
        fn function(opcode: Opcode) -> Option<fn(&Lane) -> (u64, bool)> {
            Some(match opcode {
                v_div_scale_f32 | v_div_scale_f64 => division::scale,
                $($($opcode)|+ => |lane| {
                    let ($lane, [$($value,)* ..]) = (lane, lane.values());
                    ($body, false)
                },)*
                _ => return None,
            })
        }
    };
}

operations! {
    v_add_f16 | v_add_f32 | v_add_f64 (lane, a, b) => lane.sum(a, b);
    v_sub_f16 | v_sub_f32 (lane, a, b) => lane.sum(a, -b);
    v_mul_f16 | v_mul_f32 | v_mul_f64 (lane, a, b) => lane.product(a, b);
    v_fma_f16 | v_fma_f32 | v_fma_f64 (lane, a, b, c) => lane.fused([a, b, c], 0);
    v_mad_f16 | v_mad_f32 (lane, a, b, c) => lane.sum(lane.output.value(lane.product(a, b)), c);
    v_mul_legacy_f32 (lane) => legacy_product(lane);
    v_mad_legacy_f32 (lane, a, b, c) => match legacy_product(lane) {
        _ if a == 0.0 || b == 0.0 => Lane { bits: [lane.bits[2]; 3], ..*lane }.sum(0.0, c),
        product => lane.sum(lane.output.value(product), c),
    };
    v_mullit_f32 (lane, _a, b, c) =>
        if b > f32::MIN.into() && c > 0.0 { legacy_product(lane) } else { f32::MIN.to_bits().into() };
    v_ldexp_f16 (lane, a) => lane.scaled(a, (lane.bits[1] as i16).into());
    v_ldexp_f32 | v_ldexp_f64 (lane, a) => lane.scaled(a, lane.bits[1] as i32);

    v_min_f16 | v_min_f32 | v_min_f64 (lane) => lane.extreme(lane.bits[0], lane.bits[1], false);
    v_max_f16 | v_max_f32 | v_max_f64 (lane) => lane.extreme(lane.bits[0], lane.bits[1], true);
    v_med3_f16 | v_med3_f32 (lane) => median(lane);
    v_min_legacy_f32 (lane, a, b) => lane.bits[if a < b { 0 } else { 1 }];
    v_max_legacy_f32 (lane, a, b) => lane.bits[if a >= b { 0 } else { 1 }];

    v_trunc_f16 | v_trunc_f32 | v_trunc_f64 (lane, a) => lane.result(a.trunc());
    v_floor_f16 | v_floor_f32 | v_floor_f64 (lane, a) => lane.result(a.floor());
    v_ceil_f16 | v_ceil_f32 | v_ceil_f64 (lane, a) => lane.result(a.ceil());
    v_rndne_f16 | v_rndne_f32 | v_rndne_f64 (lane, a) => lane.result(a.round_ties_even());
    v_fract_f16 | v_fract_f32 | v_fract_f64 (lane, a) => {
        let fraction = lane.sum(a, -a.floor());
        fraction - u64::from(lane.output.value(fraction) == 1.0)
    };
    v_frexp_mant_f16 | v_frexp_mant_f32 | v_frexp_mant_f64 (lane, a) => match exponent(a) {
        None if a.is_infinite() && lane.target.is(TargetSet::GFX6) => lane.nan(),
        exponent => lane.scaled(a, -exponent.unwrap_or(0)),
    };
    v_frexp_exp_i16_f16 (_, a) => (exponent(a).unwrap_or(0) as u16).into();
    v_frexp_exp_i32_f32 | v_frexp_exp_i32_f64 (lane, a) =>
        exponent(a).unwrap_or(-i32::from(!a.is_finite() && lane.target.is(TargetSet::GFX6))) as u64;

    v_rcp_f16 | v_rcp_f32 | v_rcp_f64 (lane, a) => lane.result(1.0 / a);
    v_rsq_f16 | v_rsq_f32 | v_rsq_f64 (lane, a) => lane.result(1.0 / a.sqrt());
    v_sqrt_f16 | v_sqrt_f32 | v_sqrt_f64 (lane, a) => lane.result(a.sqrt());
    v_exp_f16 | v_exp_f32 (lane, a) => lane.result(if a == f64::INFINITY { a } else { elementary::exp2(a) });
    v_log_f16 | v_log_f32 (lane, a) => lane.result(log2(a));
    v_sin_f16 | v_sin_f32 (lane, a) => lane.result(elementary::sin(angle(lane, a)));
    v_cos_f16 | v_cos_f32 (lane, a) => lane.result(elementary::cos(angle(lane, a)));
    v_rcp_clamp_f32 | v_rcp_clamp_f64 (lane, a) => replacing_infinity(lane, 1.0 / a, lane.output.largest());
    v_rsq_clamp_f32 | v_rsq_clamp_f64 (lane, a) => replacing_infinity(lane, 1.0 / a.sqrt(), lane.output.largest());
    v_log_clamp_f32 (lane, a) => replacing_infinity(lane, log2(a), lane.output.largest());
    v_rcp_legacy_f32 (lane, a) => replacing_infinity(lane, 1.0 / a, 0);
    v_rsq_legacy_f32 (lane, a) => replacing_infinity(lane, 1.0 / a.sqrt(), 0);

    v_div_fmas_f32 | v_div_fmas_f64 (lane) => division::fmas(lane);
    v_div_fixup_f16 | v_div_fixup_f32 | v_div_fixup_f64 (lane) => division::fixup(lane);
    v_trig_preop_f64 (lane) => division::trig_preop(lane);

    v_cubeid_f32 (lane) => lane.result(cube(lane).face);
    v_cubesc_f32 (lane) => lane.result(cube(lane).s);
    v_cubetc_f32 (lane) => lane.result(cube(lane).t);
    v_cubema_f32 (lane) => lane.result(2.0 * cube(lane).major);

    v_cvt_f16_f32 | v_cvt_f32_f16 | v_cvt_f32_f64 | v_cvt_f64_f32 (lane, a) => lane.result(a);
    v_cvt_f16_i16 (lane) => lane.result((lane.bits[0] as i16).into());
    v_cvt_f16_u16 (lane) => lane.result((lane.bits[0] as u16).into());
    v_cvt_f32_i32 | v_cvt_f64_i32 (lane) => lane.result((lane.bits[0] as i32).into());
    v_cvt_f32_u32 | v_cvt_f64_u32 (lane) => lane.result((lane.bits[0] as u32).into());
    v_cvt_off_f32_i4 (lane) => lane.result(f64::from((lane.bits[0] as i8) << 4) / 256.0);
    v_cvt_i16_f16 (_, a) => (a as i16 as u16).into();
    v_cvt_u16_f16 (_, a) => (a as u16).into();
    v_cvt_i32_f32 | v_cvt_i32_f64 (_, a) => a as i32 as u64;
    v_cvt_u32_f32 | v_cvt_u32_f64 (_, a) => (a as u32).into();
    v_cvt_flr_i32_f32 (_, a) => a.floor() as i32 as u64;
    v_cvt_rpi_i32_f32 (_, a) => (a + 0.5).floor() as i32 as u64;
    v_cvt_norm_i16_f16 (lane, a) => signed_norm(a, lane.rounding());
    v_cvt_norm_u16_f16 (lane, a) => unsigned_norm(a, lane.rounding());
    v_cvt_pknorm_i16_f16 | v_cvt_pknorm_i16_f32 (_, a, b) =>
        signed_norm(a, Rounding::Nearest) | signed_norm(b, Rounding::Nearest) << 16;
    v_cvt_pknorm_u16_f16 | v_cvt_pknorm_u16_f32 (_, a, b) =>
        unsigned_norm(a, Rounding::Nearest) | unsigned_norm(b, Rounding::Nearest) << 16;
    v_cvt_pkrtz_f16_f32 (lane) => truncated_half(lane, 0) | truncated_half(lane, 1) << 16;
    v_pack_b32_f16 (lane) => lane.flushed(lane.bits[0]) | lane.flushed(lane.bits[1]) << 16;
    v_cvt_pk_u8_f32 (lane, a) => {
        let shift = 8 * (lane.bits[1] & 3);
        lane.bits[2] & !(0xff << shift) | u64::from(whole(a, lane.rounding()) as u8) << shift
    };

    v_cvt_f32_fp8 (lane) => widened_bytes(lane, Format::FP8) & 0xffff_ffff;
    v_cvt_f32_bf8 (lane) => widened_bytes(lane, Format::BF8) & 0xffff_ffff;
    v_cvt_pk_f32_fp8 (lane) => widened_bytes(lane, Format::FP8);
    v_cvt_pk_f32_bf8 (lane) => widened_bytes(lane, Format::BF8);
    v_cvt_pk_fp8_f32 (lane) => nearest_bytes(lane, Format::FP8);
    v_cvt_pk_bf8_f32 (lane) => nearest_bytes(lane, Format::BF8);
    v_cvt_sr_fp8_f32 (lane) => stochastic_byte(lane, Format::FP8);
    v_cvt_sr_bf8_f32 (lane) => stochastic_byte(lane, Format::BF8);
}

/// Zero times anything is +0.
fn legacy_product(lane: &Lane) -> u64 {
    let [a, b, _] = lane.values();
    if a == 0.0 || b == 0.0 { 0 } else { lane.product(a, b) }
}

fn median(lane: &Lane) -> u64 {
    let [a, b, c] = lane.bits;
    let least = lane.extreme(a, b, false);
    if lane.values().iter().any(|value| value.is_nan()) {
        return lane.extreme(least, c, false);
    }
    lane.extreme(least, lane.extreme(lane.extreme(a, b, true), c, false), true)
}

/// The power of two that leaves a magnitude from 0.5 to below 1, if there is one.
fn exponent(value: f64) -> Option<i32> {
    (value.is_finite() && value != 0.0).then(|| Unrounded::from(value).leading_exponent() + 1)
}

fn log2(value: f64) -> f64 {
    match value {
        0.0 => f64::NEG_INFINITY,
        f64::INFINITY => value,
        _ if value > 0.0 => elementary::log2(value),
        _ => f64::NAN,
    }
}

/// Before gfx9, an angle of more than 256 turns counts as 0.
fn angle(lane: &Lane, turns: f64) -> f64 {
    let too_large = turns.is_finite() && turns.abs() > 256.0 && !lane.target.is(TargetSet::GFX9);
    if too_large { 0.0 } else { turns }
}

fn replacing_infinity(lane: &Lane, value: f64, magnitude: u64) -> u64 {
    if value.is_infinite() {
        lane.output.with_sign(magnitude, value < 0.0)
    } else {
        lane.result(value)
    }
}

/// Where a direction meets a cube map.
struct Cube {
    face: f64,
    s: f64,
    t: f64,
    major: f64,
}

fn cube(lane: &Lane) -> Cube {
    let [x, y, z] = lane.values();
    let (face, s, t, major) = match () {
        _ if z.abs() >= x.abs() && z.abs() >= y.abs() => {
            if z < 0.0 {
                (5.0, -x, -y, z)
            } else {
                (4.0, x, -y, z)
            }
        }
        _ if y.abs() >= x.abs() => {
            if y < 0.0 {
                (3.0, x, -z, y)
            } else {
                (2.0, x, z, y)
            }
        }
        _ if x < 0.0 => (1.0, z, -y, x),
        _ => (0.0, -z, -y, x),
    };
    Cube { face, s, t, major }
}

fn whole(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Nearest => value.round_ties_even(),
        Rounding::Up => value.ceil(),
        Rounding::Down => value.floor(),
        Rounding::Zero => value.trunc(),
    }
}

fn signed_norm(value: f64, rounding: Rounding) -> u64 {
    (whole(value.clamp(-1.0, 1.0) * 32767.0, rounding) as i16 as u16).into()
}

fn unsigned_norm(value: f64, rounding: Rounding) -> u64 {
    (whole(value * 65535.0, rounding) as u16).into()
}

fn truncated_half(lane: &Lane, source: usize) -> u64 {
    match lane.value(source) {
        value if value.is_nan() => lane.input.convert_nan(lane.bits[source], Format::HALF),
        value => Lane { output: Format::HALF, ..*lane }
            .flushed(Format::HALF.round(value, Rounding::Zero)),
    }
}

fn widened_bytes(lane: &Lane, format: Format) -> u64 {
    let float = |byte: u64| u64::from(format.byte_value(byte as u32).to_bits());
    float(lane.bits[0]) | float(lane.bits[0] >> 8) << 32
}

fn nearest_bytes(lane: &Lane, format: Format) -> u64 {
    let byte =
        |source| format.round_to_byte(lane.value(source), Rounding::Nearest, lane.mode.saturates());
    byte(0) | byte(1) << 8
}

/// The leading bits of the second source are added to the bits that the conversion then drops.
fn stochastic_byte(lane: &Lane, format: Format) -> u64 {
    let noise = lane.bits[1] as u32 >> (9 + format.fraction_bits);
    let value = match lane.value(0) {
        value if value.is_finite() => Format::SINGLE.value(lane.bits[0] + u64::from(noise)),
        value => value,
    };
    format.round_to_byte(
        if value.is_nan() { lane.value(0) } else { value },
        Rounding::Zero,
        lane.mode.saturates(),
    )
}
