//! The blocks of YAML that describe kernels to a runtime.

use gcn_object::Metadata;

use super::loose_yaml::tightened;
use crate::text::assembler::Assembler;
use crate::text::fault::{Fault, Parsed};
use crate::text::limits;
use crate::text::origin::Site;

#[derive(Debug)]
pub(super) struct MetadataText {
    pub(super) site: Site,
    text: String,
    /// Where each line of the text comes from.
    lines: Vec<Site>,
}

impl MetadataText {
    pub(super) fn new(site: Site) -> MetadataText {
        MetadataText { site, text: String::new(), lines: Vec::new() }
    }
}

impl Assembler<'_> {
    pub(super) fn metadata_line(&mut self, line: &str) -> Parsed {
        let Some(block) = self.llvm.metadata.last_mut() else { return Ok(()) };
        if block.lines.len() >= limits::RECORDED_LINES {
            return Err(Fault::limit("the metadata has too many lines", limits::RECORDED_LINES));
        }
        // The markers of a document count only in the first column, and a macro's body is indented.
        let line = line.trim_end();
        block.text.push_str(if matches!(line.trim_start(), "---" | "...") {
            line.trim_start()
        } else {
            line
        });
        block.text.push('\n');
        block.lines.push(self.site);
        Ok(())
    }

    /// The blocks as one tree, and where the first starts.
    pub(super) fn parse_metadata(&mut self) -> Option<(Metadata, Site)> {
        let mut whole = None;
        for mut block in std::mem::take(&mut self.llvm.metadata) {
            if block.text.trim_start_matches(['-', '\n', ' ', '\t']).starts_with('{') {
                block.text = tightened(&block.text);
            }
            match (Metadata::from_yaml(&block.text), &mut whole) {
                (Ok(more), Some((tree, _))) => add_kernels(tree, more),
                (Ok(tree), None) => whole = Some((tree, block.site)),
                (Err((line, error)), _) => {
                    let site = line.and_then(|line| block.lines.get(line.checked_sub(1)?));
                    self.fail_at(*site.unwrap_or(&block.site), error.into());
                }
            }
        }
        whole
    }
}

/// Joins the lists of kernels of two blocks, as when files are included one after another.
fn add_kernels(tree: &mut Metadata, more: Metadata) {
    let (Metadata::Map(entries), Metadata::Map(more)) = (tree, more) else { return };
    for (key, value) in more {
        match (entries.iter_mut().find(|(known, _)| *known == key), value) {
            (Some((_, Metadata::Array(list))), Metadata::Array(more))
                if key.ends_with("ernels") =>
            {
                list.extend(more)
            }
            (Some(_), _) => {}
            (None, value) => entries.push((key, value)),
        }
    }
}

/// The minor number of `amdhsa.version`.
pub(super) fn minor_version(tree: &Metadata) -> Option<i128> {
    let Metadata::Map(entries) = tree else { return None };
    match &entries.iter().find(|(key, _)| key == "amdhsa.version")?.1 {
        Metadata::Array(parts) => match parts[..] {
            [_, Metadata::Integer(minor)] => Some(minor),
            _ => None,
        },
        _ => None,
    }
}
