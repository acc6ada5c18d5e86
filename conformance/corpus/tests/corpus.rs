//! The cases and the kernels agree with each other.

use conformance_corpus::{CDNA, FILES, GCN, builds, recent_builds};
use gcn_isa::Target;

#[test]
fn every_build_has_the_kernels_of_its_cases() {
    for target in GCN.into_iter().chain(CDNA) {
        for build in builds(target).chain(recent_builds(target)) {
            let assembly = build.assembly();
            let declared =
                assembly.lines().filter_map(|line| line.trim().strip_prefix(".amdhsa_kernel "));
            let cases = build.file.cases().into_iter().filter(|case| target.is(case.targets));
            let launched: Vec<_> = cases.map(|case| case.launch.kernel).collect();
            assert_eq!(declared.collect::<Vec<_>>(), launched, "{build}");
            assert!(build.code_object().starts_with(b"\x7fELF"), "{build}");
        }
    }
}

#[test]
fn a_kernel_that_does_nothing_fails_every_case() {
    for file in &FILES {
        for (case, expected) in file.expectations(Target::Gfx942) {
            let before: Vec<_> = case.launch.buffers().map(<[u8]>::to_vec).collect();
            assert!(case.compare(&before, &expected).is_err(), "{}", case.launch.kernel);
        }
    }
}
