//! The corpus as clang compiles it, at every level, with the sanitizer and without.
//!
//! The Instinct targets also run `matrix.cl`, where PoCL computes a plain product and clang's build
//! calls the MFMA built-ins.

use conformance_corpus::{builds, recent_builds};
use gcn_runtime::Target;

use crate::tally::{Tally, emulators};

/// 89 kernels, five builds of each, on two emulators.
const LAUNCHES: usize = 89 * 5 * 2;

fn matches_pocl(target: Target) {
    let mut tally = Tally::default();
    for build in builds(target).chain(recent_builds(target)) {
        let code_object = build.code_object();
        for (how, device) in emulators(target) {
            tally.verify(&build, how, &device, &code_object);
        }
    }
    tally.conclude(target.name(), LAUNCHES);
}

macro_rules! targets {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            matches_pocl(stringify!($name).parse().unwrap());
        }
    )*};
}

targets!(gfx701 gfx803 gfx900 gfx906 gfx908 gfx90a gfx942);
