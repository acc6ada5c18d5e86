//! `--print`.

use std::io::{self, Write};
use std::str::FromStr;

use gcn_object::{Kernel, Scalar};
use serde_json::{Value, json};

use super::argument::Argument;
use super::number;
use super::passed::Passed;
use crate::failure::{Failure, Result};

/// Elements in a line, unless the buffer is a matrix.
const COLUMNS: usize = 8;

/// A request to print a buffer.
#[derive(Clone, Debug)]
pub(super) struct Print {
    /// The argument's name, or its number from 1.
    argument: String,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Own,
    As(Scalar),
    Hexadecimal,
}

impl FromStr for Print {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (argument, notation) = match text.split_once(':') {
            None => (text, Notation::Own),
            Some((argument, "hex")) => (argument, Notation::Hexadecimal),
            Some((argument, name)) => {
                let unknown = || format!("`{name}` is none of hex, {}", number::scalar_names());
                (argument, Notation::As(number::scalar(name).ok_or_else(unknown)?))
            }
        };
        Ok(Self { argument: argument.to_owned(), notation })
    }
}

/// A request whose argument has been found.
pub(super) struct Printed<'a> {
    print: &'a Print,
    index: usize,
}

impl Print {
    pub(super) fn find(&self, kernel: &Kernel, arguments: &[Argument]) -> Result<Printed<'_>> {
        let name = &self.argument;
        let index = match name.parse::<usize>() {
            Ok(number) => number.checked_sub(1),
            Err(_) => kernel.parameters().position(|parameter| parameter.name == *name),
        };
        match index.and_then(|index| Some((index, arguments.get(index)?))) {
            Some((_, Argument::Value(..) | Argument::Local(_))) => {
                Err(Failure::usage(format!("cannot print argument `{name}`: it is no buffer")))
            }
            Some((index, _)) => Ok(Printed { print: self, index }),
            None => Err(Failure::usage(format!(
                "there is no argument `{name}` to print; give a name that `gcn info` shows, \
                 or a number from 1 to {}",
                arguments.len()
            ))),
        }
    }
}

impl Printed<'_> {
    pub(super) fn table(&self, passed: &[Passed]) -> Result<Table<'_>> {
        let passed = &passed[self.index];
        let array = passed.array(Scalar::U32);
        let element =
            if let Notation::As(scalar) = self.print.notation { scalar } else { array.element };
        let columns = match array.shape[..] {
            [_, .., row] if element.size() == array.element.size() => row.max(1) as usize,
            _ => COLUMNS,
        };
        Ok(Table { print: self.print, element, columns, contents: passed.contents()? })
    }
}

/// A buffer's contents, ready to print.
pub(super) struct Table<'a> {
    print: &'a Print,
    element: Scalar,
    columns: usize,
    contents: Vec<u8>,
}

impl Table<'_> {
    fn elements(&self) -> impl ExactSizeIterator<Item = u64> {
        self.contents.chunks_exact(self.element.size() as usize).map(number::bits)
    }

    fn text(&self, bits: u64) -> String {
        match self.print.notation {
            Notation::Hexadecimal => format!("{bits:00$x}", 2 * self.element.size() as usize),
            _ => number::text(self.element, bits),
        }
    }

    /// Aligned rows, each after the index of its first element.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let length = self.elements().len();
        write!(out, "argument {}: {length} x {}", self.print.argument, self.element.name())?;
        let rest = self.contents.len() % self.element.size() as usize;
        if rest > 0 {
            write!(out, ", without the last {rest} of its bytes")?;
        }
        let width = self.elements().map(|bits| self.text(bits).len()).max().unwrap_or(0);
        let margin = length.to_string().len();
        for (index, bits) in self.elements().enumerate() {
            if index % self.columns == 0 {
                write!(out, "\n{index:>margin$}:")?;
            }
            write!(out, " {:>width$}", self.text(bits))?;
        }
        writeln!(out)
    }

    pub(super) fn json(&self) -> Value {
        let values = self.elements().map(|bits| match self.print.notation {
            Notation::Hexadecimal => self.text(bits).into(),
            _ => number::json(self.element, bits),
        });
        json!({
            "argument": self.print.argument,
            "type": self.element.name(),
            "values": values.collect::<Value>(),
        })
    }
}
