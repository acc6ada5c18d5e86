//! `suspicious_literal`: constants that an instruction reads otherwise than they were written.

use gcn_isa::{Class, Operand, OperandType, Parameter, Role, Traits};

use crate::program::{Program, Step};
use crate::{Finding, Hint, Rule};

pub(crate) fn check(program: &Program<'_>, findings: &mut Vec<Finding>) {
    for step in &program.steps {
        let instruction = &step.instruction;
        if !instruction.encoding().is_valu() && instruction.literal().is_none() {
            continue;
        }
        let mut parameters = instruction.opcode().parameters();
        while let [parameter, rest @ ..] = parameters {
            parameters = rest;
            let is_source =
                matches!(parameter.class, Class::Source | Class::ScalarSource | Class::Literal);
            if is_source
                && !matches!(parameter.ty, OperandType::B32)
                && !names_register(program, step, parameter)
            {
                findings.extend(inspect(program, step, parameter));
            }
        }
    }
}

fn names_register(program: &Program<'_>, step: &Step, parameter: &Parameter) -> bool {
    let mut uses = program.uses(step);
    while let [used, rest @ ..] = uses {
        if matches!(used.role, Some(role) if role as u8 == parameter.role as u8) {
            return true;
        }
        uses = rest;
    }
    false
}

fn inspect(program: &Program<'_>, step: &Step, parameter: &Parameter) -> Option<Finding> {
    let (operand, ty) = (step.instruction.operand(parameter.role)?, parameter.ty);
    let bits = operand.constant(ty)?;
    let has_hint = |hint| program.code.has_hint(step.offset, hint);
    let new = |kind, message| Finding::new(Rule::SuspiciousLiteral, kind, step.offset, message);
    match (operand, ty) {
        (Operand::Inline(inline), OperandType::B16) if inline.integer().is_none() => {
            let message = format!(
                "`{}` takes a 16-bit integer, and reads this float as {:#x}",
                step.mnemonic(),
                bits as u16
            );
            Some(
                new("float_as_integer", message).help("write the bits that you mean as an integer"),
            )
        }
        (Operand::Literal(_), OperandType::B64 | OperandType::I64) => {
            let written = program.code.hints_at(step.offset).find_map(|hint| match hint {
                Hint::Integer(value) => Some(value as u64),
                _ => None,
            })?;
            let how = if ty == OperandType::B64 { "with zeros" } else { "with its sign" };
            let message = || {
                format!(
                    "`{}` extends its 32-bit literal {how}, and so reads {bits:#x}, not {written:#x}",
                    step.mnemonic()
                )
            };
            (written != bits).then(|| {
                new("extension", message()).help("move the two halves into a pair of registers")
            })
        }
        _ if ty.is_float() && !step.instruction.traits().has(Traits::MIX) => {
            let (integer, meant) = match operand {
                Operand::Inline(inline) => {
                    (inline.integer()?, has_hint(Hint::Float) && constants(step) == 1)
                }
                Operand::Literal(bits) => {
                    (small_integer(bits, ty)?, has_hint(Hint::Float) || has_hint(Hint::Unknown))
                }
                Operand::Register(_) => return None,
            };
            if integer == 0 || meant {
                return None;
            }
            let value = if integer < 0 { "a NaN" } else { "a denormal next to zero" };
            let message = format!(
                "`{}` takes a float, and reads the integer {integer} as {value}",
                step.mnemonic()
            );
            Some(new("integer_as_float", message).help(format!("write `{integer}.0`")))
        }
        _ => None,
    }
}

/// A hint tells how an instruction's constant was written only if there is just one.
fn constants(step: &Step) -> usize {
    let sources = [Role::Src0, Role::Src1, Role::Src2].map(|role| step.instruction.operand(role));
    sources.iter().flatten().filter(|source| source.register().is_none()).count()
}

/// The literal as an integer, if as a float it is a denormal or a negative NaN.
fn small_integer(bits: u32, ty: OperandType) -> Option<i32> {
    let (integer, mantissa) = match ty {
        OperandType::F16 => (i32::from(bits as i16), 10),
        OperandType::PkF16 => (bits as i32, 10),
        OperandType::F64 => (bits as i32, 20),
        _ => (bits as i32, 23),
    };
    // The quiet NaN with its sign set is a constant that people do mean.
    (integer > -(1 << (mantissa - 1)) && integer < (1 << mantissa) - 1).then_some(integer)
}
