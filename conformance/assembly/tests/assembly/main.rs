//! The assembler for source files and the disassembler, against llvm-mc and clang.

mod compiled;
mod descriptors;
mod recorded;

use conformance_tools::testdata;
use gcn_asm::text::{Options, Source, assemble};
use gcn_asm::verify::Levels;
use gcn_check::Rules;

fn unchecked() -> Options {
    Options { levels: Levels::default().allow(Rules::ALL), ..Options::default() }
}

/// Our output, or our errors.
fn ours(text: &str, options: &Options) -> Result<Vec<u8>, String> {
    let assembly = assemble(Source::new("test.s", testdata("assembly"), text.into()), options);
    let errors = || {
        assembly.diagnostics.iter().take(5).map(|diagnostic| format!("{diagnostic}\n")).collect()
    };
    assembly.output.map(|output| output.bytes).ok_or_else(errors)
}
