//! The bounds that keep any source from taking much time or memory. `docs/files.md` lists them.

/// The size of one source file.
pub(super) const FILE_BYTES: usize = 256 << 20;
/// The size of all sections together.
pub(super) const OUTPUT_BYTES: usize = 256 << 20;
/// The instructions of one source, and the values or dwords of data among them.
pub(super) const INSTRUCTIONS: usize = 4_000_000;
/// The statements that macros, loops and includes give, skipped ones included.
pub(super) const EXPANDED_STATEMENTS: u64 = 20_000_000;
/// Their text.
pub(super) const EXPANDED_BYTES: u64 = 512 << 20;
/// One statement, with the arguments of its macro put in.
pub(super) const STATEMENT_BYTES: usize = 16 << 20;
/// The lines that macros and loops hold at one time, and the lines of one block of metadata.
pub(super) const RECORDED_LINES: usize = 2_000_000;
/// Macro calls, loops and includes inside each other.
pub(super) const NESTING: usize = 256;
/// Parentheses, brackets and unary operators inside each other.
pub(super) const EXPRESSION_DEPTH: usize = 128;
/// Operations on top of each other that wait for a later symbol.
pub(super) const PENDING_DEPTH: usize = 1000;
/// Symbols, and likewise the operations and the fields that wait for one.
pub(super) const SYMBOLS: usize = 4_000_000;
/// The sections of one source.
pub(super) const SECTIONS: usize = 10_000;
/// The diagnostics of one source.
pub(super) const DIAGNOSTICS: usize = 50_000;
/// The `.if`s that are open at one time.
pub(super) const CONDITIONS: usize = 10_000;
/// The largest alignment, in bytes.
pub(super) const ALIGNMENT: usize = 1 << 20;
/// How many times over a file may be open, as it is if it includes itself.
pub(super) const SELF_INCLUSIONS: usize = 32;
/// The kernels of one source.
pub(super) const KERNELS: usize = 20_000;
