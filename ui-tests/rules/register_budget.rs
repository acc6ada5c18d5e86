//! A `let` past the VGPRs, and an SGPR that VCC needs.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803], vgprs = 4, sgprs = 16)]
    fn k() {
        let block: vgpr[4];
        for register in block { v_mov_b32 register, 0 }
        v_cmp_eq_u32 vcc, 0, v0
        s_mov_b64 s[14:15], vcc
        s_endpgm
    }
}

fn main() {}
