//! The blocks of YAML that describe kernels to a runtime.

use gcn_object::Metadata;
use rustc_hash::FxHashMap;

use super::loose_yaml::tightened;
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed};
use crate::text::limits;
use crate::text::origin::Site;

#[derive(Debug, Default)]
pub(super) struct MetadataBlocks {
    /// The text of the open block.
    text: String,
    /// Where each line of that text comes from.
    lines: Vec<Site>,
    /// The closed blocks, each with its start or the place of its fault.
    closed: Vec<(Site, Parsed<Metadata>)>,
    /// Where the first block starts.
    pub(super) start: Option<Site>,
}

impl MetadataBlocks {
    #[inline]
    pub(super) fn add_line(&mut self, site: Site, cursor: Cursor<'_>) -> Parsed {
        if self.lines.len() >= limits::RECORDED_LINES {
            return Err(Fault::limit("the metadata has too many lines", limits::RECORDED_LINES));
        }
        // The markers of a document count only in the first column, and a macro's body is indented.
        self.text.push_str(match cursor.rest().trim_ascii_end() {
            marker @ ("---" | "...") => marker,
            _ => cursor.statement().trim_ascii_end(),
        });
        self.text.push('\n');
        self.lines.push(site);
        Ok(())
    }

    /// Parses the open block, which starts at `start`. A fault is kept for later, since bare code
    /// needs no metadata.
    pub(super) fn close(&mut self, start: Site) {
        self.start.get_or_insert(start);
        if self.text.trim_start_matches(['-', '\n', ' ', '\t']).starts_with('{') {
            self.text = tightened(&self.text);
        }
        self.closed.push(match Metadata::from_yaml(&self.text) {
            Ok(tree) => (start, Ok(tree)),
            Err((line, error)) => {
                let site = line.and_then(|line| self.lines.get(line.checked_sub(1)?));
                (*site.unwrap_or(&start), Err(error.into()))
            }
        });
        self.text.clear();
        self.lines.clear();
    }
}

impl Assembler<'_> {
    /// The blocks as one tree. Their lists of kernels are joined, as is needed when files are
    /// included one after another. Of the other keys, the first stands.
    pub(super) fn joined_metadata(&mut self) -> Option<Metadata> {
        let (mut whole, mut positions) = (None, FxHashMap::<String, usize>::default());
        for (site, block) in std::mem::take(&mut self.llvm.metadata.closed) {
            let more = match block {
                Ok(Metadata::Map(more)) => more,
                Ok(other) => {
                    whole.get_or_insert(other);
                    continue;
                }
                Err(fault) => {
                    self.fail_at(site, fault);
                    continue;
                }
            };
            let Metadata::Map(entries) = whole.get_or_insert(Metadata::Map(Vec::new())) else {
                continue;
            };
            for (key, value) in more {
                let position = *positions.entry(key.to_string()).or_insert(entries.len());
                match (entries.get_mut(position), value) {
                    (None, value) => entries.push((key, value)),
                    (Some((_, Metadata::Array(list))), Metadata::Array(more))
                        if matches!(&*key, "amdhsa.kernels" | "Kernels") =>
                    {
                        list.extend(more)
                    }
                    _ => {}
                }
            }
        }
        whole
    }
}

/// The minor number of `amdhsa.version`.
pub(super) fn minor_version(tree: &Metadata) -> Option<i128> {
    let Metadata::Array(parts) = tree.get("amdhsa.version")? else { return None };
    if let [_, Metadata::Integer(minor)] = parts[..] { Some(minor) } else { None }
}
