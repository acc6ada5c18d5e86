//! What CLRX adds to GNU as whatever the format: loops, enumerations, scopes and kinds of data.

use std::rc::Rc;

use super::Container;
use crate::instruction;
use crate::text::assembler::Assembler;
use crate::text::body::Arguments;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed};
use crate::text::input::Rounds;
use crate::text::loops::LOOP;
use crate::text::value::Value;

#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    ".ends", ".endscope", ".enum", ".fail", ".fillq", ".for", ".half", ".octa", ".scope",
    ".string16", ".string32", ".string64", ".undef", ".unusing", ".using", ".while", ".word",
];

/// What has no effect on the bytes: titles, hints for tools, and switches at their defaults.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    ".cf_call", ".cf_cjump", ".cf_end", ".cf_jump", ".cf_ret", ".cf_start", ".lflags", ".ln",
    ".macrocase", ".nobuggyfplit", ".nooldmodparam", ".nowave32", ".sbttl", ".title", ".usereg",
];

const PASS_SAMPLER: &str = "pass the sampler as an argument";

/// What is refused, and what to do.
const UNSUPPORTED: &[(&[&str], &str)] = &[
    (&[".buggyfplit"], "take it out, and check the 16-bit and 64-bit float literals"),
    (&[".oldmodparam"], "take it out, and write `bound_ctrl` with no value"),
    (&[".nomacrocase"], "take it out, and give macros names that differ in more than case"),
    (&[".regvar", ".rvlin", ".rvlin_once"], "name registers with `name = %v[0:1]`"),
    (&[".offset", ".struct"], "give the offsets with `.enum` or `=`"),
    (
        &[".stub", ".isametadata"],
        "it is for drivers before build 1912.5; describe the kernel with `.config`",
    ),
    (&[".samplerinit", ".samplerreloc"], PASS_SAMPLER),
    (&[".scratchsym"], "set `.llvm_version 40000` and `.use_private_segment_buffer`"),
    (&[".gotsym"], "take the address as a distance from `s_getpc_b64`"),
    (
        &[".amd3", ".wave32", ".use_wave32", ".shared_vgprs", ".pgmrsrc3"],
        "it is for RDNA, and the targets end with gfx9",
    ),
];

