//! Instructions that are another under a different name, or a few others in a row.

use gcn_isa::{Opcode, op::*};

use crate::alu::exact;
use crate::alu::operands::{Operands, Source};
use crate::alu::steps::Steps;
use crate::wave::Lanes;

/// Adds the steps of `opcode`. An integer result is clamped to its type if it `saturates`.
#[allow(non_upper_case_globals, reason = "mnemonics")]
pub(super) fn push(
    steps: &mut Steps,
    opcode: Opcode,
    saturates: bool,
    mut operands: Operands,
) -> Option<()> {
    let opcode = match reversed(opcode) {
        Some(opcode) => {
            operands.sources.swap(0, 1);
            opcode
        }
        None => synonym(opcode),
    };
    if saturates && let Some(op) = exact::integer::compile(opcode, true, operands) {
        steps.ops.push(op);
        return Some(());
    }
    let [a, b, c] = operands.sources;
    if let Some([min, max, min3, max3, _]) =
        ORDERINGS.into_iter().find(|row| row[2..].contains(&opcode))
    {
        let first = steps.compute(if opcode == min3 { min } else { max }, &[a, b])?;
        if opcode == min3 || opcode == max3 {
            return steps
                .push(if opcode == min3 { min } else { max }, operands.reading(&[first, c]));
        }
        let (lesser, capped) = (steps.compute(min, &[a, b])?, steps.compute(min, &[first, c])?);
        return steps.push(max, operands.reading(&[lesser, capped]));
    }
    let mut twice = |opcode| {
        let first = steps.compute(opcode, &[a, b])?;
        steps.push(opcode, operands.reading(&[first, c]))
    };
    match opcode {
        v_min3_f16 => twice(v_min_f16),
        v_max3_f16 => twice(v_max_f16),
        v_min3_f32 => twice(v_min_f32),
        v_max3_f32 => twice(v_max_f32),
        v_cvt_f32_ubyte0 => byte_to_float(steps, 0, operands),
        v_cvt_f32_ubyte1 => byte_to_float(steps, 8, operands),
        v_cvt_f32_ubyte2 => byte_to_float(steps, 16, operands),
        v_cvt_f32_ubyte3 => byte_to_float(steps, 24, operands),
        v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => {
            let first = if opcode == v_mbcnt_lo_u32_b32 { 0 } else { 32 };
            let below = steps.constant_lanes(Lanes(std::array::from_fn(|lane| {
                (((1u64 << lane) - 1) >> first) as u32
            })));
            let counted = steps.compute(v_and_b32, &[a, below])?;
            steps.push(v_bcnt_u32_b32, operands.reading(&[counted]))
        }
        v_qsad_pk_u16_u8 => sliding_differences(steps, v_sad_u8, true, saturates, operands),
        v_mqsad_pk_u16_u8 => sliding_differences(steps, v_msad_u8, true, saturates, operands),
        v_mqsad_u32_u8 => sliding_differences(steps, v_msad_u8, false, saturates, operands),
        // Without `clamp`, the sign makes no difference to these.
        v_add_i16 => steps.push(v_add_u16, operands),
        v_sub_i16 => steps.push(v_sub_u16, operands),
        v_mad_i16 => steps.push(v_mad_u16, operands),
        v_add_i32 => steps.push(v_add_u32, operands),
        v_sub_i32 => steps.push(v_sub_u32, operands),
        _ => steps.push(opcode, operands),
    }
}

/// Each integer type's minimum and maximum of two, then of three, and its median.
const ORDERINGS: [[Opcode; 5]; 4] = [
    [v_min_u16, v_max_u16, v_min3_u16, v_max3_u16, v_med3_u16],
    [v_min_i16, v_max_i16, v_min3_i16, v_max3_i16, v_med3_i16],
    [v_min_u32, v_max_u32, v_min3_u32, v_max3_u32, v_med3_u32],
    [v_min_i32, v_max_i32, v_min3_i32, v_max3_i32, v_med3_i32],
];

