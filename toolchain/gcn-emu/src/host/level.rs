//! Finds the host's level, and compiles a function once for each.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::wave::Wave;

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

/// What [`Level::detect`] has found.
static DETECTED: AtomicU8 = AtomicU8::new(Level::Portable as u8);

impl Level {
    /// The best level of this host, or the one that `GCN_SIMD` names if that is lower.
    pub(crate) fn detect() -> Level {
        static LEVEL: OnceLock<Level> = OnceLock::new();
        *LEVEL.get_or_init(|| {
            let level = Level::of_host().min(match std::env::var("GCN_SIMD").as_deref() {
                Ok("portable") => Level::Portable,
                Ok("avx2") => Level::Avx2,
                _ => Level::Avx512,
            });
            DETECTED.store(level as u8, Relaxed);
            level
        })
    }

    /// Whether [`Level::detect`] has been called, and found this level. It takes one comparison.
    #[cfg(avx)]
    #[inline(always)]
    pub(crate) fn is_detected(self) -> bool {
        DETECTED.load(Relaxed) == self as u8
    }

    fn of_host() -> Level {
        #[cfg(avx)]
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
pub(crate) struct Kernel<T>(unsafe fn(&T, &mut Wave));

impl<T> Kernel<T> {
    pub(crate) fn portable(function: fn(&T, &mut Wave)) -> Kernel<T> {
        Kernel(function)
    }

    /// # Safety
    ///
    /// The host must have the instructions that `function` was compiled for.
    #[cfg(avx)]
    pub(crate) unsafe fn specialised(function: unsafe fn(&T, &mut Wave)) -> Kernel<T> {
        Kernel(function)
    }

    #[inline(always)]
    pub(crate) fn run(&self, task: &T, wave: &mut Wave) {
        // SAFETY: the constructors see to it that the host can run the function.
        unsafe { (self.0)(task, wave) }
    }
}

/// Defines the functions `portable`, `avx2` and `avx512`, which share a body. It finds its
/// [`Host`](super::Host) under the name in angle brackets.
macro_rules! copies {
    (<$host:tt>($($parameter:ident: $ty:ty),*) $(-> $result:ty)? $body:block) => {
        #[inline(never)]
        fn portable($($parameter: $ty),*) $(-> $result)? {
            let $host = $crate::host::Portable;
            $body
        }
        #[cfg(avx)]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn avx2($($parameter: $ty),*) $(-> $result)? {
            let $host = $crate::host::Avx2::new();
            $body
        }
        #[cfg(avx)]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw,avx512cd")]
        #[inline(never)]
        fn avx512($($parameter: $ty),*) $(-> $result)? {
            let $host = $crate::host::Avx512::new();
            $body
        }
    };
}
pub(crate) use copies;

/// Compiles `|host, task: Type, wave| body` for every level, and gives the [`Kernel`] for `level`,
/// or for the host's level if that is lower.
macro_rules! kernel {
    ($level:expr, |$host:tt, $task:ident: $ty:ty, $wave:ident| $body:expr) => {{
        use $crate::host::{Kernel, Level};

        $crate::host::copies!(<$host>($task: &$ty, $wave: &mut $crate::wave::Wave) { $body });
        match Level::detect().min($level) {
            #[cfg(avx)]
            // SAFETY: the host was found to have this level.
            Level::Avx512 => unsafe { Kernel::specialised(avx512) },
            #[cfg(avx)]
            // SAFETY: as above.
            Level::Avx2 => unsafe { Kernel::specialised(avx2) },
            _ => Kernel::portable(portable),
        }
    }};
}
pub(crate) use kernel;

/// Defines a function that runs the copy of its body for the host's level. The body finds its
/// [`Host`](super::Host) under the name in angle brackets.
macro_rules! per_host {
    (
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident<$host:tt>($($parameter:ident: $ty:ty),* $(,)?)
            $(-> $result:ty)? $body:block
    ) => {
        $(#[$attribute])*
        #[inline(always)]
        $visibility fn $name($($parameter: $ty),*) $(-> $result)? {
            $crate::host::copies!(<$host>($($parameter: $ty),*) $(-> $result)? $body);
            #[cfg(avx)]
            if $crate::host::Level::Avx512.is_detected() {
                // SAFETY: the host was found to have this level.
                return unsafe { avx512($($parameter),*) };
            } else if $crate::host::Level::Avx2.is_detected() {
                // SAFETY: as above.
                return unsafe { avx2($($parameter),*) };
            }
            portable($($parameter),*)
        }
    };
}
pub(crate) use per_host;
