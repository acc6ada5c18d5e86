// y[i] = a * x[i], for workgroups of 64.
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
.globl scale
.p2align 8
.type scale,@function
scale:
    s_load_dword s8, s[0:1], 0
    s_load_dwordx4 s[4:7], s[0:1], 8
    v_lshl_add_u32 v0, s2, 6, v0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[4:5]
    s_waitcnt vmcnt(0)
    v_mul_f32 v1, s8, v1
    global_store_dword v0, v1, s[6:7]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel scale
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 24
  .amdhsa_next_free_vgpr 40
  .amdhsa_next_free_sgpr 9
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: scale
    .symbol: scale.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 13
    .vgpr_count: 40
    .max_flat_workgroup_size: 64
    .args:
      - { .name: a, .type_name: float, .offset: 0, .size: 4, .value_kind: by_value }
      - { .name: x, .type_name: 'float*', .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: y, .type_name: 'float*', .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global }
.end_amdgpu_metadata
