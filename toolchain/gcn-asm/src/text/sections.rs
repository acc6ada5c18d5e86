//! The sections that statements fill.

use std::ops::Range;

use gcn_check::Hint;
use rustc_hash::FxHashMap;

use super::fault::{Fault, Parsed};
use super::limits;
use super::origin::Site;
use super::value::Address;
use crate::verify::Levels;

/// `s_nop 0`, with which code is padded.
const NOP: [u8; 4] = 0xbf80_0000u32.to_le_bytes();

/// Pads up to a multiple of `alignment`: with zeros or, in code, with as many `s_nop` as fit.
pub(super) fn pad(bytes: &mut Vec<u8>, kind: Kind, alignment: usize) {
    let end = bytes.len().next_multiple_of(alignment);
    let nops = if kind == Kind::Code { (end - bytes.len()) / NOP.len() } else { 0 };
    bytes.resize(end - nops * NOP.len(), 0);
    bytes.extend(NOP.repeat(nops));
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SectionId(u16);

impl SectionId {
    /// `.text`, in which a source starts.
    pub(super) const TEXT: SectionId = SectionId(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which part of a code object a section goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Code,
    Constant,
    Variable,
    Zeroed,
    /// None: it is not loaded, as debugging information is not.
    Unloaded,
}

/// Where the bytes from `offset` on come from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) offset: u32,
    pub(super) site: Site,
}

#[derive(Debug)]
pub(super) struct Section {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) alignment: usize,
    /// Where it lay in the object that the source was disassembled from.
    pub(super) address: Option<u64>,
    pub(super) bytes: Vec<u8>,
    /// A row for each statement that gave code or data in code.
    pub(super) rows: Vec<Row>,
    /// Each offset at which the levels change.
    pub(super) levels: Vec<(u32, Levels)>,
    pub(super) hints: Vec<(usize, Hint)>,
    /// The runs of data in code.
    pub(super) data: Vec<Range<usize>>,
}

impl Section {
    pub(super) fn new(name: &str, kind: Kind) -> Section {
        Section {
            name: name.to_owned(),
            kind,
            alignment: if kind == Kind::Code { 4 } else { 1 },
            address: None,
            bytes: Vec::new(),
            rows: Vec::new(),
            levels: Vec::new(),
            hints: Vec::new(),
            data: Vec::new(),
        }
    }

    /// Whether an instruction may come next.
    #[inline(always)]
    pub(super) fn is_ready_for_code(&self) -> bool {
        matches!(self.kind, Kind::Code) && self.bytes.len().is_multiple_of(4)
    }

    /// Notes that what comes next is from the statement at `site`.
    #[inline]
    pub(super) fn mark(&mut self, site: Site, levels: Levels) {
        let offset = self.bytes.len() as u32;
        self.rows.push(Row { offset, site });
        if !matches!(self.levels.last(), Some((_, last)) if *last == levels) {
            self.levels.push((offset, levels));
        }
    }

    /// The row that a byte belongs to.
    pub(super) fn row_at(&self, offset: usize) -> Option<usize> {
        self.rows.partition_point(|row| row.offset as usize <= offset).checked_sub(1)
    }
}

#[derive(Debug)]
pub(super) struct Sections {
    pub(super) all: Vec<Section>,
    by_name: FxHashMap<String, usize>,
    current: SectionId,
    /// What `.previous` goes back to.
    previous: SectionId,
    /// What `.popsection` goes back to.
    stack: Vec<(SectionId, SectionId)>,
    /// The bytes of data and padding in all of them.
    reserved: usize,
}

impl std::ops::Index<SectionId> for Sections {
    type Output = Section;

    fn index(&self, id: SectionId) -> &Section {
        &self.all[id.index()]
    }
}

impl std::ops::IndexMut<SectionId> for Sections {
    fn index_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.all[id.index()]
    }
}

impl Sections {
    pub(super) fn new() -> Sections {
        let (all, text) = (vec![Section::new(".text", Kind::Code)], SectionId::TEXT);
        let by_name = FxHashMap::from_iter([(".text".to_owned(), text.index())]);
        Sections { all, by_name, current: text, previous: text, stack: Vec::new(), reserved: 0 }
    }

    #[inline(always)]
    pub(super) fn current(&mut self) -> &mut Section {
        &mut self.all[self.current.0 as usize]
    }

    /// The value of `.`.
    #[inline]
    pub(super) fn here(&self) -> Address {
        Address { section: self.current, offset: self[self.current].bytes.len() as i64 }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (SectionId, &Section)> {
        (0..).map(SectionId).zip(&self.all)
    }

    /// Goes to the section of this name. If there is none, one of this kind is made.
    pub(super) fn switch(&mut self, name: &str, kind: Kind) -> Parsed {
        let index = self.by_name.get(name).copied().unwrap_or(self.all.len());
        if index == limits::SECTIONS {
            return Err(Fault::limit("there are too many sections", limits::SECTIONS));
        } else if index == self.all.len() {
            self.all.push(Section::new(name, kind));
            self.by_name.insert(name.to_owned(), index);
        }
        self.previous = std::mem::replace(&mut self.current, SectionId(index as u16));
        Ok(())
    }

    pub(super) fn switch_back(&mut self) {
        std::mem::swap(&mut self.current, &mut self.previous);
    }

    pub(super) fn push(&mut self) {
        self.stack.push((self.current, self.previous));
    }

    pub(super) fn pop(&mut self) -> Parsed {
        let saved =
            self.stack.pop().ok_or_else(|| Fault::statement("no `.pushsection` comes before"))?;
        (self.current, self.previous) = saved;
        Ok(())
    }

    /// Sees to it that there is room for this much more data.
    pub(super) fn reserve(&mut self, bytes: u64) -> Parsed<usize> {
        if bytes > (limits::OUTPUT_BYTES - self.reserved) as u64 {
            let limit = format_args!("{} MiB", limits::OUTPUT_BYTES >> 20);
            return Err(Fault::limit("the sections would hold too much data", limit));
        }
        self.reserved += bytes as usize;
        Ok(bytes as usize)
    }

    /// Pads the current section up to a multiple of `alignment`, which is a power of two.
    pub(super) fn align(&mut self, alignment: usize) -> Parsed {
        let section = self.current();
        section.alignment = section.alignment.max(alignment);
        let padding = section.bytes.len().next_multiple_of(alignment) - section.bytes.len();
        self.reserve(padding as u64)?;
        let section = self.current();
        pad(&mut section.bytes, section.kind, alignment);
        Ok(())
    }
}
