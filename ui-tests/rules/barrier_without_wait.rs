//! An LDS write that others may not see.

#![deny(deprecated)]

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx900])]
    fn k() {
        let tile: lds[u32; 256];
        v_lshlrev_b32 v1, 2, v0
        ds_write_b32 v1, v0 offset:tile
        s_barrier
        s_endpgm
    }
}

fn main() {}
