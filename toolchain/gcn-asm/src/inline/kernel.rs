//! One `fn`: its signature, and a binary for each target and format.

use std::path::PathBuf;

use gcn_isa::Target;
use gcn_object::Format;

use super::ast::{Body, Function, Level};
use super::documentation::document;
use super::evaluate::Evaluator;
use super::header::{Plan, Settings};
use super::lines::Lines;
use super::output::{Binary, Kernel};
use super::program::Origin;
use super::report::Report;
use super::signature::Signature;
use super::survey::Survey;
use super::token::Span;
use super::{Context, Diagnostic};
use crate::text::Source;
use crate::verify::Levels;

/// What the binaries of one kernel share while they are built.
pub(super) struct Build<'a> {
    pub(super) context: Context<'a>,
    pub(super) name: &'a str,
    /// The kernel's name, and the levels on it.
    pub(super) origin: Origin,
    pub(super) signature: Signature,
    pub(super) survey: Survey,
    devices: &'a [(Target, String)],
    pub(super) lines: Lines<'a>,
    pub(super) report: Report,
    pub(super) files: Vec<PathBuf>,
    pub(super) reads_offset: bool,
    /// The binaries that were begun.
    attempted: Vec<(Target, Format)>,
    /// A limit was passed, and every other binary would pass it too.
    pub(super) is_exhausted: bool,
}

pub(super) fn build<'a>(context: Context<'a>, function: &'a Function) -> Kernel {
    let (tokens, mut evaluator) = (context.tokens, Evaluator::new(context));
    let plan = function
        .header
        .as_ref()
        .map(|header| Plan::new(&mut evaluator, header))
        .unwrap_or_default();
    let survey = match &function.body {
        Body::Block(body) => Survey::new(context, &function.parameters, body),
        _ => Survey::default(),
    };
    let mut formats: Vec<_> = plan.binaries.iter().map(|binary| binary.1).collect();
    gcn_object::sort::ascending(&mut formats);
    formats.dedup();
    let levels = Level::apply(&function.levels, Levels::default());
    let mut build = Build {
        context,
        name: tokens.names.text(function.name.symbol),
        origin: Origin { span: function.name.span, call: None, variable: None, levels },
        signature: Signature::new(&mut evaluator, &function.parameters, &survey, &formats),
        reads_offset: survey.global_offset,
        survey,
        devices: &plan.devices,
        lines: Lines::new(context),
        report: Report::default(),
        files: Vec::new(),
        attempted: Vec::new(),
        is_exhausted: false,
    };
    build.report.extend(
        function
            .diagnostics
            .iter()
            .cloned()
            .chain(evaluator.diagnostics)
            .chain(shape_error(context, function)),
    );
    let source = match (&function.body, &plan.source) {
        (Body::Absent, Some((path, span))) => {
            build.read_source(path, *span).map(|source| (source, *span))
        }
        (Body::Text(text, span), _) => Some((build.string_source(text, *span), *span)),
        _ => None,
    };
    let binaries: Vec<_> = plan
        .binaries
        .iter()
        .filter_map(|&(target, format)| build.binary(function, source.as_ref(), target, format))
        .collect();
    let is_sound = binaries.len() == plan.binaries.len() && build.report.errors() == 0;
    let binaries = if is_sound { binaries } else { Vec::new() };
    let pieces = |ranges: &[std::ops::Range<u32>]| {
        ranges.iter().flat_map(|it| tokens.pieces(it.clone())).collect()
    };
    Kernel {
        conditions: pieces(&function.conditions),
        attributes: pieces(&function.attributes),
        documentation: document(&build.signature, &binaries),
        visibility: tokens.pieces(function.visibility.clone()),
        ident: tokens.piece(function.name.span.first),
        name: build.name.to_owned(),
        arguments: build.signature.declared.into_iter().map(|declared| declared.argument).collect(),
        reads_offset: build.reads_offset,
        binaries,
        messages: build.report.finish(context, &build.attempted),
        files: build.files,
    }
}

/// A header and a body that do not go together.
fn shape_error(context: Context<'_>, function: &Function) -> Option<Diagnostic> {
    let error = |span, message: &str, help: &str| {
        Some(Diagnostic::error(span, message).with_help(help.to_owned()))
    };
    let Some(header) = &function.header else {
        return error(
            function.name.span,
            "the kernel has no header",
            "put `#[kernel(targets = [gfx803, gfx900])]` before it",
        );
    };
    let key = |names: &[&str]| {
        header
            .entries
            .iter()
            .map(|it| it.0)
            .find(|key| names.contains(&context.tokens.names.text(key.symbol)))
    };
    match (&function.body, key(&["source"]), key(&["dialect", "defines", "include_dirs"])) {
        (Body::Absent, None, _) => error(
            function.name.span,
            "the kernel has no code",
            "give it a body, or name a file with `source = \"..\"`",
        ),
        (Body::Block(_) | Body::Text(..), Some(source), _) => error(
            source.span,
            "the kernel has both a file and a body",
            "end the signature with `;`, or leave out `source`",
        ),
        (Body::Block(_), None, Some(key)) => {
            error(key.span, "this key is for a file, or for a body that is one string", "remove it")
        }
        _ => None,
    }
}

impl<'a> Build<'a> {
    fn binary(
        &mut self,
        function: &'a Function,
        source: Option<&(Source, Span)>,
        target: Target,
        format: Format,
    ) -> Option<Binary> {
        let header = function.header.as_ref().filter(|_| !self.is_exhausted)?;
        self.report.binary = Some((target, format));
        self.attempted.push((target, format));
        let mut evaluator = Evaluator::new(self.context);
        evaluator.binary = Some((target, format));
        let settings = Settings::new(&mut evaluator, header, target);
        self.report.extend(evaluator.diagnostics);
        match (&function.body, source) {
            (Body::Block(body), _) => self.assemble(body, target, format, &settings),
            (_, Some((source, span))) => {
                self.assemble_text(source, *span, target, format, &settings)
            }
            _ => None,
        }
    }

    /// The header's name for the target, unless that is LLVM's.
    pub(super) fn device(&self, target: Target) -> Option<String> {
        self.devices.iter().find(|device| device.0 == target).map(|device| device.1.clone())
    }

    /// The kernel with its arguments and what is loaded at entry, but no counts yet.
    pub(super) fn entry_state(
        &self,
        target: Target,
        format: Format,
        settings: &Settings,
    ) -> gcn_object::Kernel {
        let layout = self.signature.layouts.iter().find(|layout| layout.0 == format);
        let layout = layout.map(|layout| layout.1.clone()).unwrap_or_default();
        settings.kernel(self.name, target, format, &self.survey, &layout)
    }
}
