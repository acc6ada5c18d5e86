//! A workgroup that has started.

use std::sync::atomic::AtomicU32;

use super::Job;
use super::observer::Observer;
use super::spares::Registers;
use crate::code::Line;
use crate::memory::Turn;
use crate::wave::LANES;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// Its next instruction waits for other waves.
    Blocked,
    AtBarrier,
    Ended,
}

/// One of its waves.
pub(super) struct Member {
    pub(super) state: State,
    /// The address of its next instruction.
    pub(super) counter: u64,
    /// The last instruction that it executed.
    pub(super) last: Line,
    pub(super) turn: Turn,
    /// A wave gets them at its first turn. When it ends, it hands them to the next that starts,
    /// while they are still in the host's cache.
    pub(super) registers: Option<Registers>,
}

pub(super) struct Workgroup<Shadow> {
    /// Its number in the order of starting.
    pub(super) index: u64,
    pub(super) id: [u32; 3],
    pub(super) size: [u32; 3],
    /// What it has used of the step limit.
    pub(super) steps: u64,
    pub(super) members: Vec<Member>,
    pub(super) lds: Box<[AtomicU32]>,
    /// Each wave's, one after the other.
    pub(super) scratch: Box<[AtomicU32]>,
    pub(super) shadow: Shadow,
}

impl<Shadow: Default> Workgroup<Shadow> {
    /// Room for any workgroup of a dispatch.
    pub(super) fn new(job: &Job<'_>) -> Self {
        Workgroup {
            index: 0,
            id: [0; 3],
            size: [0; 3],
            steps: 0,
            members: Vec::new(),
            lds: bytemuck::zeroed_slice_box(job.allocated_lds() as usize / 4),
            scratch: bytemuck::zeroed_slice_box(job.most_waves() * job.scratch_dwords()),
            shadow: Shadow::default(),
        }
    }

    /// Makes it the workgroup with this index. Its memory keeps what it held, as in a GPU.
    #[inline(always)]
    pub(super) fn start(
        &mut self,
        job: &Job<'_>,
        index: u64,
        observer: &mut impl Observer<Workgroup = Shadow>,
    ) {
        let id = job.workgroup_id(index);
        let size @ [x, y, z] = job.workgroup_size(id);
        (self.index, self.id, self.size, self.steps) = (index, id, size, 0);
        let counter = job.entry.wrapping_add(job.header.preload.skipped_code()) & !3;
        let waves = ((x * y * z) as usize).div_ceil(LANES);
        self.members.clear();
        self.members.extend((0..waves).map(|_| Member {
            state: State::Ready,
            counter,
            last: Line { address: counter, instruction: None },
            turn: Turn::default(),
            registers: None,
        }));
        observer.start_workgroup(&mut self.shadow, index, waves);
    }
}
