//! What the assembler tells the emulator besides the bytes.

use std::fmt;
use std::sync::Arc;

use gcn_isa::Register;

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The file's path, as messages show it.
    pub file: Arc<str>,
    /// The line, counted from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// One value of a `dbg!`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    /// The offset from the kernel's entry of the instruction before which it prints.
    pub offset: i64,
    /// Where it stands.
    pub location: Location,
    /// What the source calls the registers.
    pub name: String,
    /// The registers.
    pub register: Register,
}

/// The source lines and the `dbg!` points of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap {
    /// Offsets from the kernel's entry in ascending order, each with the line that the code from
    /// there to the next offset came from.
    pub lines: Vec<(i64, Location)>,
    /// The `dbg!` points, in the order of the source.
    pub probes: Vec<Probe>,
}

impl SourceMap {
    pub(crate) fn location(&self, offset: i64) -> Option<&Location> {
        let after = self.lines.partition_point(|(start, _)| *start <= offset);
        Some(&self.lines[after.checked_sub(1)?].1)
    }
}
