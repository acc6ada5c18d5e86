//! A run of instructions that only its last can leave.

use gcn_isa::{Bank, Encoding, Field, Instruction, Role, Traits, op};

use super::control::Exit;
use super::fusion::Addition;
use crate::alu::{self, Op};
use crate::dispatch::Job;
use crate::memory::{self, Access, Bus, Setting};
use crate::trap::{Trap, Trapped};
use crate::wave::{Sreg, Wave};

/// The most instructions in a block, so that a jump into a long run repeats little decoding.
const LONGEST: u32 = 256;
/// MODE's bit that makes vector instructions do nothing.
const VSKIP: u32 = 1 << 28;
/// MODE's bit that makes M0 an index for VGPRs.
pub(crate) const GPR_IDX_EN: u32 = 1 << 27;

/// An instruction and its address. Where the bytes are none, the instruction is missing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Line {
    pub(crate) address: u64,
    pub(crate) instruction: Option<Instruction>,
}

/// An instruction after which the wave goes on with the next.
pub(crate) enum Step {
    Alu(Op),
    /// A memory instruction, or some ALU instructions in one.
    Access(Box<dyn Access>),
    /// An ALU instruction that has `lds_direct` as a source.
    Direct(Box<Op>),
    /// `s_getpc_b64`.
    Constant(Sreg, u64),
    /// Does nothing here, but a wave that waits for another workgroup does it.
    Poll,
    Nothing,
}

impl Step {
    #[inline(always)]
    pub(crate) fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        // Two tests are predicted better than one jump through a table.
        if let Step::Alu(op) = self {
            op.run(wave);
            return Ok(());
        }
        if let Step::Access(access) = self {
            return access.run(wave, bus);
        }
        self.run_rare(wave, bus);
        Ok(())
    }

    #[cold]
    fn run_rare(&self, wave: &mut Wave, bus: &mut Bus<'_>) {
        match self {
            Step::Direct(op) => {
                memory::read_lds_direct(wave, bus);
                op.run(wave);
            }
            &Step::Constant(register, value) => wave.set_pair(register, value),
            Step::Poll => bus.polls += 1,
            Step::Alu(_) | Step::Access(_) | Step::Nothing => {}
        }
    }
}

pub(super) enum Compiled {
    Step(Step),
    Exit(Exit),
}

pub(crate) struct Block {
    pub(super) key: (u64, u32),
    pub(crate) steps: Vec<Step>,
    pub(crate) exit: Exit,
    /// The line of each step, and then that of the exit.
    pub(crate) lines: Vec<Line>,
    /// How many instructions it has, those without a step included.
    pub(crate) length: u32,
    /// The address after it.
    pub(crate) end: u64,
    /// Guesses at the blocks that follow it, by a jump and without one.
    pub(super) successors: [u32; 2],
    /// The dwords that it was decoded from, if a kernel could change them.
    pub(super) volatile: Option<Vec<Option<u32>>>,
    /// An observer's numbers for the lines. It is empty until one fills it.
    pub(crate) sites: Vec<u32>,
}

impl Block {
    pub(super) fn decode(job: &Job<'_>, start: u64, mode: u32, complete: bool) -> Block {
        let (mut steps, mut lines, mut length, mut address) = (Vec::new(), Vec::new(), 0, start);
        let exit = loop {
            if let Some((addition, parts)) = (!complete).then(|| fuse(job, address, mode)).flatten()
            {
                steps.push(Step::Access(Box::new(addition)));
                lines.push(Line { address, instruction: parts.first().copied() });
                address += parts.iter().map(|part| part.size() as u64).sum::<u64>();
                length += parts.len() as u32;
                if length < LONGEST {
                    continue;
                }
                lines.push(lines[lines.len() - 1]);
                break Exit::None;
            }
            let fetched = fetch(job, address);
            let line = Line { address, instruction: fetched.ok() };
            let compiled = fetched.and_then(|instruction| {
                check_allocation(job, &instruction)?;
                let guesses = is_first_guess(job, &instruction, address);
                let is_last = is_last_access(job, &instruction, address);
                compile(
                    &instruction,
                    address,
                    Setting { mode, sram_ecc: job.sram_ecc, guesses, is_last },
                )
            });
            address = address.wrapping_add(fetched.map_or(4, |found| found.size() as u64));
            length += 1;
            match compiled.unwrap_or_else(|trap| Compiled::Exit(Exit::Trap(trap))) {
                Compiled::Exit(exit) => {
                    lines.push(line);
                    break exit;
                }
                Compiled::Step(Step::Nothing) if !complete => {}
                Compiled::Step(step) => {
                    steps.push(step);
                    lines.push(line);
                }
            }
            if length == LONGEST || line.instruction.as_ref().is_some_and(alu::changes_mode) {
                lines.push(line);
                break Exit::None;
            }
        };
        let volatile =
            (!holds_code(job, start) || !holds_code(job, address.wrapping_sub(4))).then(|| {
                dwords(job, start).take(address.wrapping_sub(start) as usize / 4 + 1).collect()
            });
        Block {
            key: (start, mode),
            steps,
            exit,
            lines,
            length,
            end: address,
            successors: [0; 2],
            volatile,
            sites: Vec::new(),
        }
    }

