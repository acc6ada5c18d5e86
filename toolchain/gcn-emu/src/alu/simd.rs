//! The host's vector instructions, chosen at run time.
//!
//! Kernels are plain loops over lanes, which the compiler vectorises once for each [`Level`].
//! Only the moves between a lane mask and a register need instructions named by hand.

use std::sync::OnceLock;

use super::port::{Offset, Ports};
use crate::wave::{LANES, Lanes, Wave};

/// A set of vector instructions. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// Whatever the compiler may assume: SSE2, or NEON.
    Portable,
    /// AVX2, FMA, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// AVX-512 F, VL, DQ, BW and CD.
    Avx512,
}

impl Level {
    /// The best level of this host, or the one that `GCN_SIMD` names if that is lower.
    pub(crate) fn detect() -> Level {
        static LEVEL: OnceLock<Level> = OnceLock::new();
        *LEVEL.get_or_init(|| {
            Level::of_host().min(match std::env::var("GCN_SIMD").as_deref() {
                Ok("portable") => Level::Portable,
                Ok("avx2") => Level::Avx2,
                _ => Level::Avx512,
            })
        })
    }

    fn of_host() -> Level {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
                let wide = has!("avx512f" "avx512vl" "avx512dq" "avx512bw" "avx512cd");
                return if wide { Level::Avx512 } else { Level::Avx2 };
            }
        }
        Level::Portable
    }
}

/// A function on a wave that this host can run. `T` says what it is to work on.
pub(super) struct Kernel<T = super::Op>(unsafe fn(&T, &mut Wave));

impl<T> Kernel<T> {
    pub(super) fn portable(function: fn(&T, &mut Wave)) -> Kernel<T> {
        Kernel(function)
    }

    /// # Safety
    ///
    /// The host must have the instructions that `function` was compiled for.
    #[cfg(target_arch = "x86_64")]
    pub(super) unsafe fn specialised(function: unsafe fn(&T, &mut Wave)) -> Kernel<T> {
        Kernel(function)
    }

    #[inline(always)]
    pub(super) fn run(&self, task: &T, wave: &mut Wave) {
        // SAFETY: the constructors see to it that the host can run the function.
        unsafe { (self.0)(task, wave) }
    }
}

