//! The instructions that a run has met, each under a small number.

use std::collections::HashMap;

use gcn_isa::{Field, Instruction, Waitcnt, op};

use super::effects::Effects;
use crate::code::{Block, Line};
use crate::dispatch::Job;
use crate::{Counts, Place, Profile};

pub(super) type SiteId = u32;

pub(super) struct Known {
    pub(super) line: Line,
    /// They are missing where the line has no instruction.
    pub(super) effects: Option<Effects>,
    pub(super) wait: Option<Waitcnt>,
    /// The indices of the probes that print before it.
    pub(super) probes: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Sites {
    known: Vec<Known>,
    ids: HashMap<u64, SiteId>,
}

impl Sites {
    /// Gives a block the numbers of its lines.
    #[inline(never)]
    pub(super) fn number(&mut self, job: &Job<'_>, block: &mut Block) {
        block.sites.clear();
        block.sites.extend(block.lines.iter().map(|&line| self.id(job, line)));
    }

    pub(super) fn id(&mut self, job: &Job<'_>, line: Line) -> SiteId {
        let id = *self.ids.entry(line.address).or_insert(self.known.len() as SiteId);
        match self.known.get_mut(id as usize) {
            None => self.known.push(Known::new(job, line)),
            Some(known) if known.line.instruction != line.instruction => {
                *known = Known::new(job, line)
            }
            Some(_) => {}
        }
        id
    }

    pub(super) fn place(&self, job: &Job<'_>, id: SiteId) -> Place {
        let Line { address, instruction } = self[id].line;
        job.place(address, instruction)
    }

    /// `counts` are by site.
    pub(super) fn profile(&self, job: &Job<'_>, counts: &[Counts]) -> Profile {
        let mut ids: Vec<_> =
            (0..).zip(counts).filter(|(_, counts)| counts.executions > 0).collect();
        ids.sort_by_key(|&(id, _)| self[id].line.address);
        Profile {
            instructions: ids
                .into_iter()
                .map(|(id, counts)| (self.place(job, id), *counts))
                .collect(),
        }
    }
}

impl std::ops::Index<SiteId> for Sites {
    type Output = Known;

    #[inline(always)]
    fn index(&self, id: SiteId) -> &Known {
        &self.known[id as usize]
    }
}

impl Known {
    fn new(job: &Job<'_>, line: Line) -> Known {
        let offset = line.address.wrapping_sub(job.entry) as i64;
        let probes = job.names.source.probes.iter().enumerate();
        let waits = |instruction: &Instruction| instruction.opcode() == op::s_waitcnt;
        Known {
            line,
            effects: line.instruction.map(|instruction| Effects::of(&instruction, None)),
            wait: (line.instruction.filter(waits))
                .map(|wait| Waitcnt::from_bits(job.target, wait.field(Field::Simm16))),
            probes: probes
                .filter(|(_, probe)| probe.offset == offset)
                .map(|(index, _)| index)
                .collect(),
        }
    }
}
