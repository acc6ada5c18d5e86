.ifndef outer_guard
outer_guard = 1
.macro from_outer
    s_nop 5
.endm
.endif
s_nop 6
