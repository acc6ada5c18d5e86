//! Builds an instruction out of plain operations.

use gcn_isa::{Opcode, OperandType, Role, Target, TargetSet, Traits, op};

use super::operands::{Operands, Source};
use super::{Kernel, Level, Op, exact, fast};
use crate::float::Format;
use crate::mode::Mode;
use crate::wave::{LANES, Lanes, Vreg};

/// The operations of one instruction so far, and how the next is to be compiled.
pub(super) struct Steps {
    pub(super) level: Level,
    pub(super) target: Target,
    pub(super) mode: Mode,
    pub(super) ops: Vec<Op>,
    /// The first temporary is for the kernels' own use.
    next_temporary: u8,
}

impl Steps {
    pub(super) fn new(level: Level, target: Target, mode: Mode) -> Steps {
        let mode = if target.is(TargetSet::GFX9) { mode } else { mode.without_saturation() };
        Steps { level, target, mode, ops: Vec::new(), next_temporary: 1 }
    }

    pub(super) fn finish(self) -> Op {
        Op::sequence(self.ops)
    }

    /// Consecutive registers that no other step has.
    pub(super) fn temporaries(&mut self, count: u8) -> Vreg {
        self.next_temporary += count;
        Vreg::temporary(self.next_temporary - count)
    }

    /// Adds an operation without modifiers; `None` if `opcode` is no plain operation.
    pub(super) fn push(&mut self, opcode: Opcode, operands: Operands) -> Option<()> {
        let special = fast::uniform::kernel(self.level, opcode, operands.sources);
        if let Some(kernel) = special.or_else(|| fast::integer::kernel(self.level, opcode)) {
            return self.push_kernel(kernel, operands);
        }
        let mode = self.mode_of(opcode);
        let Some(exact) = exact::float::compile(self.target, opcode, mode, operands) else {
            self.ops.push(exact::integer::compile(opcode, false, operands)?);
            return Some(());
        };
        let op = match fast::float::kernel(self.level, opcode, mode) {
            None => exact,
            Some(kernel) => Op::with_fallback(kernel, operands, exact),
        };
        self.ops.push(if opcode.traits().has(Traits::READS_VCC) {
            Op::from_fn(move |wave| match wave.vcc() & wave.exec() {
                0 => op.run(wave),
                _ => op.run_rare(wave),
            })
        } else {
            op
        });
        Some(())
    }

    pub(super) fn push_kernel(&mut self, kernel: Kernel, operands: Operands) -> Option<()> {
        self.ops.push(Op::new(kernel, operands));
        Some(())
    }

    /// A temporary that holds `lanes`.
    pub(super) fn constant_lanes(&mut self, lanes: Lanes) -> Source {
        let register = self.temporaries(1);
        self.ops.push(Op::from_fn(move |wave| wave[register] = lanes));
        register.into()
    }

    /// Adds an operation whose result goes to a new temporary.
    pub(super) fn compute(&mut self, opcode: Opcode, sources: &[Source]) -> Option<Source> {
        let operands = Operands { vdst: self.temporaries(2), ..Operands::NONE }.reading(sources);
        self.push(opcode, operands)?;
        Some(operands.vdst.into())
    }

    /// Runs `build` with steps that see another MODE.
    pub(super) fn in_mode<T>(&mut self, mode: Mode, build: impl FnOnce(&mut Steps) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let built = build(self);
        self.mode = outer;
        built
    }

    /// Some bits of a source, extended to a dword.
    pub(super) fn field(
        &mut self,
        source: Source,
        (shift, width): (u32, u32),
        signed: bool,
    ) -> Option<Source> {
        let above = 32 - width - shift;
        match source {
            _ if width == 32 => Some(source),
            Source::Constant([bits, _]) if signed => {
                Some((((bits << above) as i32 >> (32 - width)) as u32).into())
            }
            Source::Constant([bits, _]) => Some((bits << above >> (32 - width)).into()),
            _ if signed => self.compute(op::v_bfe_i32, &[source, shift.into(), width.into()]),
            _ if above == 0 => self.compute(op::v_lshrrev_b32, &[shift.into(), source]),
            _ => self.compute(op::v_bfe_u32, &[source, shift.into(), width.into()]),
        }
    }

