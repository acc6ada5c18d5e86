//! One binary of a kernel whose code is a file or a string, in LLVM's syntax or CLRX's.

use gcn_check::{Code, Entry, Linked, Rule, Rules, Usage};
use gcn_isa::{Instruction, Target};
use gcn_object::{CodeObject, Feature, Format, Kernel, TargetId};

use super::Diagnostic;
use super::checks::{Subject, needs_gds, undeclarable_gds};
use super::header::Settings;
use super::kernel::Build;
use super::output::{Binary, Line};
use super::report::gist;
use super::token::Span;
use crate::text::{self, Assembly, Dialect, Options, Output, Source};

impl Build<'_> {
    /// The file that `source` names.
    pub(super) fn read_source(&mut self, written: &str, span: Span) -> Option<Source> {
        let path = self.context.caller.directory().join(written);
        let read = if path.is_file() {
            Source::read(&path)
        } else {
            path.metadata().and(Err(std::io::Error::other("it is not a file")))
        };
        match read {
            Ok(source) => {
                self.depend_on(path);
                Some(source.named(written))
            }
            Err(cause) => {
                let error = Diagnostic::error(span, format!("cannot read `{written}`: {cause}"));
                self.report.add(
                    error.with_help("the path is relative to the crate's `Cargo.toml`".to_owned()),
                );
                None
            }
        }
    }

    /// A body that is one string. Its lines are numbered as in the Rust file.
    pub(super) fn string_source(&self, text: &str, span: Span) -> Source {
        let Line { file, number } =
            self.context.line(span).unwrap_or(Line { file: self.name.to_owned(), number: 1 });
        let padded = "\n".repeat(number.saturating_sub(1) as usize) + text;
        Source::new(file, self.context.caller.directory(), padded.into_bytes())
    }

    fn depend_on(&mut self, path: std::path::PathBuf) {
        let path = std::path::absolute(&path).unwrap_or(path);
        if !self.files.contains(&path) {
            self.files.push(path);
        }
    }

    /// `span` is where the source is named. `None` if there is an error.
    pub(super) fn assemble_text(
        &mut self,
        source: &Source,
        span: Span,
        target: Target,
        format: Format,
        settings: &Settings,
    ) -> Option<Binary> {
        if settings.is_partial {
            return None;
        }
        let (entry, id) = (self.entry_state(target, format, settings), settings.id(target, format));
        let assembly = self.read(source, id, format, settings, &entry);
        self.is_exhausted = assembly.stopped;
        let output = self.take_output(assembly, span)?;
        let kernel = self.kernel_in(Some(&output))?.clone();
        let Output { mut bytes, object, is_body, lines, .. } = output;
        let mut object = object?;
        if !is_body {
            self.reads_offset = true;
            for span in settings.overruled(&entry, &kernel, target) {
                let message = "this has no effect, since the file has a header of its own";
                let help = "remove the key, or change the file";
                self.report.add(Diagnostic::warning(span, message).with_help(help.to_owned()));
            }
        }
        if kernel.arguments_unknown {
            let written =
                self.with_signature(object, format, settings).and_then(|it| Ok((it.write()?, it)));
            (bytes, object) = written
                .map_err(|error| self.report.add(Diagnostic::error(span, error.to_string())))
                .ok()?;
        } else if !is_body {
            self.check_signature(&object, &kernel, &lines);
        }
        let built = object.kernel(self.name).ok()?;
        let subject = Subject {
            tokens: self.context.tokens,
            id,
            format,
            kernel: built,
            settings,
            origin: self.origin,
        };
        if is_body {
            subject.check_counts(&mut self.report);
        }
        subject.check_occupancy(&mut self.report);
        if !format.declares_gds() && uses_gds(&object, built) {
            self.report.add(undeclarable_gds(span, format));
        }
        let lines = self.lines.of_text(&lines, &kernel, built);
        Some(Binary {
            target,
            format,
            bytes,
            listing: crate::disasm::raw(target, object.code(built)),
            resources: built.resources(target),
            patches: Vec::new(),
            files: self.lines.files.clone(),
            lines,
            watches: Vec::new(),
        })
    }

    /// Assembles the source, as the body of `entry` unless it declares the kernel itself.
    fn read(
        &self,
        source: &Source,
        id: TargetId,
        format: Format,
        settings: &Settings,
        entry: &Kernel,
    ) -> Assembly {
        let options = self.options(id.target, format, settings, entry);
        let header = |usage: &Usage| {
            let mut kernel = entry.clone();
            settings.count(&mut kernel.header, id, usage, 0);
            Ok(kernel)
        };
        let mut assembly = text::assemble_kernel(source.clone(), &options, self.name, &header);
        if assembly.output.is_none() && !assembly.stopped && format != Format::HsaV4 {
            // A kernel without metadata can be converted once the signature has given it arguments.
            let options = Options { format: Some(Format::HsaV4), ..options };
            let plain = text::assemble_kernel(source.clone(), &options, self.name, &header);
            if self.kernel_in(plain.output.as_ref()).is_some_and(|kernel| kernel.arguments_unknown)
            {
                assembly = plain;
            } else if plain.output.is_some() {
                for general in assembly.diagnostics.iter_mut().filter(|it| it.place.is_none()) {
                    general.help.get_or_insert(
                        "write `formats = [hsa]` to do without this binary".to_owned(),
                    );
                }
            }
        }
        assembly
    }

    fn kernel_in<'o>(&self, output: Option<&'o Output>) -> Option<&'o Kernel> {
        output?.object.as_ref()?.kernel(self.name).ok()
    }

    fn options(
        &self,
        target: Target,
        format: Format,
        settings: &Settings,
        entry: &Kernel,
    ) -> Options {
        let switch = |feature| (feature != Feature::Any).then_some(feature == Feature::On);
        let directory = self.context.caller.directory();
        let offsets =
            (entry.parameters().filter(|argument| argument.name.is_ascii())).map(|argument| {
                (format!(".arg_offset.{}", argument.name), argument.offset.to_string())
            });
        Options {
            target: Some(target),
            format: Some(format),
            device: self.device(target),
            dialect: if settings.is_clrx { Dialect::Clrx } else { Dialect::Llvm },
            xnack: switch(settings.xnack),
            sram_ecc: switch(settings.sram_ecc),
            driver_version: settings.driver_build.map(|build| build.number()),
            include_dirs: settings.include_dirs.iter().map(|it| directory.join(it)).collect(),
            defines: offsets.chain(settings.defines.iter().cloned()).collect(),
            levels: self.origin.levels,
            insert: settings.insert,
            lines: true,
            ..Options::default()
        }
    }

    /// Reports the diagnostics. Stable Rust cannot point into a string, so each has its own snippet.
    fn take_output(&mut self, assembly: Assembly, span: Span) -> Option<Output> {
        assembly.includes.into_iter().for_each(|path| self.depend_on(path));
        for inner in assembly.diagnostics {
            let place = inner.place.as_ref().map(ToString::to_string).unwrap_or_default();
            let kind = place + &gist(&inner.message);
            let outer = Diagnostic::new(inner.severity, Some(span), inner.to_string());
            self.report.add_as(Diagnostic { rule: inner.rule, ..outer }, kind);
        }
        assembly.output
    }

    /// Gives a kernel that has a header, but no metadata, the arguments of the Rust signature.
    fn with_signature(
        &self,
        mut object: CodeObject,
        format: Format,
        settings: &Settings,
    ) -> gcn_object::Result<CodeObject> {
        object.kernels.retain(|kernel| kernel.name == self.name);
        object.metadata = None;
        for kernel in &mut object.kernels {
            let declared = kernel.kernarg_size;
            kernel.lay_out(object.format, self.signature.passed.clone(), false);
            (kernel.kernarg_size, kernel.arguments_unknown) =
                (kernel.kernarg_size.max(declared), false);
            settings.limit_workgroup(kernel);
        }
        if object.format != format {
            object = object.convert(format)?;
            object.details.device = self.device(object.target());
            object.details.driver_build = settings.driver_build;
        }
        Ok(object)
    }
}

/// Only the checks can tell instructions from data.
fn uses_gds(object: &CodeObject, kernel: &Kernel) -> bool {
    let linked = Linked::new(object, kernel.entry.section, &[], &[]);
    let code = Code { rules: Rules::NONE.with(Rule::Unportable), ..linked.code() };
    let report = gcn_check::check(&code, Entry::kernel(kernel.entry.offset as usize, kernel));
    let decode = |offset| Instruction::decode(object.target(), code.bytes.get(offset..)?);
    report.findings.iter().filter_map(|finding| decode(finding.offset)).any(|it| needs_gds(&it))
}
