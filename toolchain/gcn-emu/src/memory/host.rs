//! The host's vector instructions, for memory.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::rows::{Pattern, ROWS};
use super::words::ROW;
use crate::alu::simd::{Host, Portable};
use crate::wave::{LANES, Lanes};

/// Defines a function whose body is compiled once for each set of vector instructions, and has
/// the set's [`Rows`] under the name in angle brackets.
macro_rules! per_host {
    (
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident<$host:ident>($($parameter:ident: $ty:ty),* $(,)?)
            $(-> $result:ty)? $body:block
    ) => {
        $(#[$attribute])*
        #[inline(always)]
        $visibility fn $name($($parameter: $ty),*) $(-> $result)? {
            #[cfg(target_arch = "x86_64")]
            if cfg!(optimised) && $crate::alu::Level::detect() >= $crate::alu::Level::Avx2 {
                #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
                #[inline(never)]
                fn avx2($($parameter: $ty),*) $(-> $result)? {
                    let $host = $crate::alu::simd::x86::Avx2::new();
                    $body
                }
                // SAFETY: the host has the level, which includes these features.
                return unsafe { avx2($($parameter),*) };
            }
            #[inline(never)]
            fn portable($($parameter: $ty),*) $(-> $result)? {
                let $host = $crate::alu::simd::Portable;
                $body
            }
            portable($($parameter),*)
        }
    };
}
pub(crate) use per_host;

/// Moves rows between memory and registers.
pub(crate) trait Rows: Host {
    #[inline(always)]
    fn read_row(self, row: &[AtomicU32; ROW], into: &mut [u32; ROW]) {
        *into = std::array::from_fn(|index| row[index].load(Relaxed));
    }

    #[inline(always)]
    fn write_row(self, row: &[AtomicU32; ROW], values: &[u32; ROW]) {
        row.iter().zip(values).for_each(|(cell, &value)| cell.store(value, Relaxed));
    }

    /// Whether each row of `lanes` grows by `step` from its start.
    #[inline(always)]
    fn follows(self, lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool {
        let pattern = Pattern { starts, step };
        (0..LANES).fold(0, |differences, lane| differences | lanes[lane] ^ pattern.at(lane)) == 0
    }

    /// Hints that the dwords of a wave at this host address will soon be read.
    #[inline(always)]
    fn prefetch(self, _address: *const AtomicU32) {}

    /// The mask of the lanes for which `test` holds.
    #[inline(always)]
    fn lanes_where(self, test: impl Fn(usize) -> bool) -> u64 {
        self.mask(&lanewise(
            #[inline(always)]
            |lane| if test(lane) { u32::MAX } else { 0 },
        ))
    }
}

impl Rows for Portable {}

/// A register's worth of values, in a loop that the compiler vectorises.
#[inline(always)]
pub(crate) fn lanewise(value: impl Fn(usize) -> u32) -> Lanes {
    let mut lanes = Lanes::ZERO;
    for lane in 0..LANES {
        lanes.0[lane] = value(lane);
    }
    lanes
}

/// The compiler never vectorises atomic accesses, so these spell the vector moves out. On x86-64
/// such a move acts as relaxed atomic accesses of its aligned dwords, in some order.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::{asm, x86_64::*};

    use super::{AtomicU32, Lanes, ROW, ROWS, Rows};
    use crate::alu::simd::x86::Avx2;

    impl Rows for Avx2 {
        #[inline(always)]
        fn follows(self, lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool {
            // SAFETY: `self` proves that the host has AVX2.
            unsafe { follows(lanes, starts, step) }
        }

        #[inline(always)]
        fn prefetch(self, address: *const AtomicU32) {
            for row in 0..ROWS {
                // SAFETY: a prefetch accesses nothing, whatever its address.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(address.wrapping_add(ROW * row).cast()) };
            }
        }

        #[inline(always)]
        fn read_row(self, row: &[AtomicU32; ROW], into: &mut [u32; ROW]) {
            // SAFETY: `self` proves that the host has AVX2.
            unsafe { read(row, into) }
        }

        #[inline(always)]
        fn write_row(self, row: &[AtomicU32; ROW], values: &[u32; ROW]) {
            // SAFETY: `self` proves that the host has AVX2.
            unsafe { write(row, values) }
        }
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn follows(lanes: &Lanes, starts: [u32; ROWS], step: u32) -> bool {
        let (rows, step): (&[[__m256i; 2]; ROWS], _) =
            (bytemuck::cast_ref(lanes), _mm256_set1_epi32(step as i32));
        let low = _mm256_mullo_epi32(step, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        let (distances, mut differences) =
            ([low, _mm256_add_epi32(low, _mm256_slli_epi32::<3>(step))], _mm256_setzero_si256());
        for row in 0..ROWS {
            for half in 0..2 {
                let start = _mm256_sub_epi32(rows[row][half], distances[half]);
                differences = _mm256_or_si256(
                    differences,
                    _mm256_xor_si256(start, _mm256_set1_epi32(starts[row] as i32)),
                );
            }
        }
        _mm256_testz_si256(differences, differences) != 0
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn read(row: &[AtomicU32; ROW], into: &mut [u32; ROW]) {
        let (low, high): (__m256i, __m256i);
        // SAFETY: it reads the 64 bytes of `row` and nothing else, as atomic loads would.
        unsafe {
            asm!(
                "vmovups {0}, [{row}]", "vmovups {1}, [{row} + 32]",
                out(ymm_reg) low, out(ymm_reg) high,
                row = in(reg) row.as_ptr(), options(nostack, preserves_flags, readonly),
            );
        }
        *into = bytemuck::cast([low, high]);
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn write(row: &[AtomicU32; ROW], values: &[u32; ROW]) {
        let [low, high]: [__m256i; 2] = bytemuck::cast(*values);
        // SAFETY: it writes the 64 bytes of `row` and nothing else, as atomic stores would.
        unsafe {
            asm!(
                "vmovups [{row}], {0}", "vmovups [{row} + 32], {1}",
                in(ymm_reg) low, in(ymm_reg) high,
                row = in(reg) row.as_ptr(), options(nostack, preserves_flags),
            );
        }
    }
}
