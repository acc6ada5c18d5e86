//! Follows constants and addresses through the registers, and what depends on the work-item.

mod access;
mod arithmetic;
mod state;

use gcn_isa::{Bank, Field, Hwreg, Operand, Role, TargetSet, Traits, op};
use gcn_object::{ArgumentKind, Entry, Hidden, UserSgpr};
use state::{State, Value};

use crate::flow::{Analysis, Unsettled, solve};
use crate::program::{Program, Step, Use};
use crate::slots::{EXEC, Slot, Span};
use crate::{Finding, Hint, StaleKernarg};

/// Where the queue's structure holds the high half of the flat address of LDS.
const QUEUE_APERTURE: i64 = 0x40;
/// The largest id of a work-item in its workgroup.
const LAST_LOCAL_ID: u32 = 1023;

/// Where a flat operation may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Not to LDS.
    Memory,
    /// Nothing suggests LDS, and nothing rules it out.
    Unknown,
    Lds,
}

/// What the analysis learns. Steps come in rising order.
#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) findings: Vec<Finding>,
    pub(crate) stale_kernargs: Vec<StaleKernarg>,
    /// The flat operations that may go to LDS.
    pub(crate) flat: Vec<(usize, Reach)>,
    /// The branches that the waves of a workgroup may take differently.
    pub(crate) divergent: Vec<usize>,
}

enum Fact {
    Finding(Box<Finding>),
    StaleKernarg(StaleKernarg),
    Flat(usize, Reach),
    Divergent(usize),
}

pub(crate) fn facts(program: &Program<'_>) -> Result<Facts, Unsettled> {
    let kernarg = program.kernel.and_then(|kernel| {
        let register =
            kernel.header.entry_register(program.target, Entry::User(UserSgpr::Kernarg))?;
        Span::of(register, program.target)
    });
    let kernarg = kernarg.unwrap_or(Span::EMPTY);
    let mut facts = Facts::default();
    for fact in solve(program, &Values { program, kernarg, has_flat: program.has_flat() })? {
        match fact {
            Fact::Finding(finding) => facts.findings.push(*finding),
            Fact::StaleKernarg(stale) => facts.stale_kernargs.push(stale),
            Fact::Flat(step, reach) => facts.flat.push((step, reach)),
            Fact::Divergent(step) => facts.divergent.push(step),
        }
    }
    Ok(facts)
}

struct Values<'a> {
    program: &'a Program<'a>,
    /// The registers that point at the arguments at entry.
    kernarg: Span,
    /// Without flat operations, nobody asks about the aperture.
    has_flat: bool,
}

