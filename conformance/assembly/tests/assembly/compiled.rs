//! clang's output for the corpus, against what LLVM's assembler and linker make of it.

use conformance_corpus::{Build, CDNA, GCN, builds, recent_builds};
use conformance_tools::{Clang, Tool, llvm};
use gcn_asm::disasm;
use gcn_asm::text::Options;
use gcn_isa::{Instruction, Target, op};
use gcn_object::{CodeObject, SectionKind};
use gcn_runtime::Device;

use crate::{ours, unchecked};

fn all_builds() -> impl Iterator<Item = Build> {
    GCN.into_iter().chain(CDNA).flat_map(|target| builds(target).chain(recent_builds(target)))
}

/// The code with zeros for the distances that the two additions after an `s_getpc_b64` hold.
fn without_link_addresses(target: Target, mut code: Vec<u8>) -> Vec<u8> {
    let (mut at, mut additions) = (0, 0);
    while at < code.len() {
        let instruction = Instruction::decode(target, &code[at..]);
        match instruction.map(|instruction| (instruction.opcode(), instruction.size())) {
            Some((op::s_getpc_b64, _)) => additions = 2,
            Some((op::s_add_u32 | op::s_addc_u32, 8)) if additions > 0 => {
                code[at + 4..at + 8].fill(0);
                additions -= 1;
            }
            _ => {}
        }
        at += instruction.map_or(4, |instruction| instruction.size());
    }
    code
}

/// All that must be equal, whatever the addresses.
fn essence(bytes: &[u8]) -> impl PartialEq + use<> {
    let object = CodeObject::read(bytes, None).unwrap();
    let code =
        object.image.sections.iter().find(|section| section.kind == SectionKind::Code).unwrap();
    let descriptor = |kernel| {
        let mut header = object.raw_header(kernel).unwrap();
        header.set("kernel_code_entry_byte_offset", 0).unwrap();
        (kernel.name.clone(), kernel.entry.offset, header)
    };
    let descriptors: Vec<_> = object.kernels.iter().map(descriptor).collect();
    (
        object.id,
        object.format,
        without_link_addresses(object.target(), code.bytes.clone()),
        descriptors,
        object.metadata.clone(),
    )
}

#[test]
fn code_descriptors_and_metadata_are_llvms() {
    let mut count = 0;
    for build in all_builds() {
        let bytes = ours(&build.assembly(), &unchecked())
            .unwrap_or_else(|errors| panic!("{build}:\n{errors}"));
        assert!(essence(&bytes) == essence(&build.code_object()), "{build}");
        count += 1;
    }
    println!("{count} files");
}

#[test]
fn llvm_reads_the_same_metadata() {
    let notes =
        |bytes: &[u8]| llvm::readobj(&["--notes"], bytes).split_once("---").unwrap().1.to_owned();
    for build in recent_builds(Target::Gfx90a) {
        assert_eq!(
            notes(&ours(&build.assembly(), &unchecked()).unwrap()),
            notes(&build.code_object()),
            "{build}"
        );
    }
}

#[test]
fn debugging_information_is_passed_over() {
    let source = "constant int table[4] = {1, 2, 3, 4};
        __attribute__((noinline)) int look_up(int x) { return table[x & 3]; }
        kernel void k(global int *p) { p[0] = look_up(p[1]); }";
    for compiler in [Tool::CLANG_19, Tool::CLANG_22] {
        let clang = Clang { compiler, options: &["-g"], ..Clang::new(Target::Gfx900) };
        assert!(
            essence(&ours(&clang.assembly(source), &unchecked()).unwrap())
                == essence(&clang.code_object(source)),
            "{clang}"
        );
    }
}

/// The files that have calls or constants show that the link addresses are right.
#[test]
fn linked_kernels_give_the_right_results() {
    for target in [Target::Gfx701, Target::Gfx803, Target::Gfx900] {
        let device = Device::emulator(target);
        let linked = builds(target)
            .chain(recent_builds(target))
            .filter(|build| !build.file.self_contained && matches!(build.clang.level, 0 | 2));
        for build in linked {
            let bytes = ours(&build.assembly(), &Options::default())
                .unwrap_or_else(|errors| panic!("{build}:\n{errors}"));
            build
                .file
                .verify(&device, &bytes)
                .unwrap_or_else(|failures| panic!("{build}: {failures:#?}"));
        }
    }
}

/// The memory from the first section on, when that is loaded at a fixed address.
fn loaded(object: &CodeObject) -> Vec<u8> {
    let filled = object.image.sections.iter().filter(|section| !section.bytes.is_empty());
    let first = filled.map(|section| section.address).min().unwrap();
    object.image.load((1 << 32) - first).unwrap().split_off(first as usize)
}

#[test]
fn disassembly_gives_the_same_image_and_llvm_takes_it_too() {
    for build in [Target::Gfx701, Target::Gfx803, Target::Gfx906, Target::Gfx90a, Target::Gfx942]
        .into_iter()
        .flat_map(recent_builds)
    {
        let bytes = build.code_object();
        let object = CodeObject::read(&bytes, None).unwrap();
        let text = disasm::object(&object);
        let again =
            ours(&text, &Options::default()).unwrap_or_else(|errors| panic!("{build}:\n{errors}"));
        assert!(essence(&again) == essence(&bytes), "{build}");
        let again = CodeObject::read(&again, None).unwrap();
        assert!(loaded(&again) == loaded(&object), "{build}");
        if build.clang.target == Target::Gfx90a {
            let linked =
                llvm::link(&llvm::assemble(Tool::LLVM_MC_22, build.clang.target, &[], &text));
            assert!(essence(&linked) == essence(&bytes), "{build}");
        }
    }
}
