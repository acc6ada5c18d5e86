//! Prints the metadata as YAML.

use std::fmt::Write;

use super::plain;
use crate::Metadata;

impl Metadata {
    /// A YAML document, from `---` to `...`.
    pub fn to_yaml(&self) -> String {
        let mut text = "---".to_owned();
        self.print(&mut text, 0, false);
        text + "\n...\n"
    }

    /// Prints after `key:`, `-` or `---`. After a dash, the first entry shares its line.
    fn print(&self, text: &mut String, indent: usize, after_dash: bool) {
        let start = |text: &mut String, index: usize| match index {
            0 if after_dash => text.push(' '),
            _ => _ = write!(text, "\n{:indent$}", ""),
        };
        match self {
            Self::Null => text.push_str(" ~"),
            Self::Bool(value) => _ = write!(text, " {value}"),
            Self::Integer(value) => _ = write!(text, " {value}"),
            Self::Float(value) => _ = write!(text, " {value:?}"),
            Self::String(value) => _ = write!(text, " {}", quoted(value)),
            Self::Array(elements) if elements.iter().all(|e| matches!(e, Self::Integer(_))) => {
                text.push_str(" [");
                for (index, element) in elements.iter().enumerate() {
                    text.push_str(if index == 0 { "" } else { "," });
                    element.print(text, indent, false);
                }
                text.push_str(" ]");
            }
            Self::Array(elements) => {
                for (index, element) in elements.iter().enumerate() {
                    start(text, index);
                    text.push('-');
                    element.print(text, indent + 2, true);
                }
            }
            Self::Map(entries) if entries.is_empty() => text.push_str(" {}"),
            Self::Map(entries) => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    start(text, index);
                    _ = write!(text, "{}:", quoted(key));
                    value.print(text, indent + 2, false);
                }
            }
        }
    }
}

/// Quotes whatever YAML, or an assembler that looks for comments, could take for anything else.
fn quoted(text: &str) -> String {
    let word = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
    let starts_well = text.starts_with(|c: char| word(c) && !c.is_ascii_digit());
    if starts_well && text.chars().all(word) && text != "..." && plain(text).is_none() {
        return text.to_owned();
    }
    let mut result = "\"".to_owned();
    for c in text.chars() {
        match c {
            '"' | '\\' => result.extend(['\\', c]),
            ' '..='~' => result.push(c),
            _ => _ = write!(result, "\\U{:08x}", u32::from(c)),
        }
    }
    result + "\""
}
