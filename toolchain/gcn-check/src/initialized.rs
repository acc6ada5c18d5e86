//! `uninitialized` and `m0_unset`: reads of registers that nothing wrote.

use std::collections::HashMap;

use gcn_isa::{Bank, Encoding, Field, Operand, OperandType, Register, Role, Traits, op};
use gcn_object::{Axis, Entry, Header, Kernel};

use crate::fate::{Fate, Search};
use crate::flow::{Analysis, Unsettled, solve};
use crate::program::{Exit, Program, Root, Step, Use};
use crate::report::name_of;
use crate::slots::{M0, Slots, Span};
use crate::{Finding, Level, Rule};

/// How many steps all searches for the fate of results may take together.
const SEARCH_LIMIT: usize = 1_000_000;

#[derive(Clone)]
struct State {
    /// Written on some path.
    written: Slots,
    /// Unwritten on some path.
    unwritten: Slots,
}

/// A read that may come before any write.
struct Read {
    step: usize,
    used: Use,
    /// The first run of its registers that may be unwritten.
    missing: Span,
    /// Whether some path writes any of its registers, and whether one writes those of `missing`.
    partly_written: bool,
    sometimes_written: bool,
}

struct Initialized<'a> {
    program: &'a Program<'a>,
    header: &'a Header,
}

pub(crate) fn check(
    program: &Program<'_>,
    kernel: &Kernel,
    findings: &mut Vec<Finding>,
) -> Result<(), Unsettled> {
    let analysis = Initialized { program, header: &kernel.header };
    // A jump to an unknown place may lead back to any read but those that come first of all.
    let jumps = program
        .certain_blocks()
        .any(|block| program.steps[block.steps.end - 1].exit == Exit::UnknownJump);
    let is_first = |step| program.blocks[program.block_of(step)].root == Some(Root::Entry);
    // Each register is reported once at each level.
    let mut reported = [Slots::NONE; 2];
    let mut leftovers = Leftovers::new(program);
    let mut reads = solve(program, &analysis)?;
    compare_calls(program, &mut reads);
    for read in reads {
        let step = &program.steps[read.step];
        let is_m0 = read.used.span.first == M0 && read.used.role.is_none();
        if reported[Level::Error as usize].has_any(read.missing) {
            continue;
        }
        let is_known = reported[Level::Warning as usize].has_any(read.missing);
        let is_doubtful = jumps && !is_first(read.step)
            || !is_m0 && (read.partly_written || leftovers.include(&read, is_known));
        let level = if is_doubtful { Level::Warning } else { Level::Error };
        let level = match level {
            _ if is_m0 || !program.code.is_compiled => level,
            Level::Error => Level::Warning,
            Level::Warning => continue,
        };
        if level == Level::Warning && is_known {
            continue;
        }
        reported[level as usize].insert(read.missing);
        findings.push(if is_m0 {
            m0_unset(step, &read)
        } else {
            analysis.uninitialized(step, &read).at_level(level)
        });
    }
    Ok(())
}

/// Finds the reads whose results nothing uses. Generators of assembly leave such instructions behind.
struct Leftovers<'a> {
    program: &'a Program<'a>,
    search: Search<'a>,
    budget: usize,
    last_store: Option<usize>,
}

impl<'a> Leftovers<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        let stores = |step: &Step| step.instruction.traits().has(Traits::STORE.or(Traits::ATOMIC));
        let last_store = program.steps.iter().rposition(stores);
        Leftovers { program, search: Search::new(program), budget: SEARCH_LIMIT, last_store }
    }

    /// `is_known` tells whether the register has had its warning.
    fn include(&mut self, read: &Read, is_known: bool) -> bool {
        let step = &self.program.steps[read.step];
        let (encoding, uses) = (step.instruction.encoding(), self.program.uses(step));
        let is_unread = |result: &Use| match self.search.fate(read.step, result, &mut self.budget) {
            Fate::Used => false,
            Fate::Overwritten(_) => true,
            // A result that is only left may be one whose use is yet to be written.
            Fate::Left => {
                is_known || result.span == read.used.span && self.last_store > Some(read.step)
            }
        };
        (encoding.is_valu() || encoding.is_salu())
            && !step.instruction.traits().has(Traits::JUMP.or(Traits::BRANCH))
            && !step.is_indexed(Traits::INDEXED_DESTINATION)
            && uses.last().is_some_and(|last| last.writes)
            && uses.iter().filter(|used| used.writes).all(is_unread)
    }
}