impl Analysis for Values<'_> {
    type State = State;
    type Output = Fact;

    fn entry(&self) -> State {
        let mut state = State::unknown();
        let Some(kernel) = self.program.kernel else { return state };
        state.masked = false;
        state.set(EXEC, Value::AllLanes);
        for (entry, register) in kernel.header.entry_registers(self.program.target) {
            let Some(span) = Span::of(register, self.program.target) else { continue };
            match entry {
                Entry::User(UserSgpr::Kernarg) => {
                    state.set(span.first, Value::Kernarg(0));
                    state.set(span.first + 1, Value::KernargHigh);
                }
                Entry::User(UserSgpr::Queue) => state.set(span.first, Value::Queue),
                Entry::Preloaded(offset) => self.load_arguments(span, offset.into(), &mut state),
                Entry::LocalId(_) => {
                    state.set(span.first, Value::Between(0, LAST_LOCAL_ID));
                    state.varying.insert(span);
                }
                Entry::PackedLocalIds(_) | Entry::GroupInfo => state.varying.insert(span),
                _ => {}
            }
        }
        state
    }

    fn unknown(&self) -> State {
        State::unknown()
    }

    fn join(&self, state: &mut State, other: &State) -> bool {
        state.join(other)
    }

    fn weight(&self, _: &State) -> usize {
        48
    }

    fn step(&self, index: usize, state: &mut State, output: &mut Vec<Fact>) {
        let step = &self.program.steps[index];
        let (encoding, traits) = (step.instruction.encoding(), step.instruction.traits());
        let is_alu = encoding.is_valu() || encoding.is_salu();
        let (mut varying, mut aperture) = (false, self.has_flat && is_alu && reads_aperture(step));
        let mut uses = self.program.uses(step);
        while let [used @ Use { writes: false, .. }, rest @ ..] = uses {
            // A vector instruction computes the same whichever lanes are on.
            if used.span.first != EXEC || encoding.is_salu() || used.role.is_some() {
                varying = varying || state.varying.has_any(used.span);
                aperture = aperture || self.has_flat && state.aperture.has_any(used.span);
            }
            uses = rest;
        }
        if varying && traits.has(Traits::CONDITIONAL) {
            output.push(Fact::Divergent(index));
        }
        let (mut results, mut loaded) = ([None; 2], None);
        if !is_alu {
            self.inspect(index, step, state, aperture, output);
            loaded = self.scalar_source(step, state);
        } else if !uses.is_empty() && !step.is_indexed(Traits::INDEXED_SOURCE) {
            results = self.result(step, state);
        }
        let aperture = aperture && is_alu && !traits.has(Traits::COMPARE);
        // Scalars that are spilled to the lanes of one VGPR have nothing to do with each other.
        let spills = matches!(step.instruction.opcode(), op::v_writelane_b32);
        let masking = self.masking(step, uses, state);
        while let [used, rest @ ..] = uses {
            uses = rest;
            let (span, is_result) = (used.span, matches!(used.role, Some(Role::Dst)));
            state.forget(span);
            if varying || !used.merges || spills {
                state.varying.set(span, varying && !spills);
            }
            if self.has_flat {
                state.aperture.set(span, aperture && is_result);
            }
            if span.overlaps(self.kernarg) {
                state.kernarg_overwritten = Some(index);
            }
            if is_result && step.is_indexed(Traits::INDEXED_DESTINATION) {
                span.onwards().for_each(|span| state.forget(span));
            } else if is_result {
                self.define(span, results, loaded, state);
            }
        }
        if let Some(masking) = masking {
            masking.apply(state);
        }
    }
}

/// What a write of EXEC does.
struct Masking {
    /// Lanes may come back on.
    widens: bool,
    /// It has the shape that ends a divergent region.
    rejoins: bool,
    /// All lanes are on afterwards.
    restores: bool,
    /// Where a mask with all lanes is saved.
    saved: Option<Slot>,
}

impl Masking {
    fn apply(&self, state: &mut State) {
        if self.widens {
            state.widen();
        }
        state.masked = !self.restores;
        if self.restores {
            state.set(EXEC, Value::AllLanes);
        }
        if self.restores || self.rejoins {
            state.varying.remove(Span { first: EXEC, end: EXEC + 2 });
        }
        if let Some(slot) = self.saved {
            state.set(slot, Value::AllLanes);
            state.varying.remove(Span { first: slot, end: slot + 2 });
        }
    }
}

