//! A wave as four vectors of AVX-512, a row in each.

use std::arch::{asm, x86_64::*};
use std::sync::atomic::AtomicU32;

use bytemuck::{cast, cast_mut, cast_ref};

use super::{Host, distances, nans, unlikely};
use crate::wave::{Expanded, Lanes, ROW, ROWS};

type Rows = [__m512i; ROWS];

#[derive(Clone, Copy)]
pub(crate) struct Avx512(());

impl Avx512 {
    #[target_feature(enable = "avx512f,avx512dq")]
    #[inline]
    pub(crate) fn new() -> Avx512 {
        Avx512(())
    }
}

impl Host for Avx512 {
    const EXPANDS: bool = false;

    #[inline(always)]
    fn copy(self, into: &mut Lanes, from: &Lanes) {
        *cast_mut::<_, Rows>(into) = *cast_ref(from);
    }

    #[inline(always)]
    fn blend(self, into: &mut Lanes, from: &Lanes, mask: u64, _: &Expanded) {
        let from: &Rows = cast_ref(from);
        for (row, into) in cast_mut::<_, Rows>(into).iter_mut().enumerate() {
            // SAFETY: `self` proves that the host has AVX-512 F.
            *into = unsafe { select(*into, from[row], (mask >> (ROW * row)) as u16) };
        }
    }

    #[inline(always)]
    fn expand(self, mask: u64) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for (row, lanes) in cast_mut::<_, Rows>(&mut lanes).iter_mut().enumerate() {
            // SAFETY: `self` proves that the host has AVX-512 DQ.
            *lanes = unsafe { _mm512_movm_epi32((mask >> (ROW * row)) as u16) };
        }
        lanes
    }

    #[inline(always)]
    fn mask(self, flags: &Lanes) -> u64 {
        let mut mask = 0;
        for (row, &flags) in cast_ref::<_, Rows>(flags).iter().enumerate() {
            // SAFETY: `self` proves that the host has AVX-512 DQ.
            mask |= u64::from(unsafe { _mm512_movepi32_mask(flags) }) << (ROW * row);
        }
        mask
    }

    #[inline(always)]
    fn any(self, flags: &Lanes, among: u64) -> bool {
        self.mask(flags) & among != 0
    }

    #[inline(always)]
    fn any_nan(self, floats: &Lanes, among: u64) -> bool {
        let &[a, b, c, d] = cast_ref::<_, [__m512; ROWS]>(floats);
        // SAFETY: `self` proves that the host has AVX-512 F.
        let some = unsafe { _mm512_cmpunord_ps_mask(a, b) | _mm512_cmpunord_ps_mask(c, d) };
        if some == 0 {
            return false;
        }
        unlikely();
        self.any(&nans(floats), among)
    }

    #[inline(always)]
    fn follows(self, lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool {
        let (distances, mut differences) = (cast(distances(step)), cast([0; ROW]));
        for (row, &lanes) in cast_ref::<_, Rows>(lanes).iter().enumerate() {
            // SAFETY: `self` proves that the host has AVX-512 F.
            differences = unsafe {
                let due = _mm512_add_epi32(_mm512_set1_epi32(starts[row] as i32), distances);
                _mm512_or_si512(differences, _mm512_xor_si512(due, lanes))
            };
        }
        // SAFETY: as above.
        unsafe { _mm512_test_epi32_mask(differences, differences) == 0 }
    }

    #[inline(always)]
    fn read_row(self, row: &[AtomicU32; ROW], into: &mut [u32; ROW]) {
        // SAFETY: `self` proves that the host has AVX-512 F.
        *into = cast(unsafe { read(row) });
    }

    #[inline(always)]
    fn write_row(self, row: &[AtomicU32; ROW], values: &[u32; ROW]) {
        // SAFETY: `self` proves that the host has AVX-512 F.
        unsafe { write(row, cast(*values)) }
    }
}

/// `vpblendmd`. The compiler would turn its intrinsic and the store that follows into a masked
/// store, which the next instruction's load has to wait for.
#[target_feature(enable = "avx512f")]
#[inline]
fn select(clear: __m512i, set: __m512i, mask: u16) -> __m512i {
    let chosen;
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!(
            "vpblendmd {} {{{}}}, {}, {}",
            lateout(zmm_reg) chosen, in(kreg) mask, in(zmm_reg) clear, in(zmm_reg) set,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    chosen
}

#[target_feature(enable = "avx512f")]
#[inline]
fn read(row: &[AtomicU32; ROW]) -> __m512i {
    let values;
    // SAFETY: it reads the 64 bytes of `row` and nothing else, as atomic loads would.
    unsafe {
        asm!(
            "vmovups {}, [{}]", out(zmm_reg) values, in(reg) row.as_ptr(),
            options(nostack, preserves_flags, readonly),
        );
    }
    values
}

#[target_feature(enable = "avx512f")]
#[inline]
fn write(row: &[AtomicU32; ROW], values: __m512i) {
    // SAFETY: it writes the 64 bytes of `row` and nothing else, as atomic stores would.
    unsafe {
        asm!(
            "vmovups [{}], {}", in(reg) row.as_ptr(), in(zmm_reg) values,
            options(nostack, preserves_flags),
        );
    }
}
