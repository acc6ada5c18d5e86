//! The wrappers reach the tools, and the tools do what the comparisons assume.

use conformance_tools::{Argument, Clang, Launch, Tool, llvm, pocl};
use gcn_isa::Target;

const SCALE: &str = "kernel void scale(uint by, global uint *x) { x[get_global_id(0)] *= by; }";

#[test]
fn both_compilers_make_code_objects_for_gfx942() {
    for compiler in [Tool::CLANG_19, Tool::CLANG_22] {
        let object = Clang { compiler, ..Clang::new(Target::Gfx942) }.code_object(SCALE);
        assert!(llvm::readobj(&["--notes"], &object).contains("amdgcn-amd-amdhsa--gfx942"));
    }
}

#[test]
fn both_assemblers_give_code_bytes() {
    for assembler in [Tool::LLVM_MC_14, Tool::LLVM_MC_22] {
        let object = llvm::assemble(assembler, Target::Gfx803, &[], "s_endpgm");
        assert_eq!(llvm::section(".text", &object), 0xbf81_0000_u32.to_le_bytes());
    }
}

#[test]
fn pocl_runs_a_launch() {
    let arguments = vec![Argument::value(3u32), Argument::buffer(&[1u32, 2])];
    let launch = Launch { kernel: "scale".into(), grid: vec![2], workgroup: vec![1], arguments };
    assert_eq!(pocl::results(SCALE, &[&launch]), [[[3, 0, 0, 0, 6, 0, 0, 0]]]);
}

#[test]
#[should_panic(expected = "install the package absent")]
fn a_missing_tool_names_its_package() {
    Tool::new("gcn-absent-tool", "absent").cached_stdout(&["-"], &[]);
}
