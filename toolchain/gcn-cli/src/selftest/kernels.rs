//! The kernels of `gcn selftest`, for every target. Each work-item reads a row of four words and
//! writes one.

macro_rules! portable {
    ($(fn $name:ident($($parameter:tt)*) [$($key:tt)*] { $($body:tt)* })*) => {
        gcn_runtime::gcn_kernel! {
            /// 256 rows of four words.
            const BYTES: u32 = 4096;

            macro describe(descriptor, buffer) {
                let base: sgpr[2];
                load_arg!(base, buffer)
                buffer_descriptor!(descriptor, base, BYTES)
            }

            macro fetch(row, index) {
                let descriptor: sgpr[4];
                let at: vgpr;
                describe!(descriptor, input)
                v_lshlrev_b32 at, 4, index
                buffer_load_dwordx4 row, at, descriptor, 0 offen
                s_waitcnt vmcnt(0)
            }

            macro finish(row, index) {
                let descriptor: sgpr[4];
                let at: vgpr;
                describe!(descriptor, output)
                v_lshlrev_b32 at, 4, index
                buffer_store_dwordx4 row, at, descriptor, 0 offen
                s_endpgm
            }

            /// Turns the bits of each word into a float from 1 to 2.
            macro to_floats(row) {
                for word in 0..4 {
                    v_lshrrev_b32 row[word], 9, row[word]
                    v_or_b32 row[word], 1.0, row[word]
                }
            }

            $(
                #[kernel(
                    targets = [
                        gfx600, gfx601, gfx602, gfx700, gfx701, gfx702, gfx703, gfx704, gfx705,
                        gfx801, gfx802, gfx803, gfx805, gfx810, gfx900, gfx902, gfx904, gfx906,
                        gfx908, gfx909, gfx90a, gfx90c, gfx942,
                    ],
                    insert = [nops],
                    $($key)*
                )]
                pub(super) fn $name($($parameter)*) { $($body)* }
            )*
        }
    };
}

