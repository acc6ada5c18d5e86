//! Program control.

rows! {
    Sopp after sopc;

    s_nop                      [ALL 0]     (uimm16);
    s_endpgm                   [ALL 1]     (optional) ENDS;
    s_branch                   [ALL 2]     (label)   BRANCH;
    s_wakeup                   [GFX8_9 3]  ();
    s_cbranch_scc0             [ALL 4]     (label)   BRANCH CONDITIONAL READS_SCC;
    s_cbranch_scc1             [ALL 5]     (label)   BRANCH CONDITIONAL READS_SCC;
    s_cbranch_vccz             [ALL 6]     (label)   BRANCH CONDITIONAL READS_VCC;
    s_cbranch_vccnz            [ALL 7]     (label)   BRANCH CONDITIONAL READS_VCC;
    s_cbranch_execz            [ALL 8]     (label)   BRANCH CONDITIONAL READS_EXEC;
    s_cbranch_execnz           [ALL 9]     (label)   BRANCH CONDITIONAL READS_EXEC;
    s_barrier                  [ALL 10]    ();
    s_setkill                  [ALL 11]    (uimm16);
    s_waitcnt                  [ALL 12]    (counters);
    s_sethalt                  [ALL 13]    (uimm16);
    s_sleep                    [ALL 14]    (uimm16);
    s_setprio                  [ALL 15]    (uimm16);
    s_sendmsg                  [ALL 16]    (message) READS_M0;
    s_sendmsghalt              [ALL 17]    (message) READS_M0;
    s_trap                     [ALL 18]    (uimm16);
    s_icache_inv               [ALL 19]    ();
    s_incperflevel             [ALL 20]    (uimm16);
    s_decperflevel             [ALL 21]    (uimm16);
    s_ttracedata               [ALL 22]    ()        READS_M0;
    s_cbranch_cdbgsys          [ALL 23]    (label)   BRANCH CONDITIONAL;
    s_cbranch_cdbguser         [ALL 24]    (label)   BRANCH CONDITIONAL;
    s_cbranch_cdbgsys_or_user  [ALL 25]    (label)   BRANCH CONDITIONAL;
    s_cbranch_cdbgsys_and_user [ALL 26]    (label)   BRANCH CONDITIONAL;
    s_endpgm_saved             [GFX8_9 27] ()        ENDS;
    s_set_gpr_idx_off          [GFX8_9 28] ();
    s_set_gpr_idx_mode         [GFX8_9 29] (idx_mode) MODIFIES_M0;
    s_endpgm_ordered_ps_done   [GFX9 30]   ()        ENDS;
}
