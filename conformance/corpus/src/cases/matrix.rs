//! Launches for `matrix.cl`.

use gcn_isa::TargetSet;

use super::case;
use crate::Case;
use crate::inputs::{Inputs, out};

pub(super) fn cases() -> Vec<Case> {
    let r = Inputs::default();
    let product = |kernel, side: usize, depth: usize, blocks: usize, targets| {
        let factor = || r.small_integers(blocks * side * 2 * depth);
        let arguments = [factor(), factor(), out(4 * blocks * side * side)];
        Case { targets, ..case(kernel, arguments).grid([64], [64]) }
    };
    let before_gfx942 = TargetSet::CDNA.but(TargetSet::GFX942);
    vec![
        product("f32_32x32x2", 32, 2, 1, TargetSet::CDNA),
        product("f32_16x16x4", 16, 4, 1, TargetSet::CDNA),
        product("f32_16x16x1", 16, 1, 4, TargetSet::CDNA),
        product("f32_4x4x1", 4, 1, 16, TargetSet::CDNA),
        product("f16_32x32x4", 32, 4, 2, TargetSet::CDNA),
        product("f16_16x16x16", 16, 16, 1, TargetSet::CDNA),
        product("i8_4x4x4", 4, 4, 16, TargetSet::CDNA),
        product("i8_16x16x16", 16, 16, 1, before_gfx942),
        product("bf16_32x32x4", 32, 4, 1, before_gfx942),
        product("bf16_16x16x16", 16, 16, 1, TargetSet::CDNA2_UP),
        product("f64_16x16x4", 16, 4, 1, TargetSet::CDNA2_UP),
        product("i8_32x32x16", 32, 16, 1, TargetSet::GFX942),
        product("xf32_16x16x8", 16, 8, 1, TargetSet::GFX942),
        product("fp8_16x16x32", 16, 32, 1, TargetSet::GFX942),
    ]
}