    /// Whether a kernel could change it.
    pub(crate) fn is_volatile(&self) -> bool {
        self.volatile.is_some()
    }

    /// Whether memory still holds what it was decoded from.
    pub(super) fn is_current(&self, job: &Job<'_>) -> bool {
        self.volatile.iter().flatten().zip(dwords(job, self.key.0)).all(|(then, now)| *then == now)
    }
}

fn dwords(job: &Job<'_>, start: u64) -> impl Iterator<Item = Option<u32>> {
    (0..).map(move |index| job.map.read(start.wrapping_add(4 * index)).map(u32::from_le_bytes))
}

fn fetch(job: &Job<'_>, address: u64) -> Result<Instruction, Trap> {
    let first = job.map.read::<4>(address).ok_or(Trap::NoCode(address))?;
    let decoded = match job.map.read::<8>(address) {
        Some(both) => Instruction::decode(job.target, &both),
        None => Instruction::decode(job.target, &first),
    };
    decoded.ok_or(Trap::Undecodable(u32::from_le_bytes(first)))
}

/// Hardware reads `v0` in place of a register that the wave lacks, and drops a write to it.
fn check_allocation(job: &Job<'_>, instruction: &Instruction) -> Result<(), Trap> {
    let ([vgprs, agprs], accum_offset) =
        (job.vector_registers(), job.header.allocated_vgprs(job.target));
    // An image's address is only as long as the image's type needs.
    let accesses = instruction.accesses();
    for register in accesses
        .iter()
        .map(|access| access.register)
        .filter(|_| instruction.encoding() != Encoding::Mimg)
    {
        let (allocated, first_agpr) = match register.bank() {
            Bank::Vgpr => (vgprs, accum_offset),
            Bank::Agpr => (agprs, 0),
            _ => continue,
        };
        if register.end() > allocated {
            return Err(Trap::Unallocated(register, allocated));
        }
        let mut shared =
            (register.first()..register.end()).filter_map(|number| number.checked_sub(first_agpr));
        if !shared.all(|agpr| job.spares.names_agpr(agpr, register.bank())) {
            return Err(Trap::Unsupported("code that names one register as an AGPR and as a VGPR"));
        }
    }
    Ok(())
}

/// The 64-bit addition at `address`, and its instructions.
fn fuse(job: &Job<'_>, address: u64, mode: u32) -> Option<(Addition, Vec<Instruction>)> {
    // The code after it has to stay as it is, too.
    if mode & (VSKIP | GPR_IDX_EN) != 0 || !holds_code(job, address) {
        return None;
    }
    let code = || fetch(job, address).into_iter().chain(following(job, address));
    let addition = Addition::compile(code(), mode)?;
    let parts: Vec<_> = code().take(addition.parts.len()).collect();
    parts.iter().all(|part| check_allocation(job, part).is_ok()).then_some((addition, parts))
}

fn holds_code(job: &Job<'_>, address: u64) -> bool {
    job.map.find(address).is_some_and(|(index, _)| job.map.regions[index].holds_code)
}

/// The next few instructions after the one at `address`, as they lie in memory.
fn following(job: &Job<'_>, mut address: u64) -> impl Iterator<Item = Instruction> {
    const LOOKAHEAD: usize = 24;
    let next = move || {
        fetch(job, address)
            .ok()
            .inspect(|found| address = address.wrapping_add(found.size() as u64))
    };
    std::iter::from_fn(next).skip(1).take(LOOKAHEAD)
}

