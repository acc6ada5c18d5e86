//! Which accesses of other waves are known to have happened before a wave's next.
//!
//! One clock serves the whole dispatch, and ticks at each barrier and each release. An atomic
//! operation releases what its wave has done so far. One whose result is returned also acquires
//! all that had been released when its address was last updated, at whatever address. That claims
//! some orders which do not hold, so a race can be missed, but none is made up.

/// The most waves in a workgroup.
pub(super) const WAVES: usize = 16;
/// How many waves' releases are remembered. Older waves count as having released everything.
const REMEMBERED: usize = 1 << 18;

/// A wave's number in the dispatch: [`WAVES`] times its workgroup's, plus its own.
pub(super) type Serial = u32;

/// Who an atomic operation can talk to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Workgroup,
    Dispatch,
}

#[derive(Clone, Copy, Default)]
struct Knowledge {
    /// What the wave did before this time, it has released to its workgroup.
    released: u64,
    /// What was released before these times in each scope, it has acquired.
    acquired: [u64; 2],
}

/// The order among the waves of one workgroup.
#[derive(Default)]
pub(super) struct Local {
    first: Serial,
    barrier: u64,
    waves: Vec<Knowledge>,
}

impl Local {
    pub(super) fn reset(&mut self, workgroup: u64, waves: usize) {
        self.first = workgroup as Serial * WAVES as Serial;
        self.waves.clear();
        self.waves.resize(waves, Knowledge::default());
    }

    pub(super) fn serial(&self, wave: usize) -> Serial {
        self.first + wave as Serial
    }

    /// Learns of what was released before `time`.
    pub(super) fn acquire(&mut self, wave: usize, scope: Scope, time: u64) {
        let of_others = self.acquired();
        let [local, global] = &mut self.waves[wave].acquired;
        *local = time.max(*local);
        *global = (*global).max(if scope == Scope::Dispatch { time } else { of_others });
    }

    fn acquired(&self) -> u64 {
        self.waves.iter().fold(0, |all, wave| wave.acquired[Scope::Dispatch as usize].max(all))
    }

    /// The time of the last barrier, and the latest up to which `wave` has acquired anything.
    #[inline(always)]
    pub(super) fn bounds(&self, wave: usize) -> (u64, u64) {
        let [local, global] = self.waves[wave].acquired;
        (self.barrier, local.max(global))
    }

    /// The time before which `wave` knows all that `other` did.
    #[inline(always)]
    fn horizon(&self, wave: usize, other: &Knowledge) -> u64 {
        self.barrier.max(other.released.min(self.waves[wave].acquired[Scope::Workgroup as usize]))
    }
}

/// The order among all waves.
pub(super) struct Order {
    pub(super) now: u64,
    /// The time up to which a wave has released its work to the dispatch.
    released: Vec<(Serial, u64)>,
}

impl Order {
    pub(super) fn new() -> Order {
        Order { now: 1, released: Vec::new() }
    }

    pub(super) fn barrier(&mut self, local: &mut Local) {
        self.now += 1;
        local.barrier = self.now;
        let acquired = local.acquired();
        local.waves.iter_mut().for_each(|wave| wave.acquired[Scope::Dispatch as usize] = acquired);
    }

    /// Releases what a wave has done, and what it knows the rest of its workgroup to have done.
    pub(super) fn release(&mut self, local: &mut Local, wave: usize, scope: Scope) {
        self.now += 1;
        local.waves[wave].released = self.now;
        if scope == Scope::Workgroup {
            return;
        }
        let first = local.first as usize % REMEMBERED;
        if self.released.len() < first + WAVES {
            self.released.resize(first + WAVES, (0, 0));
        }
        for (index, other) in local.waves.iter().enumerate() {
            let time = if index == wave { self.now } else { local.horizon(wave, other) };
            let entry = &mut self.released[first + index];
            *entry = (*entry).max((local.serial(index), time));
        }
    }

    /// Whether what wave `other` did at `time` comes before the next access of `wave`.
    #[inline(never)]
    pub(super) fn precedes(&self, other: Serial, time: u64, local: &Local, wave: usize) -> bool {
        match local.waves.get(other.wrapping_sub(local.first) as usize) {
            Some(mate) => other == local.serial(wave) || time < local.horizon(wave, mate),
            None => {
                time < local.waves[wave].acquired[Scope::Dispatch as usize]
                    && self
                        .released
                        .get(other as usize % REMEMBERED)
                        .is_some_and(|&entry| entry > (other, time))
            }
        }
    }
}
