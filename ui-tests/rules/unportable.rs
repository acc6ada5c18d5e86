//! More LDS than AMDCL2's drivers give.

#![deny(deprecated)]

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900], lds = 40_000)]
    fn k() {
        s_endpgm
    }
}

fn main() {}
