//! Vector compares, whose mnemonics spell out their condition and type.

use gcn_isa::{Instruction, OperandType, Role, Traits, op};

use crate::alu::Op;
use crate::alu::fast::compare::{Number, Relation, class_kernel, kernel};
use crate::alu::operands::{Operands, Source};
use crate::alu::steps::Steps;
use crate::float::Format;
use crate::wave::Sreg;

pub(super) fn push(
    steps: &mut Steps,
    instruction: &Instruction,
    mut operands: Operands,
) -> Option<()> {
    let mut words = instruction.opcode().name().rsplit('_');
    let (ty, condition) = (words.next()?, words.next()?);
    let source_type = instruction.operand_type(Role::Src0)?;
    let kernel = if condition == "class" {
        class_kernel(steps.level, source_type)
    } else {
        let (relation, swapped, inverted) = relation(condition, source_type.is_float())?;
        for source in &mut operands.sources[..2] {
            *source = comparable(steps, *source, source_type)?;
        }
        operands.sources.swap(0, usize::from(swapped));
        operands.sources[2] = Source::constant(if inverted { u64::MAX } else { 0 });
        let number = match ty {
            "u16" | "u32" => Number::U32,
            "i16" | "i32" => Number::I32,
            "u64" => Number::U64,
            "i64" => Number::I64,
            "f64" => Number::F64,
            "f32" if steps.mode.flushes_sources(Format::SINGLE) => Number::FlushedF32,
            _ => Number::F32,
        };
        kernel(steps.level, relation, number)
    };
    steps.push_kernel(kernel, operands)?;
    if instruction.traits().has(Traits::WRITES_EXEC) {
        steps
            .ops
            .push(Op::from_fn(move |wave| wave.set_pair(Sreg::EXEC, wave.pair(operands.sdst))));
    }
    Some(())
}

/// The relation, whether to swap the sources, and whether to turn the result over.
fn relation(condition: &str, float: bool) -> Option<(Relation, bool, bool)> {
    use Relation::*;
    Some(match condition {
        "f" => (Never, false, false),
        "t" | "tru" => (Never, false, true),
        "lt" => (Less, false, false),
        "gt" => (Less, true, false),
        "eq" => (Equal, false, false),
        "ne" | "neq" => (Equal, false, true),
        "le" if float => (LessOrEqual, false, false),
        "ge" if float => (LessOrEqual, true, false),
        "ge" | "nlt" => (Less, false, true),
        "le" | "ngt" => (Less, true, true),
        "nle" => (LessOrEqual, false, true),
        "nge" => (LessOrEqual, true, true),
        "lg" => (LessOrGreater, false, false),
        "nlg" => (LessOrGreater, false, true),
        "o" => (Ordered, false, false),
        "u" => (Ordered, false, true),
        _ => return None,
    })
}

/// A value of a type that the kernels compare, and which orders as `source` does.
fn comparable(steps: &mut Steps, source: Source, ty: OperandType) -> Option<Source> {
    match (ty, source) {
        (OperandType::B16, Source::Constant([bits, _])) => Some((bits << 16).into()),
        (OperandType::B16, _) => steps.compute(op::v_lshlrev_b32, &[16.into(), source]),
        (OperandType::F16, _) => steps.compute(op::v_cvt_f32_f16, &[source]),
        (OperandType::F64, _) if steps.mode.flushes_sources(Format::DOUBLE) => {
            steps.compute(op::v_mul_f64, &[source, Source::constant(1f64.to_bits())])
        }
        _ => Some(source),
    }
}
