//! DPP reads what was written just before.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        let sum: vgpr;
        v_add_f32 sum, local_id_x, local_id_x
        v_mov_b32 sum, sum row_shr:1 bound_ctrl:0
        s_endpgm
    }
}

fn main() {}
