//! Scalar instructions with two sources.

rows! {
    Sop2 after sop1;

    s_add_u32         [ALL 0]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_sub_u32         [ALL 1]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_add_i32         [ALL 2]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_sub_i32         [ALL 3]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_addc_u32        [ALL 4]                (sdst, ssrc0, ssrc1)             READS_SCC WRITES_SCC;
    s_subb_u32        [ALL 5]                (sdst, ssrc0, ssrc1)             READS_SCC WRITES_SCC;
    s_min_i32         [ALL 6]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_min_u32         [ALL 7]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_max_i32         [ALL 8]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_max_u32         [ALL 9]                (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_cselect_b32     [ALL 10]               (sdst, ssrc0, ssrc1)             READS_SCC;
    s_cselect_b64     [ALL 11]               (sdst B64, ssrc0 B64, ssrc1 B64) READS_SCC;
    s_and_b32         [GFX6_7 14, GFX8_9 12] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_and_b64         [GFX6_7 15, GFX8_9 13] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_or_b32          [GFX6_7 16, GFX8_9 14] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_or_b64          [GFX6_7 17, GFX8_9 15] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_xor_b32         [GFX6_7 18, GFX8_9 16] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_xor_b64         [GFX6_7 19, GFX8_9 17] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_andn2_b32       [GFX6_7 20, GFX8_9 18] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_andn2_b64       [GFX6_7 21, GFX8_9 19] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_orn2_b32        [GFX6_7 22, GFX8_9 20] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_orn2_b64        [GFX6_7 23, GFX8_9 21] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_nand_b32        [GFX6_7 24, GFX8_9 22] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_nand_b64        [GFX6_7 25, GFX8_9 23] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_nor_b32         [GFX6_7 26, GFX8_9 24] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_nor_b64         [GFX6_7 27, GFX8_9 25] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_xnor_b32        [GFX6_7 28, GFX8_9 26] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_xnor_b64        [GFX6_7 29, GFX8_9 27] (sdst B64, ssrc0 B64, ssrc1 B64) WRITES_SCC;
    s_lshl_b32        [GFX6_7 30, GFX8_9 28] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_lshl_b64        [GFX6_7 31, GFX8_9 29] (sdst B64, ssrc0 B64, ssrc1)     WRITES_SCC;
    s_lshr_b32        [GFX6_7 32, GFX8_9 30] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_lshr_b64        [GFX6_7 33, GFX8_9 31] (sdst B64, ssrc0 B64, ssrc1)     WRITES_SCC;
    s_ashr_i32        [GFX6_7 34, GFX8_9 32] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_ashr_i64        [GFX6_7 35, GFX8_9 33] (sdst I64, ssrc0 I64, ssrc1)     WRITES_SCC;
    s_bfm_b32         [GFX6_7 36, GFX8_9 34] (sdst, ssrc0, ssrc1);
    s_bfm_b64         [GFX6_7 37, GFX8_9 35] (sdst B64, ssrc0, ssrc1);
    s_mul_i32         [GFX6_7 38, GFX8_9 36] (sdst, ssrc0, ssrc1);
    s_bfe_u32         [GFX6_7 39, GFX8_9 37] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_bfe_i32         [GFX6_7 40, GFX8_9 38] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_bfe_u64         [GFX6_7 41, GFX8_9 39] (sdst B64, ssrc0 B64, ssrc1)     WRITES_SCC;
    s_bfe_i64         [GFX6_7 42, GFX8_9 40] (sdst I64, ssrc0 I64, ssrc1)     WRITES_SCC;
    s_cbranch_g_fork  [GFX6_7 43, GFX8_9 41] (ssrc0 B64, ssrc1 B64)           JUMP CONDITIONAL READS_EXEC WRITES_EXEC;
    s_absdiff_i32     [GFX6_7 44, GFX8_9 42] (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_rfe_restore_b64 [GFX8_9 43]            (ssrc0 B64, ssrc1)               JUMP;
    s_mul_hi_u32      [GFX9 44]              (sdst, ssrc0, ssrc1);
    s_mul_hi_i32      [GFX9 45]              (sdst, ssrc0, ssrc1);
    s_lshl1_add_u32   [GFX9 46]              (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_lshl2_add_u32   [GFX9 47]              (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_lshl3_add_u32   [GFX9 48]              (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_lshl4_add_u32   [GFX9 49]              (sdst, ssrc0, ssrc1)             WRITES_SCC;
    s_pack_ll_b32_b16 [GFX9 50]              (sdst, ssrc0, ssrc1);
    s_pack_lh_b32_b16 [GFX9 51]              (sdst, ssrc0, ssrc1);
    s_pack_hh_b32_b16 [GFX9 52]              (sdst, ssrc0, ssrc1);
}
