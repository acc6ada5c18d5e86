//! A load that overwrites its address.

#![deny(deprecated)]

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k(x: &[u32]) {
        s_load_dwordx2 kernarg, arg(x)
        s_endpgm
    }
}

fn main() {}
