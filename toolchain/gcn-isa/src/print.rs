//! Prints an instruction as LLVM does.

use std::fmt::{self, Display, Formatter};

use crate::{
    BufferFormat, CHANNELS, Class, DppControl, EXPORT_TARGETS, Encoding, Field, GPR_INDEX_MODES,
    Hwreg, Inline, Instruction, Message, Modifier, Notation, Operand, OperandType, Parameter, Role,
    Swizzle, Traits, VERTICES, Waitcnt, op,
};

/// A branch's target is its distance in dwords. Bits that mean nothing are not shown, so the
/// text of arbitrary bytes may assemble to others.
impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.print(None, f)
    }
}

struct Labelled<'a>(&'a Instruction, &'a dyn Display);

impl Display for Labelled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.print(Some(self.1), f)
    }
}

impl Instruction {
    /// Prints like [`Display`], with `label` as a branch's target.
    pub fn with_label<'a>(&'a self, label: &'a dyn Display) -> impl Display + 'a {
        Labelled(self, label)
    }

    fn suffix(&self) -> &'static str {
        let one_form = || Instruction::new(self.target(), self.opcode(), Encoding::Vop3).is_none();
        match self.encoding() {
            Encoding::Sdwa => "_sdwa",
            Encoding::Dpp => "_dpp",
            Encoding::Vop3 if self.family() != Encoding::Vop3 => "_e64",
            _ if self.opcode().parameters().is_empty() || one_form() => "",
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc | Encoding::Vintrp => "_e32",
            _ => "",
        }
    }

    fn print(&self, label: Option<&dyn Display>, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.opcode().mnemonic(self.target()), self.suffix())?;
        let mut separator = " ";
        for parameter in self.written_parameters() {
            if parameter.class == Class::Optional && !self.flag(parameter.field) {
                continue;
            }
            f.write_str(separator)?;
            match (parameter.role, label) {
                (_, Some(label)) if parameter.class == Class::Branch => label.fmt(f)?,
                (Role::Immediate, _) => self.print_immediate(parameter, f)?,
                _ => self.print_operand(parameter, f)?,
            }
            separator = if parameter.class == Class::ExportTarget { " " } else { ", " };
        }
        (self.modifiers().iter().filter(|modifier| self.takes(modifier)))
            .try_for_each(|modifier| self.print_modifier(modifier, f))
    }

    fn print_operand(&self, parameter: &Parameter, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(operand) = self.read(parameter) else {
            return match parameter.class {
                Class::ScalarOffset if self.encoding() == Encoding::Smrd => {
                    hex(self.offset() / 4, f)
                }
                Class::ScalarOffset => hex(self.offset(), f),
                _ => f.write_str("off"),
            };
        };
        let has = |field| {
            self.source_takes(parameter, field)
                && self.field(field) >> (parameter.role as u8 - Role::Src0 as u8) & 1 != 0
        };
        let (open, close) = match (has(Field::Neg), has(Field::Abs)) {
            _ if has(Field::Sext) => ("sext(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if operand.register().is_some() => ("-", ""),
            (true, false) => ("neg(", ")"),
            (false, false) => ("", ""),
        };
        f.write_str(open)?;
        match operand {
            Operand::Register(register) => register.fmt(f)?,
            Operand::Inline(inline) => inline.print(parameter.ty, f)?,
            Operand::Literal(bits) => self.print_literal(parameter, bits, f)?,
        }
        f.write_str(close)
    }

    fn print_literal(
        &self,
        parameter: &Parameter,
        bits: u32,
        f: &mut Formatter<'_>,
    ) -> fmt::Result {
        let ty = parameter.ty;
        let (integer, float) = match ty {
            OperandType::F16 => (i64::from(bits as i16), bits.into()),
            OperandType::F64 => (bits.into(), u64::from(bits) << 32),
            _ if ty.has_wide_constants() => (bits.into(), bits.into()),
            _ => (i64::from(bits as i32), bits.into()),
        };
        let inline =
            Inline::from_integer(integer).or(Inline::from_float_bits(self.target(), ty, float));
        let forced = inline.is_some() && parameter.class != Class::Literal;
        f.write_str(if forced { "lit(" } else { "" })?;
        // More than 16 bits come only from a negative number, or from a float in an integer's place.
        match (ty, bits as i32) {
            (OperandType::B16 | OperandType::F16, negative @ -0x8000..0) => negative.fmt(f)?,
            (OperandType::B16, _) if bits > 0xffff => {
                write!(f, "{:?}", f64::from(f32::from_bits(bits)))?
            }
            _ => write!(f, "{bits:#x}")?,
        }
        f.write_str(if forced { ")" } else { "" })
    }

    fn print_immediate(&self, parameter: &Parameter, f: &mut Formatter<'_>) -> fmt::Result {
        let (target, bits) = (self.target(), self.field(parameter.field));
        let name_or_number = |name: Option<&str>, f: &mut Formatter<'_>| match name {
            Some(name) => f.write_str(name),
            None => bits.fmt(f),
        };
        match parameter.class {
            Class::Branch => self.immediate().fmt(f),
            Class::Waitcnt => match Waitcnt::from_bits(target, bits) {
                wait if wait.bits() == bits => wait.fmt(f),
                _ => write!(f, "{bits:#x}"),
            },
            Class::Hwreg => Hwreg::from_bits(bits).print(target, f),
            Class::Message => Message::print(bits, target, f),
            Class::GprIndexMode if bits < 16 => {
                let modes =
                    (0..4).filter(|bit| bits >> bit & 1 != 0).map(|bit| GPR_INDEX_MODES[bit]);
                write!(f, "gpr_idx({})", modes.collect::<Vec<_>>().join(","))
            }
            Class::Attribute => {
                write!(f, "attr{bits}.{}", CHANNELS[self.field(Field::AttrChan) as usize])
            }
            Class::Vertex => name_or_number(VERTICES.get(bits as usize).copied(), f),
            Class::ExportTarget => {
                match EXPORT_TARGETS.iter().find(|row| bits.wrapping_sub(row.1) < row.2.max(1)) {
                    Some((name, first, 1..)) => write!(f, "{name}{}", bits - first),
                    row => name_or_number(row.map(|row| row.0), f),
                }
            }
            _ if bits > 64 || self.encoding() == Encoding::Sopk => write!(f, "{bits:#x}"),
            _ => bits.fmt(f),
        }
    }

    fn print_modifier(&self, modifier: &Modifier, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, bits) = (modifier.name, self.field(modifier.field));
        match modifier.notation {
            Notation::PerSource => {
                let listed = self.listed_bits(modifier.field);
                let default =
                    u32::from(modifier.field == Field::OpSelHi && !self.traits().has(Traits::MIX));
                if listed.iter().all(|bit| bits >> bit & 1 == default) {
                    return Ok(());
                }
                let digits: Vec<_> =
                    listed.iter().map(|bit| ["0", "1"][(bits >> bit & 1) as usize]).collect();
                write!(f, " {name}:[{}]", digits.join(","))
            }
            Notation::Choice(names) => match names.get(bits as usize) {
                Some(choice) => write!(f, " {name}:{choice}"),
                None => write!(f, " {name}:{bits}"),
            },
            Notation::DppControl => f.write_str(" ").and_then(|()| DppControl::print(bits, f)),
            Notation::BufferFormat if bits == BufferFormat::DEFAULT.bits() => Ok(()),
            Notation::BufferFormat => {
                write!(f, " {name}:")?;
                BufferFormat::from_bits(bits).print(self.target(), f)
            }
            Notation::Offset if self.encoding().is_smem() => {
                if !self.flag(Field::Soe) {
                    return Ok(());
                }
                write!(f, " {name}:")?;
                hex(self.offset(), f)
            }
            Notation::Hexadecimal if bits != 0 || self.encoding() == Encoding::Dpp => {
                write!(f, " {name}:{bits:#x}")
            }
            _ if bits == 0 => Ok(()),
            Notation::Offset if self.opcode() == op::ds_swizzle_b32 => {
                write!(f, " {name}:")?;
                Swizzle::print(bits, self.target(), f)
            }
            Notation::Offset => write!(f, " {name}:{}", self.offset()),
            Notation::OutputModifier => {
                f.write_str([" mul:2", " mul:4", " div:2"][bits as usize - 1])
            }
            Notation::Flag => write!(f, " {name}"),
            Notation::Decimal | Notation::Hexadecimal | Notation::BoundControl => {
                write!(f, " {name}:{bits}")
            }
        }
    }
}

fn hex(value: i64, f: &mut Formatter<'_>) -> fmt::Result {
    write!(f, "{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}
