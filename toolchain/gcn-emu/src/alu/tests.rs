//! The paths that must agree: quick and exact forms, the host's levels, and the table's accesses.

use gcn_isa::{Encoding, Field, Instruction, Opcode, OperandType, Target, Traits};

use super::operands::{Operands, SOURCE_ROLES, Source};
use super::{Level, Op, compile_for, exact, fast};
use crate::float::Format;
use crate::mode::Mode;
use crate::shared::Random;
use crate::wave::{LANES, Lanes, Sreg, Vreg, Wave};

const LEVELS: [Level; 3] = [Level::Portable, Level::Avx2, Level::Avx512];

const OPERANDS: Operands = Operands {
    sources: [Source::Vector(Vreg::V0), Source::Vector(Vreg::V0.plus(2)), Source::Scalar(Sreg(0))],
    vdst: Vreg::V0.plus(4),
    sdst: Sreg(2),
    ..Operands::NONE
};

impl Random {
    /// Most values lie at an edge of the type, or near 1.
    fn value(&mut self, ty: OperandType) -> u64 {
        let any = self.next();
        let Some(format) = Format::of(ty) else {
            let edge = self.pick(&[0, 1 << 15, 1 << 16, 1 << 23, 1 << 31, 1 << 32, 1 << 63]);
            return self.pick(&[
                any,
                any % 70,
                any % 600,
                edge + any % 3,
                edge.wrapping_sub(any % 200),
            ]);
        };
        let (unit, bias) = (format.smallest_normal(), format.bias as u64);
        let exponent = self.pick(&[
            0,
            1,
            bias - 2 + any % 4,
            bias - 14 + any % 29,
            any % (2 * bias),
            2 * bias,
            2 * bias + 1,
        ]);
        let bits = self.next() % unit;
        let fraction = self.pick(&[0, 1, unit - 1, unit / 2, bits, bits, bits & !(unit / 64 - 1)]);
        format.with_sign(exponent * unit + fraction, any >> 63 == 1)
    }
}

/// Runs both on the same sources, a lane at a time, since one special lane makes a kernel decline.
fn assert_same(
    opcode: Opcode,
    mode: u32,
    quick: &Op,
    exact: &Op,
    wave: &mut Wave,
    random: &mut Random,
) {
    let Operands { sources, vdst, sdst, .. } = OPERANDS;
    for _ in 0..200 {
        let lane = random.next() as usize % LANES;
        for (source, role) in sources.into_iter().zip(SOURCE_ROLES) {
            let parameter = opcode.parameters().iter().find(|parameter| parameter.role == role);
            let bits = parameter.map_or(0, |parameter| random.value(parameter.ty));
            match source {
                Source::Vector(low) => {
                    (wave[low][lane], wave[low.plus(1)][lane]) = (bits as u32, (bits >> 32) as u32)
                }
                Source::Scalar(low) => wave.set_pair(low, bits),
                Source::Constant(_) => {}
            }
        }
        wave.set_pair(Sreg::EXEC, 1 << lane);
        let has_mask = opcode.traits().has(Traits::CARRY_OUT);
        let [ours, theirs] = [quick, exact].map(|op| {
            op.run(wave);
            (Source::Vector(vdst).in_lane(wave, lane), has_mask.then(|| wave.pair(sdst)))
        });
        let sources = sources.map(|source| source.in_lane(wave, lane));
        assert_eq!(ours, theirs, "{opcode:?} of {sources:x?} in mode {mode:#x}");
    }
}

#[test]
fn quick_forms_give_the_bits_of_exact_ones() {
    let (mut wave, mut random, mut compared) = (Wave::boxed(), Random(1), 0);
    let operands = OPERANDS;
    for (opcode, level) in Opcode::all().flat_map(|opcode| LEVELS.map(|level| (opcode, level))) {
        if let (Some(kernel), Some(exact)) =
            (fast::integer::kernel(level, opcode), exact::integer::compile(opcode, false, operands))
        {
            assert_same(opcode, 0, &Op::new(kernel, operands), &exact, &mut wave, &mut random);
        }
        for mode in [0x3f0, 0x3c0, 0x000] {
            let exact = || exact::float::compile(Target::Gfx900, opcode, Mode(mode), operands);
            if let Some(kernel) = fast::float::kernel(level, opcode, Mode(mode)) {
                let quick = Op::with_fallback(kernel, operands, exact().unwrap());
                assert_same(opcode, mode, &quick, &exact().unwrap(), &mut wave, &mut random);
                compared += 1;
            }
        }
    }
    assert!(compared > 300, "only {compared} kernels were compared");
}

