//! AMDCL2's offset, which is wrong under HSA alone.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k(n: u32) {
        s_load_dword s0, kernarg, 48
        s_endpgm
    }
}

fn main() {}