/// A subroutine is read once for each call. A register is written on some path if it is in any.
fn compare_calls(program: &Program<'_>, reads: &mut [Read]) {
    if reads.is_empty() || program.callees.is_empty() {
        return;
    }
    let mut copies: HashMap<usize, usize> = HashMap::new();
    program.steps.iter().for_each(|step| *copies.entry(step.offset).or_default() += 1);
    let key = |read: &Read| (program.steps[read.step].offset, read.used.role, read.used.span.first);
    let mut unwritten: HashMap<_, usize> = HashMap::new();
    let certain = reads.iter().filter(|read| !read.partly_written);
    certain.for_each(|read| *unwritten.entry(key(read)).or_default() += 1);
    for read in reads.iter_mut().filter(|read| !read.partly_written) {
        if unwritten[&key(read)] < copies[&key(read).0] {
            (read.partly_written, read.sometimes_written) = (true, true);
        }
    }
}

impl Analysis for Initialized<'_> {
    type State = State;
    type Output = Read;

    fn entry(&self) -> State {
        let target = self.program.target;
        let mut state = State { written: Slots::NONE, unwritten: Slots::ALL };
        let by_hardware = [Bank::Exec, Bank::Ttmp, Bank::XnackMask, Bank::Tba, Bank::Tma]
            .map(|bank| Register::new(bank, 0, bank.count_on(target)));
        let loaded = self.header.entry_registers(target).into_iter().map(|(_, register)| register);
        for register in loaded.chain(by_hardware.into_iter().flatten()) {
            Span::of(register, target).into_iter().for_each(|span| state.write(span));
        }
        state
    }

    fn unknown(&self) -> State {
        State { written: Slots::ALL, unwritten: Slots::NONE }
    }

    fn join(&self, state: &mut State, other: &State) -> bool {
        state.written.absorb(&other.written) | state.unwritten.absorb(&other.unwritten)
    }

    fn weight(&self, _: &State) -> usize {
        12
    }

    fn step(&self, index: usize, state: &mut State, output: &mut Vec<Read>) {
        let step = &self.program.steps[index];
        let mut uses = self.program.uses(step);
        while let [used, rest @ ..] = uses {
            uses = rest;
            if used.writes && step.is_indexed(Traits::INDEXED_DESTINATION) {
                used.span.onwards().for_each(|span| state.write(span));
            } else if state.unwritten.has_any(used.span) {
                if used.writes {
                    state.write(used.span);
                } else if matters(step, used) && !self.sets_up_unused_scratch(step, used) {
                    output.push(state.read(index, used));
                }
            }
        }
    }
}

impl State {
    const fn write(&mut self, span: Span) {
        self.written.insert(span);
        self.unwritten.remove(span);
    }

    fn read(&self, step: usize, used: &Use) -> Read {
        let Span { first, end } = used.span;
        let first = (first..end).find(|&slot| self.unwritten.has(slot)).unwrap_or(first);
        let end = (first..end).find(|&slot| !self.unwritten.has(slot)).unwrap_or(end);
        let missing = Span { first, end };
        let [partly_written, sometimes_written] =
            [used.span, missing].map(|span| self.written.has_any(span));
        Read { step, used: *used, missing, partly_written, sometimes_written }
    }
}

/// Whether the outcome of a step can depend on what a source holds.
fn matters(step: &Step, used: &Use) -> bool {
    let instruction = &step.instruction;
    let Some(role) = used.role else {
        // Most messages carry no data.
        return !matches!(instruction.opcode(), op::s_sendmsg | op::s_sendmsghalt);
    };
    if step.is_indexed(Traits::INDEXED_SOURCE) || step.in_call && saves(step, role) {
        return false;
    }
    let sources = [Role::Src0, Role::Src1].map(|role| instruction.operand(role));
    let is_zero = |source: &Option<Operand>| {
        source.and_then(|source| source.constant(OperandType::B32)) == Some(0)
    };
    let plain = !matches!(instruction.encoding(), Encoding::Dpp | Encoding::Sdwa);
    match instruction.opcode() {
        op::s_xor_b32
        | op::s_xor_b64
        | op::s_xnor_b32
        | op::s_xnor_b64
        | op::s_andn2_b32
        | op::s_andn2_b64
        | op::s_sub_u32
        | op::s_sub_i32
        | op::s_cmp_eq_u32
        | op::s_cmp_eq_i32
        | op::s_cmp_lg_u32
        | op::s_cmp_lg_i32
        | op::v_xor_b32
        | op::v_xnor_b32
        | op::v_sub_u32
        | op::v_subrev_u32
        | op::v_sub_co_u32
        | op::v_subrev_co_u32
        | op::v_cmp_eq_u32
        | op::v_cmp_eq_i32
        | op::v_cmp_ne_u32
        | op::v_cmp_ne_i32 => !plain || sources[0] != sources[1],
        op::s_and_b32
        | op::s_and_b64
        | op::s_mul_i32
        | op::v_and_b32
        | op::v_mul_lo_u32
        | op::v_mul_u32_u24 => !sources.iter().any(is_zero),
        op::v_swap_b32 => false,
        _ => true,
    }
}

