//! Reads instructions from a dispatch's memory.

use gcn_isa::{Bank, Encoding, Instruction};

use crate::dispatch::Job;
use crate::trap::Trap;

pub(super) fn dwords(job: &Job<'_>, start: u64) -> impl Iterator<Item = Option<u32>> {
    (0..).map(move |index| job.map.read(start.wrapping_add(4 * index)).map(u32::from_le_bytes))
}

/// The instruction at an address.
pub(super) fn instruction(job: &Job<'_>, address: u64) -> Result<Instruction, Trap> {
    let first = job.map.read::<4>(address).ok_or(Trap::NoCode(address))?;
    let decoded = match job.map.read::<8>(address) {
        Some(both) => Instruction::decode(job.target, &both),
        None => Instruction::decode(job.target, &first),
    };
    decoded.ok_or(Trap::Undecodable(u32::from_le_bytes(first)))
}

/// Hardware reads `v0` in place of a register that the wave lacks, and drops a write to it.
pub(super) fn check_allocation(job: &Job<'_>, instruction: &Instruction) -> Result<(), Trap> {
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

/// Whether what is decoded from an address stays valid.
pub(super) fn holds_code(job: &Job<'_>, address: u64) -> bool {
    job.map.find(address).is_some_and(|(index, _)| job.map.regions[index].holds_code)
}

/// The instruction at `address` and the next few, as they lie in memory.
pub(super) fn code(job: &Job<'_>, mut address: u64) -> impl Iterator<Item = Instruction> {
    const LOOKAHEAD: usize = 24;
    let next = move || {
        instruction(job, address)
            .ok()
            .inspect(|found| address = address.wrapping_add(found.size() as u64))
    };
    std::iter::from_fn(next).take(1 + LOOKAHEAD)
}
