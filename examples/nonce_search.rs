//! A Bitcoin miner: it finds the nonce of the genesis block by double SHA-256.
//!
//! All 128 rounds are unrolled at assembly time. No round moves a register: the names `a` to `h`
//! move instead.

use gcn_runtime::{Device, Grid, Result, gcn_kernel};
use sha2::{Digest, Sha256};

gcn_kernel! {
    /// SHA-256's round constants.
    const K: [u32; 64] = [
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
        0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
        0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
        0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
        0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
        0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
        0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
        0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
    ];
    /// SHA-256's initial state.
    const INITIAL: [u32; 8] = [
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c,
        0x1f83d9ab, 0x5be0cd19,
    ];

    /// sum += x
    macro add(sum, x) {
        if gfx >= 9 {
            v_add_u32 sum, x, sum
        } else {
            v_add_co_u32 sum, vcc, x, sum
        }
    }

    /// sum += x rotated right by `p`, by `q` and by `r`, xored. A negative `r` shifts instead.
    macro add_sigma(sum, x, p, q, r) {
        let all, one: vgpr;
        v_alignbit_b32 all, x, x, p
        v_alignbit_b32 one, x, x, q
        v_xor_b32 all, all, one
        if r < 0 {
            v_lshrrev_b32 one, -r, x
        } else {
            v_alignbit_b32 one, x, x, r
        }
        v_xor_b32 all, all, one
        add!(sum, all)
    }

    /// The 64 rounds on `state`, without the final addition. They use up the block in `w`.
    macro rounds(state, w) {
        for round in 0..64 {
            let word = w[round % 16];
            if round >= 16 {
                add!(word, w[(round - 7) % 16])
                add_sigma!(word, w[(round - 15) % 16], 7, 18, -3)
                add_sigma!(word, w[(round - 2) % 16], 17, 19, -10)
            }
            let a = state[(64 - round) % 8];
            let b = state[(65 - round) % 8];
            let c = state[(66 - round) % 8];
            let d = state[(67 - round) % 8];
            let e = state[(68 - round) % 8];
            let f = state[(69 - round) % 8];
            let g = state[(70 - round) % 8];
            let h = state[(71 - round) % 8];
            let bits: vgpr;

            add!(h, K[round])
            add!(h, word)
            add_sigma!(h, e, 6, 11, 25)
            v_bfi_b32 bits, e, f, g     // Ch
            add!(h, bits)
            add!(d, h)
            add_sigma!(h, a, 2, 13, 22)
            v_xor_b32 bits, a, b
            v_bfi_b32 bits, bits, c, b  // Maj: where a and b differ, c decides
            add!(h, bits)
        }
    }

    /// Pads a message of `length` bytes, whose last block is in `w`.
    macro pad(w, length) {
        const END: u32 = length % 64 / 4;
        v_mov_b32 w[END], 0x8000_0000
        for i in END + 1..15 {
            v_mov_b32 w[i], 0
        }
        v_mov_b32 w[15], 8 * length
    }

    /// Tries a nonce per work-item, and lowers `found[0]` to any whose hash ends in 32 zero bits.
    ///
    /// `midstate` is the state after the header's first 64 bytes. `tail` is the next three
    /// words, and the first nonce.
    #[kernel(targets = [gfx803, gfx900, gfx906], workgroup_size = 64, occupancy = 8)]
    fn search(midstate: [u32; 8], tail: [u32; 4], found: &mut [u32]) {
        let start: sgpr[8];
        let rest, result: sgpr[4];
        let swap_bytes: sgpr;
        let nonce: vgpr;
        let state: vgpr[8];
        let w: vgpr[16];

        load_arg!(start, midstate)
        load_arg!(rest, tail)
        global_id_x!(nonce)
        add!(nonce, rest[3])

        for i in 0..3 {
            v_mov_b32 w[i], rest[i]
        }
        // The header stores the nonce little-endian, and SHA-256 reads big-endian.
        s_mov_b32 swap_bytes, 0x0001_0203
        v_perm_b32 w[3], nonce, nonce, swap_bytes
        pad!(w, 80)
        for i in 0..8 {
            v_mov_b32 state[i], start[i]
        }
        rounds!(state, w)

        // The first hash is the message of the second.
        for i in 0..8 {
            v_add_co_u32 w[i], vcc, start[i], state[i]
            v_mov_b32 state[i], INITIAL[i]
        }
        pad!(w, 32)
        rounds!(state, w)
        add!(state[7], INITIAL[7])

        v_cmp_eq_u32 vcc, 0, state[7]
        s_and_b64 exec, exec, vcc
        s_cbranch_execz end
        buffer_descriptor!(result, found)
        buffer_atomic_umin nonce, off, result, 0
    end:
        s_endpgm
    }
}

/// The genesis block's header up to its nonce, as big-endian words: version, previous block,
/// Merkle root, time and target.
const HEADER: [u32; 19] = [
    0x01000000, 0, 0, 0, 0, 0, 0, 0, 0, 0x3ba3edfd, 0x7a7b12b2, 0x7ac72c3e, 0x67768f61, 0x7fc81bc3,
    0x888a5132, 0x3a9fb8aa, 0x4b1e5e4a, 0x29ab5f49, 0xffff001d,
];

fn run(device: &Device, first: u32, count: usize) -> Result<()> {
    let header: Vec<u8> = HEADER.iter().flat_map(|word| word.to_be_bytes()).collect();
    let mut midstate = INITIAL;
    sha2::compress256(&mut midstate, &[header[..64].iter().copied().collect()]);
    let tail = [HEADER[16], HEADER[17], HEADER[18], first];

    let mut found = device.upload(&[u32::MAX])?;
    let kernel = search::load(device)?;
    // SAFETY: the only access goes through a descriptor, which knows its buffer's length.
    let time =
        unsafe { kernel.launch(Grid::covering(count), midstate, tail, &mut found)? }.wait()?;

    let nonce = found.to_vec()?[0];
    let mut hash = Sha256::digest(Sha256::digest([&header[..], &nonce.to_le_bytes()].concat()));
    hash.reverse();
    assert_eq!(hash[..4], [0; 4], "no nonce was found");
    println!("nonce_search: {count} nonces on {device}, in {time:.1?}");
    println!("nonce {nonce} gives {hash:x}");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best_for(search::KERNEL)?, 2_083_000_000, 1 << 18)
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> Result<()> {
    search::KERNEL.emulators().into_iter().try_for_each(|device| run(&device, 2_083_236_000, 1024))
}
