//! Matrix instructions, in VOP3P's MAI variant.

rows! {
    Vop3p after vop3p;

    v_mfma_f32_16x16x8_xf32       [GFX942 62]             (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_32x32x4_xf32       [GFX942 63]             (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_32x32x1_2b_f32     [CDNA 64]               (matrix_d B1024, matrix_a, matrix_b, matrix_c B1024)       MATRIX;
    v_mfma_f32_16x16x1_4b_f32     [CDNA 65]               (matrix_d B512, matrix_a, matrix_b, matrix_c B512)         MATRIX;
    v_mfma_f32_4x4x1_16b_f32      [CDNA 66]               (matrix_d, matrix_a, matrix_b, matrix_c)                   MATRIX;
    v_mfma_f32_32x32x2_f32        [CDNA 68]               (matrix_d B512, matrix_a, matrix_b, matrix_c B512)         MATRIX;
    v_mfma_f32_16x16x4_f32        [CDNA 69]               (matrix_d, matrix_a, matrix_b, matrix_c)                   MATRIX;
    v_mfma_f32_32x32x4_2b_f16     [CDNA 72]               (matrix_d B1024, matrix_a B64, matrix_b B64, matrix_c B1024) MATRIX;
    v_mfma_f32_16x16x4_4b_f16     [CDNA 73]               (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_4x4x4_16b_f16      [CDNA 74]               (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_32x32x8_f16        [CDNA 76]               (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_16x16x16_f16       [CDNA 77]               (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_i32_32x32x4_2b_i8      [CDNA 80]               (matrix_d B1024, matrix_a, matrix_b, matrix_c B1024)       MATRIX;
    v_mfma_i32_16x16x4_4b_i8      [CDNA 81]               (matrix_d B512, matrix_a, matrix_b, matrix_c B512)         MATRIX;
    v_mfma_i32_4x4x4_16b_i8       [CDNA 82]               (matrix_d, matrix_a, matrix_b, matrix_c)                   MATRIX;
    v_mfma_i32_32x32x8i8          [CDNA1_2 84]            (matrix_d B512, matrix_a, matrix_b, matrix_c B512)         MATRIX;
    v_mfma_i32_16x16x16i8         [CDNA1_2 85]            (matrix_d, matrix_a, matrix_b, matrix_c)                   MATRIX;
    v_mfma_i32_32x32x16_i8        [GFX942 86]             (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_i32_16x16x32_i8        [GFX942 87]             (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_32x32x4_2b_bf16    [GFX90A 99, GFX942 93]  (matrix_d B1024, matrix_a B64, matrix_b B64, matrix_c B1024) MATRIX;
    v_mfma_f32_16x16x4_4b_bf16    [GFX90A 100, GFX942 94] (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_4x4x4_16b_bf16     [GFX90A 101, GFX942 95] (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_32x32x8_bf16       [GFX90A 102, GFX942 96] (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_16x16x16_bf16      [GFX90A 103, GFX942 97] (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_smfmac_f32_16x16x32_f16     [GFX942 98]             (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_32x32x16_f16     [GFX942 100]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_16x16x32_bf16    [GFX942 102]            (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_mfma_f32_32x32x2bf16        [CDNA1_2 104]           (matrix_d B1024, matrix_a, matrix_b, matrix_c B1024)       MATRIX;
    v_smfmac_f32_32x32x16_bf16    [GFX942 104]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
    v_mfma_f32_16x16x2bf16        [CDNA1_2 105]           (matrix_d B512, matrix_a, matrix_b, matrix_c B512)         MATRIX;
    v_smfmac_i32_16x16x64_i8      [GFX942 106]            (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_mfma_f32_4x4x2bf16          [CDNA1_2 107]           (matrix_d, matrix_a, matrix_b, matrix_c)                   MATRIX;
    v_mfma_f32_32x32x4bf16        [CDNA1_2 108]           (matrix_d B512, matrix_a, matrix_b, matrix_c B512)         MATRIX;
    v_smfmac_i32_32x32x32_i8      [GFX942 108]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
    v_mfma_f32_16x16x8bf16        [CDNA1_2 109]           (matrix_d, matrix_a, matrix_b, matrix_c)                   MATRIX;
    v_mfma_f64_16x16x4_f64        [CDNA2_UP 110]          (matrix_d F64x4, matrix_a F64, matrix_b F64, matrix_c F64x4) MATRIX;
    v_mfma_f64_4x4x4_4b_f64       [CDNA2_UP 111]          (matrix_d F64, matrix_a F64, matrix_b F64, matrix_c F64)   MATRIX;
    v_mfma_f32_16x16x32_bf8_bf8   [GFX942 112]            (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_16x16x32_bf8_fp8   [GFX942 113]            (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_16x16x32_fp8_bf8   [GFX942 114]            (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_16x16x32_fp8_fp8   [GFX942 115]            (matrix_d, matrix_a B64, matrix_b B64, matrix_c)           MATRIX;
    v_mfma_f32_32x32x16_bf8_bf8   [GFX942 116]            (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_32x32x16_bf8_fp8   [GFX942 117]            (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_32x32x16_fp8_bf8   [GFX942 118]            (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_mfma_f32_32x32x16_fp8_fp8   [GFX942 119]            (matrix_d B512, matrix_a B64, matrix_b B64, matrix_c B512) MATRIX;
    v_smfmac_f32_16x16x64_bf8_bf8 [GFX942 120]            (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_16x16x64_bf8_fp8 [GFX942 121]            (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_16x16x64_fp8_bf8 [GFX942 122]            (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_16x16x64_fp8_fp8 [GFX942 123]            (matrix_d, matrix_a B64, matrix_b B128, vsrc2)             MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_32x32x32_bf8_bf8 [GFX942 124]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_32x32x32_bf8_fp8 [GFX942 125]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_32x32x32_fp8_bf8 [GFX942 126]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
    v_smfmac_f32_32x32x32_fp8_fp8 [GFX942 127]            (matrix_d B512, matrix_a B64, matrix_b B128, vsrc2)        MATRIX SPARSE ACCUMULATES;
}
