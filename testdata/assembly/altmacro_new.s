// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: be810086 be860086

.altmacro
.macro load target, amount
    s_mov_b32 target, amount
    s_mov_b32 s\amount, \amount
.endm
n = 3
load s1, %n * 2
.noaltmacro
