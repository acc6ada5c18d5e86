//! A run of instructions that only its last can leave.

use gcn_isa::Instruction;

use super::control::{Exit, Flow};
use super::fusion::Addition;
use super::step::{self, Compiled, Step};
use super::{BlockId, fetch, lookahead};
use crate::alu;
use crate::dispatch::{Job, Stopped};
use crate::memory::Setting;
use crate::mode::Mode;
use crate::trap::Trap;
use crate::wave::Wave;

/// The most instructions in a block, so that a jump into a long run repeats little decoding.
const LONGEST: u32 = 256;

/// An instruction and its address. Where the bytes are none, the instruction is missing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Line {
    pub(crate) address: u64,
    pub(crate) instruction: Option<Instruction>,
}

pub(crate) struct Block {
    /// Its address, and the MODE that it was compiled for.
    pub(super) key: (u64, Mode),
    pub(crate) steps: Vec<Step>,
    exit: Exit,
    /// The line of each step, and then that of the exit.
    pub(crate) lines: Vec<Line>,
    /// How many instructions it has, those without a step included.
    pub(crate) length: u32,
    /// The address after it.
    pub(crate) end: u64,
    /// The blocks that follow it, by [`Side`](super::Side), once a wave has gone there.
    pub(super) links: [BlockId; 2],
    /// The dwords that it was decoded from, if a kernel could change them.
    volatile: Option<Vec<Option<u32>>>,
    /// An observer's numbers for the lines. It is empty until one fills it.
    pub(crate) sites: Vec<u32>,
}

impl Block {
    /// A `complete` block has one step for each instruction.
    pub(super) fn decode(job: &Job<'_>, start: u64, mode: Mode, complete: bool) -> Block {
        let (mut steps, mut lines, mut length, mut address) = (Vec::new(), Vec::new(), 0, start);
        let exit = loop {
            let fetched = fetch::instruction(job, address);
            let line = Line { address, instruction: fetched.ok() };
            let fused = fetched.ok().filter(|_| !complete).and_then(|_| fuse(job, address, mode));
            let (compiled, count, bytes) = fused.unwrap_or_else(|| {
                let compiled = fetched.and_then(|found| compile(job, &found, address, mode));
                let compiled = compiled.unwrap_or_else(|trap| Compiled::Exit(Exit::Trap(trap)));
                (compiled, 1, fetched.map_or(4, |found| found.size()))
            });
            (address, length) = (address.wrapping_add(bytes as u64), length + count);
            let exit = match compiled {
                Compiled::Exit(exit) => exit,
                Compiled::Step(step) => {
                    if complete || !matches!(step, Step::Nothing) {
                        steps.push(step);
                        lines.push(line);
                    }
                    match line.instruction.as_ref().is_some_and(alu::changes_mode) {
                        true => Exit::NewMode,
                        false if length >= LONGEST => Exit::None,
                        false => continue,
                    }
                }
            };
            lines.push(line);
            break exit;
        };
        let is_stable =
            fetch::holds_code(job, start) && fetch::holds_code(job, address.wrapping_sub(4));
        let dwords = address.wrapping_sub(start) as usize / 4 + 1;
        Block {
            key: (start, mode),
            steps,
            exit,
            lines,
            length,
            end: address,
            links: [BlockId::NONE; 2],
            volatile: (!is_stable).then(|| fetch::dwords(job, start).take(dwords).collect()),
            sites: Vec::new(),
        }
    }

    /// Executes the exit.
    #[inline(always)]
    pub(crate) fn leave(&self, wave: &mut Wave) -> Result<Flow, Stopped> {
        self.exit.take(wave, self.end).map_err(|trap| (self.steps.len(), trap))
    }

    /// Whether a kernel could change it.
    #[inline(always)]
    pub(crate) fn is_volatile(&self) -> bool {
        self.volatile.is_some()
    }

    /// Whether memory still holds what it was decoded from.
    pub(super) fn is_current(&self, job: &Job<'_>) -> bool {
        let now = fetch::dwords(job, self.key.0);
        self.volatile.iter().flatten().zip(now).all(|(then, now)| *then == now)
    }
}

fn compile(
    job: &Job<'_>,
    instruction: &Instruction,
    address: u64,
    mode: Mode,
) -> Result<Compiled, Trap> {
    fetch::check_allocation(job, instruction)?;
    let following = || fetch::code(job, address).skip(1);
    let guesses = lookahead::is_first_guess(instruction, following());
    let is_last = lookahead::is_last_access(instruction, following());
    step::compile(instruction, address, Setting { mode, sram_ecc: job.sram_ecc, guesses, is_last })
}

/// The 64-bit addition at `address`, and how many instructions and bytes it has.
fn fuse(job: &Job<'_>, address: u64, mode: Mode) -> Option<(Compiled, u32, usize)> {
    // The code after it has to stay as it is, too.
    if mode.skips_vectors() || mode.indexes_gprs() || !fetch::holds_code(job, address) {
        return None;
    }
    let addition = Addition::compile(fetch::code(job, address), mode)?;
    let (count, mut bytes) = (addition.parts.len(), 0);
    for part in fetch::code(job, address).take(count) {
        fetch::check_allocation(job, &part).ok()?;
        bytes += part.size();
    }
    Some((Compiled::Step(Step::Access(Box::new(addition))), count as u32, bytes))
}
