//! Constants on both sides of the macro.

use gcn_runtime::{Grid, gcn_kernel};

use crate::definitions::late::{SEED, from_rustc};

#[test]
fn rustc_fills_literals_and_offsets() {
    let mut out = [0; 17];
    from_rustc::emulate(Grid::covering(1), &mut out).unwrap();
    assert_eq!(out[..8], [6, 9, 15, 21, SEED, -2i32 as u32, 501, 16]);
    assert_eq!(out[16], 1.5f32.to_bits());
}

/// Both evaluate each definition, and must agree.
macro_rules! same_as_rust {
    ($($name:ident: $ty:ty = $value:expr;)*) => {
        mod assembler {
            gcn_runtime::gcn_kernel! { $(pub(super) const $name: $ty = $value;)* }
        }
        $(const $name: $ty = $value;)*

        #[test]
        fn constants_are_evaluated_as_rust_does() {
            $(assert_eq!(assembler::$name, $name, stringify!($name));)*
        }
    };
}

same_as_rust! {
    BEFORE_ITS_PARTS: u32 = WORD / 7 + (WORD >> 3) % 5;
    WORD: u32 = 0x8765_4321;
    MASK: u32 = !0xf;
    SHIFTED: u16 = !0 >> 3;
    NEGATIVE: i32 = -7 / 2 + -7 % 2 + (-7 >> 1);
    WRAPPED: i8 = WORD as i8 + (200u8 as i8);
    ROTATED: u32 = WORD.rotate_right(7) ^ WORD.rotate_left(39) ^ WORD.swap_bytes();
    BITS: u32 = WORD.count_ones() + (MASK >> 9).leading_zeros() + MASK.trailing_zeros() + WORD.ilog2();
    MODULAR: u32 = WORD.wrapping_mul(WORD).wrapping_sub(MASK).wrapping_neg().reverse_bits();
    ROUNDED: usize = 100usize.div_ceil(16) + 100usize.next_multiple_of(16) + 5usize.next_power_of_two().pow(3);
    THIRD: f32 = 1.0 / 3.0;
    SCALED: f32 = THIRD * 1e7 + WORD as f32;
    AS_BITS: u64 = (THIRD as f64).to_bits() + f32::from_bits(0x4000_0000) as u64;
    STEPWISE: f32 = 16777216.0 + 1.0 + 1.0;
    UNDER_A_CAST: f32 = (16777216.0 + 1.0 + 1.0) as f32;
    SIZES: usize = size_of::<[u16; 3]>() + std::mem::size_of::<f64>();
    NEAR: u32 = WORD.abs_diff(MASK).isqrt() + 3u32.saturating_sub(4) + MASK.is_multiple_of(8) as u32;
    TURN: f32 = 2.0 * std::f32::consts::PI + core::f64::consts::LN_2 as f32;
    ENDLESS: f32 = f32::NEG_INFINITY;
    SATURATED: u8 = 1e9 as u8;
    CHOSEN: u32 = if WORD > 5 && !(MASK < 3 || THIRD < 0.0) { 1 } else { 2 };
    TABLE: [[i16; 2]; 3] = [[i16::MIN; 2], [1, -1], [b'a' as i16, true as i16]];
    PICKED: i16 = TABLE[1][1] * TABLE.len() as i16;
}

#[test]
fn a_block_without_kernels_gives_its_included_constants() {
    gcn_kernel! { include "tests/kernels/definitions/common.gcn"; }
    assert_eq!(WAVE, 64);
}

#[test]
fn two_blocks_of_a_module_include_one_file() {
    gcn_kernel! {
        include "tests/kernels/definitions/common.gcn";
        #[kernel(targets = [gfx900], workgroup_size = WAVE)]
        fn first() { s_endpgm }
    }
    gcn_kernel! {
        include "tests/kernels/definitions/common.gcn";
        #[kernel(targets = [gfx900], workgroup_size = 2 * WAVE)]
        fn second() { s_endpgm }
    }
    let sizes =
        [first::KERNEL, second::KERNEL].map(|it| crate::read(&it.binaries()[0]).0.max_workgroup);
    assert_eq!(sizes, [64, 128]);
}
