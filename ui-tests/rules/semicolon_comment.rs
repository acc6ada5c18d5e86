//! LLVM's comments: prose, and code that was switched off.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        v_mov_b32 v1, 0 ; clear it for the sum, if any
        s_nop 0 ; s_endpgm
        #[allow(semicolon_comment)] { s_nop 0; s_nop 1 }
        s_endpgm;
    }
}

fn main() {}
