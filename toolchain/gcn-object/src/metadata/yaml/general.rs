//! Reads any YAML, and says what is wrong with it.

use std::collections::{HashMap, HashSet};
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::{Located, plain};
use crate::metadata::MAX_DEPTH;
use crate::metadata::keys::holds_text;
use crate::{Error, Metadata};

/// The most values and bytes of text that anchors and aliases may copy.
const MAX_COPIED: usize = 4 << 20;

pub(super) fn read(text: &str) -> Located<Metadata> {
    let text = without_margin(text);
    let parser = Parser::new_from_str(&text);
    let mut reader = YamlReader { parser, line: 1, anchors: HashMap::new(), copied: 0 };
    loop {
        match reader.next()? {
            Event::StreamStart | Event::DocumentStart => {}
            Event::StreamEnd => return Ok(Metadata::Null),
            event => return reader.value(event, false, 0),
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
                (typed.flatten().unwrap_or_else(|| Metadata::String(text.into())), anchor)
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
            entries.push((key.into(), value));
        }
    }
}

impl Metadata {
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