/// Whether a compare-and-swap at the same address soon follows a load. Compilers start such a
/// loop with a plain load, whose race does no harm.
fn is_first_guess(job: &Job<'_>, load: &Instruction, address: u64) -> bool {
    let place = |of: &Instruction| {
        (of.encoding(), of.register(Role::Addr), of.register(Role::Base), of.offset())
    };
    let swaps = |next: &Instruction| {
        (next.traits().has(Traits::COMPARE_SWAP) || next.opcode().name().starts_with("ds_cmpst"))
            && place(next) == place(load)
    };
    load.traits().has(Traits::LOAD)
        && !load.encoding().is_smem()
        && following(job, address)
            .take_while(|next| !next.traits().has(Traits::ENDS))
            .any(|next| swaps(&next))
}

/// Whether only arithmetic lies between an atomic operation and the wave's end.
fn is_last_access(job: &Job<'_>, atomic: &Instruction, address: u64) -> bool {
    let computes = |next: &Instruction| {
        matches!(next.encoding(), Encoding::Sop1 | Encoding::Sop2)
            && !next.traits().has(Traits::JUMP)
    };
    atomic.traits().has(Traits::ATOMIC)
        && following(job, address)
            .find(|next| !computes(next))
            .is_some_and(|next| next.traits().has(Traits::ENDS))
}

pub(super) fn compile(
    instruction: &Instruction,
    address: u64,
    setting: Setting,
) -> Result<Compiled, Trap> {
    const RESERVED: Trap = Trap::Unsupported("an instruction with a reserved value in a field");
    let (encoding, traits) = (instruction.encoding(), instruction.traits());
    let next = address.wrapping_add(instruction.size() as u64);
    if let Some(exit) = Exit::of(instruction, address) {
        return exit.map(Compiled::Exit).ok_or(RESERVED);
    }
    let is_set = instruction.field(Field::Simm16) & 1 != 0;
    let has_data = traits.has(Traits::LOAD.or(Traits::STORE).or(Traits::ATOMIC))
        || traits.has(Traits::CROSS_LANE.or(Traits::GDS_ONLY));
    let step = match instruction.opcode() {
        _ if setting.mode & VSKIP != 0 && !encoding.is_salu() && !encoding.is_smem() => {
            Step::Nothing
        }
        _ if encoding == Encoding::Mimg => return Err(Trap::Unsupported("image instructions")),
        _ if encoding == Encoding::Exp => return Err(Trap::Unsupported("exports")),
        _ if traits.has(Traits::INTERPOLATES) => return Err(Trap::Unsupported("interpolation")),
        op::s_setkill if is_set => return Ok(Compiled::Exit(Exit::End)),
        op::s_sethalt if !is_set => Step::Nothing,
        op::s_trap | op::s_sethalt | op::s_sendmsghalt | op::s_rfe_b64 | op::s_rfe_restore_b64 => {
            return Err(Trap::Unsupported("traps, halts or trap handlers"));
        }
        op::s_getpc_b64 => {
            let result =
                instruction.register(Role::Dst).and_then(|to| Sreg::of(to, instruction.target()));
            Step::Constant(result.ok_or(RESERVED)?, next)
        }
        op::s_sleep => Step::Poll,
        op::s_set_gpr_idx_off | op::s_set_gpr_idx_mode => {
            Step::Alu(alu::compile(instruction, setting.mode).ok_or(RESERVED)?)
        }
        // What is left of SOPP waits, or talks to hardware that has no bearing on results.
        _ if encoding == Encoding::Sopp => Step::Nothing,
        _ if encoding.is_salu() || encoding.is_valu() => {
            let op = alu::compile(instruction, setting.mode).ok_or(RESERVED)?;
            let direct = instruction
                .accesses()
                .iter()
                .any(|access| access.register.bank() == Bank::LdsDirect);
            if direct { Step::Direct(Box::new(op)) } else { Step::Alu(op) }
        }
        opcode if has_data || matches!(opcode, op::s_memtime | op::s_memrealtime) => {
            Step::Access(memory::compile(instruction, setting).ok_or(RESERVED)?)
        }
        op::ds_nop => Step::Nothing,
        // The rest manage caches, and there are none.
        _ => Step::Poll,
    };
    Ok(Compiled::Step(step))
}
