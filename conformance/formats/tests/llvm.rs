//! Code objects, headers and occupancy against LLVM's.

use conformance_corpus::{CDNA, GCN, builds_with, recent_builds};
use conformance_tools::{Clang, Tool, llvm};
use gcn_isa::Target;
use gcn_object::{CodeObject, Format, Kernel, RawHeader};

fn each_target() -> impl Iterator<Item = Target> {
    GCN.into_iter().chain(CDNA)
}

#[test]
fn headers_are_encoded_as_clang_encodes_them() {
    let mut count = 0;
    for build in each_target()
        .flat_map(|target| builds_with(Clang::new(target)).chain(recent_builds(target)))
    {
        let object = CodeObject::read(&build.code_object(), None).unwrap();
        assert_eq!(
            (object.check_loadable(object.id), object.check_opencl()),
            (Ok(()), Ok(())),
            "{build}"
        );
        for kernel in &object.kernels {
            let mut theirs = object.raw_header(kernel).unwrap();
            theirs.set("kernel_code_entry_byte_offset", 0).unwrap();
            let ours =
                RawHeader::encode(&kernel.header, object.id, object.format, kernel.kernarg_size);
            assert_eq!(ours, Ok(theirs), "{} of {build}", kernel.name);
            count += 1;
        }
    }
    assert!(count > 1000, "{count}");
}

/// The number that clang prints after a kernel under this label.
fn remark(assembly: &str, kernel: &Kernel, label: &str) -> u32 {
    let (_, after) = assembly.split_once(&format!(".amdhsa_kernel {}\n", kernel.name)).unwrap();
    after.split_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn resources_are_those_that_clang_reports() {
    let mut occupancies = std::collections::BTreeSet::new();
    for build in each_target().flat_map(|target| builds_with(Clang::new(target))) {
        let (object, assembly) =
            (CodeObject::read(&build.code_object(), None).unwrap(), build.assembly());
        for kernel in &object.kernels {
            let ours = kernel.resources(object.target());
            let theirs = ["; Occupancy:", "; LDSByteSize:", "; ScratchSize:"]
                .map(|label| remark(&assembly, kernel, label));
            assert_eq!(
                [ours.occupancy, ours.lds, ours.scratch],
                theirs,
                "{} of {build}",
                kernel.name
            );
            occupancies.insert(ours.occupancy);
        }
    }
    assert!(occupancies.len() > 3, "{occupancies:?}");
}

#[test]
fn llvm_reads_the_same_metadata_from_our_files() {
    let metadata = |file: &[u8]| {
        let notes = llvm::readobj(&["--notes"], file);
        notes
            .split_once("AMDGPU Metadata: ---")
            .unwrap()
            .1
            .split_once("\n...")
            .unwrap()
            .0
            .to_owned()
    };
    for build in builds_with(Clang::new(Target::Gfx906)).chain(recent_builds(Target::Gfx942)) {
        let mut object = CodeObject::read(&build.code_object(), None).unwrap();
        assert_eq!(metadata(&object.write().unwrap()), metadata(&build.code_object()), "{build}");
        // LLVM prints metadata only if it is valid by its own rules.
        object.metadata = None;
        let described = metadata(&object.write().unwrap());
        assert!(
            object.kernels.iter().all(|kernel| described.contains(&format!("{}.kd", kernel.name)))
        );
    }
}

#[test]
fn llvm_14_takes_our_yaml_for_version_2() {
    for build in builds_with(Clang::new(Target::Gfx803)) {
        let object = CodeObject::read(&build.code_object(), None).unwrap();
        let ours = CodeObject::read(&object.convert(Format::HsaV2).unwrap().write().unwrap(), None)
            .unwrap();
        let metadata = ours.metadata.as_ref().unwrap();
        let source = format!(
            ".hsa_code_object_version 2,1\n.hsa_code_object_isa\n.amd_amdgpu_hsa_metadata\n{}.end_amd_amdgpu_hsa_metadata\n",
            metadata.to_yaml()
        );
        let theirs = llvm::assemble(
            Tool::LLVM_MC_14,
            Target::Gfx803,
            &["--amdhsa-code-object-version=2"],
            &source,
        );
        let theirs = CodeObject::read(&theirs, None).unwrap().metadata;
        let with_theirs = CodeObject::from_image(ours.id, ours.format, ours.image.clone(), theirs);
        assert_eq!(with_theirs.unwrap().kernels, ours.kernels, "{build}");
    }
}

#[test]
fn an_unlinked_object_runs_as_it_does_after_lld() {
    let device = gcn_runtime::Emulator::new(Target::Gfx900).checked(true).build();
    for build in builds_with(Clang::new(Target::Gfx900)).filter(|build| !build.file.self_contained)
    {
        let unlinked = llvm::assemble(Tool::LLVM_MC_22, Target::Gfx900, &[], &build.assembly());
        let linked = CodeObject::read(&unlinked, None).unwrap().write().unwrap();
        assert!(build.file.verify(&device, &linked).unwrap() > 0);
    }
}
