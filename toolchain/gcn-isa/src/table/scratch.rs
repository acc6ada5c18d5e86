//! Private memory.

rows! {
    Scratch after global;

    scratch_load_ubyte         [GFX9 16]   (result, vaddr, saddr B32)     LOAD MAY_LOAD_TO_LDS;
    scratch_load_sbyte         [GFX9 17]   (result, vaddr, saddr B32)     LOAD MAY_LOAD_TO_LDS;
    scratch_load_ushort        [GFX9 18]   (result, vaddr, saddr B32)     LOAD MAY_LOAD_TO_LDS;
    scratch_load_sshort        [GFX9 19]   (result, vaddr, saddr B32)     LOAD MAY_LOAD_TO_LDS;
    scratch_load_dword         [GFX9 20]   (result, vaddr, saddr B32)     LOAD MAY_LOAD_TO_LDS;
    scratch_load_dwordx2       [GFX9 21]   (result B64, vaddr, saddr B32) LOAD;
    scratch_load_dwordx3       [GFX9 22]   (result B96, vaddr, saddr B32) LOAD;
    scratch_load_dwordx4       [GFX9 23]   (result B128, vaddr, saddr B32) LOAD;
    scratch_store_byte         [GFX9 24]   (vaddr, data, saddr B32)       STORE;
    scratch_store_byte_d16_hi  [GFX9 25]   (vaddr, data, saddr B32)       STORE;
    scratch_store_short        [GFX9 26]   (vaddr, data, saddr B32)       STORE;
    scratch_store_short_d16_hi [GFX9 27]   (vaddr, data, saddr B32)       STORE;
    scratch_store_dword        [GFX9 28]   (vaddr, data, saddr B32)       STORE;
    scratch_store_dwordx2      [GFX9 29]   (vaddr, data B64, saddr B32)   STORE;
    scratch_store_dwordx3      [GFX9 30]   (vaddr, data B96, saddr B32)   STORE;
    scratch_store_dwordx4      [GFX9 31]   (vaddr, data B128, saddr B32)  STORE;
    scratch_load_ubyte_d16     [GFX9 32]   (result, vaddr, saddr B32)     LOAD MERGES;
    scratch_load_ubyte_d16_hi  [GFX9 33]   (result, vaddr, saddr B32)     LOAD MERGES;
    scratch_load_sbyte_d16     [GFX9 34]   (result, vaddr, saddr B32)     LOAD MERGES;
    scratch_load_sbyte_d16_hi  [GFX9 35]   (result, vaddr, saddr B32)     LOAD MERGES;
    scratch_load_short_d16     [GFX9 36]   (result, vaddr, saddr B32)     LOAD MERGES;
    scratch_load_short_d16_hi  [GFX9 37]   (result, vaddr, saddr B32)     LOAD MERGES;
    scratch_load_lds_ubyte     [GFX942 38] (vaddr, saddr B32)             LOAD LDS_DMA;
    scratch_load_lds_sbyte     [GFX942 39] (vaddr, saddr B32)             LOAD LDS_DMA;
    scratch_load_lds_ushort    [GFX942 40] (vaddr, saddr B32)             LOAD LDS_DMA;
    scratch_load_lds_sshort    [GFX942 41] (vaddr, saddr B32)             LOAD LDS_DMA;
    scratch_load_lds_dword     [GFX942 42] (vaddr, saddr B32)             LOAD LDS_DMA;
}
