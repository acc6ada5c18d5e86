//! What an operand holds, and how the instruction reads it.

use std::fmt;

use crate::{Register, Target, TargetSet};

/// The width of an operand, and how constants are converted for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandType {
    /// A 16-bit integer in the low half of a register.
    B16,
    /// A half float in the low half of a register.
    F16,
    /// A 32-bit integer, or plain bits.
    B32,
    /// A float.
    F32,
    /// An unsigned 64-bit integer, or plain bits: a literal is zero-extended.
    B64,
    /// A signed 64-bit integer: a literal is sign-extended.
    I64,
    /// A double: a literal is its high half.
    F64,
    /// Two 16-bit integers.
    PkB16,
    /// Two half floats.
    PkF16,
    /// Two 32-bit values in a register pair. A constant is the low one.
    PkF32,
    /// Three registers.
    B96,
    /// Four registers.
    B128,
    /// Eight registers.
    B256,
    /// Four doubles.
    F64x4,
    /// Sixteen registers.
    B512,
    /// Thirty-two registers.
    B1024,
}

impl OperandType {
    /// How many registers hold it.
    pub const fn dwords(self) -> u16 {
        match self {
            Self::B16 | Self::F16 | Self::B32 | Self::F32 | Self::PkB16 | Self::PkF16 => 1,
            Self::B64 | Self::I64 | Self::F64 | Self::PkF32 => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 | Self::F64x4 => 8,
            Self::B512 => 16,
            Self::B1024 => 32,
        }
    }

    /// Whether it holds floating-point values.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::PkF16 | Self::PkF32 | Self::F64x4)
    }

    /// Whether a constant has 64 bits.
    pub const fn has_wide_constants(self) -> bool {
        matches!(self, Self::B64 | Self::I64 | Self::F64 | Self::F64x4)
    }
}

/// The inline floats from code 240 on: text, and bits as a half, a float and a double.
const FLOATS: [(&str, u16, u32, u64); 9] = [
    ("0.5", 0x3800, 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xb800, 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbc00, 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000, 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000, 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4400, 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc400, 0xc080_0000, 0xc010 << 48),
    ("0.15915494", 0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

/// A constant that fits in a source field: -16 to 64, and nine floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inline(u8);

impl Inline {
    const FIRST_FLOAT: u8 = 240;
    /// 1 / (2 pi), which came with gfx8.
    pub const INVERSE_TWO_PI: Inline = Inline(248);

    /// The constant for an integer, if there is one.
    pub const fn from_integer(value: i64) -> Option<Inline> {
        match value {
            0..=64 => Some(Inline(128 + value as u8)),
            -16..=-1 => Some(Inline((192 - value) as u8)),
            _ => None,
        }
    }

    /// The float constant that an operand of type `ty` reads as `bits`, if there is one.
    pub fn from_float_bits(target: Target, ty: OperandType, bits: u64) -> Option<Inline> {
        (Self::FIRST_FLOAT..=Self::INVERSE_TWO_PI.0)
            .find(|&code| Inline(code).bits(ty) == bits)
            .and_then(|code| Inline::from_code(target, code.into()))
    }

    pub(crate) const fn from_code(target: Target, code: u16) -> Option<Inline> {
        match code {
            128..=208 | 240..=247 => Some(Inline(code as u8)),
            248 if target.is(TargetSet::GFX8_9) => Some(Self::INVERSE_TWO_PI),
            _ => None,
        }
    }

    pub(crate) const fn code(self) -> u16 {
        self.0 as u16
    }

    /// The value, unless the constant is a float.
    pub const fn integer(self) -> Option<i32> {
        match self.0 {
            ..=192 => Some(self.0 as i32 - 128),
            193..=208 => Some(192 - self.0 as i32),
            _ => None,
        }
    }

    /// What an operand of type `ty` reads: 64 bits for the 64-bit types, else 32.
    ///
    /// A 16-bit integer operand gets a float as 32 bits, and so sees the low half of those.
    pub const fn bits(self, ty: OperandType) -> u64 {
        match self.integer() {
            Some(value) if ty.has_wide_constants() => value as i64 as u64,
            Some(value) => value as u32 as u64,
            None => {
                let (_, half, float, double) = FLOATS[(self.0 - Self::FIRST_FLOAT) as usize];
                match ty {
                    OperandType::F16 | OperandType::PkF16 => half as u64,
                    _ if ty.has_wide_constants() => double,
                    _ => float as u64,
                }
            }
        }
    }

    pub(crate) fn print(self, ty: OperandType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.integer() {
            Some(value) => write!(f, "{value}"),
            None if self == Self::INVERSE_TWO_PI && ty.has_wide_constants() => {
                f.write_str("0.15915494309189532")
            }
            None => f.write_str(FLOATS[usize::from(self.0 - Self::FIRST_FLOAT)].0),
        }
    }
}

/// A register or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Registers.
    Register(Register),
    /// A constant in the operand's own field.
    Inline(Inline),
    /// The dword that follows the instruction.
    Literal(u32),
}

impl Operand {
    /// The registers, unless the operand is a constant.
    #[inline(always)]
    pub const fn register(self) -> Option<Register> {
        match self {
            Operand::Register(register) => Some(register),
            _ => None,
        }
    }

    /// The bits that an operand of type `ty` reads, unless the operand is a register.
    pub const fn constant(self, ty: OperandType) -> Option<u64> {
        match (self, ty) {
            (Operand::Register(_), _) => None,
            (Operand::Inline(inline), _) => Some(inline.bits(ty)),
            (Operand::Literal(bits), OperandType::F64) => Some((bits as u64) << 32),
            (Operand::Literal(bits), OperandType::I64) => Some(bits as i32 as u64),
            (Operand::Literal(bits), _) => Some(bits as u64),
        }
    }
}
