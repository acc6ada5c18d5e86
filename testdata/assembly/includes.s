// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: bf800006 bf800006 bf800005

.include "include/outer.inc"
.include "include/outer.inc"
from_outer
