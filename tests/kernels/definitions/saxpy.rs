//! One body under several headers.

macro_rules! saxpy {
    ($name:ident: $($header:tt)*) => {
        gcn_runtime::gcn_kernel! {
            /// address = base + bytes
            macro element(address, base, bytes) {
                v_mov_b32     address[1], base[1]
                v_add_co_u32  address[0], vcc, base[0], bytes
                v_addc_co_u32 address[1], vcc, 0, address[1], vcc
            }

            #[kernel($($header)*, sgprs = 32, vgprs = 8, lds = 0, workgroup_size = 64)]
            pub(crate) fn $name(a: f32, x: &[f32], y: &mut [f32]) {
                let x_base, y_base: sgpr[2];
                let scale, count: sgpr;
                let i, xi, yi: vgpr;
                let x_at, y_at: vgpr[2];

                s_load_dword   scale, arg(a)
                s_load_dwordx2 x_base, arg(x)
                s_load_dwordx2 y_base, arg(y)
                s_load_dword   count, len(y)
                global_id_x!(i)
                s_waitcnt lgkmcnt(0)

                v_cmp_gt_u32 vcc, count, i
                s_and_b64 exec, exec, vcc
                v_lshlrev_b32 i, 2, i
                element!(x_at, x_base, i)
                element!(y_at, y_base, i)
                flat_load_dword xi, x_at
                flat_load_dword yi, y_at
                s_waitcnt vmcnt(0) lgkmcnt(0)
                v_fma_f32 yi, scale, xi, yi
                flat_store_dword y_at, yi
                s_endpgm
            }
        }
    };
}

saxpy!(saxpy: targets = [gfx803, gfx900], formats = [hsa, amdcl2]);
saxpy!(on_clover: targets = [gfx803], formats = [clover]);
saxpy!(on_cdna: targets = [gfx803, gfx900, gfx908, gfx90a, gfx942], formats = [hsa, amdcl2]);
saxpy!(in_every_format: targets = [hawaii, tonga, carrizo, gfx906], formats = [hsa_v2, hsa_v3, hsa_v4, hsa_v5, amdcl2, clover]);

gcn_runtime::gcn_kernel! {
    /// gfx6 has no flat instructions. The descriptors' bounds stand in for a compare.
    #[kernel(targets = [gfx601, gfx701, gfx801, gfx803, gfx900], formats = [clover, hsa], workgroup_size = 64)]
    pub(crate) fn through_descriptors(a: f32, x: &[f32], y: &mut [f32]) {
        let xs, ys: sgpr[4];
        let scale: sgpr;
        let at, xi, yi: vgpr;

        buffer_descriptor!(xs, x)
        buffer_descriptor!(ys, y)
        load_arg!(scale, a)
        global_id_x!(at)
        v_lshlrev_b32 at, 2, at
        buffer_load_dword xi, at, xs, 0 offen
        buffer_load_dword yi, at, ys, 0 offen
        s_waitcnt vmcnt(0)
        v_fma_f32 yi, scale, xi, yi
        buffer_store_dword yi, at, ys, 0 offen
        s_endpgm
    }
}
