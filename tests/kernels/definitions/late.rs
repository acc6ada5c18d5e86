//! Kernels with values that come from labels and from rustc.

pub(crate) const SEED: u32 = 0xdead_beef;
pub(crate) const PRIMES: [u32; 4] = [2, 3, 5, 7];

#[repr(C)]
struct Pair {
    _first: [u32; 3],
    second: u32,
}

gcn_runtime::gcn_kernel! {
    include "tests/kernels/definitions/common.gcn";

    const STEP: u32 = 3;

    #[kernel(targets = [gfx701, gfx803, gfx900], workgroup_size = 1)]
    pub(crate) fn from_rustc(out: &mut [u32]) {
        const LOCAL: usize = 2;
        let all: sgpr[4];
        let value: vgpr;

        buffer_descriptor!(all, out)
        macro put(index, source) {
            v_mov_b32 value, source
            buffer_store_dword value, off, all, 0 offset:4 * index
        }
        for i in 0..4 { put!(i, const { PRIMES[i] * STEP }) }
        put!(4, const { SEED })
        put!(5, const { -2 })
        put!(6, const { PRIMES[LOCAL] } * 100 + 1)
        put!(const { std::mem::offset_of!(Pair, second) + 4 }, const { 1.5f32.to_bits() })
        put!(7, const { size_of::<Pair>() })
        s_endpgm
    }

    /// out[i] = 2 * 2 * table[i], with the doubling in a subroutine.
    #[kernel(targets = [gfx701, gfx803, gfx900, gfx942], workgroup_size = 8, insert = [nops])]
    pub(crate) fn from_labels(out: &mut [u32]) {
        const SQUARES: [u32; 4] = [0, 1, 4, 9];
        let place, back: sgpr[2];
        let value: vgpr;
        let at: vgpr[2];

        s_branch start
    double:
        v_lshlrev_b32 value, 1, value
        s_setpc_b64 back
    start:
        address_of!(place, table)
        v_lshlrev_b32 value, 2, local_id_x
        element!(at, place, value)
        flat_load_dword value, at
        s_waitcnt vmcnt(0) lgkmcnt(0)
        address_of!(place, double)
        for _ in 0..2 { s_swappc_b64 back, place }
        store!(out, local_id_x, value)
        s_endpgm

        .byte 1
        .p2align 4
    table:
        .long SQUARES, end - table, const { PRIMES[3] }
        .short 5, 0
        .fill 4, 1, 1
    end:
    }
}