/// The operation that is `opcode` with the first two sources swapped.
#[allow(non_upper_case_globals, reason = "mnemonics")]
fn reversed(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        v_subrev_f16 => v_sub_f16,
        v_subrev_f32 => v_sub_f32,
        v_subrev_u16 => v_sub_u16,
        v_subrev_u32 => v_sub_u32,
        v_subrev_co_u32 => v_sub_co_u32,
        v_subbrev_co_u32 => v_subb_co_u32,
        v_lshl_b32 => v_lshlrev_b32,
        v_lshr_b32 => v_lshrrev_b32,
        v_ashr_i32 => v_ashrrev_i32,
        v_lshl_b64 => v_lshlrev_b64,
        v_lshr_b64 => v_lshrrev_b64,
        v_ashr_i64 => v_ashrrev_i64,
        _ => return None,
    })
}

/// The operation that gives the same for the same sources. A missing third source is 0.
#[allow(non_upper_case_globals, reason = "mnemonics")]
fn synonym(opcode: Opcode) -> Opcode {
    match opcode {
        v_movreld_b32 | v_movrels_b32 | v_movrelsd_b32 => v_mov_b32,
        v_accvgpr_read_b32 | v_accvgpr_write_b32 | v_accvgpr_mov_b32 => v_mov_b32,
        v_mac_f16 | v_madmk_f16 | v_madak_f16 | v_mad_legacy_f16 => v_mad_f16,
        v_mac_f32 | v_madmk_f32 | v_madak_f32 => v_mad_f32,
        v_mac_legacy_f32 => v_mad_legacy_f32,
        v_fma_legacy_f16 => v_fma_f16,
        v_fmac_f32 | v_fmamk_f32 | v_fmaak_f32 => v_fma_f32,
        v_fmac_f64 => v_fma_f64,
        v_div_fixup_legacy_f16 => v_div_fixup_f16,
        v_rcp_iflag_f32 => v_rcp_f32,
        v_exp_legacy_f32 => v_exp_f32,
        v_log_legacy_f32 => v_log_f32,
        v_cvt_pkaccum_u8_f32 => v_cvt_pk_u8_f32,
        v_mul_lo_u16 | v_mad_legacy_u16 => v_mad_u16,
        v_mad_legacy_i16 => v_mad_i16,
        v_mul_u32_u24 => v_mad_u32_u24,
        v_mul_i32_i24 => v_mad_i32_i24,
        v_mul_lo_i32 => v_mul_lo_u32,
        v_dot2c_i32_i16 => v_dot2_i32_i16,
        v_dot4c_i32_i8 => v_dot4_i32_i8,
        v_dot8c_i32_i4 => v_dot8_i32_i4,
        other => other,
    }
}

fn byte_to_float(steps: &mut Steps, shift: u32, operands: Operands) -> Option<()> {
    let byte = steps.field(operands.sources[0], (shift, 8), false)?;
    steps.push(v_cvt_f32_i32, operands.reading(&[byte]))
}

/// Four sums of differences, each a byte further into the first source, as words or as dwords.
fn sliding_differences(
    steps: &mut Steps,
    sum: Opcode,
    words: bool,
    saturates: bool,
    operands: Operands,
) -> Option<()> {
    let [bytes, reference, addends] = operands.sources;
    let sums = steps.temporaries(4);
    for n in 0..4 {
        let window = steps.compute(v_alignbyte_b32, &[bytes.dword(1), bytes, (n as u32).into()])?;
        let addend = match words {
            true => steps.field(addends.dword(n / 2), (16 * (n as u32 % 2), 16), false)?,
            false => addends.dword(n),
        };
        let into = Operands { vdst: sums.plus(n), ..operands };
        push(steps, sum, saturates, into.reading(&[window, reference, addend]))?;
    }
    let sum = |n| Source::Vector(sums.plus(n));
    for dword in 0..if words { 2 } else { 4 } {
        let into = Operands { vdst: operands.vdst.plus(dword), ..operands };
        match (words, saturates) {
            (false, _) => steps.push(v_mov_b32, into.reading(&[sum(dword)]))?,
            (true, true) => {
                steps.push(v_cvt_pk_u16_u32, into.reading(&[sum(2 * dword), sum(2 * dword + 1)]))?
            }
            (true, false) => {
                let low = steps.field(sum(2 * dword), (0, 16), false)?;
                steps.push(v_lshl_or_b32, into.reading(&[sum(2 * dword + 1), 16.into(), low]))?;
            }
        }
    }
    Some(())
}
