//! The assembler for source files, in LLVM's dialect and CLRX's.
//!
//! ```
//! use gcn_asm::text::{Options, Source, assemble};
//! use gcn_isa::Target;
//!
//! let source = Source::new("end.s", ".", b"s_endpgm".to_vec());
//! let options = Options { target: Some(Target::Gfx900), raw: true, ..Options::default() };
//! let output = assemble(source, &options).output.expect("no errors");
//! assert_eq!(output.bytes, 0xbf81_0000u32.to_le_bytes());
//! ```
//!
//! A source is read once, statement by statement: `scan` and `body` give the text, `assembler`
//! dispatches it, and `emit` fills the sections. Then `link` lays the sections out and fills in
//! what came later, `checks` runs the rules, and `finish` writes the output.

mod arguments;
mod assembler;
mod body;
mod checks;
mod clrx;
mod conditions;
mod counters;
mod cursor;
mod data;
mod directives;
mod emit;
mod expression;
mod fault;
mod finish;
mod fixup;
mod hints;
mod include;
mod input;
mod insertions;
mod limits;
mod link;
mod literal;
mod llvm;
mod loops;
mod macros;
mod memo;
mod octets;
mod operands;
mod options;
mod origin;
mod pragma;
mod probe;
mod report;
mod scan;
mod sections;
mod symbols;
mod target;
mod value;

use std::path::PathBuf;
use std::sync::Arc;

use gcn_check::Usage;
use gcn_object::{CodeObject, Kernel, Location, TargetId};

use crate::Diagnostic;
use assembler::Assembler;
pub(crate) use clrx::{HEADER_FIELDS, Takes};
use finish::Wanted;
use insertions::Insertions;
pub(crate) use llvm::descriptor_fields;
pub use options::{AltMacro, Dialect, Options, Source};
pub(crate) use probe::Probe;

/// What comes of a source.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// The result, unless there are errors.
    pub output: Option<Output>,
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that `.include` and `.incbin` have read.
    pub includes: Vec<PathBuf>,
    /// Whether an error, such as a limit, ended the reading early.
    pub stopped: bool,
}

/// An assembled source.
#[derive(Clone, Debug)]
pub struct Output {
    /// The file that a driver loads, or the code section alone.
    pub bytes: Vec<u8>,
    /// What it runs on.
    pub id: TargetId,
    /// What `bytes` hold, unless they are the code section alone.
    pub object: Option<CodeObject>,
    /// Whether [`assemble_kernel`] took the source for the kernel's body.
    pub is_body: bool,
    /// Where the code comes from, by rising location, if [`Options::lines`] asks.
    pub lines: Vec<Line>,
}

/// The statement that gave an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Where the instruction lies in the object's image.
    pub location: Location,
    /// The name of the file.
    pub file: Arc<str>,
    /// The number of the line, from 1.
    pub line: u32,
    /// Whether [`Options::insert`] added the instruction in front of that statement.
    pub inserted: bool,
}

/// Assembles a file.
pub fn assemble(source: Source, options: &Options) -> Assembly {
    assemble_with(source, options, None)
}

/// Assembles a file that either declares the kernel `name`, or declares none and is its body.
///
/// For a body, `header` is told which registers the code uses, and gives the kernel with its
/// arguments laid out for [`Options::format`].
pub fn assemble_kernel(
    source: Source,
    options: &Options,
    name: &str,
    header: &dyn Fn(&Usage) -> Result<Kernel, String>,
) -> Assembly {
    assemble_with(source, options, Some(Wanted { name, header }))
}

fn assemble_with(source: Source, options: &Options, wanted: Option<Wanted<'_>>) -> Assembly {
    let mut assembler = read(source, options);
    let mut linked = assembler.link(wanted);
    if let Some(insertions) = linked.as_ref().and_then(|linked| assembler.missing(linked)) {
        let bare_names = assembler.macros.bare_names;
        assembler =
            Assembler::read(assembler.sources.into_input(), options, bare_names, insertions);
        linked = assembler.link(wanted);
    }
    assembler.finish(linked)
}

/// Reads the statements, with the behaviour of `.altmacro` that suits them.
fn read(source: Source, options: &Options) -> Assembler<'_> {
    let bare_names = options.altmacro == AltMacro::New || options.dialect == Dialect::Clrx;
    let mut first = Assembler::read(source, options, bare_names, Insertions::default());
    if options.altmacro != AltMacro::Auto || bare_names || !first.macros.met_bare_names {
        return first;
    }
    let faults = first.count_faults();
    if faults == 0 {
        return first;
    }
    let mut second =
        Assembler::read(first.sources.into_input(), options, true, Insertions::default());
    if second.count_faults() < faults {
        return second;
    }
    Assembler::read(second.sources.into_input(), options, false, Insertions::default())
}
