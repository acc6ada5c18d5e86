//! The faults that end a run, and their messages.

use gcn_isa::Register;

use crate::dispatch::Job;
use crate::memory::{Contents, Region, layout};
use crate::wave::LANES;
use crate::{Report, Rule, Site};

/// The result of executing something.
pub(crate) type Trapped<T = ()> = Result<T, Box<Trap>>;

/// One lane's access to global memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    pub(crate) address: u64,
    pub(crate) bytes: usize,
    pub(crate) writes: bool,
    pub(crate) lane: usize,
}

/// Why a wave cannot go on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trap {
    OutOfBounds(Attempt),
    /// An access outside the wave's part of scratch memory, which has this address and size.
    OutOfScratch(Attempt, u64, usize),
    ReadOnly(Attempt),
    Misaligned(Attempt),
    /// The wave went on at an address that holds no code.
    NoCode(u64),
    /// An operand lies past the vector registers that the wave has, which are so many.
    Unallocated(Register, u16),
    /// The dword at the program counter starts no instruction.
    Undecodable(u32),
    /// An instruction that the emulator does not run, and what kind it is.
    Unsupported(&'static str),
    StepLimit(u64),
    /// The instruction waits for other waves, and is to be run again. Only the step limit makes
    /// this a fault.
    Blocked,
}

impl Trap {
    pub(crate) fn report(self, job: &Job<'_>, mut site: Site) -> Report {
        let (rule, message, help) = match self {
            Trap::OutOfBounds(attempt) => (
                Rule::OutOfBounds,
                out_of_bounds(job, attempt),
                "check how the address is computed, and turn off the lanes that lie past the end",
            ),
            Trap::OutOfScratch(attempt, address, size) => (
                Rule::OutOfBounds,
                out_of_scratch(attempt, address, size),
                "raise the header's `scratch`, or set up the wave's offset and `flat_scratch` first",
            ),
            Trap::ReadOnly(attempt) => (
                Rule::ReadOnly,
                format!("{} {}, which is read-only", attempt.action(), attempt.place(job)),
                "write to another buffer, or pass this one as writable (`&mut`, or `inout=`)",
            ),
            Trap::Misaligned(attempt) => (
                Rule::OutOfBounds,
                format!(
                    "an atomic operation on {} bytes at {:#x} ({}) is not aligned",
                    attempt.bytes,
                    attempt.address,
                    attempt.place(job)
                ),
                "give an atomic operation an address that is a multiple of its size",
            ),
            Trap::NoCode(address) => (
                Rule::OutOfBounds,
                format!("the wave goes on at {address:#x}, where there is no code"),
                "end every path with `s_endpgm`, and check the address that a jump goes to",
            ),
            Trap::Unallocated(register, count) => (
                Rule::OutOfBounds,
                format!("{register} lies past the {count} registers that the header allocates"),
                "raise the header's count of vector registers",
            ),
            Trap::Undecodable(word) => (
                Rule::UnsupportedInstruction,
                format!("{word:#010x} is no instruction of {}", job.target),
                "check that the code is for this target, and that no path runs into data",
            ),
            Trap::Unsupported(kind) => (
                Rule::UnsupportedInstruction,
                format!("the emulator does not run {kind}"),
                "keep this instruction off the paths that the emulator takes",
            ),
            Trap::Blocked => (
                Rule::StepLimit,
                "the wave has waited for other waves until the step limit".to_owned(),
                "check that every wave which is waited for gets there, and that all fit at once",
            ),
            Trap::StepLimit(limit) => (
                Rule::StepLimit,
                format!("the workgroup has not ended after {limit} instructions"),
                "look for a loop that never ends, or raise the step limit",
            ),
        };
        if let Trap::OutOfBounds(attempt)
        | Trap::OutOfScratch(attempt, ..)
        | Trap::ReadOnly(attempt)
        | Trap::Misaligned(attempt) = self
            && site.place.instruction.is_some_and(|instruction| !instruction.encoding().is_smem())
        {
            site.lane = Some(attempt.lane as u8);
        }
        Report { rule, message, site, other: None, help: help.to_owned(), count: 1 }
    }
}

impl Attempt {
    fn action(self) -> String {
        let (verb, preposition) = if self.writes { ("write", "to") } else { ("read", "from") };
        let unit = if self.bytes == 1 { "byte" } else { "bytes" };
        format!("a {verb} of {} {unit} {preposition}", self.bytes)
    }

    fn place(self, job: &Job<'_>) -> String {
        match job.map.nearest(self.address) {
            Some((region, offset)) => region.describe(offset),
            None => format!("{:#x}", self.address),
        }
    }
}

fn out_of_bounds(job: &Job<'_>, attempt: Attempt) -> String {
    let (action, address) = (attempt.action(), attempt.address);
    let Some((region, offset)) = job.map.nearest(address) else {
        return format!("{action} {address:#x}, which is in no buffer");
    };
    let Region { length, contents, .. } = region;
    // An access that starts inside is named by the first byte that is not.
    let straddles = (0..*length as i64).contains(&offset);
    let (offset, verb) = if straddles { (*length as i64, "reaches") } else { (offset, "") };
    let action = match action.rsplit_once(' ') {
        Some((access, _)) if straddles => format!("{access} {verb}"),
        _ => action,
    };
    match (region.pointer(offset), contents) {
        (Some(pointer), _) => {
            let (element, name) = (pointer.element(offset), &pointer.name);
            format!("{action} {element}, but `{name}` has length {}", pointer.length())
        }
        (None, Contents::Image) => {
            format!("{action} {}, outside its sections", region.describe(offset))
        }
        (None, _) => format!("{action} {}, which has {length} bytes", region.describe(offset)),
    }
}

fn out_of_scratch(attempt: Attempt, address: u64, size: usize) -> String {
    let (action, per_lane) = (attempt.action(), size / LANES);
    match attempt.address.checked_sub(address) {
        Some(offset) if offset < layout::SCRATCH_SPAN => format!(
            "{action} byte {} of scratch memory, but a work-item has {per_lane} bytes",
            layout::scratch_byte(offset)
        ),
        _ => format!("{action} {:#x}, outside the wave's scratch memory", attempt.address),
    }
}
