//! `xnack_replay`: loads that cannot be run a second time.
//!
//! After a page fault the hardware replays a whole clause: a run of scalar, or of vector, memory
//! instructions. Every address in it, and the memory that it loads, must then be unchanged.

use gcn_isa::{Encoding, Register, Role, Traits};

use crate::program::{Program, Step, Use};
use crate::slots::Slots;
use crate::{Finding, Rule};

/// How far before a store a load of the same place is looked for: as far as `vmcnt` can count.
const LOOK_BACK: usize = 64;

/// An instruction that spoils a replay.
pub(crate) struct Clobber<'a> {
    pub(crate) step: &'a Step,
    how: How<'a>,
}

enum How<'a> {
    OwnAddress(Register),
    /// It overwrites a source of this earlier instruction.
    EarlierSource(Register, &'a Step),
    /// It stores to where this earlier instruction loads from.
    LoadedPlace(&'a Step),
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
    let mut clause = Clause::new(program);
    for step in &program.steps {
        if clause_kind(step).is_none() {
            continue;
        }
        if !program.code.is_compiled
            && let Some(register) = overwritten(program, step, step, is_address)
        {
            found.push(Clobber { step, how: How::OwnAddress(register) });
        }
        if !clause.leads_to(step) || is_parted(step.offset) {
            clause = Clause::new(program);
        } else if let Some(how) = clause.spoilt_by(step) {
            found.push(Clobber { step, how });
            clause = Clause::new(program);
        }
        clause.add(step);
    }
    found
}

/// The memory instructions so far that are replayed together.
struct Clause<'a> {
    program: &'a Program<'a>,
    steps: Vec<&'a Step>,
    sources: Slots,
    has_load: bool,
    /// Whether the last step overwrites a source in the clause, as only its first load can.
    ends_in_overwrite: bool,
}

impl<'a> Clause<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        let (steps, sources) = (Vec::new(), Slots::NONE);
        Clause { program, steps, sources, has_load: false, ends_in_overwrite: false }
    }

    fn leads_to(&self, step: &Step) -> bool {
        self.steps.last().is_some_and(|last| {
            clause_kind(last) == clause_kind(step)
                && last.offset + last.instruction.size() == step.offset
        })
    }

    fn add(&mut self, step: &'a Step) {
        for source in self.program.uses(step).iter().filter(|used| is_source(used)) {
            self.sources.insert(source.span);
        }
        let result = result(self.program, step);
        self.ends_in_overwrite = result.is_some_and(|result| self.sources.has_any(result.span));
        self.has_load |= result.is_some();
        self.steps.push(step);
    }

    /// Why `step` must not join the clause.
    fn spoilt_by(&self, step: &Step) -> Option<How<'a>> {
        let (program, mut earlier) = (self.program, self.steps.iter().copied().rev());
        if !self.has_load {
            return None;
        }
        if result(program, step).is_some_and(|result| self.sources.has_any(result.span)) {
            return earlier.find_map(|reader| {
                Some(How::EarlierSource(overwritten(program, step, reader, is_source)?, reader))
            });
        }
        let stores = step.instruction.traits().has(Traits::STORE.or(Traits::ATOMIC));
        if program.code.is_compiled {
            let overwrites = overwritten(program, step, step, is_source).is_some();
            let ends = stores || overwrites || self.ends_in_overwrite;
            return earlier.next().filter(|_| ends).map(How::Boundary);
        }
        if !stores {
            return None;
        }
        let is_spoilt =
            |load: &&Step| load.instruction.traits().has(Traits::LOAD) && same_address(load, step);
        earlier.take(LOOK_BACK).find(is_spoilt).map(How::LoadedPlace)
    }
}

/// The registers that a memory instruction fills.
fn result<'a>(program: &'a Program<'_>, step: &Step) -> Option<&'a Use> {
    program.uses(step).last().filter(|used| used.writes)
}

/// The registers that `writer` fills, of some sources of `reader`.
fn overwritten(
    program: &Program<'_>,
    writer: &Step,
    reader: &Step,
    is_needed: fn(&Use) -> bool,
) -> Option<Register> {
    let written = result(program, writer)?;
    let mut sources = program.uses(reader).iter().filter(|read| is_needed(read));
    Some(written.within(sources.find(|read| read.span.overlaps(written.span))?.span))
}

fn same_address(a: &Step, b: &Step) -> bool {
    let (a, b) = (&a.instruction, &b.instruction);
    a.encoding() == b.encoding()
        && a.offset() == b.offset()
        && [Role::Addr, Role::Base, Role::SOffset].iter().all(|&it| a.operand(it) == b.operand(it))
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
            How::LoadedPlace(load) => {
                new("clause", format!("`{name}` overwrites memory that its clause loads, and that {REPLAY} would load again"))
                    .because(load.offset, format!("`{}` loads from the same address here", load.mnemonic()))
                    .help("put `s_nop 0` before this instruction, or turn XNACK off")
            }
            How::Boundary(earlier) => {
                new("clause", format!("`{name}` joins a clause that {REPLAY} could then not repeat"))
                    .because(earlier.offset, "the clause runs up to here")
                    .help("put `s_nop 0` before this instruction, or turn XNACK off")
            }
        }
    }
}
