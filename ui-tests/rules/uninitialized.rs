//! A sum that was never cleared.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        let sum: vgpr;
        v_add_f32 sum, 1.0, sum
        s_endpgm
    }
}

fn main() {}
