//! One message for four binaries, with the cause and the call.

gcn_runtime::gcn_kernel! {
    macro double(value) {
        v_add_f32 value, value, value
    }

    #[kernel(targets = [gfx803, gfx900])]
    fn k(x: &[f32]) {
        let base: sgpr[2];
        let at: vgpr[2];
        let first: vgpr;
        load_arg!(base, x)
        v_mov_b32 at[0], base[0]
        v_mov_b32 at[1], base[1]
        flat_load_dword first, at
        double!(first)
        s_endpgm
    }
}

fn main() {}
