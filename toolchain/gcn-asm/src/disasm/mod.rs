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

use gcn_check::{Rule, Rules};
use gcn_isa::Target;
use gcn_object::{CodeObject, Format, Location, Section, SectionKind};

use crate::text::{self, Dialect, Options, Source};
use crate::verify::Levels;
use clrx::Style;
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
    let print = |style| {
        let mut printer = Printer::new(object, &options, Padding::Counted);
        match dialect {
            Dialect::Llvm => hsa::print(&mut printer),
            Dialect::Clrx => clrx::print(&mut printer, style),
        }
        if let Ok(Some(bytes)) = object.signatures() {
            printer.line(format_args!("\n.section {}", CodeObject::SIGNATURES));
            printer.plain_data(&bytes);
        }
        printer.finish()
    };
    let mut text = print(Style::Usual);
    if dialect == Dialect::Clrx && !gives_back(&text, object, &options) {
        text = Some(print(Style::Verbatim))
            .filter(|text| gives_back(text, object, &options))
            .unwrap_or(text);
    }
    with_first_line(text, &options)
}

/// Whether `text` assembles to the code and headers of `object`.
fn gives_back(text: &str, object: &CodeObject, options: &Options) -> bool {
    fn code(object: &CodeObject) -> Vec<u8> {
        let mut code = object
            .image
            .sections
            .iter()
            .find(|section| section.kind == SectionKind::Code)
            .map_or(Vec::new(), |code| code.bytes.clone());
        // What the driver fills in may hold anything.
        for relocation in object.image.relocations.iter().filter(|relocation| {
            object.image.sections[relocation.place.section.0].kind == SectionKind::Code
        }) {
            code.iter_mut()
                .skip(relocation.place.offset as usize)
                .take(4)
                .for_each(|byte| *byte = 0);
        }
        code
    }
    let options = Options { levels: Levels::default().allow(Rules::ALL), ..options.clone() };
    let output = text::assemble(Source::new("", "", text.into()), &options).output;
    output.and_then(|output| output.object).is_some_and(|again| code(&again) == code(object))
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
