//! Scalar compares.

rows! {
    Sopc after sopk;

    s_cmp_eq_i32     [ALL 0]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_lg_i32     [ALL 1]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_gt_i32     [ALL 2]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_ge_i32     [ALL 3]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_lt_i32     [ALL 4]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_le_i32     [ALL 5]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_eq_u32     [ALL 6]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_lg_u32     [ALL 7]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_gt_u32     [ALL 8]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_ge_u32     [ALL 9]     (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_lt_u32     [ALL 10]    (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_cmp_le_u32     [ALL 11]    (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_bitcmp0_b32    [ALL 12]    (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_bitcmp1_b32    [ALL 13]    (ssrc0, ssrc1)         COMPARE WRITES_SCC;
    s_bitcmp0_b64    [ALL 14]    (ssrc0 B64, ssrc1)     COMPARE WRITES_SCC;
    s_bitcmp1_b64    [ALL 15]    (ssrc0 B64, ssrc1)     COMPARE WRITES_SCC;
    s_setvskip       [ALL 16]    (ssrc0, ssrc1);
    s_set_gpr_idx_on [GFX8_9 17] (ssrc0, idx_mode1)     MODIFIES_M0;
    s_cmp_eq_u64     [GFX8_9 18] (ssrc0 B64, ssrc1 B64) COMPARE WRITES_SCC;
    s_cmp_lg_u64     [GFX8_9 19] (ssrc0 B64, ssrc1 B64) COMPARE WRITES_SCC;
}
