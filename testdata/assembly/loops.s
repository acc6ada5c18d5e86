// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: 7e080280 7e100280 7e120281 be800080 be810080 be820080 bf800003 bf800005
// Bytes: bf800007 00000004 00000005 00000006

i = 0
.rept 3
    .set j, 0
    .rept i
        v_mov_b32 v[4 * i + j], j
        .set j, j + 1
    .endr
    i = i + 1
.endr
.rept 0
    not assembled
.endr
.irp register, s0, s1 s2
    s_mov_b32 \register, 0
.endr
.irpc digit, 357
    s_nop \digit
.endr
.macro each values:vararg
    .irp value, \values
        .long \value
    .endr
.endm
each 4, 5, 6