/// Whether a step only puts a value away, as a subroutine does with its caller's registers.
fn saves(step: &Step, role: Role) -> bool {
    match step.instruction.opcode() {
        op::s_mov_b32
        | op::s_mov_b64
        | op::v_mov_b32
        | op::v_writelane_b32
        | op::v_accvgpr_write_b32
        | op::v_accvgpr_read_b32 => role == Role::Src0,
        _ => {
            role == Role::Data
                && matches!(step.instruction.encoding(), Encoding::Mubuf | Encoding::Scratch)
        }
    }
}

fn m0_unset(step: &Step, read: &Read) -> Finding {
    let instruction = &step.instruction;
    let paths = if read.sometimes_written { "is unset on some path to here" } else { "is unset" };
    let (purpose, help) = match instruction.encoding() {
        Encoding::Ds if instruction.flag(Field::Gds) => {
            ("the base and size of GDS", "set it first: `s_mov_b32 m0, base << 16 | size`")
        }
        Encoding::Ds if !instruction.traits().has(Traits::READS_M0) => (
            "the limit of LDS addresses",
            "put `s_mov_b32 m0, -1` before the first LDS instruction",
        ),
        _ if instruction.traits().has(Traits::INDEXED_SOURCE.or(Traits::INDEXED_DESTINATION)) => {
            ("its index", "set it first: `s_mov_b32 m0, index`")
        }
        Encoding::Sopp => ("its data", "set it first: `s_mov_b32 m0, data`"),
        _ => ("an LDS address", "set it first: `s_mov_b32 m0, address`"),
    };
    let message = format!("`{}` takes {purpose} from `m0`, which {paths}", step.mnemonic());
    Finding::new(Rule::M0Unset, "m0", step.offset, message).help(help)
}

impl Initialized<'_> {
    /// LLVM adds the wave's scratch offset to the scratch address even where it asks for neither.
    fn sets_up_unused_scratch(&self, step: &Step, used: &Use) -> bool {
        let is_sum = matches!(step.instruction.opcode(), op::s_add_u32 | op::s_add_i32);
        let is_offset = || {
            let header = Header { scratch_offset: true, ..self.header.clone() };
            header.entry_register(self.program.target, Entry::ScratchOffset) == Some(used.register)
        };
        is_sum && self.program.code.is_compiled && is_offset()
    }

    fn uninitialized(&self, step: &Step, read: &Read) -> Finding {
        let (name, whole, missing) =
            (step.mnemonic(), read.used.register, read.used.within(read.missing));
        let [whole_name, missing_name] = [whole, missing].map(name_of);
        let (message, help) = if read.sometimes_written {
            let message =
                format!("`{name}` reads `{missing_name}`, which some paths to here do not write");
            (message, format!("give `{missing_name}` a value before the branch or loop"))
        } else {
            let message = match missing == whole {
                true => format!("`{name}` reads `{whole_name}`, which nothing has written"),
                false => {
                    format!(
                        "`{name}` reads `{whole_name}`, but nothing has written `{missing_name}`"
                    )
                }
            };
            let advice = self.entry_advice(missing).unwrap_or_default();
            (message, format!("write `{missing_name}` first{advice}"))
        };
        Finding::new(Rule::Uninitialized, "read", step.offset, message).help(help)
    }

    /// Names the id that the register would hold if the header asked for it.
    fn entry_advice(&self, register: Register) -> Option<String> {
        let eager = Header { group_ids: [true; 3], last_local_id: Axis::Z, ..self.header.clone() };
        let mut loaded = eager.entry_registers(self.program.target).into_iter();
        let (entry, _) = loaded.find(|&(_, holder)| holder == register)?;
        matches!(entry, Entry::GroupId(_) | Entry::LocalId(_))
            .then(|| format!("; it holds `{}` only if the header enables that id", entry.name()))
    }
}
