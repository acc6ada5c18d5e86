.macro store_and_end value
    global_store_dword v1, \value, s[0:1]
    s_endpgm
.endm
