//! `xnack_replay`: loads that cannot be run a second time.
//!
//! After a page fault the hardware replays a whole clause: a run of scalar, or of vector, memory
//! instructions. Every address in it must then still be there.

use gcn_isa::{Encoding, Role};

use crate::program::{Program, Step, Use};
use crate::slots::Slots;
use crate::{Finding, Rule};

/// A load that overwrites an address of its clause.
pub(crate) struct Clobber<'a> {
    pub(crate) load: &'a Step,
    /// The instruction whose address it is, which may be the load itself.
    reader: &'a Step,
    written: &'a Use,
    read: &'a Use,
}

/// `is_parted` tells whether something will be put before the instruction at an offset.
pub(crate) fn clobbers<'a>(
    program: &'a Program<'_>,
    is_parted: impl Fn(usize) -> bool,
) -> Vec<Clobber<'a>> {
    let mut found = Vec::new();
    if !program.code.id.may_replay() {
        return found;
    }
    let (mut start, mut addresses, mut has_load) = (0, Slots::NONE, false);
    for (index, load) in program.steps.iter().enumerate() {
        let Some(kind) = clause_kind(load) else { continue };
        let follows = |earlier: &Step| {
            clause_kind(earlier) == Some(kind)
                && earlier.offset + earlier.instruction.size() == load.offset
        };
        if !program.steps[..index].last().is_some_and(follows) || is_parted(load.offset) {
            (start, addresses, has_load) = (index, Slots::NONE, false);
        }
        let sources = |step| program.uses(step).iter().filter(|used| is_address(used));
        if let Some(written) = program.uses(load).last().filter(|used| used.writes) {
            let clobber = |reader| {
                let read = sources(reader).find(|read| read.span.overlaps(written.span))?;
                Some(Clobber { load, reader, written, read })
            };
            found.extend(clobber(load).filter(|_| !program.code.is_compiled));
            if has_load && addresses.has_any(written.span) {
                found.extend(program.steps[start..index].iter().rev().find_map(clobber));
                (start, addresses) = (index, Slots::NONE);
            }
            has_load = true;
        }
        sources(load).for_each(|read| addresses.insert(read.span));
    }
    found
}

#[inline(always)]
fn clause_kind(step: &Step) -> Option<Encoding> {
    match step.instruction.encoding() {
        Encoding::Smem => Some(Encoding::Smem),
        encoding if encoding.is_vmem() => Some(Encoding::Mubuf),
        _ => None,
    }
}

fn is_address(used: &Use) -> bool {
    matches!(used.role, Some(Role::Addr | Role::Base | Role::SOffset))
}

impl Clobber<'_> {
    /// Whether an instruction before the load would mend it.
    pub(crate) fn is_in_clause(&self) -> bool {
        self.reader.offset != self.load.offset
    }

    pub(crate) fn finding(&self) -> Finding {
        let (name, register) = (self.load.mnemonic(), self.written.within(self.read.span));
        let new = |kind, whose| {
            let message = format!(
                "`{name}` overwrites `{register}`, {whose}, which a replay after a page fault needs again"
            );
            Finding::new(Rule::XnackReplay, kind, self.load.offset, message)
        };
        if self.is_in_clause() {
            new("clause", "the address of an earlier instruction in its clause")
                .because(self.reader.offset, format!("`{}` reads `{register}` here", self.reader.mnemonic()))
                .help("put `s_nop 0` before this instruction, load into other registers, or turn XNACK off")
        } else {
            new("own_address", "its own address")
                .help("load into other registers, or turn XNACK off")
        }
    }
}
