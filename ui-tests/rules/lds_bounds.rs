//! An offset past the tile.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx900], workgroup_size = 64)]
    fn k() {
        let tile: lds[u32; 64];
        v_lshlrev_b32 v1, 2, v0
        ds_write_b32 v1, v0 offset:tile + 256
        s_endpgm
    }
}

fn main() {}