#[test]
fn forms_for_a_uniform_source_agree_with_the_general_ones() {
    let (mut wave, mut random, mut compared) = (Wave::boxed(), Random(3), 0);
    for (opcode, level) in Opcode::all().flat_map(|opcode| LEVELS.map(|level| (opcode, level))) {
        for (index, count) in
            (0..3).flat_map(|index| [0, 1, 31, 32, 63, 65].map(|count| (index, count)))
        {
            let mut operands = OPERANDS;
            operands.sources[index] = count.into();
            // With one register for both halves, a funnel shift is a rotation.
            if index == 2 && random.pick(&[false, true]) {
                operands.sources[1] = operands.sources[0];
            }
            if let Some(special) = fast::uniform::kernel(level, opcode, operands.sources) {
                let general = Op::new(fast::integer::kernel(level, opcode).unwrap(), operands);
                assert_same(
                    opcode,
                    0,
                    &Op::new(special, operands),
                    &general,
                    &mut wave,
                    &mut random,
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "only {compared} kernels were compared");
}

/// `opcode` with random operands and modifiers, if those bits are an instruction.
fn scrambled(
    target: Target,
    opcode: Opcode,
    encoding: Encoding,
    random: &mut Random,
) -> Option<Instruction> {
    use Field::*;
    let mut instruction = Instruction::new(target, opcode, encoding)?;
    for field in [Dst, SDst, Src0, Src1, Src2] {
        let code = random.next() as u32 % 6 * 2;
        instruction.set_field(
            field,
            random.pick(&[code, 256 + code, 256 + code, 128 + code, 240 + code / 2]),
        );
    }
    for field in [
        Clamp, Omod, Neg, NegHi, Abs, Sext, OpSel, OpSelHi, DstSel, DstUnused, Src0Sel, Src1Sel,
        DppCtrl, RowMask, BankMask, BoundCtrl, Cbsz, Abid, Blgp, Simm16,
    ] {
        if random.next().is_multiple_of(3) {
            instruction.set_field(field, random.next() as u32);
        }
    }
    let mut bytes = instruction.encode().to_vec();
    bytes.extend(random.next().to_le_bytes());
    Instruction::decode(target, &bytes)
}

/// The registers that `scrambled` can name.
fn visible(wave: &Wave) -> (Vec<u32>, Vec<Lanes>) {
    let scalars = [&wave.scalars[..128], &[wave[Sreg::SCC]], &wave.hardware[..]].concat();
    (scalars, [&wave.vectors[..48], &wave.vectors[256..304]].concat())
}

fn restore(wave: &mut Wave, from: &Wave) {
    (wave.scalars, wave.hardware) = (from.scalars, from.hardware);
    wave.vectors[..304].copy_from_slice(&from.vectors[..304]);
}

#[test]
fn every_level_gives_the_same_bits_and_writes_only_what_the_table_says() {
    let (mut start, mut wave, mut random) = (Wave::boxed(), Wave::boxed(), Random(2));
    for lanes in &mut start.vectors[..304] {
        let ty =
            random.pick(&[OperandType::B32, OperandType::F32, OperandType::F32, OperandType::F16]);
        *lanes = Lanes(std::array::from_fn(|_| random.value(ty) as u32));
    }
    let encodings = |opcode: Opcode, target| {
        opcode.family(target).into_iter().chain([Encoding::Vop3, Encoding::Sdwa, Encoding::Dpp])
    };
    let mut ran = 0;
    for (target, opcode) in [Target::Gfx701, Target::Gfx803, Target::Gfx908, Target::Gfx942]
        .into_iter()
        .flat_map(|target| Opcode::all().map(move |opcode| (target, opcode)))
    {
        for encoding in encodings(opcode, target) {
            let Some(instruction) = scrambled(target, opcode, encoding, &mut random) else {
                continue;
            };
            let any = random.next();
            let mode = Mode(random.pick(&[0x3f0, 0x3c0, any as u32 & 0x80_03ff]));
            start.scalars[..128].fill_with(|| random.value(OperandType::B32) as u32);
            start.set_pair(Sreg::EXEC, random.pick(&[u64::MAX, u64::MAX, any, 0]));
            let results = LEVELS.map(|level| {
                restore(&mut wave, &start);
                compile_for(level, &instruction, mode)?.run(&mut wave);
                Some(visible(&wave))
            });
            assert!(
                results[0] == results[1] && results[0] == results[2],
                "{instruction} on {target}"
            );
            if results[0].is_some() && !instruction.traits().has(Traits::INDEXED_DESTINATION) {
                assert_only_destinations_changed(&instruction, &start, &mut wave);
                ran += 1;
            }
        }
    }
    assert!(ran > 3000, "only {ran} instructions ran");
}

fn assert_only_destinations_changed(instruction: &Instruction, start: &Wave, wave: &mut Wave) {
    let accesses = instruction.accesses();
    let written = accesses.iter().filter(|access| access.mode != gcn_isa::Mode::Read);
    for register in written.flat_map(|access| access.register.each()) {
        match (Vreg::of(register), Sreg::of(register, instruction.target())) {
            (Some(vector), _) => {
                let all_lanes = instruction.traits().has(Traits::IGNORES_EXEC.or(Traits::MATRIX));
                for lane in (0..LANES).filter(|lane| all_lanes || start.exec() >> lane & 1 == 1) {
                    wave[vector][lane] = start[vector][lane];
                }
            }
            (None, Some(scalar)) => wave[scalar] = start[scalar],
            (None, None) => {}
        }
    }
    wave.hardware = start.hardware;
    assert!(visible(wave) == visible(start), "{instruction} on {}", instruction.target());
}
