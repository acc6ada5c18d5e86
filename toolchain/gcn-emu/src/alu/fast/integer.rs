//! Integer and bit operations, without `clamp`.

use gcn_isa::{Opcode, op};

use super::{Carrying, Fits, Halves, apply, lanewise};
use crate::alu::{Kernel, Level, Op};
use crate::host::kernel;

macro_rules! operations {
    ($($opcode:ident |$($source:ident: $ty:ty),*| $body:expr;)*) => {
        pub(in crate::alu) fn kernel(level: Level, opcode: Opcode) -> Option<Kernel> {
            Some(match opcode {
                $(op::$opcode => lanewise!(level, |$($source: $ty),*| $body),)*
                op::v_addc_co_u32 => add_with_carry(level),
                _ => return None,
            })
        }
    };
}

operations! {
    v_mov_b32 |a: u32| a;
    v_mov_b64 |a: Halves| a;
    v_cndmask_b32 |a: u32, b: u32, second: bool| if second { b } else { a };
    v_not_b32 |a: u32| !a;
    v_and_b32 |a: u32, b: u32| a & b;
    v_or_b32 |a: u32, b: u32| a | b;
    v_xor_b32 |a: u32, b: u32| a ^ b;
    v_xnor_b32 |a: u32, b: u32| !(a ^ b);
    v_and_or_b32 |a: u32, b: u32, c: u32| a & b | c;
    v_or3_b32 |a: u32, b: u32, c: u32| a | b | c;
    v_bfi_b32 |mask: u32, a: u32, b: u32| mask & a | !mask & b;
    v_bfe_u32 |a: u32, offset: u32, width: u32| a.wrapping_shr(offset) & !u32::MAX.wrapping_shl(width);
    v_bfe_i32 |a: i32, offset: u32, width: u32| sign_extend(a.wrapping_shr(offset), width & 31);
    v_alignbit_b32 |high: u32, low: u32, by: u32| funnel(high, low, by);
    v_alignbyte_b32 |high: u32, low: u32, by: u32| funnel(high, low, by << 3);
    v_perm_b32 |high: u32, low: u32, selectors: u32| permute(high, low, selectors);
    v_bcnt_u32_b32 |a: u32, b: u32| a.count_ones().wrapping_add(b);
    v_bfrev_b32 |a: u32| a.reverse_bits();
    v_ffbh_u32 |a: u32| first_bit_high(a);
    v_ffbl_b32 |a: u32| first_bit_low(a);

    v_lshlrev_b16 |by: u32, a: u32| (a << (by & 15)) as u16;
    v_lshrrev_b16 |by: u32, a: u16| u32::from(a) >> (by & 15);
    v_ashrrev_i16 |by: u32, a: i16| (i32::from(a) >> (by & 15)) as i16;
    v_lshlrev_b32 |by: u32, a: u32| a.wrapping_shl(by);
    v_lshrrev_b32 |by: u32, a: u32| a.wrapping_shr(by);
    v_ashrrev_i32 |by: u32, a: i32| a.wrapping_shr(by);
    v_lshlrev_b64 |by: u32, a: u64| a.wrapping_shl(by);
    v_lshrrev_b64 |by: u32, a: u64| a.wrapping_shr(by);
    v_ashrrev_i64 |by: u32, a: i64| a.wrapping_shr(by);
    v_lshl_or_b32 |a: u32, by: u32, c: u32| a.wrapping_shl(by) | c;
    v_lshl_add_u32 |a: u32, by: u32, c: u32| a.wrapping_shl(by).wrapping_add(c);
    v_lshl_add_u64 |a: u64, by: u32, c: u64| (if by & 7 > 4 { a } else { a << (by & 7) }).wrapping_add(c);
    v_add_lshl_u32 |a: u32, b: u32, by: u32| a.wrapping_add(b).wrapping_shl(by);

    v_add_u16 |a: u16, b: u16| a.wrapping_add(b);
    v_sub_u16 |a: u16, b: u16| a.wrapping_sub(b);
    v_add_u32 |a: u32, b: u32| a.wrapping_add(b);
    v_sub_u32 |a: u32, b: u32| a.wrapping_sub(b);
    v_add3_u32 |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c);
    v_xad_u32 |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c);
    v_add_co_u32 |a: u32, b: u32| add(a, b);
    v_sub_co_u32 |a: u32, b: u32| Fits(a.wrapping_sub(b), a >= b);
    v_subb_co_u32 |a: u32, b: u32, borrow: bool| {
        let difference = a.wrapping_sub(b).wrapping_sub(borrow.into());
        Carrying(difference, !a & b | (!a | b) & difference)
    };

    v_mad_u16 |a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c);
    v_mad_u32_u24 |a: u32, b: u32, c: u32| (a & 0xff_ffff).wrapping_mul(b & 0xff_ffff).wrapping_add(c);
    v_mad_i32_i24 |a: i32, b: i32, c: i32| (a << 8 >> 8).wrapping_mul(b << 8 >> 8).wrapping_add(c);
    v_mul_lo_u32 |a: u32, b: u32| a.wrapping_mul(b);
    v_mul_hi_u32 |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    v_mul_hi_i32 |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as u32;
    v_mad_u64_u32 |a: u32, b: u32, c: Halves|
        add_halves([a.wrapping_mul(b), ((u64::from(a) * u64::from(b)) >> 32) as u32], c);
    v_mad_i64_i32 |a: i32, b: i32, c: i64| {
        // The mask gets bit 64 of the true sum, which is its sign.
        let product = i64::from(a) * i64::from(b);
        let sum = product.wrapping_add(c);
        (sum as u64, product & c | (product ^ c) & sum < 0)
    };
    v_dot2_i32_i16 |a: i32, b: i32, c: i32| dot::<16>(a, b, c);
    v_dot4_i32_i8 |a: i32, b: i32, c: i32| dot::<8>(a, b, c);

    v_min_u16 |a: u16, b: u16| u32::from(a).min(b.into());
    v_min_i16 |a: i16, b: i16| i32::from(a).min(b.into()) & 0xffff;
    v_max_u16 |a: u16, b: u16| u32::from(a).max(b.into());
    v_max_i16 |a: i16, b: i16| i32::from(a).max(b.into()) & 0xffff;
    v_min_u32 |a: u32, b: u32| a.min(b);
    v_min_i32 |a: i32, b: i32| a.min(b);
    v_max_u32 |a: u32, b: u32| a.max(b);
    v_max_i32 |a: i32, b: i32| a.max(b);
}

