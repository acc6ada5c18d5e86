// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: 00000005 00000001 00000007 00000004 fffffffd fffffffd ffffffff 00000000
// Bytes: ffffffff 00000001 00000000 00000000 00000001 ffffffff ffffffff 00000008
// Bytes: 00000010 00000005 00000061 0000000a 0000000a ffffffff 7fffffff ffffffff
// Bytes: ffffffff 00000000 80000000 00000007 00000005 00000008 00000015 0000002a
// Bytes: be8100ff 00000069 be9401c1 020002f3 d1018300 28020501 7e0002ff 3dcccccd
// Bytes: 7e0002f0 160404fa cf014302 e0501054 80000001 d87a401f 00000001 bf8c0071
// Bytes: c0060001 00000008

.long 1 << 2 + 1, 1 + 2 & 4, 2 * 3 | 1, 7 - 2 - 1, -7 / 2, -7 % 4
.long 1 == 1, 1 < 0, 2 <> 3, 1 == 1 && 2, 0 || 0, !5, !0, ~0, 5 ! 1
.long 010, 0x10, 0b101, 'a', '\n', 10u
.quad -1 >> 1, 0xffffffffffffffff, 1 << 63
.long max(1, 7, 3), or(1, 4), alignto(5, 4)
.long later, later * 2
later = 21
.set twice, later * 2
.equ thrice, later * 3
s_mov_b32 s[later - 20], twice + thrice
s_mov_b64 s[later - 1:later], -1
v_add_f32 v0, -1.0, v1
v_add_f32 v0, -|v1|, abs(v2) clamp mul:2
v_mov_b32 v0, 1e-1
v_mov_b32 v0, .5
v_max_f32 v2 v2 v2 row_bcast:31 row_mask:0xc
buffer_load_dword v0, v1, s[0:3], 0 offen offset:0+later * 4
ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 16)
s_waitcnt vmcnt(later - 20) & lgkmcnt(0)
s_load_dwordx2 [s0, s1], s[2:3], 0x8
