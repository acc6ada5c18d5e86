//! How large a source may be. `docs/language.md` states each limit.

/// Groups, operators and includes inside each other.
pub(super) const SYNTAX_DEPTH: u32 = 128;

/// Blocks, macro calls and expressions inside each other while they are expanded.
pub(super) const EXPANSION_DEPTH: u32 = 400;

/// Statements and loop iterations that one kernel expands to.
pub(super) const STATEMENTS: u64 = 500_000;

/// Operands, operators and array elements that count as much as one statement.
pub(super) const VALUES_PER_STATEMENT: u64 = 16;

/// Operators in an expression whose value comes from labels or from rustc.
pub(super) const LATE_OPERATORS: u32 = 100;

/// Errors and warnings that are shown for one kernel.
pub(super) const MESSAGES: usize = 100;

/// Data and padding in one kernel.
pub(super) const DATA_BYTES: usize = 4 << 20;

/// The size of an included file.
pub(super) const INCLUDE_BYTES: u64 = 16 << 20;
