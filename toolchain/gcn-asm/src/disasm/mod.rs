//! The disassembler. What it prints assembles again.

mod code;

use gcn_check::Rule;
use gcn_isa::Target;

use crate::text::{self, Dialect, Options, Source};
use code::{Labels, Printer};

/// The text of bare code, which assembles to the same bytes.
///
/// Branches get labels. A dword that no instruction spells is a `.long`.
pub fn raw(target: Target, bytes: &[u8]) -> String {
    let options = Options { target: Some(target), raw: true, ..Options::default() };
    let mut text = format!("\n.amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\n");
    Printer::new(&options, target).code(bytes, &mut Labels::new(".L"), &mut text);
    allowing_findings(text, &options)
}

/// Fills the empty first line with a comment that allows what the checks would refuse.
fn allowing_findings(text: String, options: &Options) -> String {
    let diagnostics =
        text::assemble(Source::new("", "", text.clone().into_bytes()), options).diagnostics;
    let is_broken =
        |name: &&str| diagnostics.iter().any(|found| found.is_error() && found.rule == Some(name));
    let broken: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).filter(is_broken).collect();
    match options.dialect {
        _ if broken.is_empty() => text,
        Dialect::Llvm => format!("// gcn: allow({}){text}", broken.join(", ")),
        Dialect::Clrx => text.replacen(" */", &format!(", allow({}) */", broken.join(", ")), 1),
    }
}
