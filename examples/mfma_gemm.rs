//! A matrix product on the matrix cores of the Instinct MI200 and MI300.
//!
//! One wave makes a 32 x 32 tile of C, which it keeps in 16 AGPRs. `v_mfma_f32_32x32x2f32` adds a
//! product of depth 2: lane `l` supplies `A[l % 32][l / 32]` and `B[l / 32][l % 32]`.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};

gcn_kernel! {
    /// The side of a wave's tile of C.
    const TILE: u32 = 32;

    /// C = A B, row-major. A is m x k and B is k x n; m and n are multiples of 32, and k of 8.
    ///
    /// How long a matrix result takes differs by target, so the assembler adds the `s_nop`s.
    #[kernel(targets = [gfx90a, gfx942], workgroup_size = 64, insert = [nops])]
    fn gemm(a: &[f32], b: &[f32], c: &mut [f32], n: u32, k: u32) {
        let a_buffer, b_buffer, c_buffer: sgpr[4];
        let row_bytes, left, first_row, first_column: sgpr;
        let lane, half, a_at, b_at, c_at: vgpr;
        let a_values, b_values: vgpr[4];
        let sums: agpr[16];

        buffer_descriptor!(a_buffer, a)
        buffer_descriptor!(b_buffer, b)
        buffer_descriptor!(c_buffer, c)
        load_arg!(row_bytes, n)
        load_arg!(left, k)
        s_lshl_b32 row_bytes, row_bytes, 2
        s_mul_i32 first_row, group_id_y, TILE
        s_mul_i32 first_column, group_id_x, TILE

        // Of each 8 values of k, the low half of the wave takes 0 to 3, and the high half 4 to 7.
        v_and_b32     lane, 31, local_id_x
        v_lshrrev_b32 half, 5, local_id_x
        v_lshlrev_b32 half, 2, half
        v_add_u32     a_at, first_row, lane
        v_mad_u32_u24 a_at, a_at, left, half
        v_lshlrev_b32 a_at, 2, a_at
        v_add_lshl_u32 b_at, first_column, lane, 2
        v_mad_u32_u24 b_at, half, row_bytes, b_at
        v_mov_b32     c_at, first_row
        v_mad_u32_u24 c_at, c_at, row_bytes, b_at

        for i in 0..16 {
            v_accvgpr_write_b32 sums[i], 0
        }
    next_eight:
        buffer_load_dwordx4 a_values, a_at, a_buffer, 0 offen
        for i in 0..4 {
            buffer_load_dword b_values[i], b_at, b_buffer, 0 offen
            v_add_u32 b_at, row_bytes, b_at
        }
        v_add_u32 a_at, 32, a_at
        v_mad_u32_u24 b_at, row_bytes, 4, b_at
        for i in 0..4 {
            s_waitcnt vmcnt(3 - i)
            v_mfma_f32_32x32x2f32 sums, a_values[i], b_values[i], sums
        }
        s_sub_i32 left, left, 8
        s_cmp_gt_i32 left, 0
        s_cbranch_scc1 next_eight

        // Register `i` of lane `l` holds row 8 * (i / 4) + 4 * (l / 32) + i % 4, column l % 32.
        for i in 0..16 {
            const ROWS_TO_NEXT: u32 = 1 + i % 4 / 3 * 4;
            buffer_store_dword sums[i], c_at, c_buffer, 0 offen
            v_mad_u32_u24 c_at, row_bytes, ROWS_TO_NEXT, c_at
        }
        s_endpgm
    }
}

fn run(device: &Device) -> Result<()> {
    // Small integers, whose sums are exact in any order.
    let (m, n, k) = (64, 96, 40);
    let matrix = |size, period| (0..size).map(|i| (i % period) as f32 - 5.0).collect::<Vec<_>>();
    let (a, b) = (matrix(m * k, 11), matrix(k * n, 13));
    let mut expected = vec![0.0; m * n];
    for (i, row) in expected.chunks_mut(n).enumerate() {
        for (j, sum) in row.iter_mut().enumerate() {
            *sum = (0..k).map(|l| a[i * k + l] * b[l * n + j]).sum();
        }
    }

    let (a, b, mut c) = (device.upload(&a)?, device.upload(&b)?, device.zeroed(m * n)?);
    let tiles = Grid::groups([n / TILE as usize, m / TILE as usize]);
    // SAFETY: every access goes through a descriptor, which knows its buffer's length.
    unsafe { gemm::load(device)?.launch(tiles, &a, &b, &mut c, n as u32, k as u32)? };
    assert_eq!(c.to_vec()?, expected);
    println!("mfma_gemm: {m} x {n} x {k} is right on {device}");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(gemm::KERNEL)?)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    gemm::KERNEL.emulators().into_iter().try_for_each(|device| run(&device))
}
