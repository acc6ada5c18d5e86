//! Help for statements that are misspelt, or written in the other dialect.

use super::Dialect;
use super::assembler::Assembler;
use super::fault::{Fault, Span, excerpt};
use super::origin::{FileId, Site};
use super::{directives, llvm};
use crate::instruction;
use crate::suggest::did_you_mean;

pub(super) const TRY_CLRX: &str =
    "this looks like CLRX's dialect: pass `--dialect clrx`, or set `dialect = clrx`";
const TRY_LLVM: &str =
    "this looks like LLVM's dialect: pass `--dialect llvm`, or set `dialect = llvm`";

/// The directives with which a file of CLRX's starts.
const OF_CLRX: &[&str] = &[
    ".32bit",
    ".64bit",
    ".amd",
    ".amdcl2",
    ".arch",
    ".arg",
    ".config",
    ".driver_version",
    ".format",
    ".gallium",
    ".globaldata",
    ".gpu",
    ".hsaconfig",
    ".if32",
    ".if64",
    ".ifarch",
    ".iffmt",
    ".ifgpu",
    ".ifnarch",
    ".kernel",
    ".llvm_version",
    ".rawcode",
    ".rocm",
];

/// Suggestions take time in proportion to the number of macros.
const MOST_MACROS: usize = 5000;

impl Assembler<'_> {
    /// The fault of a directive that is neither among the shared ones nor among `own`.
    #[cold]
    pub(super) fn unknown_directive(&self, name: &str, own: &[&str]) -> Fault {
        let fault = Fault::statement(format!("unknown directive `{}`", excerpt(name)));
        // The rest of such a file would be one error after another.
        match self.dialect {
            Dialect::Llvm if OF_CLRX.contains(&name) => {
                return fault.help(TRY_CLRX.to_owned()).fatal();
            }
            Dialect::Clrx if llvm::DIRECTIVES.contains(&name) => {
                return fault.help(TRY_LLVM.to_owned()).fatal();
            }
            _ => {}
        }
        let known = directives::NAMES.iter().chain(own).copied();
        fault.help(did_you_mean(name, known.chain(self.macro_names())))
    }

    /// Warns once if the file that has just been entered has lines for C's preprocessor.
    pub(super) fn warn_of_preprocessor(&mut self, file: FileId) {
        let text = &self.sources.file(file).text;
        let found = text.match_indices('#').map(|(start, _)| start).find(|&start| {
            let is_first = start == 0 || text.as_bytes()[start - 1] == b'\n';
            is_first
                && ["#define ", "#include ", "#if ", "#ifdef ", "#ifndef "]
                    .iter()
                    .any(|word| text[start..].starts_with(word))
        });
        if let (Some(start), Some(frame), Dialect::Llvm) =
            (found, self.input.frames.last(), self.dialect)
        {
            let site = Site { context: frame.context, start: start as u32 };
            let help = "run the file through `cpp` first, or write `.set`, `.include` and `.if`"
                .to_owned();
            self.warn_at(
                site,
                Fault::statement("this line is a comment: C's preprocessor is not run").help(help),
            );
        }
    }

    fn macro_names(&self) -> impl Iterator<Item = &str> {
        self.macros.by_name.keys().take(MOST_MACROS).map(String::as_str)
    }

    /// Adds what the instruction matcher cannot know to the fault of an instruction.
    #[cold]
    pub(super) fn explain(
        &self,
        fault: Fault,
        mnemonic: &str,
        place: Span,
        statement: &str,
    ) -> Fault {
        let rest = statement.get(fault.0.span.start as usize..).unwrap_or_default();
        let help = match self.dialect {
            _ if fault.0.span == place && instruction::shape(&mnemonic.to_ascii_lowercase()).is_none() => {
                did_you_mean(mnemonic, self.macro_names())
            }
            Dialect::Llvm if rest.starts_with('#') => {
                Some("after a statement, a comment starts with `//` or `;`; for CLRX's dialect, pass `--dialect clrx`".to_owned())
            }
            Dialect::Clrx if statement.contains("//") => Some(TRY_LLVM.to_owned()),
            _ => None,
        };
        if help.is_some() { fault.help(help) } else { fault }
    }
}
