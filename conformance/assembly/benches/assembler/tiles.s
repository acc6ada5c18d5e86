// `steps` rounds of an 8 by 8 tile of a matrix product, double-buffered through LDS.
.macro allocate name:req, count=1, alignment=1
    next_vgpr = (next_vgpr + \alignment - 1) / \alignment * \alignment
    .set \name, next_vgpr
    next_vgpr = next_vgpr + \count
.endm

.macro require condition
    .if !(\condition)
        .error "\condition does not hold"
    .endif
.endm

.macro multiply_add sum, a, b
    require \sum < next_vgpr
    .if .amdgcn.gfx_generation_number >= 9
        v_fma_f32 v[\sum], v[\a], v[\b], v[\sum]
    .else
        v_mac_f32 v[\sum], v[\a], v[\b]
    .endif
.endm

.macro row sums, a, b
    .irp column, 0, 1, 2, 3, 4, 5, 6, 7
        multiply_add \sums+\column, \a, \b+\column
    .endr
.endm

.macro fetch to, address, offset=0
    .irpc half, 01
        ds_read_b128 v[\to + 4 * \half:\to + 4 * \half + 3], v[\address] offset:(\offset + 256 * \half) % 32768
    .endr
.endm

.macro step buffer, index
    fetch a+8*(1-\buffer), a_at, offset=512*\index
    fetch b+8*(1-\buffer), b_at, offset=512*\index
    s_waitcnt lgkmcnt(4)
    i = 0
    .rept 8
        row sums+8*i, a+8*\buffer+i, b+8*\buffer
        i = i + 1
    .endr
    s_cbranch_scc1 .Lskip\@
    s_barrier
.Lskip\@:
.endm

next_vgpr = 0
allocate a_at
allocate b_at
allocate a, 16, 4
allocate b, 16, 4
allocate sums, count=64

round = 0
.rept steps
    step (round & 1), round
    round = round + 1
.endr
s_endpgm
