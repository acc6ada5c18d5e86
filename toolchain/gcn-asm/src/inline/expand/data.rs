//! The directives: data and padding.

use super::Expander;
use crate::inline::ast::{Directive, Expr};
use crate::inline::evaluate::{Outcome, fail, fail_with};
use crate::inline::limits::DATA_BYTES;
use crate::inline::program::{Hole, ItemKind};
use crate::inline::scalar::Scalar;
use crate::inline::token::Span;
use crate::inline::value::Value;

/// What every format aligns a kernel's first instruction to.
const ENTRY_ALIGNMENT: u64 = 256;

/// The values of one directive.
struct Data {
    size: u8,
    float: Option<Scalar>,
    bytes: Vec<u8>,
    holes: Vec<Hole>,
}

impl Data {
    fn new(size: u8, float: Option<Scalar>) -> Data {
        Data { size, float, bytes: Vec::new(), holes: Vec::new() }
    }
}

impl<'a> Expander<'a> {
    pub(super) fn directive(&mut self, directive: Directive, values: &'a [Expr]) -> Outcome<()> {
        match (directive, values) {
            (Directive::Integers(size), _) => self.values(Data::new(size, None), values),
            (Directive::Floats(ty), _) => {
                self.values(Data::new((ty.bits / 8) as u8, Some(ty)), values)
            }
            (Directive::AlignToPower, [power, fill @ ..]) if fill.len() <= 1 => {
                let bytes = 1 << self.evaluator.count(power)?.min(63);
                self.align(bytes, power.span, fill.first())
            }
            (Directive::AlignToBytes, [bytes, fill @ ..]) if fill.len() <= 1 => {
                let count = self.evaluator.count(bytes)?;
                self.align(count, bytes.span, fill.first())
            }
            (Directive::Zeros, [count]) | (Directive::Fill, [count]) => self.fill(count, 1, None),
            (Directive::Fill, [count, size, value @ ..]) if value.len() <= 1 => {
                match self.evaluator.count(size)? {
                    size @ (1 | 2 | 4 | 8) => self.fill(count, size as u8, value.first()),
                    _ => fail(size.span, "the size of a value is 1, 2, 4 or 8 bytes"),
                }
            }
            _ => fail(
                values.last().map_or(self.origin.span, |it| it.span),
                "the directive has too many values",
            ),
        }
    }

    fn values(&mut self, mut data: Data, values: &'a [Expr]) -> Outcome<()> {
        for written in values {
            let value = self.evaluator.value(written)?;
            self.append(&mut data, &value, written.span)?;
        }
        self.push(ItemKind::Data(data.size, data.bytes), data.holes);
        Ok(())
    }

    fn append(&mut self, data: &mut Data, value: &Value, span: Span) -> Outcome<()> {
        let width = 8 * u32::from(data.size);
        let range = (-1 << (width - 1), (1 << width) - 1);
        self.evaluator.spend(1, span)?;
        let bits = match (value, data.float) {
            (Value::Array(all), _) => {
                return all.iter().try_for_each(|it| self.append(data, it, span));
            }
            (&Value::Float(value, _), Some(Scalar::F32))
                if value.is_finite() && (value as f32).is_infinite() =>
            {
                return fail(span, format!("{value:?} does not fit an `f32`"));
            }
            (&Value::Float(value, _), Some(Scalar::F32)) => (value as f32).to_bits().into(),
            (Value::Float(value, _), Some(_)) => value.to_bits(),
            (&Value::Integer(value, _), Some(_)) => {
                return self.append(data, &Value::Float(value as f64, None), span);
            }
            (_, Some(_)) => return self.evaluator.mismatch("a float", value, span),
            (&Value::Integer(value, _), _) if (range.0..=range.1).contains(&value) => value as u64,
            (Value::Integer(value, _), _) => {
                return fail(span, format!("{value} does not fit in {width} bits"));
            }
            (Value::Late(late), _) => {
                data.holes.push(Hole {
                    value: late.clone(),
                    span,
                    bit: 8 * data.bytes.len(),
                    width,
                    range,
                    branch: None,
                });
                0
            }
            _ => return self.evaluator.mismatch("an integer", value, span),
        };
        self.reserve(data.size.into(), span)?;
        data.bytes.extend_from_slice(&bits.to_le_bytes()[..data.size.into()]);
        Ok(())
    }

    fn fill(&mut self, count: &'a Expr, size: u8, value: Option<&'a Expr>) -> Outcome<()> {
        let times = self.evaluator.count(count)?;
        let (mut one, span) = (Data::new(size, None), value.unwrap_or(count).span);
        let value = value.map_or(Ok(0), |value| self.evaluator.integer(value))?;
        self.append(&mut one, &Value::integer(value), span)?;
        self.reserve(times.saturating_mul(size.into()), count.span)?;
        self.push(ItemKind::Data(size, one.bytes.repeat(times as usize)), Vec::new());
        Ok(())
    }

    fn align(&mut self, bytes: u64, span: Span, fill: Option<&'a Expr>) -> Outcome<()> {
        if !bytes.is_power_of_two() {
            return fail(span, format!("an alignment is a power of two, and {bytes} is none"));
        }
        if bytes > ENTRY_ALIGNMENT {
            let message = format!("a kernel itself is aligned to only {ENTRY_ALIGNMENT} bytes");
            return fail_with(span, message, "the most is `.p2align 8`");
        }
        let mut filler = Data::new(1, None);
        if let Some(fill) = fill {
            let value = self.evaluator.integer(fill)?;
            self.append(&mut filler, &Value::integer(value), fill.span)?;
        }
        self.reserve(bytes / 2, span)?;
        self.push(ItemKind::Align(bytes as usize, filler.bytes.pop()), Vec::new());
        Ok(())
    }

    fn reserve(&mut self, bytes: u64, span: Span) -> Outcome<()> {
        self.data_bytes = self.data_bytes.saturating_add(bytes);
        if self.data_bytes <= DATA_BYTES as u64 {
            return Ok(());
        }
        let message =
            format!("the kernel has more than the limit of {} MiB of data", DATA_BYTES >> 20);
        self.evaluator.give_up(span, message, "pass a large table as a slice")
    }
}