impl Assembler<'_> {
    pub(super) fn general_directive(
        &mut self,
        name: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<bool> {
        match name {
            ".while" | ".for" => self.conditional_loop(cursor, name == ".for")?,
            ".enum" => self.enumerate(cursor)?,
            ".undef" => {
                if let Some(id) = self.symbols.find(cursor.name("a symbol")?) {
                    (self.symbols[id].value, self.symbols[id].fixed_at) = (None, None);
                }
            }
            ".scope" => self.symbols.open_scope(cursor.word())?,
            ".ends" | ".endscope" => self.symbols.close_scope()?,
            ".using" => self.symbols.scopes.start_using(cursor.name("a scope")?)?,
            ".unusing" => self.symbols.scopes.stop_using(cursor.word()),
            ".fail" => {
                let number = self.integer(cursor)?;
                let fault = Fault::statement(format!("the source has reached `.fail {number}`"));
                if number < 500 {
                    return Err(fault);
                }
                self.warn(fault, cursor.statement());
            }
            ".word" => self.integers(cursor, 4)?,
            ".half" => self.each(cursor, Self::half)?,
            ".octa" => self.each(cursor, Self::octa)?,
            ".fillq" => {
                let count = self.count(cursor)?;
                let size =
                    if cursor.eat(b',') { self.integer_in(cursor, 0..=8, "the size")? } else { 1 };
                let value = if cursor.eat(b',') { self.integer(cursor)? } else { 0 };
                self.emit_data(&value.to_le_bytes()[..size as usize], count)?;
            }
            ".string16" | ".string32" | ".string64" => {
                let size = match name {
                    ".string16" => 2,
                    ".string32" => 4,
                    _ => 8,
                };
                self.each(cursor, |this, cursor| {
                    let characters = cursor.string()?.into_iter().chain([0]).map(u64::from);
                    let wide = characters
                        .flat_map(|character| character.to_le_bytes().into_iter().take(size));
                    this.emit_data(&wide.collect::<Vec<_>>(), 1)
                })?;
            }
            ".sampler" if self.container() == Container::Amdcl2 => {
                let message = "AMDCL2's program-scope samplers are not supported";
                return Err(Fault::statement(message).help(PASS_SAMPLER.to_owned()).fatal());
            }
            _ if IGNORED.contains(&name) => _ = cursor.take_rest(),
            _ => {
                let Some((_, help)) = UNSUPPORTED.iter().find(|(names, _)| names.contains(&name))
                else {
                    return Ok(false);
                };
                return Err(Fault::statement(format!("`{name}` is not supported"))
                    .help((*help).to_owned())
                    .fatal());
            }
        }
        Ok(true)
    }

    /// `.while CONDITION` or `.for NAME = FIRST, CONDITION, NEXT`.
    fn conditional_loop(&mut self, cursor: &mut Cursor<'_>, has_variable: bool) -> Parsed {
        let head = self.loop_head(cursor, has_variable);
        // The body is passed even after a fault, so that it is not taken for statements.
        let mut body = self.record(&LOOP, &|_| None)?;
        let Some(ending) = head? else { return Ok(()) };
        for statement in ending {
            body.push(self.site.start, &statement, None, &|_| None);
        }
        self.expand(Rc::new(body), Arguments::default(), Rounds::Count(u64::MAX))
    }

    /// The statements that end each round, unless there is to be none.
    fn loop_head(
        &mut self,
        cursor: &mut Cursor<'_>,
        has_variable: bool,
    ) -> Parsed<Option<Vec<String>>> {
        let start = cursor.position();
        let variable = has_variable.then(|| cursor.name("a symbol")).transpose()?;
        if let Some(name) = variable {
            let span = cursor.since(start);
            cursor.expect(b'=')?;
            self.assign(name, span, cursor)?;
            cursor.expect(b',')?;
        }
        let start = cursor.position();
        let holds = self.integer(cursor)? != 0;
        let test = [
            format!(".ifeq {}", cursor.text_since(start)),
            ".exitm".to_owned(),
            ".endif".to_owned(),
        ];
        let step = variable
            .map(|name| cursor.expect(b',').map(|()| format!("{name} = {}", cursor.take_rest())));
        let ending = step.transpose()?.into_iter().chain(test).collect();
        cursor.expect_end().map(|()| holds.then_some(ending))
    }

    /// `.enum >FIRST, NAME, ...`.
    fn enumerate(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        self.each(cursor, |this, cursor| {
            if cursor.eat(b'>') {
                let is_bare = cursor.is_at_end() || cursor.peek() == b',';
                *this.symbols.scopes.counter() = if is_bare { 0 } else { this.integer(cursor)? };
                return Ok(());
            }
            let start = cursor.position();
            let id = this.symbols.id(cursor.name("a symbol")?);
            this.check_undefined(id, cursor.since(start))?;
            let counter = this.symbols.scopes.counter();
            let value = std::mem::replace(counter, counter.wrapping_add(1));
            this.symbols.define(id, Value::Integer(value));
            this.symbols[id].fixed_at = Some(this.site);
            Ok(())
        })
    }

    fn half(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let start = cursor.position();
        let value = match self.expression(cursor)? {
            Value::Float(value) => value,
            value => self.symbols.integer(value, cursor.since(start), false)? as f64,
        };
        let bits = instruction::half(value);
        let bits = bits
            .ok_or_else(|| Fault::new(cursor.since(start), "this does not fit a 16-bit float"))?;
        self.emit_data(&bits.to_le_bytes(), 1)
    }

    fn octa(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let (start, negative) = (cursor.position(), cursor.eat(b'-'));
        let word = cursor.word().to_ascii_lowercase();
        let (radix, digits) = match word.as_bytes() {
            [b'0', b'x', ..] => (16, &word[2..]),
            [b'0', b'b', ..] => (2, &word[2..]),
            [b'0', _, ..] => (8, &word[1..]),
            _ => (10, &word[..]),
        };
        let value = u128::from_str_radix(digits, radix);
        let value = value
            .map_err(|_| Fault::new(cursor.since(start), "expected a number of up to 128 bits"))?;
        self.emit_data(&if negative { value.wrapping_neg() } else { value }.to_le_bytes(), 1)
    }
}
