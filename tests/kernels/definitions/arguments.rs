//! Kernels whose arguments lie differently in each format.

gcn_runtime::gcn_kernel! {
    include "tests/kernels/definitions/common.gcn";

    /// out[i] = v[0] + .. + v[3] + scale * (the local id of the mirrored work-item) + bias
    #[kernel(targets = [gfx701, gfx803, gfx900], formats = [hsa, amdcl2, clover])]
    pub(crate) fn mixed(scale: u8, bias: u8, v: [f32; 4], out: &mut [f32], shared: Local<u32>) {
        let own: lds[u8; 20];
        let scale, bias, shared, size: sgpr;
        let terms: sgpr[4];
        let i, value, at: vgpr;

        load_arg!(scale, scale)
        load_arg!(bias, bias)
        load_arg!(shared, shared)
        s_load_dwordx4 terms, arg(v)
        group_size_x!(size)
        s_mov_b32 m0, -1

        v_mul_u32_u24 value, scale, local_id_x
        v_mad_u32_u24 at, local_id_x, 4, shared
        ds_write_b32 at, value
        s_waitcnt lgkmcnt(0)
        s_barrier
        s_sub_u32 size, size, 1
        v_sub_co_u32 at, vcc, size, local_id_x
        v_mad_u32_u24 at, at, 4, shared
        ds_read_b32 value, at
        s_waitcnt lgkmcnt(0)
        v_add_co_u32 value, vcc, bias, value
        v_cvt_f32_u32 value, value
        for term in terms { v_add_f32 value, term, value }
        global_id_x!(i)
        store!(out, i, value)
        s_endpgm
    }

    /// Copies each argument to `out`, dword by dword.
    #[kernel(targets = [gfx701, gfx803, gfx900], formats = [hsa, amdcl2, clover], workgroup_size = 1)]
    pub(crate) fn copy(out: &mut [u32], a: i8, b: [u8; 8], c: i16, d: [u8; 3], e: [i16; 4], f: u8,
                       g: [u16; 3], h: f64, i: [u32; 3], j: [u32; 16], grid: u16) {
        macro copy(argument, first, count) {
            let loaded: sgpr[count];
            let index, value: vgpr;
            load_arg!(loaded, argument)
            for k in 0..count {
                v_mov_b32 index, first + k
                v_mov_b32 value, loaded[k]
                store!(out, index, value)
            }
        }
        copy!(a, 0, 1)  copy!(b, 1, 2)  copy!(c, 3, 1)   copy!(d, 4, 1)   copy!(e, 5, 2)
        copy!(f, 7, 1)  copy!(g, 8, 2)  copy!(h, 10, 2)  copy!(i, 12, 3)  copy!(j, 15, 16)
        copy!(grid, 31, 1)
        s_endpgm
    }

    /// The first work-item writes what it knows of the launch.
    #[kernel(targets = [gfx701, gfx803, gfx90a], formats = [hsa_v2, hsa, hsa_v5, amdcl2, clover])]
    pub(crate) fn launch_values(unnamed: &[u8], out: &mut [u32], other: &[u16]) {
        let values: sgpr[11];
        let index, value: vgpr;

        macro length(into, slice) { s_load_dword into, len(slice) }
        s_load_dword values[0], grid_size_x
        s_load_dword values[1], grid_size_y
        s_load_dword values[2], grid_size_z
        s_load_dword values[3], global_offset_x
        s_load_dword values[4], global_offset_y
        load_arg!(values[5], global_offset_z)
        group_size_x!(values[6])
        group_size_y!(values[7])
        group_size_z!(values[8])
        length!(values[9], other)
        length!(values[10], out)
        s_waitcnt lgkmcnt(0)

        global_id_x!(index)
        global_id_y!(value)
        v_or_b32 index, index, value
        global_id_z!(value)
        v_or_b32 index, index, value
        v_cmpx_eq_u32 vcc, 0, index
        for i in 0..values.len() {
            v_mov_b32 index, i
            v_mov_b32 value, values[i]
            store!(out, index, value)
        }
        s_endpgm
    }
}
