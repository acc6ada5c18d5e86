//! Packed and mixed-precision instructions, and dot products.

rows! {
    Vop3p after vop3;

    v_pk_mad_i16        [GFX9 0]       (vdst PkB16, src0 PkB16, src1 PkB16, src2 PkB16) CLAMP OP_SEL;
    v_pk_mul_lo_u16     [GFX9 1]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_add_i16        [GFX9 2]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_sub_i16        [GFX9 3]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_lshlrev_b16    [GFX9 4]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL REVERSED;
    v_pk_lshrrev_b16    [GFX9 5]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL REVERSED;
    v_pk_ashrrev_i16    [GFX9 6]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL REVERSED;
    v_pk_max_i16        [GFX9 7]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_min_i16        [GFX9 8]       (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_mad_u16        [GFX9 9]       (vdst PkB16, src0 PkB16, src1 PkB16, src2 PkB16) CLAMP OP_SEL;
    v_pk_add_u16        [GFX9 10]      (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_sub_u16        [GFX9 11]      (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_max_u16        [GFX9 12]      (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_min_u16        [GFX9 13]      (vdst PkB16, src0 PkB16, src1 PkB16)             CLAMP OP_SEL;
    v_pk_fma_f16        [GFX9 14]      (vdst PkF16, src0 PkF16, src1 PkF16, src2 PkF16) CLAMP OP_SEL;
    v_pk_add_f16        [GFX9 15]      (vdst PkF16, src0 PkF16, src1 PkF16)             CLAMP OP_SEL;
    v_pk_mul_f16        [GFX9 16]      (vdst PkF16, src0 PkF16, src1 PkF16)             CLAMP OP_SEL;
    v_pk_min_f16        [GFX9 17]      (vdst PkF16, src0 PkF16, src1 PkF16)             CLAMP OP_SEL;
    v_pk_max_f16        [GFX9 18]      (vdst PkF16, src0 PkF16, src1 PkF16)             CLAMP OP_SEL;
    v_fma_mix_f32       [FMA_MIX 32]   (vdst F32, src0 F16, src1 F16, src2 F16)         CLAMP OP_SEL MIX;
    v_mad_mix_f32       [MAD_MIX 32]   (vdst F32, src0 F16, src1 F16, src2 F16)         CLAMP OP_SEL MIX;
    v_fma_mixlo_f16     [FMA_MIX 33]   (vdst F16, src0 F16, src1 F16, src2 F16)         CLAMP OP_SEL MIX MERGES;
    v_mad_mixlo_f16     [MAD_MIX 33]   (vdst F16, src0 F16, src1 F16, src2 F16)         CLAMP OP_SEL MIX MERGES;
    v_fma_mixhi_f16     [FMA_MIX 34]   (vdst F16, src0 F16, src1 F16, src2 F16)         CLAMP OP_SEL MIX MERGES;
    v_mad_mixhi_f16     [MAD_MIX 34]   (vdst F16, src0 F16, src1 F16, src2 F16)         CLAMP OP_SEL MIX MERGES;
    v_dot2_f32_f16      [GFX906_UP 35] (vdst F32, src0 PkF16, src1 PkF16, src2 F32)     CLAMP OP_SEL DOT;
    v_dot2_i32_i16      [GFX906_UP 38] (vdst, src0 PkB16, src1 PkB16, src2)             CLAMP OP_SEL DOT;
    v_dot2_u32_u16      [GFX906_UP 39] (vdst, src0 PkB16, src1 PkB16, src2)             CLAMP OP_SEL DOT;
    v_dot4_i32_i8       [GFX906_UP 40] (vdst, src0, src1, src2)                         CLAMP DOT;
    v_dot4_u32_u8       [GFX906_UP 41] (vdst, src0, src1, src2)                         CLAMP DOT;
    v_dot8_i32_i4       [GFX906_UP 42] (vdst, src0, src1, src2)                         CLAMP DOT;
    v_dot8_u32_u4       [GFX906_UP 43] (vdst, src0, src1, src2)                         CLAMP DOT;
    v_pk_fma_f32        [CDNA2_UP 48]  (vdst PkF32, src0 PkF32, src1 PkF32, src2 PkF32) CLAMP OP_SEL;
    v_pk_mul_f32        [CDNA2_UP 49]  (vdst PkF32, src0 PkF32, src1 PkF32)             CLAMP OP_SEL;
    v_pk_add_f32        [CDNA2_UP 50]  (vdst PkF32, src0 PkF32, src1 PkF32)             CLAMP OP_SEL;
    v_pk_mov_b32        [CDNA2_UP 51]  (vdst PkF32, src0 PkF32, src1 PkF32)             CLAMP OP_SEL;
    v_accvgpr_read_b32  [CDNA 88]      (vdst, asrc0);
    v_accvgpr_write_b32 [CDNA 89]      (adst, src0);
}