    /// One half of a source in the low 16 bits. The bits above are not to be relied on.
    pub(super) fn half(&mut self, source: Source, high: bool) -> Option<Source> {
        if high { self.field(source, (16, 16), false) } else { Some(source) }
    }

    /// A source of type `ty` with the modifiers `abs` and `neg`.
    pub(super) fn signed(
        &mut self,
        source: Source,
        ty: OperandType,
        abs: bool,
        neg: bool,
    ) -> Option<Source> {
        let sign: u32 = match ty {
            OperandType::F16 | OperandType::B16 => 0x8000,
            OperandType::PkF16 => 0x8000_8000,
            _ => 0x8000_0000,
        };
        let (opcode, mask) = match (abs, neg) {
            (false, false) => return Some(source),
            (false, true) => (op::v_xor_b32, sign),
            (true, false) => (op::v_and_b32, !sign),
            (true, true) => (op::v_or_b32, sign),
        };
        let last = usize::from(ty.dwords()) - 1;
        if let Source::Constant(mut dwords) = source {
            dwords[last] = dwords[last] & !(sign * u32::from(abs)) ^ (sign * u32::from(neg));
            return Some(Source::Constant(dwords));
        }
        let copy = self.temporaries(2);
        let into = |dword| Operands { vdst: copy.plus(dword), ..Operands::NONE };
        if last == 1 {
            self.push(op::v_mov_b32, into(0).reading(&[source]))?;
        }
        self.push(opcode, into(last).reading(&[mask.into(), source.dword(last)]))?;
        Some(copy.into())
    }

    /// A copy of some registers in which each lane has the value of the lane that `from` names.
    pub(super) fn gather(
        &mut self,
        source: Vreg,
        dwords: u8,
        from: impl Fn(usize) -> usize,
    ) -> Vreg {
        let from: [u8; LANES] = std::array::from_fn(|lane| from(lane) as u8);
        let copy = self.temporaries(dwords);
        self.ops.push(Op::from_fn(move |wave| {
            for dword in 0..usize::from(dwords) {
                let lanes = &wave[source.plus(dword)];
                wave[copy.plus(dword)] = Lanes(from.map(|lane| lanes[usize::from(lane) % LANES]));
            }
        }));
        copy
    }

    /// MODE without the bits that `opcode` ignores.
    fn mode_of(&self, opcode: Opcode) -> Mode {
        let (mode, target) = (self.mode, self.target);
        let result = opcode.parameters().iter().find(|parameter| parameter.role == Role::Dst);
        let single = result.is_some_and(|result| result.ty == OperandType::F32);
        match opcode {
            op::v_mad_f32 | op::v_mad_legacy_f32 => mode.flushing(Format::SINGLE),
            op::v_mad_f16 => mode.flushing(Format::HALF),
            op::v_cvt_f16_f32 | op::v_cvt_f32_f16 | op::v_cvt_pkrtz_f16_f32
                if target.is(TargetSet::GFX6_7) =>
            {
                mode.before_halves()
            }
            op::v_min_f16
            | op::v_min_f32
            | op::v_min_f64
            | op::v_max_f16
            | op::v_max_f32
            | op::v_max_f64
            | op::v_med3_f32
                if !target.is(TargetSet::GFX9) =>
            {
                mode.keeping_denormals()
            }
            op::v_sin_f32 | op::v_cos_f32 => mode.rounding_to_nearest(),
            _ if !opcode.traits().has(Traits::TRANSCENDENTAL) => mode,
            _ if single => mode.rounding_to_nearest().flushing(Format::SINGLE),
            _ => mode.rounding_to_nearest(),
        }
    }
}
