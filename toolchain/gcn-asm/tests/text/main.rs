//! The assembler for source files and the disassembler, through their public interface.

mod checks;
mod clrx;
mod disassembly;
mod errors;
mod language;
mod limits;
mod mutation;
mod objects;

use std::path::{Path, PathBuf};

use gcn_asm::text::{Assembly, Options, Output, Source, assemble};
use gcn_asm::verify::Levels;
use gcn_check::Rules;
use gcn_isa::Target;

fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

/// Bare code for `target`, with no checks.
fn unchecked(target: Target) -> Options {
    Options {
        target: Some(target),
        raw: true,
        levels: Levels::default().allow(Rules::ALL),
        ..Options::default()
    }
}

fn run(text: impl AsRef<[u8]>, options: &Options) -> Assembly {
    assemble(Source::new("test.s", testdata("assembly"), text.as_ref().to_vec()), options)
}

/// The diagnostics, one to a line.
fn messages(assembly: &Assembly) -> String {
    assembly.diagnostics.iter().map(|diagnostic| diagnostic.short("test.s") + "\n").collect()
}

#[track_caller]
fn output(text: impl AsRef<[u8]>, options: &Options) -> Output {
    let assembly = run(&text, options);
    let messages = messages(&assembly);
    assembly
        .output
        .unwrap_or_else(|| panic!("{messages}in\n{}", String::from_utf8_lossy(text.as_ref())))
}

#[track_caller]
fn dwords(text: impl AsRef<[u8]>, options: &Options) -> Vec<u32> {
    output(text, options)
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|&dword| u32::from_le_bytes(dword))
        .collect()
}

/// The first error on gfx900, as one line.
#[track_caller]
fn error(text: impl AsRef<[u8]>) -> String {
    let assembly = run(&text, &Options { raw: false, ..unchecked(Target::Gfx900) });
    assert!(assembly.output.is_none(), "no error in\n{}", String::from_utf8_lossy(text.as_ref()));
    assembly
        .diagnostics
        .iter()
        .find(|diagnostic| diagnostic.is_error())
        .expect("an error")
        .short("test.s")
}

/// The texts of the `.s` files in a folder of `testdata/`.
fn sources(folder: &str) -> Vec<String> {
    let mut paths: Vec<_> =
        testdata(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "s"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// A kernel `k` with a descriptor, to which `header` adds lines.
fn kernel(code: &str, header: &str) -> String {
    format!(
        ".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n{code}\n.rodata\n.amdhsa_kernel k\n\
         .amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 16\n{header}\n.end_amdhsa_kernel\n"
    )
}
