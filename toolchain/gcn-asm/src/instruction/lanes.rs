//! The patterns by which lanes read each other: DPP controls and `swizzle(..)`.

use gcn_isa::{DppControl, Swizzle, TargetSet};

use super::matcher::{Fit, Matcher, refuse};
use super::{Span, Term, Value};

const SWIZZLE_MODES: [&str; 7] =
    ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"];

impl Matcher<'_> {
    pub(super) fn dpp_control(&mut self, name: &str, value: Option<&Term<'_>>) -> Fit<u32> {
        let (target, place) = (self.instruction.target(), value.map_or(self.place, |v| v.place));
        let amount = match value {
            Some(value) if self.spells(name, "quad_perm") => {
                let Value::List(lanes) = &value.value else {
                    refuse!(self, place, "expected four lanes, such as `[1,0,3,2]`");
                };
                return self.quad(lanes, place).map(u32::from);
            }
            Some(value) => Some(self.integer(value, name, i64::MIN..=i64::MAX)?),
            None => None,
        };
        let rows = || DppControl::NAMES.iter().filter(|row| row.0.eq_ignore_ascii_case(name));
        let bits = rows().find_map(|&(_, (first, last), code)| {
            let amount = u32::try_from(amount.unwrap_or(first.into())).ok()?;
            (first..=last).contains(&amount).then(|| code + amount - first)
        });
        match bits {
            Some(bits) if DppControl::from_bits(target, bits).is_some() => Ok(bits),
            Some(_) => refuse!(
                self,
                place,
                format!("{target} has no `{name}`"),
                format!("it exists on {}", TargetSet::CDNA2_UP)
            ),
            None => {
                let ranges = rows().map(|&(_, (first, last), _)| match first == last {
                    true => first.to_string(),
                    false => format!("from {first} to {last}"),
                });
                let ranges = ranges.collect::<Vec<_>>().join(" or ");
                refuse!(self, place, format!("the value of `{name}` must be {ranges}"))
            }
        }
    }

    fn quad(&mut self, lanes: &[Term<'_>], place: Span) -> Fit<u8> {
        if lanes.len() != 4 {
            refuse!(self, place, format!("expected four lanes, not {}", lanes.len()));
        }
        (lanes.iter().rev())
            .try_fold(0, |bits, lane| Ok(bits << 2 | self.integer(lane, "a lane", 0..=3)? as u8))
    }

    pub(super) fn swizzle(&mut self, arguments: &[Term<'_>], place: Span) -> Fit<Swizzle> {
        let [mode, arguments @ ..] = arguments else { refuse!(self, place, "expected a mode") };
        let name = SWIZZLE_MODES[self.choice(mode, "swizzle mode", &SWIZZLE_MODES)? as usize];
        let target = self.instruction.target();
        Ok(match (name, arguments) {
            ("FFT" | "ROTATE", _) if !target.is(TargetSet::GFX9) => refuse!(
                self,
                mode.place,
                format!("{target} has no `{name}`"),
                format!("it exists on {}", TargetSet::GFX9)
            ),
            ("QUAD_PERM", lanes) => Swizzle::QuadPerm(self.quad(lanes, place)?),
            ("BITMASK_PERM", [mask]) => self.bitmask(mask)?,
            ("BROADCAST", [size, lane]) => {
                let size = self.group_size(size, 2, 32)?;
                let lane = self.integer(lane, "the lane", 0..=i64::from(size) - 1)? as u8;
                Swizzle::Bitmask { and: 32 - size, or: lane, xor: 0 }
            }
            ("SWAP", [size]) => {
                Swizzle::Bitmask { and: 31, or: 0, xor: self.group_size(size, 1, 16)? }
            }
            ("REVERSE", [size]) => {
                Swizzle::Bitmask { and: 31, or: 0, xor: self.group_size(size, 2, 32)? - 1 }
            }
            ("FFT", [mask]) => Swizzle::Fft(self.integer(mask, "the mask", 0..=31)? as u8),
            ("ROTATE", [direction, amount]) => Swizzle::Rotate {
                right: self.integer(direction, "the direction", 0..=1)? == 1,
                amount: self.integer(amount, "the amount", 0..=31)? as u8,
                mask: 0,
            },
            ("BROADCAST" | "ROTATE", _) => {
                refuse!(self, place, format!("`{name}` takes two values"))
            }
            _ => refuse!(self, place, format!("`{name}` takes one value")),
        })
    }

    fn group_size(&mut self, term: &Term<'_>, min: i64, max: i64) -> Fit<u8> {
        let size = self.integer(term, "the group's size", min..=max)? as u8;
        if !size.is_power_of_two() {
            refuse!(self, term.place, "the group's size must be a power of two");
        }
        Ok(size)
    }

    fn bitmask(&mut self, term: &Term<'_>) -> Fit<Swizzle> {
        match term.value {
            Value::Text(text) if text.len() == 5 && text.chars().all(|c| "01pi".contains(c)) => {
                let mask =
                    |of: &str| text.chars().fold(0, |bits, c| bits << 1 | u8::from(of.contains(c)));
                Ok(Swizzle::Bitmask { and: mask("pi"), or: mask("1"), xor: mask("i") })
            }
            _ => refuse!(self, term.place, "expected five of `0`, `1`, `p` and `i`, in quotes"),
        }
    }
}
