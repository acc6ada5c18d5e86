//! The values of expressions, and arithmetic on them.

use gcn_isa::Register;

use super::sections::SectionId;
use super::symbols::NodeId;

/// A place in a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub(super) section: SectionId,
    pub(super) offset: i64,
}

/// What an expression stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Integer(i64),
    Float(f64),
    /// An integer that comes from labels. LLVM gives it a literal, however small it is.
    Distance(i64),
    Address(Address),
    /// `symbol@rel32@lo + addend`.
    Reference {
        specifier: Specifier,
        section: SectionId,
        offset: u32,
        addend: i64,
    },
    /// An alias of CLRX's.
    Register(Register),
    /// It depends on a symbol that comes later.
    Pending(NodeId),
}

impl Value {
    #[inline(always)]
    pub(super) fn integer(self) -> Option<i64> {
        match self {
            Value::Integer(value) | Value::Distance(value) => Some(value),
            _ => None,
        }
    }

    /// What kind of value this is, for a message.
    pub(super) fn description(self) -> &'static str {
        match self {
            Value::Integer(_) | Value::Distance(_) => "an integer",
            Value::Float(_) => "a float",
            Value::Address(_) | Value::Reference { .. } => "an address",
            Value::Register(_) => "a register",
            Value::Pending(_) => "a symbol that is defined later",
        }
    }
}

/// What follows the `@` after a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Specifier {
    pub(super) base: Base,
    pub(super) part: Part,
}

/// What a reference is measured from, and to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The symbol's address.
    Absolute,
    /// From the field to the symbol.
    Relative,
    /// From the field to a slot that holds the symbol's address.
    Table,
    /// From the start of a section to the symbol, as in the difference of two labels.
    Section(SectionId),
}

/// Which bits of a reference are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    Low,
    High,
}

impl Specifier {
    pub(super) const ALL: [(&str, Base, Part); 11] = [
        ("rel32@lo", Base::Relative, Part::Low),
        ("rel32@hi", Base::Relative, Part::High),
        ("rel32", Base::Relative, Part::Whole),
        ("rel64", Base::Relative, Part::Whole),
        ("gotpcrel32@lo", Base::Table, Part::Low),
        ("gotpcrel32@hi", Base::Table, Part::High),
        ("gotpcrel", Base::Table, Part::Whole),
        ("abs32@lo", Base::Absolute, Part::Low),
        ("abs32@hi", Base::Absolute, Part::High),
        ("abs32", Base::Absolute, Part::Whole),
        ("abs64", Base::Absolute, Part::Whole),
    ];

    pub(super) fn named(name: &str) -> Option<Specifier> {
        let &(_, base, part) = Self::ALL.iter().find(|row| row.0.eq_ignore_ascii_case(name))?;
        Some(Specifier { base, part })
    }
}

impl Part {
    pub(super) fn of(self, value: i64) -> i64 {
        match self {
            Part::Whole => value,
            Part::Low => value as u32 as i64,
            Part::High => (value >> 32) as u32 as i64,
        }
    }
}

/// An operation on two values. Those on one value are written with these: `-x` is `0 - x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide(Sign),
    Remainder(Sign),
    ShiftLeft,
    ShiftRight(Sign),
    And,
    Or,
    OrNot,
    Xor,
    Equal,
    NotEqual,
    Less(Sign),
    LessOrEqual(Sign),
    Greater(Sign),
    GreaterOrEqual(Sign),
    LogicalAnd,
    LogicalOr,
    Max,
    AlignTo,
    /// Makes a reference of the left value, and ignores the right one.
    Specify(Specifier),
}

/// How an operator reads the top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    fn widen(self, value: i64) -> i128 {
        match self {
            Sign::Signed => value as i128,
            Sign::Unsigned => value as u64 as i128,
        }
    }
}

