//! Only the first wave reaches the first barrier.

#![deny(deprecated)]

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        let saved: sgpr[2];
        v_cmp_gt_u32 vcc, 64, local_id_x
        s_and_saveexec_b64 saved, vcc
        s_cbranch_execz rest
        s_barrier
    rest:
        s_mov_b64 exec, saved
        s_barrier
        s_endpgm
    }
}

fn main() {}
