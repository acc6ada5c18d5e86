//! Scalar instructions that compute a value, SCC or EXEC from their sources.

use gcn_isa::{Opcode, op::*};

use crate::alu::fast::integer::{first_bit_high, first_bit_low, first_bit_unlike_sign};
use crate::alu::{Kernel, Op};
use crate::wave::{Sreg, Wave};

/// What an instruction leaves behind.
trait Effect {
    fn apply(self, wave: &mut Wave, sdst: Sreg);
}

/// A result, with SCC set unless it is zero.
struct Tested<T>(T);

/// A new EXEC. The destination gets the old one.
struct SaveExec(u64);

/// A new EXEC, which the destination gets too.
struct WriteExec(u64);

macro_rules! effects {
    ($($ty:ty => |$this:pat_param, $wave:ident, $sdst:pat_param| $body:expr;)*) => {
        $(impl Effect for $ty {
            #[inline(always)]
            fn apply(self, $wave: &mut Wave, $sdst: Sreg) {
                let $this = self;
                $body
            }
        })*
    };
}

effects! {
    bool => |scc, wave, _| wave.set_scc(scc);
    u32 => |value, wave, sdst| wave[sdst] = value;
    i32 => |value, wave, sdst| wave[sdst] = value as u32;
    u64 => |value, wave, sdst| wave.set_pair(sdst, value);
    i64 => |value, wave, sdst| wave.set_pair(sdst, value as u64);
    SaveExec => |SaveExec(exec), wave, sdst| {
        wave.set_pair(sdst, wave.exec());
        Tested(exec).apply(wave, Sreg::EXEC)
    };
    WriteExec => |WriteExec(exec), wave, sdst| {
        wave.set_pair(sdst, exec);
        Tested(exec).apply(wave, Sreg::EXEC)
    };
}

/// A result and SCC.
impl<T: Effect> Effect for (T, bool) {
    #[inline(always)]
    fn apply(self, wave: &mut Wave, sdst: Sreg) {
        self.0.apply(wave, sdst);
        wave.set_scc(self.1);
    }
}

impl<T: Effect + Default + PartialEq> Effect for Tested<T> {
    #[inline(always)]
    fn apply(self, wave: &mut Wave, sdst: Sreg) {
        let scc = self.0 != T::default();
        (self.0, scc).apply(wave, sdst);
    }
}

/// Defines [`kernel`]. A row names its sources with their types, and after `;` whichever of
/// `scc`, `exec` and the destination's `old` value it reads.
macro_rules! instructions {
    ($($($opcode:ident)|+ ($($source:ident: $ty:ty),* $(; $($state:ident)*)?) => $effect:expr;)*) => {
        #[allow(non_upper_case_globals, reason = "mnemonics")]
        pub(super) fn kernel(opcode: Opcode) -> Option<Kernel> {
            match opcode {
                $($($opcode)|+ => Some(Kernel::portable(|op: &Op, wave: &mut Wave| {
                    let [$($source,)* ..] = &op.ports.sources;
                    $(let $source = $source.scalar::<{ size_of::<$ty>() }>(wave) as $ty;)*
                    $($(let $state = $state(op, wave);)*)?
                    $effect.apply(wave, op.ports.sdst);
                })),)*
                _ => None,
            }
        }
    };
}

#[inline(always)]
fn scc(_: &Op, wave: &Wave) -> bool {
    wave.scc()
}

#[inline(always)]
fn exec(_: &Op, wave: &Wave) -> u64 {
    wave.exec()
}

#[inline(always)]
fn old(op: &Op, wave: &Wave) -> u64 {
    wave.pair(op.ports.sdst)
}

