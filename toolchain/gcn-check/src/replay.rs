//! `xnack_replay`: loads that cannot be run a second time.
//!
//! After a page fault the hardware replays a whole clause: a run of scalar, or of vector, memory
//! instructions. Every address in it must then still be there.

use gcn_isa::{Encoding, Register, Role, Traits};

use crate::program::{Program, Step, Use};
use crate::slots::Slots;
use crate::{Finding, Rule};

/// An instruction that spoils a replay.
pub(crate) struct Clobber<'a> {
    pub(crate) step: &'a Step,
    how: How<'a>,
}

enum How<'a> {
    OwnAddress(Register),
    /// It overwrites a source of this earlier instruction.
    EarlierSource(Register, &'a Step),
    /// LLVM ends the clause here: before a store, and around a first load that overwrites a source.
    Boundary(&'a Step),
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
    let is_compiled = program.code.is_compiled;
    let (mut start, mut sources, mut has_load, mut was_unsafe) = (0, Slots::NONE, false, false);
    for (index, step) in program.steps.iter().enumerate() {
        let Some(kind) = clause_kind(step) else { continue };
        let follows = |earlier: &Step| {
            clause_kind(earlier) == Some(kind)
                && earlier.offset + earlier.instruction.size() == step.offset
        };
        let written = program.uses(step).last().filter(|used| used.writes);
        let overwritten = |reader, is_needed: fn(&Use) -> bool| {
            let written = written?;
            let read = program
                .uses(reader)
                .iter()
                .find(|read| is_needed(read) && read.span.overlaps(written.span))?;
            Some(written.within(read.span))
        };
        let own = overwritten(step, is_address);
        if !is_compiled {
            found.extend(own.map(|register| Clobber { step, how: How::OwnAddress(register) }));
        }
        let continues =
            program.steps[..index].last().is_some_and(follows) && !is_parted(step.offset);
        let stores = step.instruction.traits().has(Traits::STORE.or(Traits::ATOMIC));
        let how = match written {
            _ if !continues || !has_load => None,
            Some(written) if sources.has_any(written.span) => (program.steps[start..index]
                .iter()
                .rev())
            .find_map(|reader| Some(How::EarlierSource(overwritten(reader, is_source)?, reader))),
            _ if is_compiled && (stores || own.is_some() || was_unsafe) => {
                Some(How::Boundary(&program.steps[index - 1]))
            }
            _ => None,
        };
        if !continues || how.is_some() {
            (start, sources, has_load) = (index, Slots::NONE, false);
        }
        was_unsafe = overwritten(step, is_source).is_some()
            || written.is_some_and(|written| sources.has_any(written.span));
        found.extend(how.map(|how| Clobber { step, how }));
        has_load |= written.is_some();
        program
            .uses(step)
            .iter()
            .filter(|used| is_source(used))
            .for_each(|read| sources.insert(read.span));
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

fn is_source(used: &Use) -> bool {
    !used.writes && used.role.is_some()
}

impl Clobber<'_> {
    /// Whether an instruction before this one would mend it.
    pub(crate) fn is_in_clause(&self) -> bool {
        !matches!(self.how, How::OwnAddress(_))
    }

    pub(crate) fn finding(&self) -> Finding {
        const REPLAY: &str = "a replay after a page fault";
        let name = self.step.mnemonic();
        let new = |kind, message| Finding::new(Rule::XnackReplay, kind, self.step.offset, message);
        match self.how {
            How::OwnAddress(register) => {
                new("own_address", format!("`{name}` overwrites `{register}`, its own address, which {REPLAY} needs again"))
                    .help("load into other registers, or turn XNACK off")
            }
            How::EarlierSource(register, reader) => {
                new("clause", format!("`{name}` overwrites `{register}`, a source in its clause, which {REPLAY} needs again"))
                    .because(reader.offset, format!("`{}` reads `{register}` here", reader.mnemonic()))
                    .help("put `s_nop 0` before this instruction, load into other registers, or turn XNACK off")
            }
            How::Boundary(earlier) => {
                new("clause", format!("`{name}` joins a clause that {REPLAY} could then not repeat"))
                    .because(earlier.offset, "the clause runs up to here")
                    .help("put `s_nop 0` before this instruction, or turn XNACK off")
            }
        }
    }
}
