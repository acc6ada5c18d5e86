// A compiler's output is for one target, so this picks the file.
.if .amdgcn.gfx_generation_number == 8
    .include "blur.gfx803.s"
.else
    .include "blur.gfx900.s"
.endif
