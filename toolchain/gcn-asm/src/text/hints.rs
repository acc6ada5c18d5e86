//! Help for statements that are misspelt, or written in the other dialect.

use super::Dialect;
use super::assembler::Assembler;
use super::fault::{Fault, Span, excerpt};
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
