//! Finds the bits of a result that depend on undefined bits, by running the instruction again
//! with other values in those.
//!
//! So no instruction needs a rule of its own, and none is too cautious: `x & 0`, the unselected
//! side of `v_cndmask_b32` and the unused half of a packed operand all come out as defined.

use gcn_isa::{Encoding, Instruction, Mode, OperandType, Role, Traits, op};

use super::effects::Effects;
use super::shadow::{Origin, Registers, Source};
use super::sites::SiteId;
use super::slot::Slot;
use crate::wave::{LANES, Lanes, Wave, lanes_of};

/// All zeros, all ones, and twice noise.
const TRIALS: u32 = 4;

struct Operand {
    slot: Slot,
    is_output: bool,
    undefined: Lanes,
    before: Lanes,
    after: Lanes,
    /// The bits in which a trial's result was not the real one.
    varied: Lanes,
}

/// Room for the trials of one instruction.
#[derive(Default)]
pub(super) struct Trials(Vec<Operand>);

impl Trials {
    /// Runs a pure instruction, and updates `registers` to match.
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        (site, instruction, effects): (SiteId, &Instruction, &Effects),
        registers: &mut Registers,
        wave: &mut Wave,
        execute: &mut dyn FnMut(&mut Wave),
    ) {
        let (lanes, exec, hardware) = (effects.reach.lanes(wave), wave.exec(), wave.hardware);
        let origin = origin(site, effects, registers, lanes);
        let compared = undefined_comparisons(instruction, effects, registers);
        self.0.clear();
        for used in &effects.uses {
            if self.0.iter().all(|operand| operand.slot != used.slot) {
                self.0.push(Operand::new(used.slot, effects, registers, wave));
            }
        }
        execute(wave);
        let real_hardware = wave.hardware;
        self.0.iter_mut().for_each(|operand| save(operand.slot, &mut operand.after, wave));
        for trial in 0..TRIALS {
            wave.hardware = hardware;
            (0..).zip(&self.0).for_each(|(number, operand)| operand.vary(trial, number, wave));
            execute(wave);
            for operand in self.0.iter_mut().filter(|operand| operand.is_output) {
                let results = operand.slot.values(wave).iter().zip(operand.after.iter());
                operand
                    .varied
                    .iter_mut()
                    .zip(results)
                    .for_each(|(all, (now, real))| *all |= now ^ real);
            }
        }
        wave.hardware = real_hardware;
        let mut mask =
            if instruction.encoding().is_salu() { compared & 1 } else { compared & exec };
        for operand in &mut self.0 {
            let values = operand.slot.values(wave);
            values.copy_from_slice(&operand.after[..values.len()]);
            if operand.is_output {
                // A lane mask's low half comes first.
                (operand.varied[0], mask) =
                    (operand.varied[0] | mask as u32, mask.rotate_right(32));
                let changed = |&lane: &usize| {
                    operand.varied[lane] != operand.undefined[lane] || lanes >> lane & 1 != 0
                };
                for lane in (0..values.len()).filter(|lane| values.len() == 1 || changed(lane)) {
                    registers.set(operand.slot, lane, operand.varied[lane], origin);
                }
            }
        }
    }
}

impl Operand {
    fn new(slot: Slot, effects: &Effects, registers: &Registers, wave: &mut Wave) -> Operand {
        let (is_output, zero) = (effects.written.contains(slot), Lanes::ZERO);
        let mut operand =
            Operand { slot, is_output, undefined: zero, before: zero, after: zero, varied: zero };
        let lanes = if slot.index().is_ok() { u64::MAX } else { 1 };
        for lane in lanes_of(registers.lanes(slot) & lanes) {
            operand.undefined[lane] = registers.bits(slot, lane);
        }
        save(slot, &mut operand.before, wave);
        operand
    }

    fn vary(&self, trial: u32, number: u32, wave: &mut Wave) {
        let (scale, invert) =
            (if trial < 2 { 0 } else { 0x9e37_79b9_u32 }, (trial & 1).wrapping_neg());
        let seed = (1 + number * TRIALS + trial) * LANES as u32;
        let sources = self.before.iter().zip(self.undefined.iter());
        for ((value, (before, undefined)), lane) in
            self.slot.values(wave).iter_mut().zip(sources).zip(0..)
        {
            let noise = (seed + lane).wrapping_mul(scale);
            *value = before & !undefined | (noise ^ noise >> 15 ^ invert) & undefined;
        }
    }
}

fn save(slot: Slot, into: &mut Lanes, wave: &mut Wave) {
    let values = slot.values(wave);
    into[..values.len()].copy_from_slice(values);
}

/// That of the first source with undefined bits. A destination that is partly kept comes last.
fn origin(site: SiteId, effects: &Effects, registers: &Registers, lanes: u64) -> Option<Origin> {
    let undefined = |mode| {
        let mut uses = effects.uses.iter();
        uses.find(|used| {
            used.mode == mode
                && registers.lanes(used.slot) & (lanes | u64::from(used.slot.index().is_err())) != 0
        })
    };
    match undefined(Mode::Read) {
        Some(used) => registers
            .origin(used.slot)
            .or(Some(Origin { source: Source::Register(used.slot), site })),
        None => registers.origin(undefined(Mode::Merge)?.slot),
    }
}

/// The lanes in which a comparison has an undefined bit in a source. Trials would nearly always
/// find a test for equality false.
fn undefined_comparisons(
    instruction: &Instruction,
    effects: &Effects,
    registers: &Registers,
) -> u64 {
    let tests_some_bits = instruction.encoding() == Encoding::Sdwa
        || instruction.opcode().name().starts_with("s_bitcmp")
        || matches!(instruction.opcode(), op::s_cmp_eq_u64 | op::s_cmp_lg_u64);
    if !instruction.traits().has(Traits::COMPARE) || tests_some_bits {
        return 0;
    }
    let narrow =
        matches!(instruction.operand_type(Role::Src0), Some(OperandType::B16 | OperandType::F16));
    let bits = if narrow { 0xffff } else { u32::MAX };
    let sources = effects
        .uses
        .iter()
        .filter(|used| used.mode == Mode::Read && !Slot::EXEC.contains(&used.slot));
    sources.fold(0, |all, used| {
        let lanes = lanes_of(registers.lanes(used.slot));
        lanes
            .filter(|&lane| registers.bits(used.slot, lane) & bits != 0)
            .fold(all, |all, lane| all | 1 << lane)
    })
}
