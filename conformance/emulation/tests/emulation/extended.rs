//! Language features and compiler options that the corpus leaves out.

use conformance_corpus::{FILES, Inputs, N, case, expect, out};
use conformance_tools::{Clang, Tool};
use gcn_runtime::Target;

use crate::tally::Tally;

const SOURCE: &str = include_str!("extended.cl");

const KERNELS: [&str; 7] = [
    "generic_pointers",
    "program_variables",
    "collectives",
    "lane_built_ins",
    "function_pointers",
    "ordered_atomics",
    "group_copies",
];

const PLAIN: &[&str] = &["-cl-std=CL2.0"];
const PRELOADED: &[&str] = &["-cl-std=CL2.0", "-mllvm", "-amdgpu-kernarg-preload-count=4"];

#[test]
fn opencl_2_and_amds_built_ins() {
    let inputs = Inputs::default();
    let cases = KERNELS.map(|name| case(name, [inputs.bits(4 * N), out(16 * N)]));
    let (mut tally, expectations) = (Tally::default(), expect(SOURCE, cases.into()));
    let builds = [
        (Tool::CLANG_19, Target::Gfx701, 2, 4, PLAIN),
        (Tool::CLANG_19, Target::Gfx803, 0, 4, PLAIN),
        (Tool::CLANG_22, Target::Gfx803, 2, 5, PLAIN),
        (Tool::CLANG_19, Target::Gfx900, 3, 5, PLAIN),
        (Tool::CLANG_22, Target::Gfx90a, 2, 4, PLAIN),
        (Tool::CLANG_22, Target::Gfx942, 2, 5, PRELOADED),
    ];
    for (compiler, target, level, code_object_version, options) in builds {
        let clang = Clang { compiler, target, level, code_object_version, options };
        tally.compile("extended.cl", SOURCE, clang, &expectations);
    }
    tally.conclude("OpenCL 2.0", 2 * KERNELS.len() * builds.len());
}

/// gfx6 has no flat instructions, so clang reaches memory through `addr64` descriptors.
#[test]
fn the_corpus_on_gfx6() {
    let mut tally = Tally::default();
    for file in FILES.iter().filter(|file| Target::Gfx701.is(file.targets)) {
        let mut expectations = file.expectations(Target::Gfx701);
        // Nor has it `v_rndne_f64`, and what clang puts in its place loses the sign of a zero.
        expectations.retain(|(case, _)| case.launch.kernel != "double_round");
        let clang = file.build(Clang::new(Target::Gfx600)).clang;
        tally.compile(file.name, file.source, clang, &expectations);
    }
    tally.conclude("gfx600", 88 * 2);
}
