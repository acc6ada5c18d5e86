//! A store through `&[T]`.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx900])]
    fn k(x: &[u32]) {
        let base: sgpr[2];
        load_arg!(base, x)
        v_lshlrev_b32 v1, 2, v0
        global_store_dword v1, v0, base
        s_endpgm
    }
}

fn main() {}
