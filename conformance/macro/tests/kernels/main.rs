//! What LLVM makes of the macro's listings and binaries.

#[allow(dead_code, reason = "the host references use the constants")]
mod definitions;

use conformance_tools::{Tool, llvm};
use definitions::{algorithms, arguments, late, saxpy};
use gcn_object::CodeObject;
use gcn_runtime::{Binary, Format, Kernel};

const KERNELS: [&Kernel; 13] = [
    saxpy::saxpy::KERNEL,
    saxpy::on_cdna::KERNEL,
    saxpy::in_every_format::KERNEL,
    saxpy::through_descriptors::KERNEL,
    algorithms::ones::KERNEL,
    algorithms::multiply::KERNEL,
    algorithms::reduce::KERNEL,
    algorithms::sha256::KERNEL,
    arguments::mixed::KERNEL,
    arguments::copy::KERNEL,
    arguments::launch_values::KERNEL,
    late::from_rustc::KERNEL,
    late::from_labels::KERNEL,
];

fn binaries() -> impl Iterator<Item = (&'static Kernel, &'static Binary)> {
    KERNELS
        .into_iter()
        .flat_map(|kernel| kernel.binaries().iter().map(move |binary| (kernel, binary)))
}

#[test]
fn llvm_mc_gives_the_same_bytes_for_each_listing() {
    for (kernel, binary) in binaries() {
        let (target, listing) = (binary.target(), binary.listing());
        let theirs =
            llvm::section(".text", &llvm::assemble(Tool::LLVM_MC_22, target, &[], listing));
        let object = CodeObject::read(binary.bytes(), Some(target)).unwrap();
        let (name, format) = (kernel.name(), binary.format());
        assert!(
            object.code(&object.kernels[0]) == theirs,
            "{name} for {target} in {format}:\n{listing}"
        );
    }
}

#[test]
fn llvm_readobj_reads_the_metadata() {
    for (kernel, binary) in binaries().filter(|(_, it)| it.format().is_hsa()) {
        let notes = llvm::readobj(&["--notes"], binary.bytes());
        let words: Vec<_> = notes.split_whitespace().map(|word| word.trim_matches('\'')).collect();
        let has = |key: &str, value: &str| words.windows(2).any(|pair| pair == [key, value]);
        let (name, vgprs) = match binary.format() {
            Format::HsaV2 => ("Name:", "NumVGPRs:"),
            _ => (".name:", ".vgpr_count:"),
        };
        let mut names =
            kernel.arguments().iter().map(|argument| argument.name()).chain([kernel.name()]);
        assert!(
            names.all(|it| has(name, it)) && has(vgprs, &binary.resources().vgprs.to_string()),
            "{notes}"
        );
        assert!(!notes.contains("Invalid"), "{notes}");
    }
}
