// Assembler: llvm-mc-22
// Target: gfx900
// Bytes: bf800000 bf800001 bf800002 bf800004 2f623b61 2a2f632f 00002f3b

# a line of its own
s_nop 0 // two slashes, with an apostrophe's "quote
s_nop 1 ; a semicolon
s_nop /* within */ 2
/* over
   s_nop 3
   lines */ s_nop 4
.ascii "a;b//c/*"
.byte ';', '/', 0, 0
