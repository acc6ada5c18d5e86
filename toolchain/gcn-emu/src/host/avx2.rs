//! A wave as eight vectors of AVX2.

use std::arch::{asm, x86_64::*};
use std::sync::atomic::AtomicU32;

use bytemuck::{cast, cast_mut, cast_ref};

use super::{Host, distances, nans, unlikely};
use crate::wave::{Expanded, Lanes, ROW, ROWS};

type Parts = [__m256; 8];

#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    #[target_feature(enable = "avx2")]
    #[inline]
    pub(crate) fn new() -> Avx2 {
        Avx2(())
    }
}

impl Host for Avx2 {
    #[inline(always)]
    fn copy(self, into: &mut Lanes, from: &Lanes) {
        *cast_mut::<_, Parts>(into) = *cast_ref(from);
    }

    #[inline(always)]
    fn blend(self, into: &mut Lanes, from: &Lanes, _: u64, expanded: &Expanded) {
        let (from, signs): (&Parts, &Parts) = (cast_ref(from), cast_ref(&expanded.lanes));
        for (part, into) in cast_mut::<_, Parts>(into).iter_mut().enumerate() {
            // SAFETY: `self` proves that the host has AVX2.
            *into = unsafe { select(*into, from[part], signs[part]) };
        }
    }

    #[inline(always)]
    fn expand(self, mask: u64) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for (part, lanes) in cast_mut::<_, [__m256i; 8]>(&mut lanes).iter_mut().enumerate() {
            let (half, n) = ((mask >> (part / 4 * 32)) as i32, 31 - 8 * (part % 4) as i32);
            // SAFETY: `self` proves that the host has AVX2.
            *lanes = unsafe {
                let up = _mm256_setr_epi32(n, n - 1, n - 2, n - 3, n - 4, n - 5, n - 6, n - 7);
                _mm256_srai_epi32::<31>(_mm256_sllv_epi32(_mm256_set1_epi32(half), up))
            };
        }
        lanes
    }

    #[inline(always)]
    fn mask(self, flags: &Lanes) -> u64 {
        let mut mask = 0;
        for (half, &[a, b, c, d]) in cast_ref::<_, [[__m256i; 4]; 2]>(flags).iter().enumerate() {
            // SAFETY: `self` proves that the host has AVX2.
            let signs = unsafe {
                // Packing keeps the signs, but works within each 128 bits.
                let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
                _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order))
            };
            mask |= u64::from(signs as u32) << (32 * half);
        }
        mask
    }

    #[inline(always)]
    fn any(self, flags: &Lanes, among: u64) -> bool {
        let parts: &Parts = cast_ref(flags);
        let mut all = parts[0];
        for &part in &parts[1..] {
            // SAFETY: `self` proves that the host has AVX2.
            all = unsafe { _mm256_or_ps(all, part) };
        }
        // SAFETY: as above.
        (unsafe { _mm256_movemask_ps(all) }) != 0 && self.mask(flags) & among != 0
    }

    #[inline(always)]
    fn any_nan(self, floats: &Lanes, among: u64) -> bool {
        let &[a, b, c, d, e, f, g, h] = cast_ref::<_, Parts>(floats);
        // SAFETY: `self` proves that the host has AVX2.
        let some = unsafe {
            let first = _mm256_or_ps(
                _mm256_cmp_ps::<_CMP_UNORD_Q>(a, b),
                _mm256_cmp_ps::<_CMP_UNORD_Q>(c, d),
            );
            let second = _mm256_or_ps(
                _mm256_cmp_ps::<_CMP_UNORD_Q>(e, f),
                _mm256_cmp_ps::<_CMP_UNORD_Q>(g, h),
            );
            _mm256_movemask_ps(_mm256_or_ps(first, second))
        };
        if some == 0 {
            return false;
        }
        unlikely();
        self.mask(&nans(floats)) & among != 0
    }

    #[inline(always)]
    fn follows(self, lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool {
        let distances: [__m256i; 2] = cast(distances(step));
        let mut differences = cast([0; 8]);
        for (row, halves) in cast_ref::<_, [[__m256i; 2]; ROWS]>(lanes).iter().enumerate() {
            for half in 0..2 {
                // SAFETY: `self` proves that the host has AVX2.
                differences = unsafe {
                    let due =
                        _mm256_add_epi32(_mm256_set1_epi32(starts[row] as i32), distances[half]);
                    _mm256_or_si256(differences, _mm256_xor_si256(due, halves[half]))
                };
            }
        }
        // SAFETY: as above.
        unsafe { _mm256_testz_si256(differences, differences) != 0 }
    }

    #[inline(always)]
    fn read_row(self, row: &[AtomicU32; ROW], into: &mut [u32; ROW]) {
        // SAFETY: `self` proves that the host has AVX2.
        *into = cast(unsafe { read(row) });
    }

    #[inline(always)]
    fn write_row(self, row: &[AtomicU32; ROW], values: &[u32; ROW]) {
        // SAFETY: `self` proves that the host has AVX2.
        unsafe { write(row, cast(*values)) }
    }
}

/// `vblendvps`. The compiler would turn its intrinsic and the store that follows into
/// `vmaskmovps`, which is several times slower on AMD's processors.
#[target_feature(enable = "avx2")]
#[inline]
fn select(positive: __m256, negative: __m256, signs: __m256) -> __m256 {
    let chosen;
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!(
            "vblendvps {}, {}, {}, {}",
            lateout(ymm_reg) chosen, in(ymm_reg) positive, in(ymm_reg) negative, in(ymm_reg) signs,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    chosen
}

#[target_feature(enable = "avx2")]
#[inline]
fn read(row: &[AtomicU32; ROW]) -> [__m256i; 2] {
    let (low, high);
    // SAFETY: it reads the 64 bytes of `row` and nothing else, as atomic loads would.
    unsafe {
        asm!(
            "vmovups {0}, [{row}]", "vmovups {1}, [{row} + 32]",
            out(ymm_reg) low, out(ymm_reg) high,
            row = in(reg) row.as_ptr(), options(nostack, preserves_flags, readonly),
        );
    }
    [low, high]
}

#[target_feature(enable = "avx2")]
#[inline]
fn write(row: &[AtomicU32; ROW], [low, high]: [__m256i; 2]) {
    // SAFETY: it writes the 64 bytes of `row` and nothing else, as atomic stores would.
    unsafe {
        asm!(
            "vmovups [{row}], {0}", "vmovups [{row} + 32], {1}",
            in(ymm_reg) low, in(ymm_reg) high,
            row = in(reg) row.as_ptr(), options(nostack, preserves_flags),
        );
    }
}
