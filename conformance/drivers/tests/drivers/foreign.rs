//! Binaries from other assemblers: clrxasm's, and llvm-mc's without metadata.

use conformance_drivers::{AMD, CLOVER, Driver};
use conformance_tools::{Tool, llvm, testdata};
use gcn_runtime::{Arg, Device, Format, Grid, Module, Target};

use crate::matrix::{MESA_17, stand_in};
use crate::process::alone;
use crate::{device, device_for};

fn assert_adds(device: &Device, golden: &str) {
    let bytes = std::fs::read(testdata(&format!("golden/{golden}.clo"))).unwrap();
    let [a, b, c] = [1.0f32, 2.0, 0.0].map(|value| device.upload(&[value; 200]).unwrap());
    let args = [Arg::buffer(&a), Arg::buffer(&b), Arg::buffer(&c), 150u32.into()];
    // SAFETY: the file is clrxasm's, and its kernel adds the elements below the last argument.
    unsafe {
        let kernel = Module::load(device, &bytes).unwrap().kernel("vector_add").unwrap();
        kernel.launch(Grid::covering(192).offset(10), &args).unwrap().wait().unwrap();
    }
    assert_eq!(c.to_vec().unwrap(), [&[0.0; 10][..], &[3.0; 140], &[0.0; 50]].concat());
}

macro_rules! golden {
    ($($name:ident: $command:expr, $format:ident $file:literal;)*) => {$(
        #[test]
        fn $name() {
            alone(|| $command, || assert_adds(&device_for(Format::$format), $file));
        }
    )*};
}

golden! {
    amdcl2_on_a_later_build: stand_in(AMD, "2348.3", "Ellesmere", "gfx803"), Amdcl2 "amdcl2/vector_add.ellesmere.203603";
    catalyst_on_gfx6: stand_in(AMD, "2639.3", "Capeverde", "gfx601"), Catalyst "legacy/vector_add.capeverde.64";
    catalyst_on_a_sister_chip: stand_in(AMD, "1800.11 (VM)", "Pitcairn", "gfx601"), Catalyst "legacy/vector_add.capeverde.64";
    catalyst_beside_amdcl2: stand_in(AMD, "2639.3", "Tonga", "gfx802"), Catalyst "legacy/vector_add.tonga.64";
    clover: stand_in(CLOVER, "17.2.6", MESA_17, "gfx803"), Clover "gallium/vector_add.ellesmere.hsa";
    clover_in_a_later_layout: stand_in(CLOVER, "22.1.7", "AMD VERDE (LLVM 12.0.1)", "gfx601"), Clover "gallium/vector_add.capeverde.hsa";
    old_clover: stand_in(CLOVER, "12.0.6", "AMD TONGA (LLVM 3.9.1)", "gfx802"), CloverOld "gallium/vector_add.tonga.old";
}

/// `put(uchar ignored, global uint *out, uint value)`, as people wrote kernels for early ROCm.
const WITHOUT_METADATA: &str = r#"
.hsa_code_object_version 2,0
.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"
.text
.globl put
.p2align 8
.amdgpu_hsa_kernel put
put:
    .amd_kernel_code_t
        enable_sgpr_kernarg_segment_ptr = 1
        is_ptr64 = 1
        compute_pgm_rsrc1_vgprs = 0
        compute_pgm_rsrc1_sgprs = 0
        compute_pgm_rsrc2_user_sgpr = 2
        kernarg_segment_byte_size = 20
        wavefront_sgpr_count = 8
        workitem_vgpr_count = 3
    .end_amd_kernel_code_t
    s_load_dwordx2 s[2:3], s[0:1], 8
    s_load_dword s4, s[0:1], 16
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, s2
    v_mov_b32 v1, s3
    v_mov_b32 v2, s4
    flat_store_dword v[0:1], v2
    s_endpgm
"#;

#[test]
fn without_metadata_arguments_are_placed_in_order() {
    let options = ["--amdhsa-code-object-version=2"];
    let object = llvm::assemble(Tool::LLVM_MC_14, Target::Gfx803, &options, WITHOUT_METADATA);
    let bytes = llvm::link(&object);
    let run = |device: Device| {
        let out = device.zeroed::<u32>(1).unwrap();
        // SAFETY: the file is llvm-mc's, and its kernel stores one element.
        unsafe {
            let kernel = Module::load(&device, &bytes).unwrap().kernel("put").unwrap();
            kernel
                .launch(Grid::groups(1).workgroup(1), &[1u8.into(), (&out).into(), 7u32.into()])
                .unwrap();
        }
        assert_eq!(out.to_vec().unwrap(), [7], "{device}");
    };
    let on_both = || [device(), Device::emulator(Target::Gfx803)].into_iter().for_each(run);
    alone(|| Driver::Rocr("gfx803").command(), on_both);
}
