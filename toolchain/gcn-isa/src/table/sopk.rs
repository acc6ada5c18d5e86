//! Scalar instructions with a 16-bit constant.

rows! {
    Sopk after sop2;

    s_movk_i32         [ALL 0]                (sdst, simm16);
    s_cmovk_i32        [GFX6_7 2, GFX8_9 1]   (sdst, simm16) READS_SCC MERGES;
    s_cmpk_eq_i32      [GFX6_7 3, GFX8_9 2]   (sreg, simm16) COMPARE WRITES_SCC;
    s_cmpk_lg_i32      [GFX6_7 4, GFX8_9 3]   (sreg, simm16) COMPARE WRITES_SCC;
    s_cmpk_gt_i32      [GFX6_7 5, GFX8_9 4]   (sreg, simm16) COMPARE WRITES_SCC;
    s_cmpk_ge_i32      [GFX6_7 6, GFX8_9 5]   (sreg, simm16) COMPARE WRITES_SCC;
    s_cmpk_lt_i32      [GFX6_7 7, GFX8_9 6]   (sreg, simm16) COMPARE WRITES_SCC;
    s_cmpk_le_i32      [GFX6_7 8, GFX8_9 7]   (sreg, simm16) COMPARE WRITES_SCC;
    s_cmpk_eq_u32      [GFX6_7 9, GFX8_9 8]   (sreg, uimm16) COMPARE WRITES_SCC;
    s_cmpk_lg_u32      [GFX6_7 10, GFX8_9 9]  (sreg, uimm16) COMPARE WRITES_SCC;
    s_cmpk_gt_u32      [GFX6_7 11, GFX8_9 10] (sreg, uimm16) COMPARE WRITES_SCC;
    s_cmpk_ge_u32      [GFX6_7 12, GFX8_9 11] (sreg, uimm16) COMPARE WRITES_SCC;
    s_cmpk_lt_u32      [GFX6_7 13, GFX8_9 12] (sreg, uimm16) COMPARE WRITES_SCC;
    s_cmpk_le_u32      [GFX6_7 14, GFX8_9 13] (sreg, uimm16) COMPARE WRITES_SCC;
    s_addk_i32         [GFX6_7 15, GFX8_9 14] (sdst, simm16) ACCUMULATES WRITES_SCC;
    s_mulk_i32         [GFX6_7 16, GFX8_9 15] (sdst, simm16) ACCUMULATES;
    s_cbranch_i_fork   [GFX6_7 17, GFX8_9 16] (sreg B64, label) BRANCH CONDITIONAL READS_EXEC WRITES_EXEC;
    s_getreg_b32       [GFX6_7 18, GFX8_9 17] (sdst, hwreg);
    s_setreg_b32       [GFX6_7 19, GFX8_9 18] (hwreg, sreg);
    s_setreg_imm32_b32 [GFX6_7 21, GFX8_9 20] (hwreg, k0);
    s_call_b64         [GFX9 21]              (sdst B64, label) BRANCH CALL;
}
