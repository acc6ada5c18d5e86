//! Every vector compare, on every pair of eight values.
//!
//! The low bits of a compare's opcode list the orderings for which it holds: less, equal, greater
//! and, for floats, unordered.

use std::cmp::Ordering;

use gcn_isa::{Encoding, Opcode};

use crate::Tally;
use crate::machine::{AREAS, Code, EXEC, LANES, State, TARGETS, VGPRS};
use crate::value::half;

/// Eight values of a type, each with its rank among them. NaN has none.
fn samples(ty: &str) -> [(u64, Option<i128>); 8] {
    let width: u32 = ty[1..].parse().unwrap();
    if let Some(width) = ty.strip_prefix('f') {
        let bits = |value: f64| match width {
            "16" => half(value) | 0xabcd_0000,
            "32" => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        let (denormal, nan) = (bits(0.0) + 1, bits(f64::INFINITY) + 1);
        let ordered = [
            bits(f64::NEG_INFINITY),
            bits(-1.0),
            bits(-0.0),
            bits(0.0),
            denormal,
            bits(1.0),
            bits(f64::INFINITY),
        ];
        let ranks = [-2, -1, 0, 0, 1, 2, 3];
        return std::array::from_fn(|n| {
            ordered.get(n).map_or((nan, None), |&bits| (bits, Some(ranks[n])))
        });
    }
    let top = 1i128 << (width - 1);
    [0, 1, 2, top - 1, top, top + 1, 1 << (width / 2), 2 * top - 1].map(|bits| {
        let junk = if width == 16 { bits << 17 } else { 0 };
        (
            (bits | junk) as u64,
            Some(if ty.starts_with('i') && bits >= top { bits - 2 * top } else { bits }),
        )
    })
}

pub(crate) fn all(tally: &mut Tally) {
    const LANES_ON: u64 = !(1 << 63 | 1 << 9);
    for opcode in Opcode::all().filter(|opcode| !opcode.name().contains("class")) {
        let Some(target) =
            TARGETS.into_iter().rfind(|&target| opcode.family(target) == Some(Encoding::Vopc))
        else {
            continue;
        };
        let (name, ty) = (opcode.mnemonic(target), opcode.name().rsplit('_').next().unwrap());
        let sources = if ty.ends_with("64") { "v[0:1], v[2:3]" } else { "v0, v2" };
        let code = Code::new(target, &format!("{name} vcc, {sources}")).unwrap();
        let condition = code.instructions().next().unwrap().encode()[2] >> 1;
        let (mut before, mut mask, samples) = (State::new(0), 0, samples(ty));
        for lane in 0..LANES {
            let ((a, a_rank), (b, b_rank)) = (samples[lane / 8], samples[lane % 8]);
            for (register, dword) in [a, a >> 32, b, b >> 32].into_iter().enumerate() {
                before.register(VGPRS, register)[lane] = dword as u32;
            }
            let bit = match a_rank.zip(b_rank).map(|(a, b)| a.cmp(&b)) {
                Some(Ordering::Less) => 0,
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                None => 3,
            };
            mask |= u64::from(condition >> bit & 1) << lane & LANES_ON;
        }
        let set = |state: &mut State, start: usize, mask: u64| {
            state.0[start..][..2].copy_from_slice(&[mask as u32, (mask >> 32) as u32])
        };
        set(&mut before, EXEC.start, LANES_ON);
        let mut after = before.clone();
        set(&mut after, AREAS.iter().find(|area| area.name == "vcc").unwrap().start, mask);
        if name.split('_').nth(1).unwrap().ends_with('x') {
            set(&mut after, EXEC.start, mask);
        }
        tally.run(&code, &before, &after, name);
    }
}