#[inline(always)]
fn add(a: u32, b: u32) -> Fits {
    Fits(a.wrapping_add(b), a.wrapping_add(b) >= a)
}

#[inline(always)]
fn add_three(a: u32, b: u32, carry: bool) -> Carrying<u32> {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    Carrying(sum, a & b | (a | b) & !sum)
}

#[inline(always)]
pub(super) fn add_halves(a: Halves, b: Halves) -> Carrying<Halves> {
    let Fits(low, fits) = add(a[0], b[0]);
    let Carrying(high, carry) = add_three(a[1], b[1], !fits);
    Carrying([low, high], carry)
}

/// Most of these finish an address, and then no lane has a carry.
fn add_with_carry(level: Level) -> Kernel {
    kernel!(level, |host, op: Op, wave| match op.ports.sources[2].scalar::<8>(wave) {
        0 => apply(
            host,
            op,
            wave,
            #[inline(always)]
            |a, b, ()| add(a, b)
        ),
        _ => apply(host, op, wave, add_three),
    })
}

#[inline(always)]
pub(in crate::alu) fn first_bit_high(a: u32) -> u32 {
    if a == 0 { u32::MAX } else { a.leading_zeros() }
}

#[inline(always)]
pub(in crate::alu) fn first_bit_low(a: u32) -> u32 {
    if a == 0 { u32::MAX } else { a.trailing_zeros() }
}

pub(in crate::alu) fn first_bit_unlike_sign(a: i32) -> u32 {
    first_bit_high((a ^ a >> 31) as u32)
}

#[inline(always)]
fn sign_extend(a: i32, width: u32) -> i32 {
    if width == 0 { 0 } else { a.wrapping_shl(32 - width).wrapping_shr(32 - width) }
}

#[inline(always)]
pub(super) fn funnel(high: u32, low: u32, by: u32) -> u32 {
    low.wrapping_shr(by) | (high << 1).wrapping_shl(!by)
}

/// Selectors 0 to 7 take a byte, 8 to 11 the sign of a word, 12 zero, and the rest ones.
#[inline(always)]
fn permute(high: u32, low: u32, selectors: u32) -> u32 {
    let mut result = 0;
    for place in [0, 8, 16, 24] {
        let selector = selectors >> place & 0xff;
        let index = if selector < 8 { selector } else { 2 * selector + 1 };
        let byte = (if index & 4 == 0 { low } else { high }).wrapping_shr(8 * index) & 0xff;
        let fill = if selector < 12 { byte >= 0x80 } else { selector > 12 };
        result |= (if selector < 8 { byte } else { 0xff * u32::from(fill) }) << place;
    }
    result
}

#[inline(always)]
fn dot<const WIDTH: u32>(a: i32, b: i32, mut sum: i32) -> i32 {
    for part in 0..32 / WIDTH {
        let (a, b) = (a >> (part * WIDTH), b >> (part * WIDTH));
        sum = sum.wrapping_add(sign_extend(a, WIDTH) * sign_extend(b, WIDTH));
    }
    sum
}
