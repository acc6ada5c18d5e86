// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: 00ffff01 fffe0001 ffffffff 89abcdef 01234567 3fc00000 bdcccccd 40400000
// Bytes: 9999999a 3fb99999 41620961 00000041 55555555 01020304 01020304 00000001
// Bytes: 00000000 00000000 7dd402ac bf800000 bf800000 bf800000 bf800000 bf800000
// Bytes: bf800001 bf9f0000 bf9f0000 bf9f0000 bf800002 07070707 07070707 07070707
// Bytes: 07070707 07070707 07070707 07070707 07070707 07070707 07070707 07070707
// Bytes: bf810000

.byte 1, -1, 255
.p2align 2, 0
.short 1, -2
.long 0xffffffff
.quad 0x0123456789abcdef
.float 1.5, -0.1, 3
.double 0.1
.asciz "a\tb\x41\101"
.zero 2
.space 4, 0x55
.fill 2, 4, 0x01020304
.fill 1, 8, 1
.fill 4
.uleb128 300
.sleb128 -300
.balign 32
s_nop 1
.p2alignl 4, 0xbf9f0000
s_nop 2
.p2align 6, , 8
.org 160, 7
.rodata
.long 9
.pushsection .data
.long 10
.popsection
.previous
s_endpgm
