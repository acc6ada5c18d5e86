//! Typed buffer instructions.

rows! {
    Mtbuf after mubuf;

    tbuffer_load_format_x         [ALL 0]     (result, vaddr, srsrc, soffset)      LOAD;
    tbuffer_load_format_xy        [ALL 1]     (result B64, vaddr, srsrc, soffset)  LOAD;
    tbuffer_load_format_xyz       [ALL 2]     (result B96, vaddr, srsrc, soffset)  LOAD;
    tbuffer_load_format_xyzw      [ALL 3]     (result B128, vaddr, srsrc, soffset) LOAD;
    tbuffer_store_format_x        [ALL 4]     (data, vaddr, srsrc, soffset)        STORE;
    tbuffer_store_format_xy       [ALL 5]     (data B64, vaddr, srsrc, soffset)    STORE;
    tbuffer_store_format_xyz      [ALL 6]     (data B96, vaddr, srsrc, soffset)    STORE;
    tbuffer_store_format_xyzw     [ALL 7]     (data B128, vaddr, srsrc, soffset)   STORE;
    tbuffer_load_format_d16_x     [GFX8_9 8]  (result, vaddr, srsrc, soffset)      LOAD D16;
    tbuffer_load_format_d16_xy    [GFX8_9 9]  (result B64, vaddr, srsrc, soffset)  LOAD D16;
    tbuffer_load_format_d16_xyz   [GFX8_9 10] (result B96, vaddr, srsrc, soffset)  LOAD D16;
    tbuffer_load_format_d16_xyzw  [GFX8_9 11] (result B128, vaddr, srsrc, soffset) LOAD D16;
    tbuffer_store_format_d16_x    [GFX8_9 12] (data, vaddr, srsrc, soffset)        STORE D16;
    tbuffer_store_format_d16_xy   [GFX8_9 13] (data B64, vaddr, srsrc, soffset)    STORE D16;
    tbuffer_store_format_d16_xyz  [GFX8_9 14] (data B96, vaddr, srsrc, soffset)    STORE D16;
    tbuffer_store_format_d16_xyzw [GFX8_9 15] (data B128, vaddr, srsrc, soffset)   STORE D16;
}