instructions! {
    s_mov_b32 | s_movk_i32 (a: u32) => a;
    s_mov_b64 (a: u64) => a;
    s_cmov_b32 | s_cmovk_i32 (a: u32; scc old) => if scc { a } else { old as u32 };
    s_cmov_b64 (a: u64; scc old) => if scc { a } else { old };
    s_cselect_b32 (a: u32, b: u32; scc) => if scc { a } else { b };
    s_cselect_b64 (a: u64, b: u64; scc) => if scc { a } else { b };
    s_sext_i32_i8 (a: u32) => i32::from(a as i8);
    s_sext_i32_i16 (a: u32) => i32::from(a as i16);
    s_pack_ll_b32_b16 (a: u32, b: u32) => a & 0xffff | b << 16;
    s_pack_lh_b32_b16 (a: u32, b: u32) => a & 0xffff | b & 0xffff_0000;
    s_pack_hh_b32_b16 (a: u32, b: u32) => a >> 16 | b & 0xffff_0000;

    s_add_u32 (a: u32, b: u32) => a.overflowing_add(b);
    s_sub_u32 (a: u32, b: u32) => a.overflowing_sub(b);
    s_add_i32 | s_addk_i32 (a: i32, b: i32) => a.overflowing_add(b);
    s_sub_i32 (a: i32, b: i32) => a.overflowing_sub(b);
    s_addc_u32 (a: u32, b: u32; scc) => carry(i64::from(a) + i64::from(b) + i64::from(scc));
    s_subb_u32 (a: u32, b: u32; scc) => carry(i64::from(a) - i64::from(b) - i64::from(scc));
    s_lshl1_add_u32 (a: u32, b: u32) => carry((i64::from(a) << 1) + i64::from(b));
    s_lshl2_add_u32 (a: u32, b: u32) => carry((i64::from(a) << 2) + i64::from(b));
    s_lshl3_add_u32 (a: u32, b: u32) => carry((i64::from(a) << 3) + i64::from(b));
    s_lshl4_add_u32 (a: u32, b: u32) => carry((i64::from(a) << 4) + i64::from(b));
    s_mul_i32 | s_mulk_i32 (a: u32, b: u32) => a.wrapping_mul(b);
    s_mul_hi_u32 (a: u32, b: u32) => ((u64::from(a) * u64::from(b)) >> 32) as u32;
    s_mul_hi_i32 (a: i32, b: i32) => ((i64::from(a) * i64::from(b)) >> 32) as u32;
    s_min_i32 (a: i32, b: i32) => (a.min(b), a < b);
    s_min_u32 (a: u32, b: u32) => (a.min(b), a < b);
    s_max_i32 (a: i32, b: i32) => (a.max(b), a > b);
    s_max_u32 (a: u32, b: u32) => (a.max(b), a > b);
    s_abs_i32 (a: i32) => Tested(a.wrapping_abs());
    s_absdiff_i32 (a: i32, b: i32) => Tested(a.wrapping_sub(b).wrapping_abs());

    s_not_b32 (a: u32) => Tested(!a);
    s_not_b64 (a: u64) => Tested(!a);
    s_and_b32 (a: u32, b: u32) => Tested(a & b);
    s_and_b64 (a: u64, b: u64) => Tested(a & b);
    s_or_b32 (a: u32, b: u32) => Tested(a | b);
    s_or_b64 (a: u64, b: u64) => Tested(a | b);
    s_xor_b32 (a: u32, b: u32) => Tested(a ^ b);
    s_xor_b64 (a: u64, b: u64) => Tested(a ^ b);
    s_andn2_b32 (a: u32, b: u32) => Tested(a & !b);
    s_andn2_b64 (a: u64, b: u64) => Tested(a & !b);
    s_orn2_b32 (a: u32, b: u32) => Tested(a | !b);
    s_orn2_b64 (a: u64, b: u64) => Tested(a | !b);
    s_nand_b32 (a: u32, b: u32) => Tested(!(a & b));
    s_nand_b64 (a: u64, b: u64) => Tested(!(a & b));
    s_nor_b32 (a: u32, b: u32) => Tested(!(a | b));
    s_nor_b64 (a: u64, b: u64) => Tested(!(a | b));
    s_xnor_b32 (a: u32, b: u32) => Tested(!(a ^ b));
    s_xnor_b64 (a: u64, b: u64) => Tested(!(a ^ b));

    s_and_saveexec_b64 (a: u64; exec) => SaveExec(a & exec);
    s_or_saveexec_b64 (a: u64; exec) => SaveExec(a | exec);
    s_xor_saveexec_b64 (a: u64; exec) => SaveExec(a ^ exec);
    s_andn1_saveexec_b64 (a: u64; exec) => SaveExec(!a & exec);
    s_andn2_saveexec_b64 (a: u64; exec) => SaveExec(a & !exec);
    s_orn1_saveexec_b64 (a: u64; exec) => SaveExec(!a | exec);
    s_orn2_saveexec_b64 (a: u64; exec) => SaveExec(a | !exec);
    s_nand_saveexec_b64 (a: u64; exec) => SaveExec(!(a & exec));
    s_nor_saveexec_b64 (a: u64; exec) => SaveExec(!(a | exec));
    s_xnor_saveexec_b64 (a: u64; exec) => SaveExec(!(a ^ exec));
    s_andn1_wrexec_b64 (a: u64; exec) => WriteExec(!a & exec);
    s_andn2_wrexec_b64 (a: u64; exec) => WriteExec(a & !exec);

    s_lshl_b32 (a: u32, b: u32) => Tested(a.wrapping_shl(b));
    s_lshl_b64 (a: u64, b: u32) => Tested(a.wrapping_shl(b));
    s_lshr_b32 (a: u32, b: u32) => Tested(a.wrapping_shr(b));
    s_lshr_b64 (a: u64, b: u32) => Tested(a.wrapping_shr(b));
    s_ashr_i32 (a: i32, b: u32) => Tested(a.wrapping_shr(b));
    s_ashr_i64 (a: i64, b: u32) => Tested(a.wrapping_shr(b));
    s_bfm_b32 (a: u32, b: u32) => (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    s_bfm_b64 (a: u32, b: u32) => (1u64.wrapping_shl(a) - 1).wrapping_shl(b);
    s_bfe_u32 (a: u32, b: u32) => Tested(unsigned_field(a.wrapping_shr(b).into(), b) as u32);
    s_bfe_u64 (a: u64, b: u32) => Tested(unsigned_field(a.wrapping_shr(b), b));
    s_bfe_i32 (a: i32, b: u32) => Tested(signed_field(a.wrapping_shr(b).into(), b) as i32);
    s_bfe_i64 (a: i64, b: u32) => Tested(signed_field(a.wrapping_shr(b), b));
    s_bitset0_b32 (a: u32; old) => old as u32 & !1u32.wrapping_shl(a);
    s_bitset0_b64 (a: u32; old) => old & !1u64.wrapping_shl(a);
    s_bitset1_b32 (a: u32; old) => old as u32 | 1u32.wrapping_shl(a);
    s_bitset1_b64 (a: u32; old) => old | 1u64.wrapping_shl(a);
    s_brev_b32 (a: u32) => a.reverse_bits();
    s_brev_b64 (a: u64) => a.reverse_bits();
    s_bitreplicate_b64_b32 (a: u32) => (0..32).map(|n| (u64::from(a >> n & 1) * 3) << (2 * n)).sum::<u64>();
    s_wqm_b32 (a: u32) => Tested(whole_quads(a.into()) as u32);
    s_wqm_b64 (a: u64) => Tested(whole_quads(a));
    s_quadmask_b32 (a: u32) => Tested(quad_mask(a.into()) as u32);
    s_quadmask_b64 (a: u64) => Tested(quad_mask(a));

    s_bcnt0_i32_b32 (a: u32) => Tested(a.count_zeros());
    s_bcnt0_i32_b64 (a: u64) => Tested(a.count_zeros());
    s_bcnt1_i32_b32 (a: u32) => Tested(a.count_ones());
    s_bcnt1_i32_b64 (a: u64) => Tested(a.count_ones());
    s_ff0_i32_b32 (a: u32) => first_bit_low(!a);
    s_ff1_i32_b32 (a: u32) => first_bit_low(a);
    s_flbit_i32_b32 (a: u32) => first_bit_high(a);
    s_flbit_i32 (a: i32) => first_bit_unlike_sign(a);
    s_ff0_i32_b64 (a: u64) => found(a.trailing_ones());
    s_ff1_i32_b64 (a: u64) => found(a.trailing_zeros());
    s_flbit_i32_b64 (a: u64) => found(a.leading_zeros());
    s_flbit_i32_i64 (a: i64) => found((a ^ a >> 63).leading_zeros());

    s_cmp_eq_i32 | s_cmp_eq_u32 | s_cmpk_eq_i32 | s_cmpk_eq_u32 (a: u32, b: u32) => a == b;
    s_cmp_lg_i32 | s_cmp_lg_u32 | s_cmpk_lg_i32 | s_cmpk_lg_u32 (a: u32, b: u32) => a != b;
    s_cmp_gt_i32 | s_cmpk_gt_i32 (a: i32, b: i32) => a > b;
    s_cmp_ge_i32 | s_cmpk_ge_i32 (a: i32, b: i32) => a >= b;
    s_cmp_lt_i32 | s_cmpk_lt_i32 (a: i32, b: i32) => a < b;
    s_cmp_le_i32 | s_cmpk_le_i32 (a: i32, b: i32) => a <= b;
    s_cmp_gt_u32 | s_cmpk_gt_u32 (a: u32, b: u32) => a > b;
    s_cmp_ge_u32 | s_cmpk_ge_u32 (a: u32, b: u32) => a >= b;
    s_cmp_lt_u32 | s_cmpk_lt_u32 (a: u32, b: u32) => a < b;
    s_cmp_le_u32 | s_cmpk_le_u32 (a: u32, b: u32) => a <= b;
    s_cmp_eq_u64 (a: u64, b: u64) => a == b;
    s_cmp_lg_u64 (a: u64, b: u64) => a != b;
    s_bitcmp0_b32 (a: u32, b: u32) => a.wrapping_shr(b) & 1 == 0;
    s_bitcmp1_b32 (a: u32, b: u32) => a.wrapping_shr(b) & 1 == 1;
    s_bitcmp0_b64 (a: u64, b: u32) => a.wrapping_shr(b) & 1 == 0;
    s_bitcmp1_b64 (a: u64, b: u32) => a.wrapping_shr(b) & 1 == 1;
}

#[inline(always)]
fn carry(exact: i64) -> (u32, bool) {
    (exact as u32, exact >> 32 != 0)
}

/// How many of 64 bits lie above the field that `control` describes.
fn above_field(control: u32) -> u32 {
    64u32.saturating_sub(control >> 16 & 0x7f)
}

fn unsigned_field(shifted: u64, control: u32) -> u64 {
    shifted & u64::MAX.unbounded_shr(above_field(control))
}

fn signed_field(shifted: i64, control: u32) -> i64 {
    shifted.unbounded_shl(above_field(control)).unbounded_shr(above_field(control))
}

fn found(position: u32) -> u32 {
    if position == 64 { u32::MAX } else { position }
}

fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 0xf
}

fn quad_mask(mask: u64) -> u64 {
    (0..16).map(|quad| u64::from(mask >> (4 * quad) & 0xf != 0) << quad).sum()
}
