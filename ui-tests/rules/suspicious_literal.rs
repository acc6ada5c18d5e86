//! 2 for 2.0. The second one is allowed.

#![deny(deprecated)]

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        v_cvt_f32_u32 v1, v0
        v_mul_f32 v1, 2, v1
        #[allow(suspicious_literal)]
        v_mul_f32 v1, 2, v1
        s_endpgm
    }
}

fn main() {}
