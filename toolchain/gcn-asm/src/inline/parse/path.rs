//! The few of Rust's paths that the assembler knows: `u32::MAX`, `std::f32::consts::PI`, `size_of`.

use std::f64::consts;

use super::{Parsed, Parser, fail_with};
use crate::inline::ast::{Expr, ExprKind, Ident};
use crate::inline::scalar::Scalar;
use crate::inline::token::{Delimiter, Kind};

macro_rules! named {
    ($($name:ident)*) => { &[$((stringify!($name), consts::$name)),*] };
}

const MATHEMATICAL: &[(&str, f64)] = named!(
    E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6
    FRAC_PI_8 LN_10 LN_2 LOG10_2 LOG10_E LOG2_10 LOG2_E PI SQRT_2 TAU
);

impl Parser<'_> {
    /// The rest of a path, from the `::` after its first name.
    pub(super) fn path(&mut self, first: Ident) -> Parsed<ExprKind> {
        let (mut item, mut scalar) = (first, None);
        while self.eat_pair(*b"::") && !self.is_mark(b'<') {
            scalar = scalar.or(Scalar::named(self.text(item.symbol)));
            item = self.ident("a name")?;
        }
        let known = match (scalar, self.text(item.symbol)) {
            (None, "size_of") => self.size_of()?,
            (Some(Scalar::F32 | Scalar::F64), "from_bits") => {
                let zero = Expr { kind: ExprKind::Float(0.0, scalar), span: item.span };
                Some(ExprKind::Method(Box::new(zero), item, self.arguments()?))
            }
            (Some(ty @ (Scalar::F32 | Scalar::F64)), name) => {
                float(ty, name).map(|value| ExprKind::Float(value, scalar))
            }
            (Some(ty), name) if ty.is_integer() => integer(ty, name),
            _ => None,
        };
        let help = "in an operand, write `const { .. }` around an integer that rustc evaluates";
        let span = first.span.to(item.span);
        known.map_or_else(|| fail_with(span, "the assembler cannot see Rust's items", help), Ok)
    }

    /// `<T>()`, if `T` is a number or an array.
    fn size_of(&mut self) -> Parsed<Option<ExprKind>> {
        self.expect(b'<')?;
        if matches!(self.peek(), Kind::Word(name) if Scalar::named(self.text(name)).is_none()) {
            return Ok(None);
        }
        let ty = self.ty()?;
        self.expect(b'>')?;
        self.group(Delimiter::Parenthesis, |_| Ok(Some(ExprKind::SizeOf(Box::new(ty)))))
    }
}

fn integer(ty: Scalar, name: &str) -> Option<ExprKind> {
    Some(match name {
        "MIN" => ExprKind::Integer(*ty.range().start(), Some(ty)),
        "MAX" => ExprKind::Integer(*ty.range().end(), Some(ty)),
        "BITS" => ExprKind::Integer(ty.bits.into(), None),
        _ => return None,
    })
}

fn float(ty: Scalar, name: &str) -> Option<f64> {
    let (single, double) = match name {
        "MIN" => (f32::MIN, f64::MIN),
        "MAX" => (f32::MAX, f64::MAX),
        "MIN_POSITIVE" => (f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        "EPSILON" => (f32::EPSILON, f64::EPSILON),
        "NAN" => (f32::NAN, f64::NAN),
        "INFINITY" => (f32::INFINITY, f64::INFINITY),
        "NEG_INFINITY" => (f32::NEG_INFINITY, f64::NEG_INFINITY),
        _ => return MATHEMATICAL.iter().find(|row| row.0 == name).map(|row| ty.round(row.1)),
    };
    Some(if ty == Scalar::F32 { single.into() } else { double })
}
