//! The instructions that a run has met, each under a small number.

use std::collections::{HashMap, VecDeque};

use gcn_isa::{Encoding, Field, Instruction, Traits, Waitcnt, op};
use gcn_object::sort;

use super::effects::{Effects, Kind, Reach};
use super::waits::Stream;
use crate::alu;
use crate::code::{Block, Line};
use crate::dispatch::Job;
use crate::mode::Mode;
use crate::{Counts, Place, Profile};

pub(super) type SiteId = u32;

/// How many lines in buffers are remembered. A stray jump can run through a buffer of any size.
const MAX_VOLATILE: usize = 1 << 15;

/// How the sanitizer runs an instruction.
#[derive(Clone, Copy)]
pub(super) enum Way {
    Wait(Waitcnt),
    /// An ALU instruction that names its registers itself, unless MODE indexes them.
    Plain,
    /// A memory instruction, its stream if it has one, and whether it keeps half of its result.
    Access {
        stream: Option<Stream>,
        keeps_half: bool,
    },
    Other,
}

pub(super) struct Known {
    pub(super) line: Line,
    /// They are missing where the line has no instruction.
    pub(super) effects: Option<Effects>,
    pub(super) way: Way,
    /// The number and the effects of the plain instructions from here on that can be checked as
    /// one, if there are several.
    pub(super) stretch: Option<(usize, Effects)>,
    /// The indices of the probes that print before it.
    pub(super) probes: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Sites {
    known: Vec<Known>,
    ids: HashMap<u64, SiteId>,
    /// The numbers of the lines in buffers, oldest first.
    volatile: VecDeque<SiteId>,
}

impl Sites {
    /// Gives a block the numbers of its lines.
    #[inline(never)]
    pub(super) fn number(&mut self, job: &Job<'_>, block: &mut Block) {
        let volatile = block.is_volatile();
        block.sites.clear();
        block.sites.extend(block.lines.iter().map(|&line| self.id(job, line, volatile)));
        if !volatile {
            self.find_stretches(&block.sites[..block.steps.len()]);
        }
    }

    fn find_stretches(&mut self, mut sites: &[SiteId]) {
        while let Some(&first) = sites.first() {
            let mut parts = Vec::new();
            for known in sites.iter().map(|&site| &self[site]) {
                let (Way::Plain, Some(effects)) = (known.way, &known.effects) else { break };
                if effects.reach != Reach::Enabled {
                    break;
                }
                parts.push(effects);
                if effects.writes_exec() {
                    break;
                }
            }
            sites = &sites[parts.len().max(1)..];
            let stretch = (parts.len() > 1).then(|| (parts.len(), Effects::of_all(&parts)));
            self.known[first as usize].stretch = stretch;
        }
    }

    /// The number of a `volatile` line, which lies in a buffer, may later go to another.
    pub(super) fn id(&mut self, job: &Job<'_>, line: Line, volatile: bool) -> SiteId {
        let id = self.ids.get(&line.address).copied().unwrap_or_else(|| {
            let full = volatile && self.volatile.len() == MAX_VOLATILE;
            let reused = if full { self.volatile.pop_front() } else { None };
            if let Some(id) = reused {
                self.ids.remove(&self.known[id as usize].line.address);
            }
            let id = reused.unwrap_or(self.known.len() as SiteId);
            self.ids.insert(line.address, id);
            self.volatile.extend(volatile.then_some(id));
            id
        });
        match self.known.get_mut(id as usize) {
            None => self.known.push(Known::new(job, line)),
            Some(known) if known.line != line => *known = Known::new(job, line),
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
        sort::by_key(&mut ids, |&(id, _)| self[id].line.address);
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
        let effects = line.instruction.map(|instruction| Effects::of(&instruction, None));
        let way = line.instruction.zip(effects.as_ref());
        Known {
            line,
            way: way
                .map_or(Way::Other, |(instruction, effects)| Way::of(job, &instruction, effects)),
            effects,
            stretch: None,
            probes: probes
                .filter(|(_, probe)| probe.offset == offset)
                .map(|(index, _)| index)
                .collect(),
        }
    }
}

impl Way {
    fn of(job: &Job<'_>, instruction: &Instruction, effects: &Effects) -> Way {
        let (encoding, traits) = (instruction.encoding(), instruction.traits());
        match effects.kind {
            _ if instruction.opcode() == op::s_waitcnt => {
                Way::Wait(Waitcnt::from_bits(job.target, instruction.field(Field::Simm16)))
            }
            Kind::Memory => Way::Access {
                stream: Stream::of(instruction),
                keeps_half: traits.has(Traits::MERGES) && !job.sram_ecc,
            },
            Kind::Pure if encoding.is_salu() || encoding.is_valu() => {
                let is_indexed = Effects::is_indexed(instruction, Mode(0));
                let is_special = encoding == Encoding::Sopp
                    || alu::changes_mode(instruction)
                    || alu::reads_lds(instruction);
                if is_indexed || is_special { Way::Other } else { Way::Plain }
            }
            _ => Way::Other,
        }
    }
}