portable! {
    fn ids(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let row: vgpr[4];
        let index: vgpr;
        let depth: sgpr;
        global_id_x!(row[0])
        global_id_y!(row[1])
        global_id_z!(row[2])
        group_size_z!(depth)
        v_mov_b32 row[3], depth
        v_mad_u32_u24 index, row[2], 8, row[1]
        v_mad_u32_u24 index, index, 8, row[0]
        finish!(row, index)
    }

    fn arguments(small: u8, vector: [u32; 4], short: i16, long: u64, output: &mut [u32])
        [formats = [hsa, amdcl2, clover]]
    {
        let row: vgpr[4];
        let index: vgpr;
        let words: sgpr[4];
        global_id_x!(index)
        load_arg!(words[0], small)
        load_arg!(words[1], short)
        load_arg!(words[2:3], long)
        for word in 0..4 {
            v_mov_b32 row[word], words[word]
        }
        load_arg!(words, vector)
        for word in 0..4 {
            v_xor_b32 row[word], words[word], row[word]
        }
        finish!(row, index)
    }

    fn integers(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let x, row: vgpr[4];
        let index: vgpr;
        global_id_x!(index)
        fetch!(x, index)
        v_mul_hi_u32 row[0], x[0], x[1]
        v_alignbit_b32 row[1], x[0], x[1], x[2]
        v_add_co_u32 row[2], vcc, x[0], x[2]
        v_addc_co_u32 row[3], vcc, x[1], x[3], vcc
        finish!(row, index)
    }

    fn floats(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let x, row: vgpr[4];
        let index: vgpr;
        global_id_x!(index)
        fetch!(x, index)
        to_floats!(x)
        v_mul_f32 row[0], x[0], x[1]
        v_fma_f32 row[1], x[0], x[1], -x[2]
        v_cvt_f64_f32 row[2:3], x[3]
        v_fma_f64 row[2:3], row[2:3], row[2:3], 0.5
        finish!(row, index)
    }

    fn approximations(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let row: vgpr[4];
        let index: vgpr;
        global_id_x!(index)
        fetch!(row, index)
        to_floats!(row)
        v_rcp_f32 row[0], row[0]
        v_sqrt_f32 row[1], row[1]
        v_rsq_f32 row[2], row[2]
        v_exp_f32 row[3], row[3]
        finish!(row, index)
    }

    fn branches(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let row: vgpr[4];
        let index: vgpr;
        let everyone: sgpr[2];
        global_id_x!(index)
        fetch!(row, index)
        v_and_b32 row[0], 15, row[0]
        s_mov_b64 everyone, exec
    again:
        v_cmp_ne_u32 vcc, 0, row[0]
        s_and_b64 exec, exec, vcc
        s_cbranch_execz done
        v_add_co_u32 row[1], vcc, row[1], row[2]
        v_add_co_u32 row[0], vcc, -1, row[0]
        s_branch again
    done:
        s_mov_b64 exec, everyone
        finish!(row, index)
    }

    fn lanes(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let x, row: vgpr[4];
        let index: vgpr;
        let last: sgpr;
        global_id_x!(index)
        fetch!(x, index)
        s_mov_b32 m0, -1
        v_readlane_b32 last, x[0], 63
        v_mov_b32 row[0], last
        v_mbcnt_lo_u32_b32 row[1], -1, 0
        v_mbcnt_hi_u32_b32 row[1], -1, row[1]
        ds_swizzle_b32 row[2], x[2] offset:swizzle(SWAP, 16)
        if gfx >= 8 {
            v_mov_b32 row[3], x[3] row_mirror
        } else {
            ds_swizzle_b32 row[3], x[3] offset:swizzle(REVERSE, 16)
        }
        s_waitcnt lgkmcnt(0)
        finish!(row, index)
    }

    fn barrier(input: &[u32], output: &mut [u32], tile: Local<u32>)
        [formats = [hsa, amdcl2, clover]]
    {
        let fixed: lds[u32; 256];
        let row: vgpr[4];
        let index, own, other: vgpr;
        let start: sgpr;
        global_id_x!(index)
        fetch!(row, index)
        load_arg!(start, tile)
        s_mov_b32 m0, -1
        v_lshlrev_b32 own, 3, local_id_x
        v_xor_b32 other, 127 * 8, own
        ds_write_b64 own, row[0:1] offset:fixed
        v_add_co_u32 own, vcc, start, own
        ds_write2_b32 own, row[2], row[3] offset1:1
        s_waitcnt lgkmcnt(0)
        s_barrier
        ds_read_b64 row[0:1], other offset:fixed
        v_add_co_u32 own, vcc, start, other
        ds_read2_b32 row[2:3], own offset1:1
        s_waitcnt lgkmcnt(0)
        finish!(row, index)
    }

    fn atomics(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2, clover]] {
        let row: vgpr[4];
        let index: vgpr;
        let totals: sgpr[4];
        global_id_x!(index)
        fetch!(row, index)
        describe!(totals, output)
        buffer_atomic_add row[0], off, totals, 0
        buffer_atomic_umax row[1], off, totals, 0 offset:4
        buffer_atomic_xor row[2], off, totals, 0 offset:8
        buffer_atomic_sub row[3], off, totals, 0 offset:12
        s_endpgm
    }

    fn spills(input: &[u32], output: &mut [u32]) [formats = [hsa, amdcl2], scratch = 16] {
        let x, row: vgpr[4];
        let index: vgpr;
        let zero: sgpr;
        global_id_x!(index)
        fetch!(x, index)
        if target == gfx942 {
            s_mov_b32 zero, 0
            scratch_store_dwordx4 off, x, zero
            for word in 0..4 {
                scratch_load_dword row[word], off, zero offset:12 - 4 * word
            }
        } else {
            for word in 0..4 {
                buffer_store_dword x[word], off, scratch_descriptor, scratch_offset offset:4 * word
            }
            for word in 0..4 {
                buffer_load_dword row[3 - word], off, scratch_descriptor, scratch_offset offset:4 * word
            }
        }
        s_waitcnt vmcnt(0)
        finish!(row, index)
    }
}
