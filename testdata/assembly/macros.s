// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: 7e000281 7e020282 7e040203 7e060284 7e080283 7e0a0289 7e0c02c1 00000001
// Bytes: 00000002 00000003 86800402 bf84ffff 88800402 bf84ffff bf800001 bf800007
// Bytes: be890085 02000501 7e0c0307

.macro move dst:req, src=1
    v_mov_b32 \dst, \src
.endm
move v0
move v1, 2
move v2 s3
move src=4, dst=v3
move v4, 1 + 2
move v5, (1 + 2) * 3
move v[6], -1

.macro words first, rest:vararg
    .long \first
    .ifnb \rest
        words \rest
    .endif
.endm
words 1, 2, 3

.macro .with_dot op, width
    s_\op\()_b\width s[0:1], s[2:3], s[4:5]
again\@:
    s_cbranch_scc0 again\@
.endm
.with_dot and, 64
.with_dot xor 64

.macro early n
    .if \n > 1
        .exitm
    .endif
    s_nop \n
.endm
early 1
early 2
.purgem early
.macro early
    s_nop 7
.endm
early

.macro define name, value
    .macro \name register
        s_mov_b32 \register, \value
    .endm
.endm
define five, 5
five s9

.macro whole statement
    \statement
.endm
whole "v_add_f32 v0, v1, v2"

.macro part base, i
    v_mov_b32 v[\base + \i], v[\base\()+\i+1]
.endm
part 4, 1+1
