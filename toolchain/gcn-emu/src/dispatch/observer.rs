//! The points at which a run can be watched.

use crate::code::{Block, Flow, Line, Step};
use crate::memory::Bus;
use crate::trap::Trap;
use crate::wave::Wave;

/// The index of the line of a block at which a wave trapped, and why.
pub(crate) type Stopped = (usize, Box<Trap>);

/// Runs blocks for the scheduler, and hears what it does.
pub(crate) trait Observer {
    /// What it keeps for a workgroup. It is used again for later ones.
    type Workgroup: Default;
    /// Whether it wants the bus to record events.
    const WATCHES: bool;

    fn start_workgroup(&mut self, _: &mut Self::Workgroup, _index: u64, _waves: usize) {}

    /// The waves have met at a barrier. Each is there at a line, or has ended there.
    fn barrier(&mut self, _: &mut Self::Workgroup, _waves: &mut dyn Iterator<Item = (Line, bool)>) {
    }

    /// Executes a block for wave `index` of a workgroup.
    fn run(
        &mut self,
        workgroup: &mut Self::Workgroup,
        index: usize,
        block: &mut Block,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Result<Flow, Stopped>;

    fn progress(&mut self, _finished: u64, _workgroups: u64) {}
}

/// Only runs the blocks, and passes progress on.
pub(super) struct Unobserved<F>(pub(super) F);

impl<F: FnMut(u64, u64)> Observer for Unobserved<F> {
    type Workgroup = ();
    const WATCHES: bool = false;

    #[inline(always)]
    fn run(
        &mut self,
        (): &mut (),
        _: usize,
        block: &mut Block,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Result<Flow, Stopped> {
        let mut steps = block.steps.iter();
        while let Some(step) = steps.next() {
            if let Step::Alu(op) = step {
                op.run(wave);
            } else if let Err(trap) = step.run(wave, bus) {
                return Err((block.steps.len() - steps.len() - 1, trap));
            }
        }
        block.leave(wave)
    }

    fn progress(&mut self, finished: u64, workgroups: u64) {
        self.0(finished, workgroups);
    }
}