/// Compiles `|host, task: Type, wave| body` for every level, and gives the [`Kernel`] for `level`,
/// or for the host's level if that is lower.
macro_rules! kernel {
    ($level:expr, |$host:pat_param, $task:ident: $ty:ty, $wave:ident| $body:expr) => {{
        use $crate::alu::simd::{self, Kernel};
        use $crate::wave::Wave;

        fn portable($task: &$ty, $wave: &mut Wave) {
            let $host = simd::Portable;
            $body
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn avx2($task: &$ty, $wave: &mut Wave) {
            let $host = simd::x86::Avx2::new();
            $body
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw,avx512cd")]
        fn avx512($task: &$ty, $wave: &mut Wave) {
            let $host = simd::x86::Avx512::new();
            $body
        }
        match simd::Level::detect().min($level) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the host was found to have this level.
            simd::Level::Avx512 if cfg!(optimised) => unsafe { Kernel::specialised(avx512) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            simd::Level::Avx2 if cfg!(optimised) => unsafe { Kernel::specialised(avx2) },
            _ => Kernel::portable(portable),
        }
    }};
}
pub(super) use kernel;

/// A level's way with lane masks. A value proves that the host has the level.
pub(crate) trait Host: Copy {
    /// Copies the lanes of `from` whose bit is set in `mask`.
    fn merge(self, into: &mut Lanes, from: &Lanes, mask: u64);

    /// Copies all lanes. Unlike an assignment, it lets `from` stay in the host's registers.
    #[inline(always)]
    fn copy(self, into: &mut Lanes, from: &Lanes) {
        self.merge(into, from, u64::MAX);
    }

    /// Copies the lanes of `from` that are in [`Ports::WRITE_MASK`].
    #[inline(always)]
    fn blend(self, wave: &mut Wave, into: Offset, from: &Lanes) {
        blend(wave, into, from);
    }

    /// Lanes that are negative where `mask` has a bit.
    #[inline(always)]
    fn signs(self, mask: u64) -> Lanes {
        let mut signs = Lanes::ZERO;
        self.merge(&mut signs, &Lanes([u32::MAX; LANES]), mask);
        signs
    }

    /// The mask of the lanes that are negative.
    fn mask(self, flags: &Lanes) -> u64;

    /// Whether a lane of `among` is in [`Self::mask`]. It is quickest when no lane at all is.
    #[inline(always)]
    fn any(self, flags: &Lanes, among: u64) -> bool {
        self.mask(flags) & among != 0
    }

    /// Whether a lane of `among` holds a float that is NaN.
    #[inline(always)]
    fn any_nan(self, floats: &Lanes, among: u64) -> bool {
        self.any(&nans(floats), among)
    }
}

/// Marks a path as the unlikely one, so that the other needs no jump.
#[cold]
#[inline(always)]
pub(super) fn unlikely() {}

#[inline(always)]
fn nans(floats: &Lanes) -> Lanes {
    let (mut flags, mut lane) = (Lanes::ZERO, 0);
    while lane < LANES {
        flags.0[lane] = if f32::from_bits(floats.0[lane]).is_nan() { u32::MAX } else { 0 };
        lane += 1;
    }
    flags
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Host for Portable {
    #[inline(always)]
    fn merge(self, into: &mut Lanes, from: &Lanes, mask: u64) {
        if mask == u64::MAX { *into = *from } else { merge_some(into, from, mask) }
    }

    #[inline(always)]
    fn any(self, flags: &Lanes, among: u64) -> bool {
        (flags.iter().fold(0, |all, flag| all | flag) as i32) < 0 && self.mask(flags) & among != 0
    }

    #[inline(never)]
    fn mask(self, flags: &Lanes) -> u64 {
        let half = |flags: &[u32]| {
            flags.iter().zip(BITS).fold(0, |all, (&f, bit)| all | (f as i32 >> 31) as u32 & bit)
        };
        u64::from(half(&flags[..LANES / 2])) | u64::from(half(&flags[LANES / 2..])) << 32
    }
}

/// Each lane's bit in its half of a mask. SSE2 cannot shift lanes by different amounts.
const BITS: [u32; LANES / 2] = {
    let (mut bits, mut lane) = ([0; LANES / 2], 0);
    while lane < LANES / 2 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// All ones in the lanes whose bit is set in `mask`.
pub(super) fn expand(mask: u64) -> Lanes {
    Portable.signs(mask)
}

#[inline(never)]
fn blend(wave: &mut Wave, into: Offset, from: &Lanes) {
    let mask = wave[Ports::WRITE_MASK];
    for (lane, into) in wave[into].iter_mut().enumerate() {
        *into = from[lane] & mask[lane] | *into & !mask[lane];
    }
}

#[inline(never)]
fn merge_some(into: &mut Lanes, from: &Lanes, mask: u64) {
    for first in [0, LANES / 2] {
        for (lane, bit) in (first..).zip(BITS) {
            let taken = 0u32.wrapping_sub(((mask >> first) as u32 & bit != 0).into());
            into[lane] = from[lane] & taken | into[lane] & !taken;
        }
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::{cast_mut, cast_ref};

    use super::{Host, Lanes, Offset, Ports, Wave};

    #[derive(Clone, Copy)]
    pub(crate) struct Avx2(());

    impl Avx2 {
        #[target_feature(enable = "avx2")]
        #[inline]
        pub(crate) fn new() -> Avx2 {
            Avx2(())
        }

        /// Eight bits of `mask`, each as the sign of a lane.
        #[inline(always)]
        fn signs_of_part(self, mask: u64, part: usize) -> __m256 {
            let n = 31 - 8 * (part % 4) as i32;
            // SAFETY: `self` proves that the host has AVX2.
            unsafe {
                let half = _mm256_set1_epi32((mask >> (part / 4 * 32)) as i32);
                let up = _mm256_setr_epi32(n, n - 1, n - 2, n - 3, n - 4, n - 5, n - 6, n - 7);
                _mm256_castsi256_ps(_mm256_sllv_epi32(half, up))
            }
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
            std::arch::asm!(
                "vblendvps {}, {}, {}, {}",
                lateout(ymm_reg) chosen,
                in(ymm_reg) positive,
                in(ymm_reg) negative,
                in(ymm_reg) signs,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        chosen
    }

    impl Host for Avx2 {
        #[inline(always)]
        fn any_nan(self, floats: &Lanes, among: u64) -> bool {
            let &[a, b, c, d, e, f, g, h] = cast_ref::<_, [__m256; 8]>(floats);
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
            super::unlikely();
            self.mask(&super::nans(floats)) & among != 0
        }

        #[inline(always)]
        fn merge(self, into: &mut Lanes, from: &Lanes, mask: u64) {
            let (into, from): (&mut [__m256; 8], &[__m256; 8]) = (cast_mut(into), cast_ref(from));
            if mask == u64::MAX {
                *into = *from;
                return;
            }
            for part in 0..8 {
                // SAFETY: `self` proves that the host has AVX2.
                into[part] =
                    unsafe { select(into[part], from[part], self.signs_of_part(mask, part)) };
            }
        }

        #[inline(always)]
        fn blend(self, wave: &mut Wave, into: Offset, from: &Lanes) {
            for part in 0..8 {
                let [from, mask] = [
                    cast_ref::<_, [__m256; 8]>(from)[part],
                    cast_ref::<_, [__m256; 8]>(&wave[Ports::WRITE_MASK])[part],
                ];
                let into = &mut cast_mut::<_, [__m256; 8]>(&mut wave[into])[part];
                // SAFETY: `self` proves that the host has AVX2.
                *into = unsafe { select(*into, from, mask) };
            }
        }

        #[inline(always)]
        fn signs(self, mask: u64) -> Lanes {
            let mut signs = Lanes::ZERO;
            for (part, signs) in cast_mut::<_, [__m256; 8]>(&mut signs).iter_mut().enumerate() {
                *signs = self.signs_of_part(mask, part);
            }
            signs
        }

        #[inline(always)]
        fn mask(self, flags: &Lanes) -> u64 {
            let mut mask = 0;
            for (half, &[a, b, c, d]) in cast_ref::<_, [[__m256i; 4]; 2]>(flags).iter().enumerate()
            {
                // SAFETY: `self` proves that the host has AVX2.
                let signs = unsafe {
                    // Packing keeps the signs, but works within each 128 bits.
                    let bytes =
                        _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                    let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
                    _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order))
                };
                mask |= u64::from(signs as u32) << (32 * half);
            }
            mask
        }

        #[inline(always)]
        fn any(self, flags: &Lanes, among: u64) -> bool {
            let parts: &[__m256; 8] = cast_ref(flags);
            let mut all = parts[0];
            for &part in &parts[1..] {
                // SAFETY: `self` proves that the host has AVX2.
                all = unsafe { _mm256_or_ps(all, part) };
            }
            // SAFETY: as above.
            (unsafe { _mm256_movemask_ps(all) }) != 0 && self.mask(flags) & among != 0
        }
    }

    #[derive(Clone, Copy)]
    pub(in crate::alu) struct Avx512(());

    impl Avx512 {
        #[target_feature(enable = "avx512f,avx512dq")]
        #[inline]
        pub(in crate::alu) fn new() -> Avx512 {
            Avx512(())
        }
    }

    impl Host for Avx512 {
        #[inline(always)]
        fn blend(self, wave: &mut Wave, into: Offset, from: &Lanes) {
            let mask = Ports::write_mask(wave);
            self.merge(&mut wave[into], from, mask);
        }

        #[inline(always)]
        fn merge(self, into: &mut Lanes, from: &Lanes, mask: u64) {
            let (into, from): (&mut [__m512i; 4], &[__m512i; 4]) = (cast_mut(into), cast_ref(from));
            if mask == u64::MAX {
                *into = *from;
                return;
            }
            for part in 0..4 {
                let taken = (mask >> (16 * part)) as u16;
                // SAFETY: `self` proves that the host has AVX-512 F.
                into[part] = unsafe { _mm512_mask_blend_epi32(taken, into[part], from[part]) };
            }
        }

        #[inline(always)]
        fn mask(self, flags: &Lanes) -> u64 {
            let mut mask = 0;
            for (part, &flags) in cast_ref::<_, [__m512i; 4]>(flags).iter().enumerate() {
                // SAFETY: `self` proves that the host has AVX-512 DQ.
                mask |= u64::from(unsafe { _mm512_movepi32_mask(flags) }) << (16 * part);
            }
            mask
        }
    }
}
