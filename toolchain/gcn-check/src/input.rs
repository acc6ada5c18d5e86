//! What the checks are given: machine code, and what only its source knows.

use std::ops::Range;

use gcn_object::{ExtraSgprs, Format, Kernel, TargetId};

use crate::Rules;

/// A code section. Every offset here, and in what the checks return, counts bytes from its start.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// The processor that it is for, and whether XNACK may be on.
    pub id: TargetId,
    /// The container that it goes into, if there is one.
    pub format: Option<Format>,
    /// The section, with every branch and PC-relative reference resolved.
    pub bytes: &'a [u8],
    /// The ranges that are known to hold no instructions, in any order.
    pub data: &'a [Range<usize>],
    /// Whether `data` lists all the data, so that the rest may be decoded though no known path
    /// leads there.
    pub data_is_complete: bool,
    /// What the source says about single instructions, by rising offset.
    pub hints: &'a [(usize, Hint)],
    /// The constant addresses in memory through which the code may call: where each is stored and
    /// where it points, both relative to the section and in rising order.
    pub pointers: &'a [(i64, i64)],
    /// Whether a compiler made it. A compiler reads undefined registers on purpose, and knows
    /// which loads may overwrite their address.
    pub is_compiled: bool,
    /// The rules to check. Analyses that only the others need are skipped.
    pub rules: Rules,
}

impl<'a> Code<'a> {
    /// Code of which only the bytes are known, to be checked by every rule.
    pub fn new(id: TargetId, bytes: &'a [u8]) -> Self {
        Code {
            id,
            format: None,
            bytes,
            data: &[],
            data_is_complete: true,
            hints: &[],
            pointers: &[],
            is_compiled: false,
            rules: Rules::ALL,
        }
    }

    /// What the source says about the instruction at `offset`.
    pub(crate) fn hints_at(&self, offset: usize) -> impl Iterator<Item = Hint> {
        let rest = &self.hints[self.hints.partition_point(|hint| hint.0 < offset)..];
        rest.iter().take_while(move |hint| hint.0 == offset).map(|hint| hint.1)
    }

    pub(crate) fn has_kernarg_hints(&self) -> bool {
        self.hints.iter().any(|hint| hint.1 == Hint::Kernarg)
    }

    pub(crate) fn has_hint(&self, offset: usize, hint: Hint) -> bool {
        !self.hints.is_empty() && self.hints_at(offset).any(|found| found == hint)
    }
}

/// What the source says about an instruction, and its bytes do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Its literal or offset is filled in later, so the bits there mean nothing yet.
    Unknown,
    /// Its literal was written as this integer. It matters only outside `0..2^31`, and only to an
    /// instruction with a 64-bit operand.
    Integer(i128),
    /// Its constants were written as floats, so a tiny one is meant.
    Float,
    /// Its base must hold the address of the arguments: see
    /// [`Report::stale_kernargs`](crate::Report::stale_kernargs).
    Kernarg,
}

/// Where execution starts.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The offset of the first instruction.
    pub offset: usize,
    /// Where the next function or kernel starts. After a jump to an unknown place, the code up to
    /// there is checked as if anything might have come before it.
    pub end: usize,
    /// The kernel's header and arguments. Without them the code is a fragment or a function: any
    /// register may hold a value, and the code may run off its end.
    pub kernel: Option<&'a Kernel>,
    /// The extras that the header's count of SGPRs includes whether or not the code uses them.
    pub reserved: ExtraSgprs,
}

impl<'a> Entry<'a> {
    /// A kernel whose code starts at `offset`.
    pub fn kernel(offset: usize, kernel: &'a Kernel) -> Self {
        Entry { kernel: Some(kernel), ..Entry::fragment(offset) }
    }

    /// Code without a header.
    pub fn fragment(offset: usize) -> Self {
        Entry { offset, end: usize::MAX, kernel: None, reserved: ExtraSgprs::default() }
    }
}
