//! Text has its own file, line, caret and chain of macro calls.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {r"
        .macro clear register
            v_mov_b32 \register, 0
        .endm
        clear s1
        s_endpgm
    "}

    #[kernel(targets = [gfx900])]
    fn declared(scale: u32) {r"
        .text
        .p2align 8
    declared:
        s_endpgm
        .rodata
        .p2align 6
        .amdhsa_kernel declared
            .amdhsa_next_free_vgpr 1
            .amdhsa_next_free_sgpr 1
            .amdhsa_kernarg_size 8
        .end_amdhsa_kernel
        .amdgpu_metadata
        amdhsa.version: [1, 1]
        amdhsa.kernels:
          - { .name: declared, .symbol: declared.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
              .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64,
              .sgpr_count: 1, .vgpr_count: 1, .max_flat_workgroup_size: 256,
              .args: [{ .name: out, .type_name: float*, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }] }
        .end_amdgpu_metadata
    "}
}

fn main() {}
