//! Kernels that need loops, macros, LDS, DPP and atomics.

gcn_runtime::gcn_kernel! {
    include "tests/kernels/definitions/common.gcn";

    #[kernel(targets = [gfx803, gfx900])]
    pub(crate) fn ones(array: &mut [u32]) {
        let i, one: vgpr;
        global_id_x!(i)
        v_mov_b32 one, 1
        store!(array, i, one)
        s_endpgm
    }

    pub(crate) const TILE: u32 = 16;

    /// c = a * b, for square matrices whose side `n` is a multiple of the tile's.
    #[kernel(targets = [gfx803, gfx900, gfx90a, gfx942], workgroup_size = [TILE, TILE], insert = [nops])]
    pub(crate) fn multiply(a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
        const ROW: u32 = 4 * TILE;
        let a_tile, b_tile: lds[f32; TILE * TILE];
        let n, done: sgpr;
        let column, row, sum, mine, a_row, b_column: vgpr;

        load_arg!(n, n)
        global_id_x!(column)
        global_id_y!(row)
        if gfx < 9 { s_mov_b32 m0, -1 }
        v_mul_u32_u24 a_row, ROW, local_id_y
        v_lshlrev_b32 b_column, 2, local_id_x
        v_add_co_u32 mine, vcc, a_row, b_column
        v_mov_b32 sum, 0
        s_mov_b32 done, 0
    next_tile:
        macro fetch(tile, matrix, r, c) {
            let at: vgpr[2];
            let value: vgpr;
            v_mad_u32_u24 value, r, n, c
            address!(at, matrix, value, 4)
            flat_load_dword value, at
            s_waitcnt vmcnt(0) lgkmcnt(0)
            ds_write_b32 mine, value offset:tile
        }
        {
            let k: vgpr;
            v_add_co_u32 k, vcc, done, local_id_x
            fetch!(a_tile, a, row, k)
            v_add_co_u32 k, vcc, done, local_id_y
            fetch!(b_tile, b, k, column)
        }
        s_waitcnt lgkmcnt(0)
        s_barrier
        for k in 0..TILE {
            let left, right: vgpr;
            ds_read_b32 left, a_row offset:a_tile + 4 * k
            ds_read_b32 right, b_column offset:b_tile + ROW * k
            s_waitcnt lgkmcnt(0)
            v_fma_f32 sum, left, right, sum
        }
        s_barrier
        s_add_u32 done, done, TILE
        s_cmp_lt_u32 done, n
        s_cbranch_scc1 next_tile

        v_mad_u32_u24 row, row, n, column
        store!(c, row, sum)
        s_endpgm
    }

    /// total[0] += the sum of x.
    #[kernel(targets = [gfx803, gfx900], workgroup_size = 2 * WAVE, insert = [waits, nops])]
    pub(crate) fn reduce(x: &[u32], total: &mut [u32]) {
        let i, sum: vgpr;
        let at: vgpr[2];

        global_id_x!(i)
        address!(at, x, i, 4)
        flat_load_dword sum, at
        for lanes in [1, 2, 4, 8] {
            v_add_co_u32 sum, vcc, sum, sum row_shr:lanes bound_ctrl:0
        }
        v_add_co_u32 sum, vcc, sum, sum row_bcast:15 row_mask:0xa
        v_add_co_u32 sum, vcc, sum, sum row_bcast:31 row_mask:0xc
        s_lshl_b64 exec, 1, WAVE - 1
        v_mov_b32 i, 0
        address!(at, total, i, 4)
        flat_atomic_add at, sum
        s_endpgm
    }

    pub(crate) const START: [u32; 8] = [
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
    ];
    pub(crate) const K: [u32; 64] = [
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
    ];

    macro add(sum, term) {
        v_add_co_u32 sum, vcc, term, sum
    }

    /// sum += x rotated by a and by b, and rotated or shifted by c, all exclusive-ored
    macro add_sigma(sum, x, a, b, c, shifts) {
        let mixed, part: vgpr;
        v_alignbit_b32 mixed, x, x, a
        v_alignbit_b32 part, x, x, b
        v_xor_b32 mixed, mixed, part
        if shifts { v_lshrrev_b32 part, c, x } else { v_alignbit_b32 part, x, x, c }
        v_xor_b32 mixed, mixed, part
        add!(sum, mixed)
    }

    /// Each work-item compresses one block of SHA-256.
    #[kernel(targets = [gfx803, gfx900], workgroup_size = WAVE)]
    pub(crate) fn sha256(blocks: &[[u32; 16]], digests: &mut [[u32; 8]]) {
        let id: vgpr;
        let at: vgpr[2];
        let w: vgpr[16];
        let state: vgpr[8];

        global_id_x!(id)
        address!(at, blocks, id, 64)
        for i in (0..16).step_by(4) {
            flat_load_dwordx4 w[i:i + 3], at
            add!(at[0], 16)
            v_addc_co_u32 at[1], vcc, 0, at[1], vcc
        }
        for i in 0..START.len() { v_mov_b32 state[i], START[i] }
        s_waitcnt vmcnt(0) lgkmcnt(0)
        for round in 0..64 {
            let word = w[round % 16];
            if round >= 16 {
                add_sigma!(word, w[(round - 15) % 16], 7, 18, 3, true)
                add_sigma!(word, w[(round - 2) % 16], 17, 19, 10, true)
                add!(word, w[(round - 7) % 16])
            }
            macro round(a, b, c, d, e, f, g, h) {
                let choice: vgpr;
                add_sigma!(h, e, 6, 11, 25, false)
                v_bfi_b32 choice, e, f, g
                for term in [choice, K[round], word] { add!(h, term) }
                add!(d, h)
                add_sigma!(h, a, 2, 13, 22, false)
                v_xor_b32 choice, a, b
                v_bfi_b32 choice, choice, c, b
                add!(h, choice)
            }
            let r = 64 - round;
            round!(state[r % 8], state[(r + 1) % 8], state[(r + 2) % 8], state[(r + 3) % 8],
                   state[(r + 4) % 8], state[(r + 5) % 8], state[(r + 6) % 8], state[(r + 7) % 8])
        }
        for i in 0..8 { add!(state[i], START[i]) }
        address!(at, digests, id, 32)
        flat_store_dwordx4 at, state[0..4]
        add!(at[0], 16)
        v_addc_co_u32 at[1], vcc, 0, at[1], vcc
        flat_store_dwordx4 at, state[4..8]
        s_endpgm
    }
}
