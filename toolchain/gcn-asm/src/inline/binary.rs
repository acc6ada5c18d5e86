//! One binary of a kernel whose body is tokens.

use gcn_check::Usage;
use gcn_isa::{Target, TargetSet};
use gcn_object::{Axis, CodeObject, Format};

use super::Diagnostic;
use super::abi::Abi;
use super::ast::Block;
use super::checks::Subject;
use super::expand::{Expanded, expand};
use super::header::Settings;
use super::kernel::Build;
use super::layout::{Layout, Open};
use super::listing::list;
use super::output::{Binary, Patch};
use super::program::{ItemKind, Program};

impl Build<'_> {
    /// `None` if it has an error.
    pub(super) fn assemble(
        &mut self,
        body: &Block,
        target: Target,
        format: Format,
        settings: &Settings,
    ) -> Option<Binary> {
        let tokens = self.context.tokens;
        let mut kernel = self.entry_state(target, format, settings);
        let is_packed = target.is(TargetSet::CDNA2_UP) && kernel.header.last_local_id != Axis::X;
        let unpacks_ids = is_packed && self.survey.last_local_id().is_some();
        let abi = Abi { target, format, kernel: &kernel, signature: &self.signature, unpacks_ids };
        let Expanded { mut program, diagnostics, is_exhausted } =
            expand(self.context, &abi, settings, body, self.origin, self.survey.numbered);
        self.report.extend(diagnostics);
        self.is_exhausted = is_exhausted;
        if is_exhausted {
            return None;
        }
        let id = settings.id(target, format);
        settings.count(&mut kernel.header, id, &usage(&program), program.lds);
        let subject =
            Subject { tokens, id, format, kernel: &kernel, settings, origin: self.origin };
        let is_whole = !settings.is_partial
            && !program.items.iter().any(|item| matches!(item.kind, ItemKind::Broken));
        let layout = if is_whole {
            subject.lay_out(&mut program)
        } else {
            Layout::new(&program, target, tokens, &[])
        };
        for (index, fault) in &layout.faults {
            let mut fault = fault.clone();
            fault.notes.extend(program.calls(&program.items[*index].origin, tokens));
            self.report.add(fault);
        }
        if !is_whole || !layout.faults.is_empty() {
            subject.check_around_errors(&mut program, &mut self.report);
            return None;
        }
        subject.check_counts(&mut self.report);
        subject.check_occupancy(&mut self.report);
        subject.check(&program, &layout, &mut self.report);
        if self.report.errors() > 0 {
            return None;
        }
        let mut object = CodeObject::new(id, format);
        object.details.device = self.device(target);
        object.details.driver_build = settings.driver_build;
        let resources = kernel.resources(target);
        let bytes = match object.add_kernel(kernel, &layout.code).and_then(|()| object.write()) {
            Ok(bytes) => bytes,
            Err(error) => {
                self.report.add(Diagnostic::error(self.origin.span, error.to_string()));
                return None;
            }
        };
        let listing = list(&program, &layout, tokens, target);
        let patches = self.patches(&layout, &bytes, &listing.blanks)?;
        let (lines, watches) = self.lines.of(&program, &layout);
        let files = self.lines.files.clone();
        Some(Binary {
            target,
            format,
            bytes,
            listing: listing.text,
            resources,
            patches,
            files,
            lines,
            watches,
        })
    }

    fn patches(
        &mut self,
        layout: &Layout,
        file: &[u8],
        blanks: &[Option<usize>],
    ) -> Option<Vec<Patch>> {
        if layout.open.is_empty() {
            return Some(Vec::new());
        }
        // Every container holds the code in one piece, and no metadata looks like it.
        let Some(start) = (0..file.len()).find(|&at| file[at..].starts_with(&layout.code)) else {
            self.report.add(Diagnostic::error(
                self.origin.span,
                "this format cannot take a `const { .. }`",
            ));
            return None;
        };
        let patch = |(Open { offset, hole, value }, &in_listing): (&Open, &Option<usize>)| Patch {
            value: value.clone(),
            token: self.context.callers_tokens(hole.span)[1],
            range: hole.range,
            bit: 8 * (start + offset) + hole.bit,
            width: hole.width,
            in_listing,
        };
        Some(layout.open.iter().zip(blanks).map(patch).collect())
    }
}

fn usage(program: &Program) -> Usage {
    let (mut usage, mut items) = (Usage::default(), &program.items[..]);
    while let [item, rest @ ..] = items {
        if let ItemKind::Instruction(instruction, _) = &item.kind {
            usage.add(instruction);
        }
        items = rest;
    }
    usage
}
