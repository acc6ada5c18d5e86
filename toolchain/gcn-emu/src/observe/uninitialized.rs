//! The rule `uninitialized`: undefined bits may be moved and computed with, but must not reach
//! memory, an address or a branch. Scratch memory keeps them, since compilers spill there.

use gcn_isa::{Encoding, Field, Instruction, Mode, Role, Traits};

use super::effects::Effects;
use super::findings::{Finding, Scene};
use super::runs::runs;
use super::shadow::{Bytes, Origin, Registers, Source};
use super::slot::Slot;
use crate::Rule;
use crate::memory::{Operation, Space, Touch, layout, low_bytes};
use crate::wave::{LANES, Wave, lanes_of};

/// What undefined bits have reached.
#[derive(Clone, Copy)]
enum Sink {
    Memory,
    Address,
    Lanes,
    Branch,
    Index,
}

fn report(scene: &mut Scene<'_, '_>, registers: &Registers, slot: Slot, lane: usize, sink: Sink) {
    let read = registers.origin(slot).filter(|origin| matches!(origin.source, Source::Lds(_)));
    scene.report_caused(Rule::Uninitialized, read.map(|origin| origin.site), &|scene| {
        let name = slot.name(scene.job.target);
        let action = match sink {
            Sink::Memory => "goes to memory",
            Sink::Address => "is part of an address",
            Sink::Lanes => "decides which lanes use memory",
            Sink::Branch => "decides a branch",
            Sink::Index => "selects a register",
        };
        let lane = slot.index().ok().map(|_| lane);
        let Some(Origin { source, site }) = registers.origin(slot) else {
            let what = if registers.bits(slot, lane.unwrap_or(0)) == slot.width() {
                "it"
            } else {
                "all of it"
            };
            let message = format!("{name} {action}, but nothing has written {what}");
            return Finding {
                message,
                lane,
                other: None,
                help: help(Source::Register(slot), scene),
            };
        };
        let place = match source {
            Source::Register(slot) => slot.name(scene.job.target),
            Source::Lds(byte) => format!("byte {byte} of LDS"),
            Source::Scratch(byte) => format!("byte {byte} of scratch memory"),
        };
        Finding {
            message: format!("{name} {action}, but comes from {place}, which was not initialised"),
            lane,
            other: Some((format!("{place} is read"), scene.site(site, scene.wave, None))),
            help: help(source, scene),
        }
    });
}

fn help(source: Source, scene: &Scene<'_, '_>) -> String {
    match source {
        Source::Register(Slot::M0) => {
            "set `m0` first; before gfx9, LDS needs `s_mov_b32 m0, -1`".to_owned()
        }
        Source::Register(slot) => {
            format!(
                "write {} first, on every path and in every lane that uses it",
                slot.name(scene.job.target)
            )
        }
        Source::Lds(_) => {
            "LDS starts with what other workgroups left there: write it first".to_owned()
        }
        Source::Scratch(_) => "store an initialised value there first".to_owned(),
    }
}

/// Checks M0 before it is used as an index. Returns whether it is fit for that.
pub(super) fn check_index(scene: &mut Scene<'_, '_>, registers: &Registers) -> bool {
    let undefined = registers.bits(Slot::M0, 0) & 0xf0ff != 0;
    if undefined {
        report(scene, registers, Slot::M0, 0, Sink::Index);
    }
    !undefined
}

/// Checks a branch or jump that has an undefined input.
pub(super) fn check_control(
    scene: &mut Scene<'_, '_>,
    effects: &Effects,
    registers: &Registers,
    wave: &mut Wave,
) {
    let mut inputs = effects.uses.iter().filter(|used| used.mode == Mode::Read);
    // One bit that is known to be set decides a test of a lane mask.
    let is_set = |slot: Slot, wave: &mut Wave| slot.values(wave)[0] & !registers.bits(slot, 0) != 0;
    if inputs.clone().all(|used| used.role.is_none())
        && inputs.clone().any(|used| is_set(used.slot, wave))
    {
        return;
    }
    if let Some(used) = inputs.find(|used| registers.lanes(used.slot) != 0) {
        report(scene, registers, used.slot, 0, Sink::Branch);
    }
}

/// Checks a memory instruction that has an undefined input. The data of a plain vector store are
/// left to [`follow`], which knows where they go.
pub(super) fn check_access(
    scene: &mut Scene<'_, '_>,
    instruction: &Instruction,
    effects: &Effects,
    registers: &Registers,
    exec: u64,
) {
    let (traits, scalar) = (instruction.traits(), instruction.encoding().is_smem());
    let plain =
        traits.has(Traits::STORE) && !scalar && !instruction.opcode().name().contains("format");
    for used in effects.uses.iter().filter(|used| used.mode == Mode::Read) {
        let (sink, lanes, bits) = match used.role {
            Some(Role::Data | Role::Data1) if plain => continue,
            Some(Role::Data | Role::Data1) if traits.has(Traits::D16) => {
                let high = instruction.opcode().name().contains("_hi_");
                (Sink::Memory, exec, if high { 0xffff_0000 } else { 0xffff })
            }
            Some(Role::Data | Role::Data1) => (Sink::Memory, exec, u32::MAX),
            None if Slot::EXEC.contains(&used.slot) => (Sink::Lanes, 1, u32::MAX),
            None if used.slot == Slot::M0
                && !(instruction.encoding() == Encoding::Ds && instruction.flag(Field::Gds)) =>
            {
                (Sink::Address, exec, 0xffff)
            }
            _ => (Sink::Address, exec, u32::MAX),
        };
        if let Some(lane) =
            registers.first_undefined(used.slot, if scalar { 1 } else { lanes }, bits)
        {
            return report(scene, registers, used.slot, lane, sink);
        }
    }
}

