//! The suite's kernels, for every target and format that a driver here plays.

/// Gives each kernel the same targets and formats, and the macros below.
macro_rules! kernels {
    ($($(#[doc = $doc:literal])* [$($header:tt)*] fn $name:ident $arguments:tt $body:tt)*) => {
        gcn_runtime::gcn_kernel! {
            /// address = &base[index], for dwords
            macro element(address, base, index) {
                v_lshlrev_b32 address[0], 2, index
                v_mov_b32     address[1], base[1]
                v_add_co_u32  address[0], vcc, base[0], address[0]
                v_addc_co_u32 address[1], vcc, 0, address[1], vcc
            }

            /// base[index] = value
            macro store(base, index, value) {
                let address: vgpr[2];
                let data: vgpr;
                v_mov_b32 data, index
                element!(address, base, data)
                v_mov_b32 data, value
                flat_store_dword address, data
            }

            $(
                $(#[doc = $doc])*
                #[kernel(
                    targets = [gfx704, gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942],
                    formats = [hsa_v2, hsa_v3, hsa_v4, hsa_v5, amdcl2, clover],
                    insert = [waits, nops],
                    $($header)*
                )]
                pub(crate) fn $name $arguments $body
            )*
        }
    };
}

kernels! {
    /// y[i] += a * x[i]
    [] fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
        let x_base, y_base: sgpr[2];
        let scale, count: sgpr;
        let i, xi, yi: vgpr;
        let x_at, y_at: vgpr[2];
        s_load_dword   scale, arg(a)
        s_load_dwordx2 x_base, arg(x)
        s_load_dwordx2 y_base, arg(y)
        s_load_dword   count, len(y)
        global_id_x!(i)
        v_cmp_gt_u32 vcc, count, i
        s_and_b64 exec, exec, vcc
        element!(x_at, x_base, i)
        element!(y_at, y_base, i)
        flat_load_dword xi, x_at
        flat_load_dword yi, y_at
        v_fma_f32 yi, scale, xi, yi
        flat_store_dword y_at, yi
        s_endpgm
    }

    /// Copies its arguments to `out`. Each format aligns them differently.
    [workgroup_size = 1]
    fn echo(a: u8, b: [u32; 4], c: i16, d: [u32; 3], e: u64, out: &mut [u32]) {
        let base, pair: sgpr[2];
        let single: sgpr;
        s_load_dwordx2 base, arg(out)
        load_arg!(single, a)
        store!(base, 0, single)
        {
            let four: sgpr[4];
            load_arg!(four, b)
            for i in 0..4 { store!(base, 1 + i, four[i]) }
            load_arg!(single, c)
            store!(base, 5, single)
            s_load_dwordx4 four, arg(d)
            for i in 0..3 { store!(base, 6 + i, four[i]) }
        }
        load_arg!(pair, e)
        store!(base, 9, pair[0])
        store!(base, 10, pair[1])
        s_endpgm
    }

    /// Copies the first dword of `a` and of `e`, in a block of over 512 bytes.
    [workgroup_size = 1]
    fn wide(a: [u64; 16], b: [u64; 16], c: [u64; 16], d: [u64; 16], e: [u64; 16], out: &mut [u32]) {
        let base: sgpr[2];
        let first, last: sgpr;
        s_load_dwordx2 base, arg(out)
        s_load_dword first, arg(a)
        s_load_dword last, arg(e)
        store!(base, 0, first)
        store!(base, 1, last)
        s_endpgm
    }

    /// Each work-item stores its id with the offset, a byte for each axis.
    [] fn coordinates(out: &mut [u32]) {
        let base: sgpr[2];
        let width, height, x0, y0, z0: sgpr;
        let x, y, z, index: vgpr;
        s_load_dwordx2 base, arg(out)
        s_load_dword width, grid_size_x
        s_load_dword height, grid_size_y
        s_load_dword x0, global_offset_x
        s_load_dword y0, global_offset_y
        s_load_dword z0, global_offset_z
        global_id_x!(x)
        global_id_y!(y)
        global_id_z!(z)
        v_mad_u32_u24 index, z, height, y
        v_mad_u32_u24 index, index, width, x
        v_add_co_u32 x, vcc, x0, x
        v_add_co_u32 y, vcc, y0, y
        v_add_co_u32 z, vcc, z0, z
        v_lshlrev_b32 y, 8, y
        v_lshlrev_b32 z, 16, z
        v_or_b32 x, x, y
        v_or_b32 x, x, z
        store!(base, index, x)
        s_endpgm
    }

    /// out[i] = (127 - i) + 1000, by way of two local arguments and two waves.
    [workgroup_size = 128]
    fn mirror(padding: Local<u8>, first: Local<u32>, second: Local<u32>, out: &mut [u32]) {
        let base: sgpr[2];
        let first_at, second_at: sgpr;
        let i, at, a, b: vgpr;
        s_load_dwordx2 base, arg(out)
        s_load_dword first_at, arg(first)
        s_load_dword second_at, arg(second)
        s_mov_b32 m0, -1
        global_id_x!(i)
        v_mad_u32_u24 at, i, 4, first_at
        ds_write_b32 at, i
        v_mad_u32_u24 at, i, 4, second_at
        v_mov_b32 b, 1000
        ds_write_b32 at, b
        s_waitcnt lgkmcnt(0)
        s_barrier
        ds_read_b32 b, at
        v_xor_b32 a, 127, i
        v_mad_u32_u24 at, a, 4, first_at
        ds_read_b32 a, at
        v_add_co_u32 a, vcc, a, b
        store!(base, i, a)
        s_endpgm
    }

    /// out[0] = the offset of `extra`, which must follow the kernel's own LDS.
    [workgroup_size = 1, lds = 100]
    fn local_offset(extra: Local<[u32; 4]>, out: &mut [u32]) {
        let base: sgpr[2];
        let extra_at: sgpr;
        s_load_dwordx2 base, arg(out)
        s_load_dword extra_at, arg(extra)
        store!(base, 0, extra_at)
        s_endpgm
    }

    /// Needs scratch memory, and does nothing with it.
    [scratch = 4096] fn hungry() {
        s_endpgm
    }

    /// Ends in a trap.
    [] fn trap() {
        s_trap 2
        s_endpgm
    }

    /// Stores to an address that is given as a number.
    [workgroup_size = 1] fn stray(address: u64) {
        let base: sgpr[2];
        load_arg!(base, address)
        store!(base, 0, 0)
        s_endpgm
    }
}
