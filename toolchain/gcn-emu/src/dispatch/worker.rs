//! One thread's share of a grid.
//!
//! Workgroups start in order, and as a rule each runs to its end before the next starts. One that
//! seems to wait for another is set aside, so that kernels with a barrier across the grid work.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::observer::Observer;
use super::turns::{Core, Pause};
use super::workgroup::Workgroup;
use super::{Grid, Job};
use crate::code::Code;
use crate::wave::Lanes;

/// The instructions after which a dispatch is worth more threads, and between looks at the clock.
const WHILE: u64 = 20_000;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// The memory for the workgroups that have started and not ended.
const RESIDENT_BYTES: usize = 32 << 20;

/// How many workgroups can have started and not ended.
fn residency(job: &Job<'_>) -> usize {
    /// The pages of a wave's scalar registers and temporaries.
    const OVERHEAD: usize = 20 << 10;
    let registers = job.vector_registers().into_iter().sum::<u16>();
    let wave = usize::from(registers) * size_of::<Lanes>() + 4 * job.scratch_dwords();
    RESIDENT_BYTES / (job.most_waves() * (wave + OVERHEAD) + job.allocated_lds() as usize)
}

/// Runs workgroups until none is left. `recruit` is called once the work has proved to be long.
pub(super) fn work<O: Observer>(
    grid: &Grid<'_>,
    observer: &mut O,
    code: &mut Code,
    recruit: &mut dyn FnMut(),
) {
    let mut core = Core::new(grid, observer, code);
    let most = (residency(grid.job) / grid.threads).max(1);
    let mut resident: VecDeque<Box<Workgroup<O::Workgroup>>> = VecDeque::new();
    let (mut idle, mut claimed) = (None, 0..0);
    let (mut turn, mut favours_oldest, mut admits) = (0, false, true);
    let (mut finished, mut next_look, mut last_progress) = (0, WHILE, None);
    loop {
        if admits
            && resident.len() < most
            && let Some(index) = grid.next_workgroup(&mut claimed)
        {
            let mut workgroup = idle.take().unwrap_or_else(|| Box::new(Workgroup::new(grid.job)));
            workgroup.start(grid.job, index, core.observer);
            turn = resident.len();
            resident.push_back(workgroup);
        }
        let Some(oldest) = resident.front() else { break };
        // If all wait for ever, the oldest is to reach the step limit soon.
        favours_oldest = !favours_oldest && oldest.steps > grid.step_limit / 128;
        if turn >= resident.len() {
            turn %= resident.len();
        }
        let position = if favours_oldest { 0 } else { turn };
        let workgroup = &mut resident[position];
        let pause = match workgroup.index < grid.first_fault.load(Relaxed) {
            true => core.run(workgroup, position == 0),
            false => Ok(Pause::Ended),
        };
        admits = false;
        match pause {
            Ok(Pause::Ended) => {
                idle = if position == 0 { resident.pop_front() } else { resident.remove(position) };
                finished += 1;
                admits = resident.is_empty();
            }
            Ok(Pause::Busy) => turn += usize::from(!favours_oldest),
            // What it waits for may have been given up.
            Ok(Pause::Waiting) if grid.first_fault.load(Relaxed) != u64::MAX => break,
            Ok(Pause::Waiting) => (admits, turn) = (true, turn + usize::from(!favours_oldest)),
            Err(report) => {
                grid.fail(workgroup.index, *report);
                break;
            }
        }
        if core.instructions >= next_look {
            next_look = core.instructions + WHILE;
            core.flush();
            recruit();
            let finished =
                grid.finished.fetch_add(finished, Relaxed) + std::mem::take(&mut finished);
            if last_progress.get_or_insert_with(Instant::now).elapsed() > PROGRESS_INTERVAL {
                last_progress = None;
                core.observer.progress(finished, grid.workgroups);
            }
        }
    }
    grid.finished.fetch_add(finished, Relaxed);
    grid.instructions.fetch_add(core.instructions, Relaxed);
    core.finish();
}

impl Grid<'_> {
    /// Takes a workgroup from those that a thread has claimed, and claims more if need be.
    fn next_workgroup(&self, claimed: &mut Range<u64>) -> Option<u64> {
        if claimed.is_empty() {
            let left = self.workgroups.saturating_sub(self.started.load(Relaxed));
            let count = (left / (64 * self.threads as u64)).clamp(1, 64);
            let first = self.started.fetch_add(count, Relaxed);
            *claimed = first..self.workgroups.min(first + count);
        }
        claimed.next().filter(|&index| index < self.first_fault.load(Relaxed))
    }
}
