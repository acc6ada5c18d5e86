//! Compares each instruction's encoding with llvm-mc's.
//!
//! The lines are made from our table, but llvm-mc alone says which are legal and what their bytes
//! are. What our table lacks altogether shows in the comparison of mnemonics.

mod generate;
mod line;
mod mutate;
mod oracle;
mod words;

use gcn_asm::text::{Options, Source, assemble};
use gcn_asm::verify::Levels;
use gcn_check::Rules;
use gcn_isa::Target;

pub use generate::{forms, generate};
pub use line::Line;
pub use mutate::mutate;
pub use oracle::{Accepted, all_mnemonics, llvm};

/// The targets that differ in their instructions, oldest first.
pub const TARGETS: [Target; 10] = [
    Target::Gfx600,
    Target::Gfx701,
    Target::Gfx803,
    Target::Gfx810,
    Target::Gfx900,
    Target::Gfx904,
    Target::Gfx906,
    Target::Gfx908,
    Target::Gfx90a,
    Target::Gfx942,
];

/// Our bytes for `source` with every check off, or our first error.
pub fn ours(target: Target, source: &str) -> Result<Vec<u8>, String> {
    let levels = Levels::default().allow(Rules::ALL);
    let options = Options { target: Some(target), raw: true, levels, ..Options::default() };
    let assembly = assemble(Source::new("line", "", source.into()), &options);
    assembly
        .output
        .map(|output| output.bytes)
        .ok_or_else(|| assembly.diagnostics[0].message.clone())
}

/// Bytes as the little-endian dwords that manuals and listings show.
pub fn dwords(bytes: &[u8]) -> String {
    let (dwords, _) = bytes.as_chunks();
    dwords
        .iter()
        .map(|&dword| format!("{:08x}", u32::from_le_bytes(dword)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Fails unless the generated file at `path` holds `fresh`. With `UPDATE` set, writes it first.
pub fn assert_current(path: &std::path::Path, fresh: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, fresh).expect("a writable folder");
    }
    let stored = std::fs::read_to_string(path).expect("the file exists");
    assert!(stored.lines().eq(fresh.lines()), "{} is stale: run with UPDATE=1", path.display());
}
