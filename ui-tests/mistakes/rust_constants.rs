//! rustc's values are checked against their fields.

const STRIDE: u32 = 256;
const GAIN: f32 = 2.5;

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        let tile: lds[u32; 256];
        s_mov_b32 m0, -1
        ds_read_b32 v1, v0 offset:const { STRIDE * 256 }
        v_mov_b32 v2, const { GAIN }
        s_endpgm
    }
}

fn main() {}
