//! Integers that are not known while a kernel is expanded: they depend on labels, or on rustc.

use std::rc::Rc;

use super::ast::Binary;
use super::evaluate::arithmetic;
use super::output::RustValue;
use super::program::LabelId;

#[derive(Debug)]
pub(super) struct Late {
    kind: Kind,
    pub(super) needs_rustc: bool,
    pub(super) operators: u32,
}

#[derive(Debug)]
enum Kind {
    Integer(i128),
    Label(LabelId),
    Rust(RustValue),
    Binary(Binary, [Rc<Late>; 2]),
}

/// What a late value is once the labels have their offsets.
pub(super) enum Settled {
    Integer(i128),
    /// An offset in the code. Its address is known only on the device.
    Position(i128),
    Rust(RustValue),
}

/// Why a late value has none.
pub(super) enum Unsettled {
    Label(LabelId),
    Arithmetic(&'static str),
}

impl Late {
    fn leaf(kind: Kind) -> Rc<Late> {
        Rc::new(Late { needs_rustc: matches!(kind, Kind::Rust(_)), kind, operators: 0 })
    }

    pub(super) fn integer(value: i128) -> Rc<Late> {
        Late::leaf(Kind::Integer(value))
    }

    pub(super) fn label(label: LabelId) -> Rc<Late> {
        Late::leaf(Kind::Label(label))
    }

    pub(super) fn rust(value: RustValue) -> Rc<Late> {
        Late::leaf(Kind::Rust(value))
    }

    pub(super) fn binary(operator: Binary, left: Rc<Late>, right: Rc<Late>) -> Rc<Late> {
        Rc::new(Late {
            needs_rustc: left.needs_rustc || right.needs_rustc,
            operators: 1 + left.operators + right.operators,
            kind: Kind::Binary(operator, [left, right]),
        })
    }

    /// The label, if the value is nothing but one.
    pub(super) fn as_label(&self) -> Option<LabelId> {
        match self.kind {
            Kind::Label(label) => Some(label),
            _ => None,
        }
    }

    /// `offsets` has each label's, by its number.
    pub(super) fn settle(&self, offsets: &[Option<usize>]) -> Result<Settled, Unsettled> {
        use Settled::{Integer, Position, Rust};
        let (operator, [left, right]) = match &self.kind {
            Kind::Integer(value) => return Ok(Integer(*value)),
            Kind::Rust(value) => return Ok(Rust(value.clone())),
            Kind::Label(label) => {
                let offset = offsets.get(label.0).copied().flatten();
                return Ok(Position(offset.ok_or(Unsettled::Label(*label))? as i128));
            }
            Kind::Binary(operator, operands) => (*operator, operands),
        };
        let compute = |a, b| arithmetic(operator, a, b).map_err(Unsettled::Arithmetic);
        let rust = |a, b| Rust(RustValue::Binary(operator.facts().0, Box::new([a, b])));
        let literal = |value: i128| RustValue::Literal(value.to_string());
        Ok(match (operator, left.settle(offsets)?, right.settle(offsets)?) {
            (_, Integer(a), Integer(b)) | (Binary::Subtract, Position(a), Position(b)) => {
                Integer(compute(a, b)?)
            }
            (Binary::Add | Binary::Subtract, Position(a), Integer(b))
            | (Binary::Add, Integer(a), Position(b)) => Position(compute(a, b)?),
            (_, Rust(a), Rust(b)) => rust(a, b),
            (_, Rust(a), Integer(b)) => rust(a, literal(b)),
            (_, Integer(a), Rust(b)) => rust(literal(a), b),
            _ => return Err(Unsettled::Arithmetic(NO_ADDRESS)),
        })
    }
}

/// The error for a label that stands where a number must.
pub(super) const NO_ADDRESS: &str = "a label's address is not known until the kernel is loaded";
