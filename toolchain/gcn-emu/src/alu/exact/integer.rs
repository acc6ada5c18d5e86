//! The rare integer operations, and those with `clamp`.

use gcn_isa::{Opcode, op::*};

use crate::alu::Op;
use crate::alu::fast::integer::first_bit_unlike_sign;
use crate::alu::operands::Operands;

/// An operation's result before it is cut or clamped to its type.
struct Function {
    unbounded: fn([u64; 3], usize) -> i128,
    least: i128,
    most: i128,
}

pub(in crate::alu) fn compile(opcode: Opcode, clamps: bool, operands: Operands) -> Option<Op> {
    let Function { unbounded, least, most } = function(opcode)?;
    let width = (most - least).count_ones();
    Some(Op::from_fn(move |wave| {
        super::run(&operands, width == 64, wave, &|sources, lane| {
            let value = unbounded(sources, lane);
            let bounded = if clamps { value.clamp(least, most) } else { value };
            ((bounded & (most - least)) as u64, value >> width & 1 == 1)
        });
    }))
}

/// Defines [`function`]. Each source is cut to the type that its row names, and then widened.
macro_rules! operations {
    ($($($opcode:ident)|+ ($($source:ident: $ty:ty),* $(; $lane:ident)?) -> $result:ty => $body:expr;)*) => {
        #[allow(non_upper_case_globals, reason = "mnemonics")]
        fn function(opcode: Opcode) -> Option<Function> {
            match opcode {
                $($($opcode)|+ => Some(Function {
                    unbounded: |[$($source,)* ..], _lane| {
                        $(let $source = i128::from($source as $ty);)*
                        $(let $lane = _lane;)?
                        $body
                    },
                    least: <$result>::MIN.into(),
                    most: <$result>::MAX.into(),
                }),)*
                _ => None,
            }
        }
    };
}

operations! {
    v_add_u16 (a: u16, b: u16) -> u16 => a + b;
    v_sub_u16 (a: u16, b: u16) -> u16 => a - b;
    v_add_i16 (a: i16, b: i16) -> i16 => a + b;
    v_sub_i16 (a: i16, b: i16) -> i16 => a - b;
    v_add_i32 (a: i32, b: i32) -> i32 => a + b;
    v_sub_i32 (a: i32, b: i32) -> i32 => a - b;
    v_add_u32 | v_add_co_u32 (a: u32, b: u32) -> u32 => a + b;
    v_sub_u32 | v_sub_co_u32 (a: u32, b: u32) -> u32 => a - b;
    v_addc_co_u32 (a: u32, b: u32, carry: u64; lane) -> u32 => a + b + (carry >> lane & 1);
    v_subb_co_u32 (a: u32, b: u32, borrow: u64; lane) -> u32 => a - b - (borrow >> lane & 1);

    v_mad_u16 (a: u16, b: u16, c: u16) -> u16 => a * b + c;
    v_mad_i16 (a: i16, b: i16, c: i16) -> i16 => a * b + c;
    v_mad_u32_u16 (a: u16, b: u16, c: u32) -> u32 => a * b + c;
    v_mad_i32_i16 (a: i16, b: i16, c: i32) -> i32 => a * b + c;
    v_mad_u32_u24 (a: u32, b: u32, c: u32) -> u32 => unsigned(a, 24, 0) * unsigned(b, 24, 0) + c;
    v_mad_i32_i24 (a: u32, b: u32, c: i32) -> i32 => signed(a, 24, 0) * signed(b, 24, 0) + c;
    v_mul_hi_u32_u24 (a: u32, b: u32) -> u32 => (unsigned(a, 24, 0) * unsigned(b, 24, 0)) >> 32;
    v_mul_hi_i32_i24 (a: u32, b: u32) -> i32 => (signed(a, 24, 0) * signed(b, 24, 0)) >> 32;
    v_mad_u64_u32 (a: u32, b: u32, c: u64) -> u64 => a * b + c;
    v_mad_i64_i32 (a: i32, b: i32, c: i64) -> i64 => a * b + c;

    v_dot2_u32_u16 (a: u32, b: u32, c: u32) -> u32 => dot(a, b, 16, unsigned) + c;
    v_dot2_i32_i16 (a: u32, b: u32, c: i32) -> i32 => dot(a, b, 16, signed) + c;
    v_dot4_u32_u8 (a: u32, b: u32, c: u32) -> u32 => dot(a, b, 8, unsigned) + c;
    v_dot4_i32_i8 (a: u32, b: u32, c: i32) -> i32 => dot(a, b, 8, signed) + c;
    v_dot8_u32_u4 (a: u32, b: u32, c: u32) -> u32 => dot(a, b, 4, unsigned) + c;
    v_dot8_i32_i4 (a: u32, b: u32, c: i32) -> i32 => dot(a, b, 4, signed) + c;

    v_sad_u8 (a: u32, b: u32, c: u32) -> u32 => differences(a, b, 8, false) + c;
    v_msad_u8 (a: u32, b: u32, c: u32) -> u32 => differences(a, b, 8, true) + c;
    v_sad_hi_u8 (a: u32, b: u32, c: u32) -> u32 => (differences(a, b, 8, false) << 16) + c;
    v_sad_u16 (a: u32, b: u32, c: u32) -> u32 => differences(a, b, 16, false) + c;
    v_sad_u32 (a: u32, b: u32, c: u32) -> u32 => (a - b).abs() + c;
    v_lerp_u8 (a: u32, b: u32, up: u32) -> u32 =>
        pack(4, 8, &|n| (unsigned(a, 8, n) + unsigned(b, 8, n) + (unsigned(up, 8, n) & 1)) >> 1);

    v_cvt_pk_u16_u32 (a: u32, b: u32) -> u32 => pack(2, 16, &|n| [a, b][n as usize].min(0xffff));
    v_cvt_pk_i16_i32 (a: i32, b: i32) -> u32 => pack(2, 16, &|n| [a, b][n as usize].clamp(-0x8000, 0x7fff));
    v_sat_pk_u8_i16 (a: u32) -> u16 => pack(2, 8, &|n| signed(a, 16, n).clamp(0, 0xff));

    v_bfm_b32 (width: u32, offset: u32) -> u32 => ((1 << (width & 31)) - 1) << (offset & 31);
    v_ffbh_i32 (a: i32) -> u32 => first_bit_unlike_sign(a as i32).into();
    v_screen_partition_4se_b32 (a: u8) -> u32 => (SHADER_ENGINES[a as usize / 16] >> (60 - a % 16 * 4) & 0xf).into();
}

