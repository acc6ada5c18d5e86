//! The workloads, compiled by clang, give PoCL's bytes.

use conformance_speed::{Prepared, SOURCE, program, workloads};
use conformance_tools::pocl;
use gcn_emu::Options;
use gcn_isa::Target;

#[test]
fn workloads_give_pocls_bytes_with_and_without_checks() {
    let (reference, programs) =
        (pocl::Program::build(SOURCE), [Target::Gfx803, Target::Gfx900].map(program));
    for launch in workloads() {
        let expected = reference.run(&launch).buffers;
        for program in &programs {
            for options in [Options::default(), Options::checked()] {
                let prepared = Prepared::new(program, &launch);
                prepared.run(&options);
                let (kernel, target) = (&launch.kernel, program.object().target());
                assert!(prepared.results() == expected, "{kernel} on {target}, {options:?}");
            }
        }
    }
}