impl Values<'_> {
    fn define(
        &self,
        span: Span,
        results: [Option<Value>; 2],
        loaded: Option<(Value, i64)>,
        state: &mut State,
    ) {
        if let Some(low) = results[0] {
            state.set(span.first, low);
        }
        if let Some(high) = results[1] {
            state.set(span.first + 1, high);
        }
        match loaded {
            Some((Value::Kernarg(base), offset)) => {
                self.load_arguments(span, i64::from(base) + offset, state)
            }
            Some((Value::Queue, QUEUE_APERTURE)) => state.aperture.insert(Span::one(span.first)),
            _ => {}
        }
    }

    fn masking(&self, step: &Step, mut writes: &[Use], state: &State) -> Option<Masking> {
        let all = writes;
        while writes.first()?.span.first & !1 != EXEC {
            writes = &writes[1..];
        }
        let instruction = &step.instruction;
        let is_exec =
            |role| instruction.register(role).is_some_and(|register| register.bank() == Bank::Exec);
        let is_all = |role| match self.operand(step, state, role, 0) {
            Some(Value::Between(u32::MAX, _)) => {
                matches!(instruction.operand(role), Some(Operand::Inline(_)))
            }
            value => value == Some(Value::AllLanes),
        };
        let (narrows, restores) = match instruction.opcode() {
            op::s_and_saveexec_b64 | op::s_andn1_saveexec_b64 => (true, false),
            op::s_and_b64 => (is_exec(Role::Src0) || is_exec(Role::Src1), false),
            op::s_andn2_b64 => (is_exec(Role::Src0), false),
            op::s_mov_b64 | op::s_or_saveexec_b64 => (false, is_all(Role::Src0)),
            op::s_or_b64 => (false, is_all(Role::Src0) || is_all(Role::Src1)),
            _ => (instruction.traits().has(Traits::COMPARE), false),
        };
        let saves = !state.masked && instruction.opcode().name().ends_with("saveexec_b64");
        let saved = all
            .iter()
            .find(|used| saves && used.role == Some(Role::Dst))
            .map(|used| used.span.first);
        Some(Masking {
            widens: !narrows,
            rejoins: instruction.opcode() == op::s_or_b64,
            restores,
            saved,
        })
    }

    /// The base and the offset of a scalar load, if both are known.
    fn scalar_source(&self, step: &Step, state: &State) -> Option<(Value, i64)> {
        let instruction = &step.instruction;
        if !instruction.encoding().is_smem() || !instruction.traits().has(Traits::LOAD) {
            return None;
        }
        let more = match instruction.register(Role::SOffset) {
            None => 0,
            Some(_) => match self.operand(step, state, Role::SOffset, 0)? {
                Value::Between(offset, end) if offset == end => offset.into(),
                _ => return None,
            },
        };
        let is_pointer = instruction.register(Role::Base)?.count() == 2;
        let is_known = is_pointer && !self.program.code.has_hint(step.offset, Hint::Unknown);
        is_known.then_some((self.operand(step, state, Role::Base, 0)?, instruction.offset() + more))
    }

    /// Notes the addresses among the arguments that are loaded into `span` from `offset` on.
    fn load_arguments(&self, span: Span, offset: i64, state: &mut State) {
        let Some(kernel) = self.program.kernel else { return };
        for (index, argument) in kernel.launch_arguments().iter().enumerate() {
            let within = i64::from(argument.offset) - offset;
            if within % 4 != 0 || !(0..i64::from(span.end - span.first)).contains(&(within / 4)) {
                continue;
            }
            let slot = span.first + (within / 4) as Slot;
            match argument.kind {
                ArgumentKind::Buffer { descriptor: None, .. } => {
                    state.set(slot, Value::Buffer(index as u32))
                }
                ArgumentKind::Hidden(Hidden::SharedBase) => state.aperture.insert(Span::one(slot)),
                _ => {}
            }
        }
    }

    /// Where a flat operation may go.
    fn reach(&self, step: &Step, state: &State, from_aperture: bool) -> Reach {
        match self.operand(step, state, Role::Addr, 0) {
            _ if from_aperture => Reach::Lds,
            Some(Value::Buffer(_) | Value::Kernarg(_)) => Reach::Memory,
            // Before gfx9 all global memory is reached this way, and compilers wait accordingly.
            _ if !self.program.target.is(TargetSet::GFX9) => Reach::Memory,
            _ if self.program.kernel.is_some() => Reach::Unknown,
            _ => Reach::Lds,
        }
    }
}

fn reads_aperture(step: &Step) -> bool {
    let instruction = &step.instruction;
    match instruction.opcode() {
        op::s_getreg_b32 => {
            let hwreg = Hwreg::from_bits(instruction.field(Field::Simm16));
            hwreg.id == Hwreg::SH_MEM_BASES && hwreg.offset + hwreg.size > 16
        }
        op::s_mov_b32 | op::s_mov_b64 | op::v_mov_b32 | op::v_mov_b64
            if instruction.target().is(TargetSet::GFX9) =>
        {
            instruction.register(Role::Src0).is_some_and(|source| source.bank() == Bank::SharedBase)
        }
        _ => false,
    }
}
