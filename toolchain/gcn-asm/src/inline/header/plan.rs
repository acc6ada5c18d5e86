//! Which binaries a header asks for.

use gcn_isa::Target;
use gcn_object::Format;

use super::{OF_BINARY, OF_PLAN};
use crate::inline::Diagnostic;
use crate::inline::ast::{self, Ident};
use crate::inline::evaluate::{Evaluator, Outcome, fail_with};
use crate::inline::token::Span;
use crate::suggest::{closest, did_you_mean};

/// What is built.
#[derive(Default)]
pub(in crate::inline) struct Plan {
    pub(in crate::inline) binaries: Vec<(Target, Format)>,
    /// The aliases that were written, since AMDCL2 tells Fiji from Ellesmere.
    pub(in crate::inline) devices: Vec<(Target, String)>,
    pub(in crate::inline) source: Option<(String, Span)>,
}

impl Plan {
    pub(in crate::inline) fn new<'a>(
        evaluator: &mut Evaluator<'a>,
        header: &'a ast::Header,
    ) -> Plan {
        check_keys(evaluator, header);
        let names = &evaluator.tokens.names;
        let entry = |key| {
            header.entries.iter().find(|it| names.text(it.0.symbol) == key).map(|it| it.1.as_ref())
        };
        let mut plan = Plan::default();
        if let Some(Some(path)) = entry("source") {
            let text = evaluator.text(path);
            plan.source = evaluator.recover(text).map(|text| (text.to_owned(), path.span));
        }
        let reported = evaluator.diagnostics.len();
        let is_misspelt = |key: Ident| closest(names.text(key.symbol), ["targets"]).is_some();
        if entry("targets").is_none() && !header.entries.iter().any(|it| is_misspelt(it.0)) {
            let error = Diagnostic::error(header.span, "the header names no targets");
            let help = "write `#[kernel(targets = [gfx803, gfx900])]`";
            evaluator.diagnostics.push(error.with_help(help.to_owned()));
        }
        let targets = entry("targets").flatten().map(|list| evaluator.listed(list, target_named));
        let listed = entry("formats").flatten().map(|list| evaluator.listed(list, typed_format));
        let (targets, listed) = (targets.unwrap_or_default(), listed.unwrap_or_default());
        let formats = match &listed[..] {
            [] => vec![Format::HsaV4, Format::Amdcl2],
            listed => listed.iter().map(|format| format.0).collect(),
        };
        for &(target, span) in &targets {
            let written = evaluator.tokens.quote(span).replace('"', "");
            if target.aliases().iter().any(|alias| alias.eq_ignore_ascii_case(&written)) {
                plan.devices.push((target, written));
            }
            let possible = formats.iter().filter(|it| it.supports(target));
            plan.binaries.extend(possible.map(|&format| (target, format)));
        }
        if evaluator.diagnostics.len() == reported {
            evaluator.diagnostics.extend(plan.unpaired(&targets, &listed));
        }
        plan
    }

    /// An error for each target and each listed format that is left with no binary.
    fn unpaired(&self, targets: &[(Target, Span)], formats: &[(Format, Span)]) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for &(target, span) in targets {
            if self.binaries.iter().all(|binary| binary.0 != target) {
                let is_possible = |it: &&Format| it.supports(target) && is_typed(**it);
                let names: Vec<_> =
                    Format::ALL.iter().filter(is_possible).map(|it| it.name()).collect();
                let error =
                    Diagnostic::error(span, format!("none of the formats exists for {target}"));
                errors
                    .push(error.with_help(format!("add one of {} to `formats`", names.join(", "))));
            }
        }
        for &(format, span) in formats.iter().filter(|_| !self.binaries.is_empty()) {
            if self.binaries.iter().all(|binary| binary.1 != format) {
                let error =
                    Diagnostic::error(span, format!("{format} exists for none of the targets"));
                errors.push(error.with_help(format!("it exists for {}", format.targets())));
            }
        }
        errors
    }
}

/// Reports the keys that are unknown, or given twice.
fn check_keys(evaluator: &mut Evaluator<'_>, header: &ast::Header) {
    let known = [&OF_PLAN[..], &OF_BINARY].concat();
    for (index, (key, _)) in header.entries.iter().enumerate() {
        let text = evaluator.tokens.names.text(key.symbol);
        if !known.contains(&text) {
            let longer = || known.iter().find(|key| key.starts_with(text));
            let help = match closest(text, &known).or_else(longer) {
                Some(key) => format!("did you mean `{key}`?"),
                None => format!("the keys are {}", known.join(", ")),
            };
            let error = Diagnostic::error(key.span, format!("unknown key `{text}`"));
            evaluator.diagnostics.push(error.with_help(help));
        } else if header.entries[..index].iter().any(|other| other.0.symbol == key.symbol) {
            evaluator
                .diagnostics
                .push(Diagnostic::error(key.span, format!("`{text}` is given twice")));
        }
    }
}

/// Whether the format passes arguments as a typed header describes them.
fn is_typed(format: Format) -> bool {
    format.header_kind().is_some()
}

fn typed_format(name: &str, span: Span) -> Outcome<Format> {
    match format_named(name, span)? {
        format if is_typed(format) => Ok(format),
        _ => fail_with(
            span,
            format!("`{name}` passes arguments too differently for a typed header"),
            "assemble a file that has its own header with `gcn asm`, and load it as a `Module`",
        ),
    }
}

pub(in crate::inline) fn target_named(name: &str, span: Span) -> Outcome<Target> {
    name.parse().or_else(|_| {
        let all = Target::ALL
            .iter()
            .flat_map(|it| std::iter::once(it.name()).chain(it.aliases().iter().copied()));
        // One digit off is another processor, and rarely a slip of the hand.
        let help = did_you_mean(name, all).filter(|_| !name.starts_with("gfx1"));
        let help = match name.contains(':') {
            true => Some("name the processor alone, and set `xnack` or `sram_ecc`".to_owned()),
            false => help,
        };
        let names: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
        fail_with(
            span,
            format!("unknown target `{name}`"),
            help.unwrap_or(format!("the targets are {}", names.join(", "))),
        )
    })
}

pub(in crate::inline) fn format_named(name: &str, span: Span) -> Outcome<Format> {
    name.parse().or_else(|_| {
        let names = std::iter::once("hsa").chain(Format::ALL.iter().map(|format| format.name()));
        let help = did_you_mean(name, names)
            .unwrap_or("the formats are hsa, hsa_v2 to hsa_v6, amdcl2 and clover".to_owned());
        fail_with(span, format!("unknown format `{name}`"), help)
    })
}
