// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: bf820000 bf82ffff bf84fffd bf85fffe bf82fffe bf82000b be801c00 8000ff00
// Bytes: 00000028 8201ff01 00000000 8000ff00 00000014 be8200ff 0000001c 0000003c
// Bytes: bf82ffff bf810000

start:
1:  s_branch 1f
1:  s_branch 1b
    s_cbranch_scc0 start
    s_cbranch_scc1 -2
    s_branch 0xfffe
"two words": s_branch .Lend
    s_getpc_b64 s[0:1]
.Lafter:
    s_add_u32 s0, s0, (.Lend - .Lafter) & 4294967295
    s_addc_u32 s1, s1, (.Lend - .Lafter) >> 32
    s_add_u32 s0, s0, .Lend
    s_mov_b32 s2, .Lafter - start
    .long . - start
a: b: s_branch .
.Lend:
    s_endpgm
