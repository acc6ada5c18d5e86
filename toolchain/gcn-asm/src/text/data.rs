//! The directives for data and padding.

use gcn_object::SymbolKind;

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed};
use super::fixup::Field;
use super::limits;
use super::sections::Kind;
use super::value::Value;

/// How the operand of an alignment counts.
#[derive(Clone, Copy)]
enum Unit {
    Bytes,
    Bits,
}

impl Assembler<'_> {
    pub(super) fn data_directive(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".byte" => self.integers(cursor, 1)?,
            ".short" | ".hword" | ".2byte" | ".value" => self.integers(cursor, 2)?,
            ".long" | ".int" | ".4byte" => self.integers(cursor, 4)?,
            ".quad" | ".8byte" => self.integers(cursor, 8)?,
            ".float" | ".single" => self.each(cursor, |this, cursor| this.float(cursor, 4))?,
            ".double" => self.each(cursor, |this, cursor| this.float(cursor, 8))?,
            ".ascii" => self.each(cursor, |this, cursor| this.string(cursor, &[]))?,
            ".asciz" | ".string" => self.each(cursor, |this, cursor| this.string(cursor, &[0]))?,
            ".uleb128" => self.each(cursor, |this, cursor| this.leb128(cursor, false))?,
            ".sleb128" => self.each(cursor, |this, cursor| this.leb128(cursor, true))?,
            ".zero" | ".space" | ".skip" => {
                let count = self.count(cursor)?;
                let pattern = self.pattern(cursor, 1)?;
                self.emit_data(&pattern, count)?;
            }
            ".fill" => self.fill(cursor)?,
            ".org" => self.move_to(cursor)?,
            ".align" | ".balign" => self.align(cursor, Unit::Bytes, 1)?,
            ".balignw" => self.align(cursor, Unit::Bytes, 2)?,
            ".balignl" | ".align32" => self.align(cursor, Unit::Bytes, 4)?,
            ".p2align" => self.align(cursor, Unit::Bits, 1)?,
            ".p2alignw" => self.align(cursor, Unit::Bits, 2)?,
            ".p2alignl" => self.align(cursor, Unit::Bits, 4)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads a list with commas, which may be empty.
    pub(super) fn each(
        &mut self,
        cursor: &mut Cursor<'_>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'_>) -> Parsed,
    ) -> Parsed {
        if cursor.is_at_end() {
            return Ok(());
        }
        loop {
            item(self, cursor)?;
            if !cursor.eat(b',') {
                return Ok(());
            }
            self.check_work()?;
        }
    }

    pub(super) fn integers(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Parsed {
        self.each(cursor, |this, cursor| {
            let start = cursor.position();
            match this.expression(cursor)? {
                Value::Float(_) => {
                    let help = "write floats with `.float` or `.double`".to_owned();
                    Err(Fault::new(cursor.since(start), "expected an integer, found a float")
                        .help(help))
                }
                value => this.emit_value(value, size, cursor.since(start)),
            }
        })
    }

    /// The text is rounded once, straight to the type.
    fn float(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Parsed {
        let start = cursor.position();
        let text = cursor.rest().split(',').next().unwrap_or_default().trim_end();
        let (single, double) = match (text.parse::<f32>(), text.parse::<f64>()) {
            (Ok(single), Ok(double)) => {
                cursor.advance(text.len());
                (single, double)
            }
            _ => match self.expression(cursor)? {
                Value::Float(value) => (value as f32, value),
                value => {
                    let value = self.symbols.integer(value, cursor.since(start), false)?;
                    (value as f32, value as f64)
                }
            },
        };
        if size == 4 && single.is_infinite() && double.is_finite() {
            return Err(Fault::new(
                cursor.since(start),
                "this is too large for a float of 32 bits",
            ));
        }
        if size == 4 {
            self.emit_data(&single.to_le_bytes(), 1)
        } else {
            self.emit_data(&double.to_le_bytes(), 1)
        }
    }

    fn string(&mut self, cursor: &mut Cursor<'_>, end: &[u8]) -> Parsed {
        let mut bytes = cursor.string()?;
        while cursor.peek() == b'"' {
            bytes.extend(cursor.string()?);
        }
        bytes.extend(end);
        self.emit_data(&bytes, 1)
    }

    fn leb128(&mut self, cursor: &mut Cursor<'_>, is_signed: bool) -> Parsed {
        // Debugging information measures up to labels that come later.
        if self.sections.current().kind == Kind::Unloaded {
            return self.expression(cursor).map(drop);
        }
        let value = self.integer(cursor)?;
        let mut rest = if is_signed { value as i128 } else { value as u64 as i128 };
        let last = if is_signed { -64..64 } else { 0..128 };
        while !last.contains(&rest) {
            self.emit_data(&[rest as u8 | 0x80], 1)?;
            rest >>= 7;
        }
        self.emit_data(&[rest as u8 & 0x7f], 1)
    }

    pub(super) fn count(&mut self, cursor: &mut Cursor<'_>) -> Parsed<u64> {
        let start = cursor.position();
        let count = self.integer(cursor)?;
        u64::try_from(count).map_err(|_| {
            Fault::new(
                cursor.since(start),
                format!("a count cannot be negative, and this is {count}"),
            )
        })
    }

    /// The `size` bytes of the value that follows a comma, or zeros if there is none.
    fn pattern(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Parsed<Vec<u8>> {
        let mut bytes = vec![0; size as usize];
        if cursor.eat(b',') && cursor.peek() != b',' {
            let start = cursor.position();
            let value = self.integer(cursor)?;
            Field::Data(size)
                .write(&mut bytes, value)
                .map_err(|message| Fault::new(cursor.since(start), message))?;
        }
        Ok(bytes)
    }

    /// `.fill COUNT, SIZE, VALUE`. The value has at most four bytes, and zeros follow it.
    fn fill(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let count = self.count(cursor)?;
        let size = if cursor.eat(b',') && cursor.peek() != b',' {
            self.integer_in(cursor, 0..=8, "the size")?
        } else {
            1
        };
        let mut pattern = self.pattern(cursor, size.clamp(1, 4) as u8)?;
        pattern.resize(size as usize, 0);
        self.emit_data(&pattern, count)
    }

    /// `.org PLACE, FILL` and `. = PLACE`.
    pub(super) fn move_to(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let (start, here) = (cursor.position(), self.sections.here());
        let offset = match self.expression(cursor)? {
            Value::Address(address) if address.section == here.section => address.offset,
            value => self.symbols.integer(value, cursor.since(start), false)?,
        };
        if offset < here.offset {
            let message = format!(
                "cannot go back to offset {offset}: the section has {} bytes already",
                here.offset
            );
            return Err(Fault::new(cursor.since(start), message));
        }
        let pattern = self.pattern(cursor, 1)?;
        self.emit_data(&pattern, (offset - here.offset) as u64)
    }

    fn alignment(&mut self, cursor: &mut Cursor<'_>, unit: Unit) -> Parsed<usize> {
        let start = cursor.position();
        let bytes = match unit {
            Unit::Bits => {
                1 << self.integer_in(
                    cursor,
                    0..=limits::ALIGNMENT.ilog2().into(),
                    "the power of two",
                )?
            }
            Unit::Bytes => self
                .integer_in(cursor, 0..=limits::ALIGNMENT as i64, "the alignment")?
                .max(1) as usize,
        };
        if !bytes.is_power_of_two() {
            return Err(Fault::new(
                cursor.since(start),
                format!("the alignment must be a power of two, not {bytes}"),
            ));
        }
        Ok(bytes)
    }

    /// `.p2align ALIGNMENT, FILL, MOST`.
    fn align(&mut self, cursor: &mut Cursor<'_>, unit: Unit, size: u8) -> Parsed {
        let alignment = self.alignment(cursor, unit)?;
        let mut ahead = *cursor;
        let has_fill = ahead.eat(b',') && ahead.peek() != b',';
        let pattern = self.pattern(cursor, size)?;
        let most = if cursor.eat(b',') { self.count(cursor)? } else { 0 };
        let section = self.sections.current();
        section.alignment = section.alignment.max(alignment);
        let padding =
            (section.bytes.len().next_multiple_of(alignment) - section.bytes.len()) as u64;
        if most != 0 && padding > most {
            Ok(())
        } else if !has_fill {
            self.sections.align(alignment)
        } else if padding.is_multiple_of(size.into()) {
            self.emit_data(&pattern, padding / size as u64)
        } else {
            Err(Fault::statement(format!("values of {size} bytes cannot fill a gap of {padding}")))
        }
    }

    /// `.comm NAME, SIZE, ALIGNMENT`.
    pub(super) fn common(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let start = cursor.position();
        let name = cursor.name("a symbol")?;
        let span = cursor.since(start);
        cursor.expect(b',')?;
        let size = self.count(cursor)?;
        let alignment = if cursor.eat(b',') { self.alignment(cursor, Unit::Bytes)? } else { 1 };
        self.sections.push();
        let placed = self.sections.switch(".bss", Kind::Zeroed).and_then(|()| {
            self.sections.align(alignment)?;
            self.label(name, false, span)?;
            self.emit_data(&[0], size)
        });
        self.sections.pop()?;
        let id = self.symbols.id(name);
        self.symbols[id].kind = SymbolKind::Object;
        self.sizes.push((id, Value::Integer(size as i64)));
        placed
    }
}
