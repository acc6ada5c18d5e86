//! The source lines and `dbg!` points of a binary, in a form that costs rustc little to embed.

use std::sync::Arc;

use gcn_emu::{Location, Probe};
use gcn_isa::{Bank, Register};

/// Where a binary's instructions came from.
#[derive(Clone, Copy)]
pub struct SourceMap {
    files: &'static [&'static str],
    lines: &'static [u8],
    watches: &'static [Watch],
}

/// One value of a `dbg!`.
pub struct Watch {
    place: [u32; 3],
    name: &'static str,
    register: Option<Register>,
}

/// `lines` holds triples of little-endian `u32`, in ascending order: an offset from the kernel's
/// entry, an index into `files`, and a line.
pub const fn source_map(
    files: &'static [&'static str],
    lines: &'static [u8],
    watches: &'static [Watch],
) -> SourceMap {
    SourceMap { files, lines, watches }
}

/// `place` is a triple as in [`source_map`].
pub const fn watch(
    place: [u32; 3],
    name: &'static str,
    bank: Bank,
    first: u16,
    count: u16,
) -> Watch {
    Watch { place, name, register: Register::new(bank, first, count) }
}

impl SourceMap {
    pub(crate) fn unpack(&self) -> gcn_emu::SourceMap {
        let files: Vec<Arc<str>> = self.files.iter().map(|&file| file.into()).collect();
        let locate = |[offset, file, line]: [u32; 3]| {
            Some((offset.into(), Location { file: files.get(file as usize)?.clone(), line }))
        };
        let probe = |watch: &Watch| {
            let (offset, location) = locate(watch.place)?;
            Some(Probe { offset, location, name: watch.name.into(), register: watch.register? })
        };
        let triples = self.lines.as_chunks::<4>().0.as_chunks::<3>().0.iter();
        gcn_emu::SourceMap {
            lines: triples.filter_map(|triple| locate(triple.map(u32::from_le_bytes))).collect(),
            probes: self.watches.iter().filter_map(probe).collect(),
        }
    }
}
