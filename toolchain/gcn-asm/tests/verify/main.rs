//! The checks, tried on source text.

mod flow;
mod hazards;
mod insertion;
mod manual;
mod mistakes;
mod registers;
mod values;
mod waits;

use std::path::{Path, PathBuf};

use gcn_asm::Diagnostic;
use gcn_asm::text::{self, Assembly, Options, Source};
use gcn_isa::Target;
use gcn_object::{Access, Argument, Format, Header, Kernel, Pointee, Scalar, ValueType};

fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Tests part statements with `;`, to keep a case on one line.
fn source(statements: &str) -> Source {
    Source::new("test.s", ".", statements.replace("; ", "\n").into_bytes())
}

fn raw(target: Target) -> Options {
    Options { target: Some(target), raw: true, xnack: Some(false), ..Options::default() }
}

/// What is said of code without a header.
fn fragment(target: Target, statements: &str) -> Vec<Diagnostic> {
    text::assemble(source(statements), &raw(target)).diagnostics
}

/// `k(x: &[f32], y: &mut [f32], n: u32)`, with the arguments' address in `s[6:7]`, 32 SGPRs,
/// 16 VGPRs and 256 bytes of LDS.
fn standard(target: Target, format: Format) -> Kernel {
    let header = Header { sgprs: 32, vgprs: 16, lds: 256, ..Header::new(target) };
    let floats = Pointee::Value(ValueType::scalar(Scalar::F32));
    let arguments = vec![
        Argument::buffer("x", floats, Access::Read),
        Argument::buffer("y", floats, Access::ReadWrite),
        Argument::value("n", ValueType::scalar(Scalar::U32)),
    ];
    let mut kernel = Kernel::new("k", header);
    kernel.lay_out(format, arguments, false);
    kernel
}

fn assemble(target: Target, format: Format, kernel: &Kernel, statements: &str) -> Assembly {
    let options = Options { target: Some(target), format: Some(format), ..Options::default() };
    text::assemble_kernel(source(statements), &options, "k", &|_| Ok(kernel.clone()))
}

/// What is said of a body under the standard header.
fn body(target: Target, statements: &str) -> Vec<Diagnostic> {
    assemble(target, Format::HsaV4, &standard(target, Format::HsaV4), statements).diagnostics
}

/// The same, with `s_endpgm` added.
fn ended(target: Target, statements: &str) -> Vec<Diagnostic> {
    body(target, &format!("{statements}; s_endpgm"))
}

/// Each diagnostic as `error[rule]@LINE`.
fn outline(diagnostics: &[Diagnostic]) -> String {
    let line = |diagnostic: &Diagnostic| diagnostic.place.as_ref().map_or(0, |place| place.line);
    let each = diagnostics.iter().map(|found| format!("{}@{}", found.heading(), line(found)));
    each.collect::<Vec<_>>().join(" ")
}

/// Asserts the outline of each case, and reports all that differ.
#[track_caller]
fn expect(check: impl Fn(Target, &str) -> Vec<Diagnostic>, cases: &[(Target, &str, &str)]) {
    let mut failures = String::new();
    for &(target, statements, expected) in cases {
        let found = check(target, statements);
        if outline(&found) != expected {
            failures += &format!("\n{target}: {statements}\n  expected `{expected}`\n");
            failures.extend(found.iter().map(|found| format!("  {}\n", found.short("test.s"))));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
