// Assembler: llvm-mc-14 --amdhsa-code-object-version=2
// Target: gfx701
// Bytes: 00000001 00000002 00070001 00010000 00000100 00000000 00000000 00000000
// Bytes: 00000000 00000000 00000000 00000000 002c0000 00010884 00080008 00000000
// Bytes: 00000400 00000000 00000008 00000000 00000000 00030004 00000000 00000000
// Bytes: 00000000 06040404 ffffffff 00000000 00000000 00000000 00000000 00000000
// Bytes: 00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
// Bytes: 00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
// Bytes: 00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
// Bytes: 00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000
// Bytes: c0400100 7e0002ff 40490fd0 bf8c007f 7e020200 7e040201 dc700000 00000001
// Bytes: bf810000 00000007 00000002 00000003

.hsa_code_object_version 2,0
.hsa_code_object_isa 7, 0, 1, "AMD", "AMDGPU"

.text
.p2align 8
.amdgpu_hsa_kernel store_pi
store_pi:
    .amd_kernel_code_t
        enable_sgpr_kernarg_segment_ptr = 1
        is_ptr64 = 1
        compute_pgm_rsrc1_vgprs = 0
        compute_pgm_rsrc1_sgprs = (8 - 1) / 8
        compute_pgm_rsrc1_float_mode = 0xc0
        compute_pgm_rsrc1_dx10_clamp = 1
        compute_pgm_rsrc2_user_sgpr = 2
        compute_pgm_rsrc2_tgid_x_en = 1
        compute_pgm_rsrc2_tidig_comp_cnt = 1
        compute_pgm_rsrc2_lds_size = 2
        kernarg_segment_byte_size = 8
        workgroup_group_segment_byte_size = 1024
        max_scratch_backing_memory_byte_size = 0
        wavefront_sgpr_count = 4
        workitem_vgpr_count = 3
    .end_amd_kernel_code_t
    s_load_dwordx2 s[0:1], s[0:1], 0
    v_mov_b32 v0, 3.14159
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, s0
    v_mov_b32 v2, s1
    flat_store_dword v[1:2], v0
    s_endpgm
.ifdef .option.machine_version_major
    .long .option.machine_version_major, .kernel.sgpr_count, .kernel.vgpr_count
.endif
