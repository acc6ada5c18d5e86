//! Every matrix instruction against a plain product.
//!
//! The places of the elements are those of the CDNA3 manual's "General input and output layout".

use gcn_isa::{Opcode, Role, Target, Traits};

use crate::Tally;
use crate::machine::{AGPRS, Area, Code, EXEC, LANES, State, TARGETS, VGPRS};
use crate::shared::Random;
use crate::value::half;

/// `blocks` products of `m` by `k` and `k` by `m`.
#[derive(Clone, Copy)]
struct Shape {
    m: usize,
    k: usize,
    blocks: usize,
}

impl Shape {
    /// The item and the lane of an element of A, or of B with `row` as its column.
    fn input(self, block: usize, row: usize, k: usize) -> (usize, usize) {
        let per_lane = self.k / (LANES / (self.m * self.blocks));
        (k % per_lane, row + self.m * (block + self.blocks * (k / per_lane)))
    }

    fn output(self, block: usize, i: usize, j: usize, doubles: bool) -> (usize, usize) {
        let (m, height) = (self.m, if doubles { 1 } else { 4 });
        let blocks_across = LANES.div_ceil(m * m / height);
        let groups_across = LANES / blocks_across / m;
        let groups_down = m / (height * groups_across);
        let item = i % height
            + height * (i / (height * groups_across) + groups_down * (block / blocks_across));
        let (group, block) = (i / height % groups_across, block % blocks_across);
        (item, j + m * (block + blocks_across * group))
    }
}

/// The bits of a whole number of at most three bits, and how many bits the type has.
fn encode(ty: &str, value: i32) -> (u64, usize) {
    let single = u64::from((value as f32).to_bits());
    let byte = |fraction: u64, bias: u64| match value {
        0 => 0,
        _ => {
            (single >> 24 & 0x80)
                | (((single & 0x7fff_ffff) >> (23 - fraction)) - ((127 - bias) << fraction))
        }
    };
    match ty {
        "i8" => (value as u8 as u64, 8),
        "fp8" => (byte(3, 8), 8),
        "bf8" => (byte(2, 16), 8),
        "f16" => (half(value.into()), 16),
        "bf16" => (single >> 16, 16),
        "i32" => (value as u32 as u64, 32),
        "f32" => (single, 32),
        "xf32" => (single | 0x1fff, 32),
        _ => (f64::from(value).to_bits(), 64),
    }
}

fn put(
    state: &mut State,
    (area, first): (Area, usize),
    (item, lane): (usize, usize),
    (bits, width): (u64, usize),
) {
    for part in 0..width.div_ceil(32) {
        let bit = item * width + 32 * part;
        let (dword, mask) =
            (&mut state.register(area, first + bit / 32)[lane], u32::MAX >> (32 - width.min(32)));
        *dword = *dword & !(mask << (bit % 32)) | ((bits >> (32 * part)) as u32) << (bit % 32);
    }
}

#[derive(Clone, Copy, Default)]
struct Broadcast {
    cbsz: usize,
    abid: usize,
    blgp: usize,
}

pub(crate) fn all(tally: &mut Tally) {
    let mut random = Random(3);
    for opcode in Opcode::all().filter(|opcode| opcode.traits().has(Traits::MATRIX)) {
        let target = TARGETS.into_iter().rfind(|&target| opcode.family(target).is_some()).unwrap();
        check(opcode, target, Broadcast::default(), &mut random, tally);
    }
    for (name, cbsz, abid, blgp) in [
        ("v_mfma_f32_32x32x1_2b_f32", 1, 1, 1),
        ("v_mfma_f32_32x32x4_2b_f16", 0, 0, 2),
        ("v_mfma_f32_16x16x4_4b_f16", 1, 1, 3),
        ("v_mfma_f32_16x16x1_4b_f32", 2, 2, 4),
        ("v_mfma_i32_4x4x4_16b_i8", 3, 5, 5),
        ("v_mfma_f32_4x4x1_16b_f32", 4, 15, 6),
        ("v_mfma_f32_16x16x16_bf16", 0, 0, 7),
        ("v_mfma_f64_16x16x4_f64", 0, 0, 5),
        ("v_mfma_f64_4x4x4_4b_f64", 0, 0, 2),
        ("v_smfmac_f32_16x16x32_f16", 0, 3, 0),
        ("v_smfmac_f32_32x32x16_bf16", 1, 2, 0),
        ("v_smfmac_i32_32x32x32_i8", 0, 1, 0),
    ] {
        let opcode = Opcode::named(name, Target::Gfx942).unwrap();
        check(opcode, Target::Gfx942, Broadcast { cbsz, abid, blgp }, &mut random, tally);
    }
}

