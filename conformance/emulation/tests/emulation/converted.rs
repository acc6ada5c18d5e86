//! Converted kernels take their original arguments, and give the same results.

use conformance_corpus::{Build, builds, builds_with, recent_builds};
use conformance_tools::Clang;
use gcn_object::CodeObject;
use gcn_runtime::{Emulator, Format, Target};

use crate::tally::Tally;

fn convert(build: &Build, format: Format) -> gcn_object::Result<Vec<u8>> {
    CodeObject::read(&build.code_object(), None)?.convert(format)?.write()
}

fn verify(tally: &mut Tally, build: &Build, format: Format) {
    let device = Emulator::new(build.clang.target).format(format).checked(true).build();
    match convert(build, format) {
        Ok(converted) => tally.verify(build, format.name(), &device, &converted),
        Err(refusal) => {
            tally.record(format_args!("{build}, {format}"), Err(vec![refusal.to_string()]))
        }
    }
}

/// At `-O0` even `get_global_id` is a call.
fn is_self_contained(build: &Build) -> bool {
    build.file.self_contained && build.clang.level > 0
}

#[test]
fn to_amdcl2() {
    let mut tally = Tally::default();
    for target in [Target::Gfx701, Target::Gfx803, Target::Gfx900, Target::Gfx906] {
        for build in builds(target).chain(recent_builds(target)).filter(is_self_contained) {
            verify(&mut tally, &build, Format::Amdcl2);
        }
    }
    tally.conclude("AMDCL2", 80 * 4 * 4);
}

#[test]
fn calls_and_constant_data_are_refused_by_name() {
    let builds = builds_with(Clang::new(Target::Gfx803));
    let refused: Vec<_> = builds.filter(|build| !build.file.self_contained).collect();
    assert!(!refused.is_empty());
    for build in refused {
        let refusal = convert(&build, Format::Amdcl2).unwrap_err().to_string();
        let cases = build.file.cases();
        assert!(cases.iter().any(|case| refusal.contains(&case.launch.kernel)), "{refusal}");
    }
}

#[test]
fn between_hsa_versions() {
    let mut tally = Tally::default();
    for target in [Target::Gfx803, Target::Gfx900] {
        for build in builds_with(Clang::new(target)) {
            for format in [Format::HsaV2, Format::HsaV3, Format::HsaV5] {
                verify(&mut tally, &build, format);
            }
        }
        for build in recent_builds(target) {
            verify(&mut tally, &build, Format::HsaV4);
        }
    }
    tally.conclude("HSA", 89 * 4 * 2);
}
