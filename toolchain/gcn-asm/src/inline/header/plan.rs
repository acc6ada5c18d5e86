//! Which binaries a header asks for.

use gcn_isa::Target;
use gcn_object::Format;

use super::{OF_BINARY, OF_PLAN};
use crate::inline::Diagnostic;
use crate::inline::ast::{self, Ident};
use crate::inline::evaluate::{Evaluator, Outcome, fail_with};
use crate::inline::token::Span;
use crate::suggest::did_you_mean;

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
        let names = &evaluator.tokens.names;
        for (index, (key, _)) in header.entries.iter().enumerate() {
            let (text, mut known) = (names.text(key.symbol), OF_PLAN.into_iter().chain(OF_BINARY));
            if !known.clone().any(|other| other == text) {
                let help = did_you_mean(text, known.clone())
                    .or_else(|| {
                        known
                            .find(|key| key.starts_with(text))
                            .map(|key| format!("did you mean `{key}`?"))
                    })
                    .unwrap_or_else(|| {
                        format!("the keys are {}, {}", OF_PLAN.join(", "), OF_BINARY.join(", "))
                    });
                evaluator.diagnostics.push(
                    Diagnostic::error(key.span, format!("unknown key `{text}`")).with_help(help),
                );
            } else if header.entries[..index].iter().any(|other| other.0.symbol == key.symbol) {
                evaluator
                    .diagnostics
                    .push(Diagnostic::error(key.span, format!("`{text}` is given twice")));
            }
        }
        let entry = |key| {
            header.entries.iter().find(|it| names.text(it.0.symbol) == key).map(|it| it.1.as_ref())
        };
        let mut plan = Plan::default();
        if let Some(Some(path)) = entry("source") {
            let text = evaluator.text(path);
            plan.source = evaluator.recover(text).map(|text| (text.to_owned(), path.span));
        }
        let (reported, misspelt) = (evaluator.diagnostics.len(), |key: Ident| {
            crate::suggest::closest(names.text(key.symbol), ["targets"]).is_some()
        });
        let targets = match entry("targets") {
            Some(list) => list.map_or(Vec::new(), |list| evaluator.listed(list, target_named)),
            None if header.entries.iter().any(|it| misspelt(it.0)) => Vec::new(),
            None => {
                let error = Diagnostic::error(header.span, "the header names no targets");
                evaluator.diagnostics.push(
                    error.with_help("write `#[kernel(targets = [gfx803, gfx900])]`".to_owned()),
                );
                Vec::new()
            }
        };
        let listed = entry("formats")
            .flatten()
            .map(|list| evaluator.listed(list, typed_format))
            .unwrap_or_default();
        let is_sound = evaluator.diagnostics.len() == reported && !targets.is_empty();
        let formats = match &listed[..] {
            [] => vec![Format::HsaV4, Format::Amdcl2],
            listed => listed.iter().map(|format| format.0).collect(),
        };
        for &(target, span) in &targets {
            let written = evaluator.tokens.quote(span);
            if target.aliases().iter().any(|alias| alias.eq_ignore_ascii_case(&written)) {
                plan.devices.push((target, written));
            }
            plan.binaries.extend(
                formats.iter().filter(|it| it.supports(target)).map(|&format| (target, format)),
            );
            if is_sound && plan.binaries.last().is_none_or(|last| last.0 != target) {
                let possible = Format::ALL
                    .iter()
                    .filter(|it| it.supports(target) && typed_format(it.name(), span).is_ok());
                let help = format!(
                    "add one of {} to `formats`",
                    possible.map(|it| it.name()).collect::<Vec<_>>().join(", ")
                );
                evaluator.diagnostics.push(
                    Diagnostic::error(span, format!("none of the formats exists for {target}"))
                        .with_help(help),
                );
            }
        }
        for &(format, span) in listed.iter().filter(|_| is_sound && !plan.binaries.is_empty()) {
            if plan.binaries.iter().all(|binary| binary.1 != format) {
                let error =
                    Diagnostic::error(span, format!("{format} exists for none of the targets"));
                evaluator
                    .diagnostics
                    .push(error.with_help(format!("it exists for {}", format.targets())));
            }
        }
        plan
    }
}

/// A format that passes arguments as a typed header describes them.
fn typed_format(name: &str, span: Span) -> Outcome<Format> {
    match format_named(name, span)? {
        Format::Catalyst | Format::CloverOld => fail_with(
            span,
            format!("`{name}` passes arguments too differently for a typed header"),
            "assemble a file that has its own header with `gcn asm`, and load it as a `Module`",
        ),
        format => Ok(format),
    }
}

pub(in crate::inline) fn target_named(name: &str, span: Span) -> Outcome<Target> {
    name.parse().or_else(|_| {
        let all = Target::ALL
            .iter()
            .flat_map(|it| std::iter::once(it.name()).chain(it.aliases().iter().copied()));
        // One digit off is another processor, and rarely a slip of the hand.
        let help = did_you_mean(name, all).filter(|_| !name.starts_with("gfx1"));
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
