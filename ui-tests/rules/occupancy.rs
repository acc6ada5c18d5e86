//! Too many VGPRs for eight waves.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900], occupancy = 8)]
    fn k() {
        let block: vgpr[40];
        for register in block { v_mov_b32 register, 0 }
        s_endpgm
    }
}

fn main() {}
