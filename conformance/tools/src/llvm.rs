//! LLVM's assembler, linker and object readers. Results are cached.

use std::fs;

use gcn_isa::Target;

use crate::{Tool, cache};

/// The relocatable object that `llvm_mc` makes of `source`, with further `options` such as
/// `-mattr=-xnack`.
pub fn assemble(llvm_mc: Tool, target: Target, options: &[&str], source: &str) -> Vec<u8> {
    let processor = format!("-mcpu={target}");
    let fixed = ["-triple=amdgcn-amd-amdhsa", &processor, "-filetype=obj", "-o", "-"];
    llvm_mc.cached_stdout(&[&fixed, options].concat(), source.as_bytes())
}

/// Links one relocatable object into a loadable code object.
pub fn link(object: &[u8]) -> Vec<u8> {
    cache::bytes("linked", object, || {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let input = folder.path().join("input.o");
        fs::write(&input, object).expect("room for the object");
        let options = ["--no-undefined", "-shared", "-o", "-"].map(AsRef::as_ref);
        Tool::LLD_22.stdout(&[&options[..], &[input.as_os_str()]].concat(), &[])
    })
}

/// What `llvm-readobj` prints about `object` with `options` such as `--notes`.
pub fn readobj(options: &[&str], object: &[u8]) -> String {
    text(Tool::LLVM_READOBJ_22.cached_stdout(&[options, &["-"]].concat(), object))
}

/// The contents of one section of `object`.
pub fn section(name: &str, object: &[u8]) -> Vec<u8> {
    let only = format!("--only-section={name}");
    Tool::LLVM_OBJCOPY_22.cached_stdout(&["-O", "binary", &only, "-", "-"], object)
}

pub(crate) fn text(output: Vec<u8>) -> String {
    String::from_utf8(output).expect("LLVM prints UTF-8")
}
