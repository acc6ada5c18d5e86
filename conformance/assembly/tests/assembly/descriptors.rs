//! Random `.amdhsa_kernel` blocks: we take those that llvm-mc takes, and give its bytes.

use std::fmt::Write;

use conformance_tools::{Random, Tool, llvm};
use gcn_asm::text::Options;
use gcn_isa::{Target, TargetSet};
use gcn_object::CodeObject;

use crate::{ours, unchecked};

/// Each optional directive, with the largest value that is tried.
#[rustfmt::skip]
const DIRECTIVES: &[(&str, u64)] = &[
    ("group_segment_fixed_size", 32768), ("private_segment_fixed_size", 4096), ("kernarg_size", 1024),
    ("user_sgpr_count", 16), ("user_sgpr_private_segment_buffer", 1), ("user_sgpr_dispatch_ptr", 1),
    ("user_sgpr_queue_ptr", 1), ("user_sgpr_kernarg_segment_ptr", 1), ("user_sgpr_dispatch_id", 1),
    ("user_sgpr_flat_scratch_init", 1), ("user_sgpr_private_segment_size", 1),
    ("user_sgpr_kernarg_preload_length", 8), ("user_sgpr_kernarg_preload_offset", 8),
    ("uses_dynamic_stack", 1), ("enable_private_segment", 1),
    ("system_sgpr_private_segment_wavefront_offset", 1), ("system_sgpr_workgroup_id_x", 1),
    ("system_sgpr_workgroup_id_y", 1), ("system_sgpr_workgroup_id_z", 1), ("system_sgpr_workgroup_info", 1),
    ("system_vgpr_workitem_id", 2), ("reserve_vcc", 1), ("reserve_flat_scratch", 1),
    ("float_round_mode_32", 3), ("float_round_mode_16_64", 3), ("float_denorm_mode_32", 3),
    ("float_denorm_mode_16_64", 3), ("dx10_clamp", 1), ("ieee_mode", 1), ("fp16_overflow", 1), ("tg_split", 1),
    ("exception_fp_ieee_invalid_op", 1), ("exception_fp_denorm_src", 1), ("exception_fp_ieee_div_zero", 1),
    ("exception_fp_ieee_overflow", 1), ("exception_fp_ieee_underflow", 1), ("exception_fp_ieee_inexact", 1),
    ("exception_int_div_zero", 1),
];

fn kernel(name: &str, target: Target, random: &mut Random) -> String {
    let mut below = |bound: u64| random.below(bound as usize) as u64;
    let mut text = format!(
        ".text\n.p2align 8\n.globl {name}\n{name}: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel {name}\n"
    );
    let mut set = |name: &str, value: u64| writeln!(text, ".amdhsa_{name} {value}").unwrap();
    let vgprs = below(if target.is(TargetSet::CDNA2_UP) { 513 } else { 257 });
    set("next_free_vgpr", vgprs);
    set("next_free_sgpr", below(106));
    if target.is(TargetSet::CDNA2_UP) {
        set("accum_offset", 4 + 4 * below(vgprs.clamp(4, 256) / 4));
    }
    for &(name, most) in DIRECTIVES {
        if below(6) == 0 {
            set(name, below(most + 1));
        }
    }
    text + ".end_amdhsa_kernel\n"
}

#[test]
fn descriptors_are_llvms() {
    use Target::*;
    let mut random = Random::new(7);
    for (target, xnack) in [
        (Gfx600, None),
        (Gfx701, None),
        (Gfx802, None),
        (Gfx803, None),
        (Gfx900, None),
        (Gfx906, Some(false)),
        (Gfx908, Some(true)),
        (Gfx90a, None),
        (Gfx942, Some(false)),
    ] {
        let options = Options { target: Some(target), xnack, ..unchecked() };
        let attribute = xnack.map(|on| if on { "-mattr=+xnack" } else { "-mattr=-xnack" });
        let kernels = (0..200).map(|index| kernel(&format!("k{index}"), target, &mut random));
        let (taken, refused): (Vec<_>, Vec<_>) =
            kernels.partition(|text| ours(text, &options).is_ok());
        assert!(taken.len() >= 30, "{target}: only {} blocks are taken", taken.len());

        let theirs = llvm::section(
            ".rodata",
            &llvm::assemble(Tool::LLVM_MC_22, target, attribute.as_slice(), &taken.concat()),
        );
        let object = CodeObject::read(&ours(&taken.concat(), &options).unwrap(), None).unwrap();
        assert_eq!(object.kernels.len() * 64, theirs.len());
        for ((kernel, theirs), text) in object.kernels.iter().zip(theirs.chunks(64)).zip(&taken) {
            let mut header = object.raw_header(kernel).unwrap();
            header.set("kernel_code_entry_byte_offset", 0).unwrap();
            assert_eq!(header.bytes(), theirs, "{target}\n{text}");
        }
        for text in refused.iter().take(12) {
            let processor = format!("-mcpu={target}");
            let arguments = [
                &["-triple=amdgcn-amd-amdhsa", &processor, "-filetype=obj", "-o", "-"],
                attribute.as_slice(),
            ]
            .concat();
            let is_taken = Tool::LLVM_MC_22.run(&arguments, text.as_bytes()).status.success();
            assert!(!is_taken, "{target}\n{text}{}", ours(text, &options).unwrap_err());
        }
    }
}
