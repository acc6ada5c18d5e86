//! The operand of `s_waitcnt`.

use std::fmt;

use crate::{Target, TargetSet};

/// A count of a wave's unfinished memory operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Counter {
    /// Vector memory.
    Vm,
    /// Exports, and the reading of GDS sources.
    Exp,
    /// LDS, GDS, scalar memory and messages.
    Lgkm,
}

impl Counter {
    /// The three, in the order in which they are printed.
    pub const ALL: [Counter; 3] = [Counter::Vm, Counter::Exp, Counter::Lgkm];

    /// Its name in `s_waitcnt`.
    pub const fn name(self) -> &'static str {
        match self {
            Counter::Vm => "vmcnt",
            Counter::Exp => "expcnt",
            Counter::Lgkm => "lgkmcnt",
        }
    }

    /// Its largest value. Waiting for that is no wait.
    pub const fn limit(self, target: Target) -> u8 {
        match self {
            Counter::Vm if target.is(TargetSet::GFX9) => 63,
            Counter::Vm | Counter::Lgkm => 15,
            Counter::Exp => 7,
        }
    }
}

/// The value that each counter must have fallen to before the wave goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Waitcnt {
    target: Target,
    counts: [u8; 3],
}

impl Waitcnt {
    /// Waits for nothing.
    pub const fn none(target: Target) -> Waitcnt {
        Waitcnt::from_bits(target, 0xffff)
    }

    /// Reads an immediate.
    pub const fn from_bits(target: Target, bits: u32) -> Waitcnt {
        let vm = (bits & 15 | (bits >> 14 & 3) << 4) as u8 & Counter::Vm.limit(target);
        Waitcnt { target, counts: [vm, (bits >> 4 & 7) as u8, (bits >> 8 & 15) as u8] }
    }

    /// The immediate.
    pub const fn bits(self) -> u32 {
        let [vm, exp, lgkm] = self.counts;
        vm as u32 & 15 | (vm as u32 >> 4) << 14 | (exp as u32) << 4 | (lgkm as u32) << 8
    }

    /// The value waited for; `None` if the counter is left alone.
    pub const fn get(self, counter: Counter) -> Option<u8> {
        let count = self.counts[counter as usize];
        if count < counter.limit(self.target) { Some(count) } else { None }
    }

    /// Waits for `count` on `counter`. A count past the limit is no wait.
    pub fn with(mut self, counter: Counter, count: u8) -> Waitcnt {
        self.counts[counter as usize] = count.min(counter.limit(self.target));
        self
    }
}

impl fmt::Display for Waitcnt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let idle = *self == Waitcnt::none(self.target);
        let mut separator = "";
        for counter in Counter::ALL.into_iter().filter(|&c| idle || self.get(c).is_some()) {
            write!(f, "{separator}{}({})", counter.name(), self.counts[counter as usize])?;
            separator = " ";
        }
        Ok(())
    }
}