/// Makes the result of a load into half a register defined, and keeps the other half as it was.
#[cold]
pub(super) fn define_half(
    instruction: &Instruction,
    effects: &Effects,
    registers: &mut Registers,
    exec: u64,
) {
    let kept = if instruction.opcode().name().contains("_hi") { 0xffff } else { 0xffff_0000 };
    for used in effects.uses.iter().filter(|used| used.mode == Mode::Merge) {
        for lane in lanes_of(registers.lanes(used.slot) & exec) {
            registers.set(
                used.slot,
                lane,
                registers.bits(used.slot, lane) & kept,
                registers.origin(used.slot),
            );
        }
    }
}

/// Carries undefined bits along a transfer. `memory` is missing where all of it is defined.
#[inline(always)]
pub(super) fn follow(
    scene: &mut Scene<'_, '_>,
    touch: &Touch,
    registers: &mut Registers,
    memory: Option<&mut Bytes>,
) {
    let operation = touch.transfer.operation;
    if let Operation::Store { from, .. } = operation
        && (0..touch.transfer.size().div_ceil(4))
            .filter_map(|dword| Slot::vector(from.plus(dword)))
            .any(|slot| registers.lanes(slot) & touch.mask != 0)
    {
        return store_undefined(scene, touch, registers, memory);
    }
    let Some(memory) = memory else { return };
    if !matches!(operation, Operation::Store { .. }) {
        if memory.is_defined_up_to(touch.end()) {
            return;
        }
        let mut defined = true;
        runs(touch, |run| defined &= memory.is_defined(run.offset, run.bytes));
        if defined {
            return;
        }
        load_undefined(scene, touch, registers, memory);
    }
    match operation {
        Operation::Load { .. } => {}
        Operation::Atomic { atomic, .. } if !atomic.replaces() => {}
        _ => runs(touch, |run| memory.define(run.offset, run.bytes)),
    }
}

#[inline(never)]
fn store_undefined(
    scene: &mut Scene<'_, '_>,
    touch: &Touch,
    registers: &Registers,
    mut memory: Option<&mut Bytes>,
) {
    let Operation::Store { from, shift } = touch.transfer.operation else { return };
    let (bytes, mut first) = (touch.transfer.size().min(4), None);
    for dword in 0..touch.transfer.size().div_ceil(4) {
        let Some(slot) = Slot::vector(from.plus(dword)) else { continue };
        for lane in lanes_of(touch.mask) {
            let mut bits = registers.bits(slot, lane) >> shift & low_bytes(bytes);
            if touch.space != Space::Scratch && std::mem::take(&mut bits) != 0 {
                first = first.or(Some((slot, lane)));
            }
            if let Some(memory) = &mut memory {
                memory.set(touch.offset(lane) + 4 * dword, bytes, bits);
            }
        }
    }
    if let Some((slot, lane)) = first {
        report(scene, registers, slot, lane, Sink::Memory);
    }
}

#[inline(never)]
fn load_undefined(scene: &Scene<'_, '_>, touch: &Touch, registers: &mut Registers, memory: &Bytes) {
    let (into, placement) = match touch.transfer.operation {
        Operation::Load { into, placement } => (into, Some(placement)),
        Operation::Atomic { result: Some(into), .. } => (into, None),
        _ => return,
    };
    let bytes = touch.transfer.size().min(4);
    for dword in 0..touch.transfer.size().div_ceil(4) {
        let Some(slot) = Slot::vector(into.plus(dword)) else { continue };
        // Backwards, so that the origin which stays is the first lane's.
        for lane in (0..LANES).rev().filter(|lane| touch.mask >> lane & 1 != 0) {
            let offset = touch.offset(lane) + 4 * dword;
            let (bits, offset) = (memory.get(offset, bytes), offset as u32);
            if bits != 0 {
                let source = match touch.space {
                    Space::Scratch => Source::Scratch(layout::scratch_byte(offset.into()) as u32),
                    _ => Source::Lds(offset),
                };
                let bits =
                    placement.map_or(bits, |to| to.merge(registers.bits(slot, lane), bits, bytes));
                registers.set(slot, lane, bits, Some(Origin { source, site: scene.site }));
            }
        }
    }
}
