//! `deny` makes the warning an error.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        #[deny(unused_compare)] {
            s_cmp_eq_u32 group_id_x, 0
            s_add_u32 s0, group_id_x, 1
        }
        s_cbranch_scc1 done
    done:
        s_endpgm
    }
}

fn main() {}
