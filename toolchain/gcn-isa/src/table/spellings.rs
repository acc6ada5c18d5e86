//! The mnemonics that are not a row's name.

use super::{Opcode, op, sets};
use crate::TargetSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// These targets print it, and do not know the row's name.
    Name,
    /// These targets accept it too.
    Alias,
}

pub(super) struct Spelling {
    pub(super) name: &'static str,
    pub(super) standing: Standing,
    pub(super) opcode: Opcode,
    pub(super) targets: TargetSet,
}

macro_rules! spellings {
    ($($name:ident is $standing:ident of $opcode:ident on $set:ident;)*) => {
        &[$(Spelling {
            name: stringify!($name),
            standing: Standing::$standing,
            opcode: op::$opcode,
            targets: sets::$set,
        }),*]
    };
}

pub(super) const SPELLINGS: &[Spelling] = spellings! {
    v_add_i32                   is Name  of v_add_co_u32                 on GFX6_7;
    v_add_u32                   is Name  of v_add_co_u32                 on GFX8;
    v_sub_i32                   is Name  of v_sub_co_u32                 on GFX6_7;
    v_sub_u32                   is Name  of v_sub_co_u32                 on GFX8;
    v_subrev_i32                is Name  of v_subrev_co_u32              on GFX6_7;
    v_subrev_u32                is Name  of v_subrev_co_u32              on GFX8;
    v_addc_u32                  is Name  of v_addc_co_u32                on GFX6_8;
    v_subb_u32                  is Name  of v_subb_co_u32                on GFX6_8;
    v_subbrev_u32               is Name  of v_subbrev_co_u32             on GFX6_8;
    v_mad_f16                   is Name  of v_mad_legacy_f16             on GFX8;
    v_mad_i16                   is Name  of v_mad_legacy_i16             on GFX8;
    v_mad_u16                   is Name  of v_mad_legacy_u16             on GFX8;
    v_fma_f16                   is Name  of v_fma_legacy_f16             on GFX8;
    v_div_fixup_f16             is Name  of v_div_fixup_legacy_f16       on GFX8;
    v_interp_p2_f16             is Name  of v_interp_p2_legacy_f16       on GFX8;
    v_mfma_f32_16x16x16bf16_1k  is Name  of v_mfma_f32_16x16x16_bf16     on GFX90A;
    v_mfma_f32_16x16x16f16      is Name  of v_mfma_f32_16x16x16_f16      on CDNA1_2;
    v_mfma_f32_16x16x1f32       is Name  of v_mfma_f32_16x16x1_4b_f32    on CDNA1_2;
    v_mfma_f32_16x16x4bf16_1k   is Name  of v_mfma_f32_16x16x4_4b_bf16   on GFX90A;
    v_mfma_f32_16x16x4f16       is Name  of v_mfma_f32_16x16x4_4b_f16    on CDNA1_2;
    v_mfma_f32_16x16x4f32       is Name  of v_mfma_f32_16x16x4_f32       on CDNA1_2;
    v_mfma_f32_32x32x1f32       is Name  of v_mfma_f32_32x32x1_2b_f32    on CDNA1_2;
    v_mfma_f32_32x32x2f32       is Name  of v_mfma_f32_32x32x2_f32       on CDNA1_2;
    v_mfma_f32_32x32x4bf16_1k   is Name  of v_mfma_f32_32x32x4_2b_bf16   on GFX90A;
    v_mfma_f32_32x32x4f16       is Name  of v_mfma_f32_32x32x4_2b_f16    on CDNA1_2;
    v_mfma_f32_32x32x8bf16_1k   is Name  of v_mfma_f32_32x32x8_bf16      on GFX90A;
    v_mfma_f32_32x32x8f16       is Name  of v_mfma_f32_32x32x8_f16       on CDNA1_2;
    v_mfma_f32_4x4x1f32         is Name  of v_mfma_f32_4x4x1_16b_f32     on CDNA1_2;
    v_mfma_f32_4x4x4bf16_1k     is Name  of v_mfma_f32_4x4x4_16b_bf16    on GFX90A;
    v_mfma_f32_4x4x4f16         is Name  of v_mfma_f32_4x4x4_16b_f16     on CDNA1_2;
    v_mfma_f64_16x16x4f64       is Name  of v_mfma_f64_16x16x4_f64       on GFX90A;
    v_mfma_f64_4x4x4f64         is Name  of v_mfma_f64_4x4x4_4b_f64      on GFX90A;
    v_mfma_i32_16x16x4i8        is Name  of v_mfma_i32_16x16x4_4b_i8     on CDNA1_2;
    v_mfma_i32_32x32x4i8        is Name  of v_mfma_i32_32x32x4_2b_i8     on CDNA1_2;
    v_mfma_i32_4x4x4i8          is Name  of v_mfma_i32_4x4x4_16b_i8      on CDNA1_2;
    v_add_co_u32                is Alias of v_add_co_u32                 on GFX6_7;
    v_sub_co_u32                is Alias of v_sub_co_u32                 on GFX6_7;
    v_subrev_co_u32             is Alias of v_subrev_co_u32              on GFX6_7;
    v_mul_lo_i32                is Alias of v_mul_lo_u32                 on GFX8_9;
    v_accvgpr_read              is Alias of v_accvgpr_read_b32           on CDNA;
    v_accvgpr_write             is Alias of v_accvgpr_write_b32          on CDNA;
    v_mfma_f32_16x16x16bf16     is Alias of v_mfma_f32_16x16x16_bf16     on GFX942;
    v_mfma_f32_16x16x16bf16_1k  is Alias of v_mfma_f32_16x16x16_bf16     on GFX942;
    v_mfma_f32_16x16x16f16      is Alias of v_mfma_f32_16x16x16_f16      on GFX942;
    v_mfma_f32_16x16x1f32       is Alias of v_mfma_f32_16x16x1_4b_f32    on GFX942;
    v_mfma_f32_16x16x4bf16      is Alias of v_mfma_f32_16x16x4_4b_bf16   on GFX942;
    v_mfma_f32_16x16x4bf16_1k   is Alias of v_mfma_f32_16x16x4_4b_bf16   on GFX942;
    v_mfma_f32_16x16x4f16       is Alias of v_mfma_f32_16x16x4_4b_f16    on GFX942;
    v_mfma_f32_16x16x4f32       is Alias of v_mfma_f32_16x16x4_f32       on GFX942;
    v_mfma_f32_16x16x8xf32      is Alias of v_mfma_f32_16x16x8_xf32      on GFX942;
    v_mfma_f32_32x32x1f32       is Alias of v_mfma_f32_32x32x1_2b_f32    on GFX942;
    v_mfma_f32_32x32x2f32       is Alias of v_mfma_f32_32x32x2_f32       on GFX942;
    v_mfma_f32_32x32x4bf16      is Alias of v_mfma_f32_32x32x4_2b_bf16   on GFX942;
    v_mfma_f32_32x32x4bf16_1k   is Alias of v_mfma_f32_32x32x4_2b_bf16   on GFX942;
    v_mfma_f32_32x32x4f16       is Alias of v_mfma_f32_32x32x4_2b_f16    on GFX942;
    v_mfma_f32_32x32x4xf32      is Alias of v_mfma_f32_32x32x4_xf32      on GFX942;
    v_mfma_f32_32x32x8bf16      is Alias of v_mfma_f32_32x32x8_bf16      on GFX942;
    v_mfma_f32_32x32x8bf16_1k   is Alias of v_mfma_f32_32x32x8_bf16      on GFX942;
    v_mfma_f32_32x32x8f16       is Alias of v_mfma_f32_32x32x8_f16       on GFX942;
    v_mfma_f32_4x4x1f32         is Alias of v_mfma_f32_4x4x1_16b_f32     on GFX942;
    v_mfma_f32_4x4x4bf16        is Alias of v_mfma_f32_4x4x4_16b_bf16    on GFX942;
    v_mfma_f32_4x4x4bf16_1k     is Alias of v_mfma_f32_4x4x4_16b_bf16    on GFX942;
    v_mfma_f32_4x4x4f16         is Alias of v_mfma_f32_4x4x4_16b_f16     on GFX942;
    v_mfma_f64_16x16x4f64       is Alias of v_mfma_f64_16x16x4_f64       on GFX942;
    v_mfma_f64_4x4x4f64         is Alias of v_mfma_f64_4x4x4_4b_f64      on GFX942;
    v_mfma_i32_16x16x32i8       is Alias of v_mfma_i32_16x16x32_i8       on GFX942;
    v_mfma_i32_16x16x4i8        is Alias of v_mfma_i32_16x16x4_4b_i8     on GFX942;
    v_mfma_i32_32x32x16i8       is Alias of v_mfma_i32_32x32x16_i8       on GFX942;
    v_mfma_i32_32x32x4i8        is Alias of v_mfma_i32_32x32x4_2b_i8     on GFX942;
    v_mfma_i32_4x4x4i8          is Alias of v_mfma_i32_4x4x4_16b_i8      on GFX942;
};
