//! The disassembler. What it prints assembles again.
//!
//! ```
//! use gcn_isa::Target;
//!
//! let text = gcn_asm::disasm::raw(Target::Gfx900, &0xbf82_ffffu32.to_le_bytes());
//! assert!(text.ends_with(".L0:\n    s_branch .L0\n"));
//! ```
//!
//! Each instruction and header is assembled back as it is printed. What does not give the same
//! bytes is printed as numbers instead.

mod clrx;
mod contents;
mod hsa;
mod names;
mod references;

use gcn_check::Rule;
use gcn_isa::Target;
use gcn_object::{CodeObject, Format, Location, Section, SectionKind};

use crate::text::{self, Dialect, Options, Source};
use contents::{Padding, Printer};

/// The text of bare code, which assembles to the same bytes.
///
/// Branches get labels. A dword that no instruction spells is a `.long`.
pub fn raw(target: Target, bytes: &[u8]) -> String {
    let options = Options { target: Some(target), raw: true, ..Options::default() };
    let mut object = CodeObject::new(target.into(), Format::HsaV4);
    object
        .image
        .sections
        .push(Section { bytes: bytes.to_vec(), ..Section::new(".text", SectionKind::Code, 4) });
    let mut printer = Printer::new(&object, &options, Padding::Spelt);
    printer.line(format_args!(".amdgcn_target \"amdgcn-amd-amdhsa--{target}\""));
    printer.name_targets();
    printer.contents(Location::default(), bytes.len() as u64);
    with_first_line(printer.finish(), &options)
}

/// The text of a code object with its headers, metadata and data, which assembles to an
/// equivalent object.
///
/// HSA objects are in LLVM's dialect. The others are in CLRX's, and say so in their first line.
pub fn object(object: &CodeObject) -> String {
    let dialect = if object.format.is_hsa() { Dialect::Llvm } else { Dialect::Clrx };
    let options = Options { target: Some(object.target()), dialect, ..Options::default() };
    let mut printer = Printer::new(object, &options, Padding::Counted);
    match dialect {
        Dialect::Llvm => hsa::print(&mut printer),
        Dialect::Clrx => clrx::print(&mut printer),
    }
    with_first_line(printer.finish(), &options)
}

/// Adds the comment that names the dialect, and allows what the checks would refuse.
fn with_first_line(text: String, options: &Options) -> String {
    let diagnostics =
        text::assemble(Source::new("", "", text.clone().into_bytes()), options).diagnostics;
    let is_broken =
        |name: &&str| diagnostics.iter().any(|found| found.is_error() && found.rule == Some(name));
    let broken: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).filter(is_broken).collect();
    let allow = (!broken.is_empty()).then(|| format!("allow({})", broken.join(", ")));
    match (options.dialect, allow) {
        (Dialect::Llvm, None) => text,
        (Dialect::Llvm, Some(allow)) => format!("// gcn: {allow}\n{text}"),
        (Dialect::Clrx, None) => format!("/* gcn: dialect(clrx) */\n{text}"),
        (Dialect::Clrx, Some(allow)) => format!("/* gcn: dialect(clrx), {allow} */\n{text}"),
    }
}
