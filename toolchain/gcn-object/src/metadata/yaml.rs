//! YAML, in which assembly files and HSA v2 hold the metadata.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::keys::holds_text;
use super::{MAX_DEPTH, Metadata};
use crate::Error;

/// The line, counted from 1, and the cause.
type Located<T> = Result<T, (Option<usize>, Error)>;

/// The most values and bytes of text that anchors and aliases may copy.
const MAX_COPIED: usize = 4 << 20;

impl Metadata {
    /// Parses the body of `.amdgpu_metadata` or `.amd_amdgpu_hsa_metadata`. The error comes with
    /// the line of the text, counted from 1, where that is known.
    pub fn from_yaml(text: &str) -> Result<Self, (Option<usize>, Error)> {
        let text = without_margin(text);
        let parser = Parser::new_from_str(&text);
        let mut reader = YamlReader { parser, line: 1, anchors: HashMap::new(), copied: 0 };
        loop {
            match reader.next()? {
                Event::StreamStart | Event::DocumentStart => {}
                Event::StreamEnd => return Ok(Self::Null),
                event => return reader.value(event, false, 0),
            }
        }
    }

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

    /// The number of values and bytes of text, and the depth.
    fn extent(&self) -> (usize, usize) {
        let add = |(size, depth): (usize, usize), (key, child): (usize, &Self)| {
            let (more, below) = child.extent();
            (size + key + more, depth.max(below + 1))
        };
        match self {
            Self::String(text) => (1 + text.len(), 0),
            Self::Array(elements) => elements.iter().map(|child| (0, child)).fold((1, 0), add),
            Self::Map(map) => map.iter().map(|(key, child)| (key.len(), child)).fold((1, 0), add),
            _ => (1, 0),
        }
    }
}

/// Assembly files indent the whole block, or only its `---` and `...`, often with tabs. YAML
/// allows neither.
fn without_margin(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.lines() {
        let content = line.trim_start_matches([' ', '\t', '\u{a0}']);
        if !matches!(content.trim_end(), "---" | "...") {
            let margin = line[..line.len() - content.len()].chars();
            result.extend(margin.map(|_| ' '));
        }
        result.push_str(content);
        result.push('\n');
    }
    result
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

/// What an unquoted scalar is, if not text.
fn plain(text: &str) -> Option<Metadata> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', b'o', ..] => (8, &digits[2..]),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, digits),
    };
    let integer = u64::from_str_radix(digits, radix).ok().map(|value| sign * i128::from(value));
    match (text, integer) {
        (_, Some(value)) if value >= i64::MIN.into() => Some(Metadata::Integer(value)),
        ("" | "~" | "null", _) => Some(Metadata::Null),
        ("true" | "True" | "TRUE", _) => Some(Metadata::Bool(true)),
        ("false" | "False" | "FALSE", _) => Some(Metadata::Bool(false)),
        _ => text.parse().ok().filter(|value: &f64| value.is_finite()).map(Metadata::Float),
    }
}

struct YamlReader<'a> {
    parser: Parser<Chars<'a>>,
    line: usize,
    anchors: HashMap<usize, Metadata>,
    copied: usize,
}

impl YamlReader<'_> {
    fn next(&mut self) -> Located<Event> {
        let (event, marker) = self.parser.next_token().map_err(|cause| {
            let text = format!("the metadata is not valid YAML: {}", cause.info());
            (Some(cause.marker().line()), Error::new(text))
        })?;
        self.line = marker.line();
        Ok(event)
    }

    fn fail<T>(&self, text: impl Into<String>) -> Located<T> {
        Err((Some(self.line), Error::new(text)))
    }

    fn copy(&mut self, value: &Metadata, depth: usize) -> Located<()> {
        let (size, below) = value.extent();
        self.copied += size;
        if self.copied > MAX_COPIED || depth + below > MAX_DEPTH {
            return self.fail("the metadata's aliases expand too far");
        }
        Ok(())
    }

    fn value(&mut self, event: Event, is_text: bool, depth: usize) -> Located<Metadata> {
        if depth > MAX_DEPTH {
            return self.fail(format!("the metadata nests deeper than {MAX_DEPTH} levels"));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = is_text || tag.is_some_and(|tag| tag.suffix == "str");
                let typed = (style == TScalarStyle::Plain && !is_text).then(|| plain(&text));
                (typed.flatten().unwrap_or(Metadata::String(text)), anchor)
            }
            Event::SequenceStart(anchor, _) => {
                let mut elements = Vec::new();
                loop {
                    match self.next()? {
                        Event::SequenceEnd => break (Metadata::Array(elements), anchor),
                        event => elements.push(self.value(event, false, depth + 1)?),
                    }
                }
            }
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            Event::Alias(anchor) => {
                let Some(value) = self.anchors.get(&anchor).cloned() else {
                    return self.fail("an alias in the metadata refers to itself");
                };
                return self.copy(&value, depth).map(|()| value);
            }
            _ => return self.fail("the metadata ends too early"),
        };
        if anchor != 0 {
            self.copy(&value, depth)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn map(&mut self, depth: usize) -> Located<Metadata> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(Metadata::Map(entries)),
                Event::Scalar(key, ..) => key,
                _ => return self.fail("a key in the metadata is not text"),
            };
            if !seen.insert(key.clone()) {
                return self.fail(format!("the metadata has the key `{key}` twice"));
            }
            let event = self.next()?;
            let value = self.value(event, holds_text(&key), depth + 1)?;
            entries.push((key, value));
        }
    }
}
