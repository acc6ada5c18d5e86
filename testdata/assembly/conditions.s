// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: 00000001 00000003 00000004 00000005 00000006 00000007 00000008 00000009
// Bytes: 0000000a 0000000b 0000000c 7e220228 00000012 00000029 7e040280 00000003

defined = 1
.if 0
    .if 1
        .error "skipped"
    .else
        neither is this read
    .endif
.elseif defined == 1
    .long 1
.else
    .long 2
.endif
.ifdef defined
    .long 3
.endif
.ifndef missing
    .long 4
.endif
.ifc a b, a b
    .long 5
.endif
.ifnc a, b
    .long 6
.endif
.ifeqs "a", "a"
    .long 7
.endif
.ifeq 0
    .long 8
.endif
.iflt -1
    .long 9
.endif
.ifge 0
    .long 10
.endif
.ifb
    .long 11
.endif
.IF .amdgcn.gfx_generation_number == 9 && .amdgcn.gfx_generation_stepping == 0
    .long 12
.ENDIF
// Only code object v2 has this symbol.
.ifdef .option.machine_version_major
    .error "defined"
.endif
.set .option.machine_version_major, .amdgcn.gfx_generation_number
v_mov_b32 v17, s40
.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr
.set .amdgcn.next_free_vgpr, 0
v_mov_b32 v2, 0
.long .amdgcn.next_free_vgpr
.end
this is not read
