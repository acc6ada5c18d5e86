//! A register-blocked, double-buffered matrix product with counted waits.
//!
//! A workgroup makes a 64 x 64 tile of C, and each work-item a 4 x 4 block of that. There are two
//! pipelines. Slabs of A and B pass through two stages of LDS, so the next slab is on its way from
//! memory while this one is used, and one barrier a slab is enough. Within a slab, the next
//! fragments are on their way from LDS while these are multiplied.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    /// The side of a workgroup's tile of C.
    const TILE: u32 = 64;
    /// How far along k one slab reaches.
    const DEPTH: u32 = 16;

    /// C = A B, row-major. A is m x k and B is k x n; m and n are multiples of 64, and k of 16.
    #[kernel(targets = [gfx803, gfx900, gfx906], workgroup_size = [16, 16], occupancy = 4)]
    fn sgemm(a: &[f32], b: &[f32], c: &mut [f32], n: u32, k: u32) {
        const ROW: u32 = 4 * TILE;
        const SLAB: u32 = ROW * DEPTH;
        // Each has two stages, indexed [k][i] and [k][j]: A is transposed on its way in.
        let a_slabs: lds[f32; 2 * TILE * DEPTH];
        let b_slabs: lds[f32; 2 * TILE * DEPTH];

        let a_buffer, b_buffer, c_buffer: sgpr[4];
        let columns, left, b_step, first_row, first_column: sgpr;
        let a_at, b_at, a_write, b_write, a_read, b_read: vgpr;
        let a_next, b_next: vgpr[4];
        let a_fragments, b_fragments: vgpr[8];
        let sums: vgpr[16];

        buffer_descriptor!(a_buffer, a)
        buffer_descriptor!(b_buffer, b)
        buffer_descriptor!(c_buffer, c)
        load_arg!(columns, n)
        load_arg!(left, k)
        s_mul_i32 first_row, group_id_y, TILE
        s_mul_i32 first_column, group_id_x, TILE
        s_mul_i32 b_step, columns, 4 * DEPTH
        s_mov_b32 m0, -1

        {
            // Of A, each work-item fetches four values along k, from one of the 64 rows.
            let row, depth: vgpr;
            v_lshrrev_b32 row, 2, local_id_x
            v_mad_u32_u24 row, local_id_y, 4, row
            v_and_b32     depth, 3, local_id_x
            v_lshlrev_b32 depth, 2, depth
            v_mad_u32_u24 a_write, depth, TILE, row
            v_lshlrev_b32 a_write, 2, a_write
            v_add_co_u32  row, vcc, first_row, row
            v_mad_u32_u24 a_at, row, left, depth
            v_lshlrev_b32 a_at, 2, a_at
        }
        // Of B, it fetches four values along j, from row `local_id_y` of the slab.
        v_mad_u32_u24 b_at, local_id_x, 4, first_column
        v_mad_u32_u24 b_at, local_id_y, columns, b_at
        v_lshlrev_b32 b_at, 2, b_at
        v_mad_u32_u24 b_write, local_id_y, 16, local_id_x
        v_lshlrev_b32 b_write, 4, b_write
        v_lshlrev_b32 a_read, 4, local_id_y
        v_lshlrev_b32 b_read, 4, local_id_x

        buffer_load_dwordx4 a_next, a_at, a_buffer, 0 offen
        buffer_load_dwordx4 b_next, b_at, b_buffer, 0 offen
        for i in 0..16 {
            v_mov_b32 sums[i], 0
        }

    next_slab:
        // Loads return in order, so A has come when only one is outstanding.
        s_waitcnt vmcnt(1)
        for i in 0..4 {
            ds_write_b32 a_write, a_next[i] offset:a_slabs + i * ROW
        }
        s_waitcnt vmcnt(0)
        ds_write_b128 b_write, b_next offset:b_slabs
        v_add_co_u32 a_at, vcc, 4 * DEPTH, a_at
        v_add_co_u32 b_at, vcc, b_step, b_at
        s_waitcnt lgkmcnt(0)
        s_barrier

        // After the last slab these are not used, and the descriptors keep them in bounds.
        buffer_load_dwordx4 a_next, a_at, a_buffer, 0 offen
        buffer_load_dwordx4 b_next, b_at, b_buffer, 0 offen

        ds_read_b128 a_fragments[0:3], a_read offset:a_slabs
        ds_read_b128 b_fragments[0:3], b_read offset:b_slabs
        for step in 0..DEPTH {
            const NOW: u32 = step % 2 * 4;
            const NEXT: u32 = 4 - NOW;
            if step + 1 < DEPTH {
                ds_read_b128 a_fragments[NEXT:NEXT + 3], a_read offset:a_slabs + (step + 1) * ROW
                ds_read_b128 b_fragments[NEXT:NEXT + 3], b_read offset:b_slabs + (step + 1) * ROW
                s_waitcnt lgkmcnt(2)
            } else {
                s_waitcnt lgkmcnt(0)
            }
            for i in 0..4 {
                for j in 0..4 {
                    let sum = sums[4 * i + j];
                    v_fma_f32 sum, a_fragments[NOW + i], b_fragments[NOW + j], sum
                }
            }
        }

        // Swap the stages.
        v_xor_b32 a_write, SLAB, a_write
        v_xor_b32 b_write, SLAB, b_write
        v_xor_b32 a_read, SLAB, a_read
        v_xor_b32 b_read, SLAB, b_read
        s_sub_i32 left, left, DEPTH
        s_cmp_gt_i32 left, 0
        s_cbranch_scc1 next_slab

        let c_at, column: vgpr;
        v_mad_u32_u24 c_at, local_id_y, 4, first_row
        v_mad_u32_u24 column, local_id_x, 4, first_column
        v_mad_u32_u24 c_at, c_at, columns, column
        v_lshlrev_b32 c_at, 2, c_at
        for i in 0..4 {
            buffer_store_dwordx4 sums[4 * i:4 * i + 3], c_at, c_buffer, 0 offen
            v_mad_u32_u24 c_at, columns, 4, c_at
        }
        s_endpgm
    }
}

fn run(device: &Device, [m, n, k]: [usize; 3]) -> Result<()> {
    let a: Vec<f32> = (0..m * k).map(|i| (i as f32).sin()).collect();
    let b: Vec<f32> = (0..k * n).map(|i| (i as f32).cos()).collect();
    let (a_there, b_there, mut c) = (device.upload(&a)?, device.upload(&b)?, device.zeroed(m * n)?);
    let grid = Grid::groups([n, m].map(|side| side / TILE as usize));
    let kernel = sgemm::load(device)?;
    // SAFETY: every access goes through a descriptor, which knows its buffer's length.
    let launch = unsafe { kernel.launch(grid, &a_there, &b_there, &mut c, n as u32, k as u32)? };
    let time = launch.wait()?;

    // The host adds in the same order, so the bits must be the same.
    let dot =
        |i: usize, j: usize| (0..k).fold(0.0, |sum, l| a[i * k + l].mul_add(b[l * n + j], sum));
    assert!(c.to_vec()?.into_iter().eq((0..m * n).map(|at| dot(at / n, at % n))));
    println!("sgemm: {m} x {n} x {k} is right on {device}, in {time:.1?}");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(sgemm::KERNEL)?, [256, 256, 256])
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    sgemm::KERNEL.emulators().into_iter().try_for_each(|device| run(&device, [128, 192, 48]))
}