/// `v_screen_partition_4se_b32`'s table, a digit per entry.
const SHADER_ENGINES: [u64; 16] = [
    0x137f_5fff_7fff_ffff,
    0xf26e_faff_fbff_ffff,
    0xdf4c_ff5f_ffdf_ffff,
    0x9bf8_fffa_fffe_ffff,
    0xffff_4cdf_6fff_efff,
    0xffff_f89b_f99f_fdff,
    0xffff_7f13_ff9f_ffbf,
    0xffff_6ef2_6ff6_fff7,
    0xbfff_ffff_23bf_afff,
    0xf7ff_ffff_f19d_f5ff,
    0xffef_ffff_ef8c_ffaf,
    0xfffd_ffff_67f4_fff5,
    0x9fff_dfff_ffff_8cef,
    0xf66f_feff_ffff_f467,
    0xff6f_ff7f_ffff_bf23,
    0x9ff9_fffb_ffff_9df1,
];

/// Part number `index` of those with `width` bits.
fn unsigned(bits: i128, width: u32, index: u32) -> i128 {
    (bits as u32 >> (index * width) & u32::MAX >> (32 - width)).into()
}

fn signed(bits: i128, width: u32, index: u32) -> i128 {
    ((bits as i32) << (32 - width - index * width) >> (32 - width)).into()
}

fn pack(count: u32, width: u32, part: &dyn Fn(u32) -> i128) -> i128 {
    (0..count).map(|n| unsigned(part(n), width, 0) << (n * width)).sum()
}

fn dot(a: i128, b: i128, width: u32, part: fn(i128, u32, u32) -> i128) -> i128 {
    (0..32 / width).map(|n| part(a, width, n) * part(b, width, n)).sum()
}

/// The sum of absolute differences, if `masked` only of the parts that are not 0 in `reference`.
fn differences(a: i128, reference: i128, width: u32, masked: bool) -> i128 {
    (0..32 / width)
        .filter(|&n| !masked || unsigned(reference, width, n) != 0)
        .map(|n| (unsigned(a, width, n) - unsigned(reference, width, n)).abs())
        .sum()
}