impl Operator {
    /// The result for two values, of which neither is pending.
    #[inline]
    pub(super) fn apply(self, left: Value, right: Value) -> Result<Value, &'static str> {
        use Value::{Distance, Integer};
        match (left, right) {
            (Integer(a), Integer(b)) => Ok(Integer(self.on_integers(a, b)?)),
            (Integer(a) | Distance(a), Integer(b) | Distance(b)) => {
                Ok(Distance(self.on_integers(a, b)?))
            }
            (Value::Float(_), _) | (_, Value::Float(_)) => {
                Err("expressions compute with integers, and this one has a float in it")
            }
            (Value::Register(_), _) | (_, Value::Register(_)) => {
                Err("expressions compute with integers, and this one has a register in it")
            }
            _ => self.on_addresses(left, right),
        }
    }

    fn on_addresses(self, left: Value, right: Value) -> Result<Value, &'static str> {
        use Operator::*;
        match (self, left, right, right.integer()) {
            (Specify(specifier), Value::Address(Address { section, offset }), ..) => {
                let offset =
                    u32::try_from(offset).or(Err("this address lies outside its section"))?;
                Ok(Value::Reference { specifier, section, offset, addend: 0 })
            }
            (Add | Subtract, Value::Address(address), _, Some(step)) => {
                Ok(Value::Address(Address {
                    offset: self.on_integers(address.offset, step)?,
                    ..address
                }))
            }
            (
                Add | Subtract,
                Value::Reference { specifier, section, offset, addend },
                _,
                Some(step),
            ) => Ok(Value::Reference {
                specifier,
                section,
                offset,
                addend: self.on_integers(addend, step)?,
            }),
            (Add, Value::Integer(_) | Value::Distance(_), ..) => Add.on_addresses(right, left),
            (
                Subtract | Equal | NotEqual | Less(_) | LessOrEqual(_) | Greater(_)
                | GreaterOrEqual(_),
                Value::Address(a),
                Value::Address(b),
                _,
            ) if a.section == b.section => {
                Ok(Value::Distance(self.on_integers(a.offset, b.offset)?))
            }
            (Subtract, Value::Address(_), Value::Address(from), _) => {
                let specifier = Specifier { base: Base::Section(from.section), part: Part::Whole };
                Subtract.on_addresses(
                    Specify(specifier).on_addresses(left, right)?,
                    Value::Integer(from.offset),
                )
            }
            (And, _, _, Some(0xffff_ffff)) => half(left, Part::Low),
            (ShiftRight(_), _, _, Some(32)) => half(left, Part::High),
            _ => Err(NOT_FOR_ADDRESSES),
        }
    }

    #[inline]
    fn on_integers(self, a: i64, b: i64) -> Result<i64, &'static str> {
        use Operator::*;
        let truth = |holds: bool| -(holds as i64);
        Ok(match self {
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            Multiply => a.wrapping_mul(b),
            Divide(_) | Remainder(_) | AlignTo if b == 0 => return Err("division by zero"),
            Divide(Sign::Signed) => a.wrapping_div(b),
            Divide(Sign::Unsigned) => (a as u64 / b as u64) as i64,
            Remainder(Sign::Signed) => a.wrapping_rem(b),
            Remainder(Sign::Unsigned) => (a as u64 % b as u64) as i64,
            ShiftLeft | ShiftRight(_) if b as u64 > 63 => {
                return Err("the count of a shift must be from 0 to 63");
            }
            ShiftLeft => a << b,
            ShiftRight(sign) => (sign.widen(a) >> b) as i64,
            And => a & b,
            Or => a | b,
            OrNot => a | !b,
            Xor => a ^ b,
            Equal => truth(a == b),
            NotEqual => truth(a != b),
            Less(sign) => truth(sign.widen(a) < sign.widen(b)),
            LessOrEqual(sign) => truth(sign.widen(a) <= sign.widen(b)),
            Greater(sign) => truth(sign.widen(a) > sign.widen(b)),
            GreaterOrEqual(sign) => truth(sign.widen(a) >= sign.widen(b)),
            LogicalAnd => (a != 0 && b != 0) as i64,
            LogicalOr => (a != 0 || b != 0) as i64,
            Max => a.max(b),
            AlignTo => (a as u64).div_ceil(b as u64).wrapping_mul(b as u64) as i64,
            Specify(Specifier { base: Base::Absolute, part }) => part.of(a),
            Specify(_) => return Err("only a label has an address to be relative to"),
        })
    }
}

/// `address & 0xffffffff` or `address >> 32`.
fn half(value: Value, part: Part) -> Result<Value, &'static str> {
    match value {
        Value::Address(_) => {
            Operator::Specify(Specifier { base: Base::Absolute, part }).on_addresses(value, value)
        }
        Value::Reference {
            specifier: Specifier { base, part: Part::Whole },
            section,
            offset,
            addend,
        } => Ok(Value::Reference { specifier: Specifier { base, part }, section, offset, addend }),
        _ => Err(NOT_FOR_ADDRESSES),
    }
}

const NOT_FOR_ADDRESSES: &str =
    "an address can only be moved by a number, or subtracted from another address";
