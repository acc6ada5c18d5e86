; y[i] *= FACTOR. The Rust header supplies all but the code.
.include "store.inc"

    s_load_dwordx2 s[0:1], s[6:7], .arg_offset.y
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v2, v1, s[0:1]
    s_waitcnt vmcnt(0)
    v_mul_u32_u24 v2, FACTOR, v2
    store_and_end v2
