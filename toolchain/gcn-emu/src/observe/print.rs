//! Registers as `dbg!` and the trace show them.

use gcn_isa::{Register, Target};

use super::shadow::Registers;
use super::slot::Slot;
use crate::wave::{LANES, Wave, lanes_of};

const LANES_IN_LINE: usize = 8;

/// A dword has no type, so it is shown as what it most likely is.
fn dword(bits: u32) -> String {
    let (integer, float) = (bits as i32, f32::from_bits(bits));
    if integer.unsigned_abs() < 1 << 24 && integer > -(1 << 16) {
        integer.to_string()
    } else if (1e-6..1e9).contains(&float.abs()) {
        format!("{bits:#010x} ({float:?})")
    } else {
        format!("{bits:#010x}")
    }
}

/// One register's value in the lanes that are on. A vector whose lanes differ takes a line for
/// every eight of them if `tall`. Undefined values are `?`, if `undefined` tells which they are.
pub(super) fn value(
    slot: Slot,
    wave: &mut Wave,
    lanes: u64,
    undefined: Option<&Registers>,
    tall: bool,
) -> String {
    let values = slot.values(wave);
    let show = |lane: usize| match undefined.map_or(0, |registers| registers.bits(slot, lane)) {
        bits if bits == slot.width() => "?".to_owned(),
        _ => dword(values[lane]),
    };
    if values.len() == 1 {
        return show(0);
    }
    let enabled: Vec<_> = lanes_of(lanes).map(show).collect();
    match enabled.as_slice() {
        [] => return "(no lane is on)".to_owned(),
        [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|other| other == first) => {
            return format!("{first} in all {} lanes", enabled.len());
        }
        _ => {}
    }
    let end = LANES - lanes.leading_zeros() as usize;
    let all: Vec<_> = (0..end)
        .map(|lane| if lanes >> lane & 1 != 0 { show(lane) } else { "-".to_owned() })
        .collect();
    if !tall {
        return format!("[{}]", all.join(", "));
    }
    let lines = (0..).step_by(LANES_IN_LINE).zip(all.chunks(LANES_IN_LINE));
    let lines = lines.filter(|(first, _)| (lanes >> first) as u8 != 0);
    lines.map(|(first, line)| format!("\n    lane {first:>2}: {}", line.join(", "))).collect()
}

/// What a `dbg!` shows of some registers that the source calls `name`.
pub(super) fn probe(
    name: &str,
    register: Register,
    target: Target,
    wave: &mut Wave,
    undefined: Option<&Registers>,
) -> String {
    let (slots, exec): (Vec<_>, _) = (Slot::all(register, target).collect(), wave.exec());
    let label = match register.to_string() {
        own if own == name => own,
        own => format!("{name} ({own})"),
    };
    let is_defined = |slot: &Slot| undefined.is_none_or(|registers| registers.lanes(*slot) == 0);
    let text = match slots[..] {
        [only] => format!("{label} = {}", value(only, wave, exec, undefined, true)),
        [low, high] if low.index().is_err() && slots.iter().all(is_defined) => {
            let [low, high] = [low, high].map(|half| half.values(wave)[0]);
            format!("{label} = 0x{high:08x}_{low:08x}")
        }
        _ => slots.iter().fold(label, |text, &slot| {
            format!(
                "{text}\n  {} = {}",
                slot.name(target),
                value(slot, wave, exec, undefined, true)
            )
        }),
    };
    text.replace("= \n", "=\n")
}
