// Assembler: llvm-mc-14
// Target: gfx900
// Bytes: bf8c0f72 bf8c0f74 be800086 00000001 00000002

.altmacro
.macro drain vmcnt
    s_waitcnt vmcnt(\vmcnt)
.endm
drain 2
n = 3
drain %n + 1

.macro name_it i
    value_\i = \i * 2
.endm
name_it %n
s_mov_b32 s0, value_3

.macro text t
    .long \t
.endm
text <1, 2>
