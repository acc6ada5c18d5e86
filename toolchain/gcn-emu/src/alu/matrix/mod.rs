//! MFMA and sparse MFMA: `D = A * B + C`, over all lanes whatever EXEC holds.
//!
//! A lane holds consecutive elements along K of one row of A, or of one column of B. The lanes
//! run through the rows, then the blocks, then the rest of K. A and B are widened into
//! temporaries, C is copied to D, and `product` adds to D in the order of K.

mod product;

use gcn_isa::{Field, Instruction, OperandType, Role, TargetSet, Traits};

use super::fast::element::Element;
use super::operands::{OWN_LANES, Operands, Source};
use super::steps::Steps;
use super::{Level, Op};
use crate::float::Format;
use crate::mode::Mode;
use crate::wave::{LANES, Lanes, Vreg};
use product::{Doubles, Floats, Indices, Sum};

pub(super) fn compile(level: Level, instruction: &Instruction, mode: Mode) -> Option<Op> {
    let mut steps = Steps::new(level, instruction.target(), mode);
    let Operands { sources: [Source::Vector(a), Source::Vector(b), c], vdst: d, .. } =
        Operands::of(instruction, &mut steps.ops)?
    else {
        return None;
    };
    // The mnemonic has the size, as in `v_mfma_f32_32x32x8_f16`.
    let size: usize = instruction.opcode().name().split(['_', 'x']).nth(3)?.parse().ok()?;
    let registers = usize::from(instruction.operand_type(Role::Dst)?.dwords());
    if instruction.operand_type(Role::Src0)? == OperandType::F64 {
        let negates = instruction.target().is(TargetSet::GFX942);
        let negated =
            [0, 1, 2].map(|index| negates && instruction.field(Field::Blgp) >> index & 1 == 1);
        let [a, b] = [a, b].map(|source| steps.gather(source, 2, |lane| lane));
        steps.ops.push(copy_addend(c, d, registers, 2));
        steps.ops.push(Doubles { a, b, d, size, negated }.compile(level));
        return Some(steps.finish());
    }
    let [a_type, b_type] = elements(instruction.opcode().name())?;
    let sparse = instruction.traits().has(Traits::SPARSE);
    let [cbsz, abid, blgp] =
        [Field::Cbsz, Field::Abid, Field::Blgp].map(|field| instruction.field(field) as usize);
    let dwords = instruction.operand_type(Role::Src0)?.dwords() as u8;
    let items = dwords * (32 / a_type.bits());
    let blocks = registers * LANES / (size * size);
    let (mut a, mut b, mut indices) = (a, b, None);
    if let (true, Source::Vector(register)) = (sparse, c) {
        let set = if cbsz & 3 == 0 { abid } else { 0 };
        let shift = (set * 2 * usize::from(items) % 32) as u32;
        indices = Some(Indices { register: steps.gather(register, 1, |lane| lane), shift });
    } else {
        if cbsz != 0 {
            // Each run of blocks takes the rows of one of them.
            let run = (size << cbsz).min(size * blocks);
            a = steps
                .gather(a, dwords, |lane| lane / run * run + (abid * size + lane % size) % run);
        }
        if blgp != 0 {
            b = steps.gather(b, dwords, |lane| lane_group_pattern(blgp, lane));
        }
    }
    let flushes = match a_type {
        Element::F32 => mode.flushes_sources(Format::SINGLE),
        Element::F16 | Element::Bf16 => instruction.target().is(TargetSet::GFX90A),
        _ => false,
    };
    steps.ops.push(Op::from_fn(|wave| wave.set_pair(OWN_LANES, u64::MAX)));
    let a = widen(&mut steps, a, a_type, items, flushes)?;
    let b = widen(&mut steps, b, b_type, items << u8::from(sparse), flushes)?;
    if !sparse {
        steps.ops.push(copy_addend(c, d, registers, 1));
    }
    let sum = match a_type {
        Element::I8 => Sum::Integer,
        Element::F16 | Element::Bf16 if flushes => Sum::FlushedFloat,
        _ => Sum::Float,
    };
    let (items, saturates) = (items.into(), mode.saturates());
    steps.ops.push(
        Floats { a, b, d, indices, size, blocks, items, registers, sum, saturates }.compile(level),
    );
    Some(steps.finish())
}

/// The types of A and B, with which the mnemonic ends.
fn elements(mnemonic: &str) -> Option<[Element; 2]> {
    let mut words = mnemonic.rsplit('_');
    let last = words.next()?;
    let after_shape = |shape: &str| {
        Element::named(shape.trim_start_matches(|c: char| c == 'x' || c.is_ascii_digit()))
    };
    let b = Element::named(last).or_else(|| after_shape(last))?;
    let a =
        if matches!(b, Element::Fp8 | Element::Bf8) { Element::named(words.next()?)? } else { b };
    Some([a, b])
}

/// The lane whose part of B `lane` takes under `blgp`.
fn lane_group_pattern(blgp: usize, lane: usize) -> usize {
    match blgp {
        1 | 2 => lane % 32 + 32 * (blgp - 1),
        3 => (lane + 16) % LANES,
        _ => lane % 16 + 16 * (blgp - 4),
    }
}

/// Temporaries with one float for each of the `items` elements that a lane holds.
fn widen(
    steps: &mut Steps,
    source: Vreg,
    element: Element,
    items: u8,
    flushes: bool,
) -> Option<Vreg> {
    let widened = steps.temporaries(items);
    for item in 0..usize::from(items) {
        let bit = item * usize::from(element.bits());
        let sources =
            [source.plus(bit / 32).into(), (bit as u32 % 32).into(), element.least(flushes).into()];
        let operands =
            Operands { sources, vdst: widened.plus(item), enabled: OWN_LANES, ..Operands::NONE };
        steps.push_kernel(element.kernel(steps.level), operands)?;
    }
    Some(widened)
}

/// Copies C, whose elements have `dwords` each, to D. The two may overlap.
fn copy_addend(c: Source, d: Vreg, registers: usize, dwords: usize) -> Op {
    Op::from_fn(move |wave| match c {
        Source::Vector(c) if c == d => {}
        Source::Vector(c) => wave.vectors.copy_within(c.index()..c.index() + registers, d.index()),
        _ => {
            for register in 0..registers {
                wave[d.plus(register)] =
                    Lanes([c.dword(register % dwords).scalar::<4>(wave) as u32; LANES]);
            }
        }
    })
}