fn check(
    opcode: Opcode,
    target: Target,
    broadcast: Broadcast,
    random: &mut Random,
    tally: &mut Tally,
) {
    let Broadcast { cbsz, abid, blgp } = broadcast;
    let name = opcode.name().replace("bf16", "_bf16").replace("i8", "_i8");
    let words: Vec<_> =
        name.split('_').filter(|word| !word.is_empty() && !word.ends_with('b')).collect();
    let (sum_type, a_type, b_type) = (words[2], words[4], words[words.len() - 1]);
    let sizes: Vec<usize> = words[3].split('x').map(|size| size.parse().unwrap()).collect();
    let dwords = |role| {
        usize::from(opcode.parameters().iter().find(|each| each.role == role).unwrap().ty.dwords())
    };
    let (sparse, doubles) = (opcode.traits().has(Traits::SPARSE), sum_type == "f64");
    let blocks = (dwords(Role::Dst) * LANES / (sizes[0] * sizes[0])) >> usize::from(doubles);
    let shape @ Shape { m, k: depth, .. } = Shape { m: sizes[0], k: sizes[2], blocks };

    // The instructions ignore EXEC.
    let mut before = State::new(AGPRS.count);
    before.0[EXEC.start] = 0x1234;
    let mut small = || (random.next() % 15) as i32 - 7;
    let (mut a, mut b) = (vec![0; blocks * m * depth], vec![0; LANES * 16]);
    for (block, row, k) in
        (0..blocks * m * depth).map(|n| (n / depth / m, n / depth % m, n % depth))
    {
        let (value, (item, lane)) = (small(), shape.input(block, row, k));
        b[item * LANES + lane] = value;
        put(&mut before, (VGPRS, 4), (item, lane), encode(b_type, value));
        if !sparse {
            a[(block * m + row) * depth + k] = small();
            put(
                &mut before,
                (VGPRS, 0),
                (item, lane),
                encode(a_type, a[(block * m + row) * depth + k]),
            );
        } else if k % 4 == 0 {
            let kept =
                [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]][small().rem_euclid(6) as usize];
            let set = if cbsz == 0 { abid * 64 / encode(a_type, 0).1 } else { 0 };
            for (stored, place) in (item / 2..).zip(kept) {
                a[row * depth + k + place] = small();
                put(
                    &mut before,
                    (VGPRS, 0),
                    (stored, lane),
                    encode(a_type, a[row * depth + k + place]),
                );
                put(&mut before, (VGPRS, 8), (set + stored, lane), (place as u64, 2));
            }
        }
    }
    let sign = |bit: usize| if doubles && blgp >> bit & 1 == 1 { -1 } else { 1 };
    let b_lane = |lane: usize| match blgp {
        _ if doubles => lane,
        _ => [
            lane,
            lane % 32,
            lane % 32 + 32,
            (lane + 16) % 64,
            lane % 16,
            lane % 16 + 16,
            lane % 16 + 32,
            lane % 16 + 48,
        ][blgp],
    };
    let mut results = Vec::new();
    for (block, i, j) in (0..blocks * m * m).map(|n| (n / m / m, n / m % m, n % m)) {
        let (addend, place) = (small() + 1000, shape.output(block, i, j, doubles));
        put(&mut before, (AGPRS, if sparse { 0 } else { 32 }), place, encode(sum_type, addend));
        let a_block = if sparse || cbsz == 0 { block } else { (block >> cbsz << cbsz) + abid };
        let product = |k| {
            let (item, lane) = shape.input(block, j, k);
            a[(a_block * m + i) * depth + k] * b[item * LANES + b_lane(lane)]
        };
        results.push((
            place,
            sign(0) * sign(1) * (0..depth).map(product).sum::<i32>() + sign(2) * addend,
        ));
    }
    let mut after = before.clone();
    results
        .into_iter()
        .for_each(|(place, sum)| put(&mut after, (AGPRS, 0), place, encode(sum_type, sum)));

    let range = |bank, first: usize, role| format!("{bank}[{first}:{}]", first + dwords(role) - 1);
    let c = if sparse { range('v', 8, Role::Src2) } else { range('a', 32, Role::Src2) };
    let last = match () {
        _ if sparse => String::new(),
        _ if doubles => format!("neg:[{},{},{}]", blgp & 1, blgp >> 1 & 1, blgp >> 2),
        _ => format!("blgp:{blgp}"),
    };
    let [d, a, b] =
        [range('a', 0, Role::Dst), range('v', 0, Role::Src0), range('v', 4, Role::Src1)];
    let text =
        format!("{} {d}, {a}, {b}, {c} cbsz:{cbsz} abid:{abid} {last}", opcode.mnemonic(target));
    tally.run(
        &Code::new(target, &text).unwrap_or_else(|error| panic!("{error}")),
        &before,
        &after,
        &text,
    );
}
