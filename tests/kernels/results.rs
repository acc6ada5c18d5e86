//! `emulate` runs every binary with all checks on, so each test here covers them all.

use gcn_runtime::{Format, Grid, Kernel, Local, Result, Target};

use crate::definitions::algorithms::{K, START, TILE, multiply, ones, reduce, sha256};
use crate::definitions::arguments::mixed;
use crate::definitions::saxpy::{in_every_format, on_cdna, on_clover, saxpy, through_descriptors};

fn pairs(kernel: &Kernel) -> Vec<(Target, Format)> {
    kernel.binaries().iter().map(|binary| (binary.target(), binary.format())).collect()
}

fn check_saxpy(emulate: fn(Grid, f32, &[f32], &mut [f32]) -> Result<()>) {
    let x: Vec<_> = (0..200).map(|i| i as f32).collect();
    let mut y = vec![2.0; 200];
    emulate(Grid::covering(200), 3.0, &x, &mut y).unwrap();
    assert_eq!(y, x.iter().map(|x| 3.0 * x + 2.0).collect::<Vec<_>>());
}

#[test]
fn saxpy_is_right_in_all_four_binaries() {
    use {Format::*, Target::*};
    assert_eq!(
        pairs(saxpy::KERNEL),
        [(Gfx803, HsaV4), (Gfx803, Amdcl2), (Gfx900, HsaV4), (Gfx900, Amdcl2)]
    );
    check_saxpy(saxpy::emulate);
}

#[test]
fn saxpy_launches_from_each_binary() -> Result<()> {
    for device in saxpy::KERNEL.emulators() {
        let (x, mut y) = (device.upload(&[1.0f32; 1000])?, device.upload(&[2.0f32; 1000])?);
        // SAFETY: the kernel stays below y.len(), and x is as long.
        unsafe { saxpy::load(&device)?.launch(Grid::covering(1000), 3.0, &x, &mut y)? };
        assert_eq!(y.to_vec()?, [5.0; 1000]);
    }
    Ok(())
}

#[test]
fn saxpy_runs_unchanged_as_clover() {
    assert_eq!(pairs(on_clover::KERNEL), [(Target::Gfx803, Format::Clover)]);
    check_saxpy(on_clover::emulate);
}

#[test]
fn saxpy_needs_only_the_new_targets_for_cdna() {
    let instinct = [Target::Gfx908, Target::Gfx90a, Target::Gfx942].map(|it| (it, Format::HsaV4));
    assert_eq!(pairs(on_cdna::KERNEL)[4..], instinct);
    check_saxpy(on_cdna::emulate);
}

#[test]
fn saxpy_runs_in_every_format() {
    assert_eq!(in_every_format::KERNEL.binaries().len(), 24);
    check_saxpy(in_every_format::emulate);
}

#[test]
fn saxpy_runs_on_gfx6_through_descriptors() {
    assert_eq!(pairs(through_descriptors::KERNEL)[0], (Target::Gfx601, Format::Clover));
    check_saxpy(through_descriptors::emulate);
}

#[test]
fn the_workgroup_size_is_chosen_at_launch() {
    for size in [1, 24, 64, 192] {
        let mut array = [0; 400];
        ones::emulate(Grid::covering(384).workgroup(size), &mut array).unwrap();
        assert_eq!((&array[..384], &array[384..]), (&[1; 384][..], &[0; 16][..]));
    }
}

#[test]
fn matrices_are_multiplied_through_lds() {
    const N: usize = 2 * TILE as usize;
    let a: Vec<_> = (0..N * N).map(|i| (i % 7) as f32 - 3.0).collect();
    let b: Vec<_> = (0..N * N).map(|i| (i % 11) as f32).collect();
    let mut c = vec![f32::NAN; N * N];
    multiply::emulate(Grid::covering([N, N]), &a, &b, &mut c, N as u32).unwrap();
    let product = |i: usize| (0..N).map(|k| a[i / N * N + k] * b[k * N + i % N]).sum::<f32>();
    assert_eq!(c, (0..N * N).map(product).collect::<Vec<_>>());
    assert_eq!(multiply::KERNEL.binaries()[0].resources().lds, 2048);
}

#[test]
fn a_dpp_reduction_ends_in_an_atomic() {
    let (x, mut total) = ((0..384).map(|i| i * i).collect::<Vec<u32>>(), [5]);
    reduce::emulate(Grid::covering(384), &x, &mut total).unwrap();
    assert_eq!(total, [5 + x.iter().sum::<u32>()]);
    assert!(reduce::KERNEL.binaries()[0].listing().contains("s_nop 1 // inserted"));
}

fn compress(block: &[u32; 16]) -> [u32; 8] {
    let sum = |terms: &[u32]| terms.iter().fold(0, |sum: u32, &term| sum.wrapping_add(term));
    let mix = |x: u32, a, b| x.rotate_right(a) ^ x.rotate_right(b);
    let mut w = block.to_vec();
    for i in 16..64 {
        let (early, late) = (w[i - 15], w[i - 2]);
        w.push(sum(&[
            w[i - 16],
            mix(early, 7, 18) ^ early >> 3,
            w[i - 7],
            mix(late, 17, 19) ^ late >> 10,
        ]));
    }
    let end = (0..64).fold(START, |[a, b, c, d, e, f, g, h], i| {
        let first = sum(&[h, mix(e, 6, 11) ^ e.rotate_right(25), e & f ^ !e & g, K[i], w[i]]);
        let second = sum(&[mix(a, 2, 13) ^ a.rotate_right(22), a & b ^ a & c ^ b & c]);
        [sum(&[first, second]), a, b, c, sum(&[d, first]), e, f, g]
    });
    std::array::from_fn(|i| sum(&[START[i], end[i]]))
}

#[test]
fn an_unrolled_sha256_block_gives_the_standards_digest() {
    let block = |i: u32| std::array::from_fn(|j| (16 * i + j as u32).wrapping_mul(0x9e37_79b9));
    let mut blocks: Vec<[u32; 16]> = (0..128).map(block).collect();
    blocks[0] = [u32::from_be_bytes(*b"abc\x80"), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 24];
    let mut digests = vec![[0; 8]; 128];
    sha256::emulate(Grid::covering(128), &blocks, &mut digests).unwrap();
    let hex = digests[0].map(|word| format!("{word:08x}")).concat();
    assert_eq!(hex, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(digests, blocks.iter().map(compress).collect::<Vec<_>>());
}

#[test]
fn bytes_a_vector_a_slice_and_lds_are_passed_in_every_format() {
    let mut out = [0.0; 288];
    let grid = Grid::groups(3).workgroup(96);
    mixed::emulate(grid, 200, 7, [0.5, 1.0, 2.0, 4.0], &mut out, Local::new(96)).unwrap();
    assert_eq!(out, std::array::from_fn(|i| (200 * (95 - i % 96) + 7) as f32 + 7.5));
}
