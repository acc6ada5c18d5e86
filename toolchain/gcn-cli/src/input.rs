//! The file that a command works on, source or binary, and how it is to be assembled.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gcn_asm::Severity;
use gcn_asm::text::{self, AltMacro, Dialect, Line, Options, Output, Source};
use gcn_asm::verify::Levels;
use gcn_check::{Insert, Rules};
use gcn_emu::{Location, SourceMap};
use gcn_isa::Target;
use gcn_object::{CodeObject, DriverBuild, Feature, SectionKind, TargetId};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::options::{self, Form, Gpu};
use crate::{files, output};

/// The largest source or binary, in bytes.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

#[derive(Args, Debug)]
pub(crate) struct Input {
    /// The input, or - for standard input
    pub(crate) file: PathBuf,
    /// The processor, such as gfx803, fiji or gfx906:xnack- [default: what the file says]
    #[arg(long, value_name = "T", value_parser = options::target(), hide_possible_values = true)]
    pub(crate) target: Option<Gpu>,
    /// The syntax of the source
    #[arg(long, default_value = "llvm", ignore_case = true, help_heading = "Source files")]
    dialect: DialectName,
    /// Look for included files in DIR
    #[arg(short = 'I', long = "include-dir", value_name = "DIR", help_heading = "Source files")]
    include_dirs: Vec<PathBuf>,
    /// Define a symbol; NAME alone is 1
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = options::define)]
    #[arg(help_heading = "Source files")]
    defines: Vec<(String, String)>,
    /// Assemble for XNACK on or off [default: what the file says]
    #[arg(long, value_name = "on|off", value_parser = options::switch())]
    #[arg(hide_possible_values = true, help_heading = "Source files")]
    xnack: Option<bool>,
    /// Assemble for SRAM ECC on or off [default: what the file says]
    #[arg(long, value_name = "on|off", value_parser = options::switch(), alias = "sramecc")]
    #[arg(hide_possible_values = true, help_heading = "Source files")]
    sram_ecc: Option<bool>,
    /// The build of AMD's driver that an AMDCL2 or Catalyst binary is for: 2639.3 or 263903
    #[arg(long, value_name = "BUILD", alias = "driver-version", help_heading = "Source files")]
    pub(crate) driver_build: Option<DriverBuild>,
    /// CLRX's dialect: take the source for .64bit unless it says otherwise
    #[arg(short = '6', long = "64bit", help_heading = "Source files")]
    is_64bit: bool,
    /// CLRX's .gallium: the version of LLVM in Mesa, such as 30900 for 3.9 [default: 60000]
    #[arg(long, value_name = "NUMBER", help_heading = "Source files")]
    llvm_version: Option<u32>,
    /// Whether .altmacro replaces bare parameter names: new is LLVM 19 on [default: what assembles]
    #[arg(long, help_heading = "Source files")]
    altmacro: Option<AltMacroName>,
    /// Add the waits or nops that the checks would demand
    #[arg(long, value_name = "WHAT", value_delimiter = ',', help_heading = "Source files")]
    insert: Vec<Insertion>,
    /// Report nothing for a rule
    #[arg(long, value_name = "RULE|all", value_parser = options::rules(), value_delimiter = ',')]
    #[arg(help_heading = "Checks")]
    allow: Vec<Rules>,
    /// Make the warnings of a rule errors
    #[arg(long, value_name = "RULE|all", value_parser = options::rules(), value_delimiter = ',')]
    #[arg(hide_possible_values = true, help_heading = "Checks")]
    deny: Vec<Rules>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum DialectName {
    Llvm,
    Clrx,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum AltMacroName {
    Old,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Insertion {
    Waits,
    Nops,
}

/// A code object, as a driver would read it from its bytes.
pub(crate) struct Loaded {
    pub(crate) bytes: Vec<u8>,
    pub(crate) object: CodeObject,
    /// If the file was source: the assembler's own layout, and the lines in terms of that.
    origin: Option<(CodeObject, Vec<Line>)>,
}

impl Loaded {
    pub(crate) fn was_source(&self) -> bool {
        self.origin.is_some()
    }

    /// The source lines around a kernel, by their offset from its entry.
    pub(crate) fn source_map(&self, kernel: &str) -> Option<SourceMap> {
        let (object, lines) = self.origin.as_ref()?;
        let entry = object.kernel(kernel).ok()?.entry;
        let lines =
            lines.iter().filter(|line| line.location.section == entry.section).map(|line| {
                let offset = line.location.offset as i64 - entry.offset as i64;
                (offset, Location { file: line.file.clone(), line: line.line })
            });
        Some(SourceMap { lines: lines.collect(), ..SourceMap::default() })
    }
}

impl Input {
    pub(crate) fn name(&self) -> String {
        files::name(&self.file)
    }

    pub(crate) fn read(&self) -> Result<Vec<u8>> {
        files::read(&self.file, MOST_BYTES)
    }

    fn processor(&self) -> Option<Target> {
        self.target.map(|gpu| gpu.id.target)
    }

    pub(crate) fn alias(&self) -> Option<String> {
        self.target?.alias.map(str::to_owned)
    }

    /// A rule that is named wins over `all`, in whichever order they stand.
    fn levels(&self) -> Levels {
        let allowed = self.allow.iter().map(|&rules| (rules, true));
        let mut choices: Vec<_> =
            allowed.chain(self.deny.iter().map(|&rules| (rules, false))).collect();
        choices.sort_by_key(|&(rules, _)| rules != Rules::ALL);
        choices.into_iter().fold(Levels::default(), |levels, (rules, allow)| {
            if allow { levels.allow(rules) } else { levels.deny(rules) }
        })
    }

    /// The assembler's options for an output of this form.
    pub(crate) fn options(&self, form: Option<Form>) -> Result<Options> {
        let feature = |option: &str, given: Option<bool>, of: fn(TargetId) -> Feature| {
            let in_target =
                self.target.map(|gpu| of(gpu.id)).filter(|&feature| feature != Feature::Any);
            match (given, in_target.map(|feature| feature == Feature::On)) {
                (Some(a), Some(b)) if a != b => {
                    Err(Failure::usage(format!("`{option}` contradicts `--target`")))
                }
                (given, in_target) => Ok(given.or(in_target)),
            }
        };
        let (waits, nops) =
            (self.insert.contains(&Insertion::Waits), self.insert.contains(&Insertion::Nops));
        Ok(Options {
            target: self.processor(),
            device: self.alias(),
            is_64bit: self.is_64bit,
            llvm_version: self.llvm_version,
            format: if let Some(Form::Object(format)) = form { Some(format) } else { None },
            raw: form == Some(Form::Raw),
            dialect: match self.dialect {
                DialectName::Llvm => Dialect::Llvm,
                DialectName::Clrx => Dialect::Clrx,
            },
            xnack: feature("--xnack", self.xnack, |id| id.xnack)?,
            sram_ecc: feature("--sram-ecc", self.sram_ecc, |id| id.sram_ecc)?,
            driver_version: self.driver_build.map(DriverBuild::number),
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            levels: self.levels(),
            insert: Insert { waits, nops },
            altmacro: match self.altmacro {
                None => AltMacro::Auto,
                Some(AltMacroName::Old) => AltMacro::Old,
                Some(AltMacroName::New) => AltMacro::New,
            },
            ..Options::default()
        })
    }

    /// Refuses to put a binary in the place of its source.
    pub(crate) fn keep_from(&self, output: &Path) -> Result {
        if output::same(&self.file, output) {
            return Err(Failure::usage("the output would replace the source; choose another `-o`"));
        }
        Ok(())
    }

    pub(crate) fn source(&self, bytes: Vec<u8>) -> Source {
        Source::new(self.name(), self.file.parent().unwrap_or(Path::new("")), bytes)
    }

    /// Assembles the file's contents, and prints the diagnostics.
    pub(crate) fn assemble(
        &self,
        bytes: Vec<u8>,
        options: &Options,
        console: Console,
    ) -> Result<Output> {
        let assembly = text::assemble(self.source(bytes), options);
        console.diagnostics(&self.name(), &assembly.diagnostics);
        assembly.output.ok_or(Failure::Reported)
    }

    /// The file as a code object. If it is source, it is assembled with `options`.
    pub(crate) fn load(&self, options: &Options, console: Console) -> Result<Loaded> {
        let bytes = self.read()?;
        if is_binary(&bytes) {
            return Ok(Loaded {
                object: self.binary(&bytes, options, console)?,
                bytes,
                origin: None,
            });
        }
        let Output { bytes, id, object, lines, .. } = self.assemble(bytes, options, console)?;
        let origin = object.zip(Some(lines));
        Ok(Loaded { object: parse(&self.file, &bytes, Some(id.target))?, bytes, origin })
    }

    /// Reads a binary, and reports the options that it contradicts or leaves without effect.
    pub(crate) fn binary(
        &self,
        bytes: &[u8],
        options: &Options,
        console: Console,
    ) -> Result<CodeObject> {
        let (name, object) = (self.name(), parse(&self.file, bytes, options.target)?);
        let wanted = with_modes(object.target().into(), options);
        if object.format.is_hsa() && object.id.check_runs_on(wanted).is_err() {
            return Err(built_for(&name, object.id, wanted));
        }
        for (option, is_given) in [
            ("--format", options.format.is_some_and(|format| format != object.format)),
            ("--define", !self.defines.is_empty()),
            ("--insert", !self.insert.is_empty()),
        ] {
            if is_given {
                let message = format!(
                    "`{option}` has no effect, since `{name}` is already assembled, as {}",
                    object.format
                );
                console.say(Severity::Warning, &name, message);
            }
        }
        Ok(object)
    }
}

/// The id, with XNACK and SRAM ECC as the options set them.
pub(crate) fn with_modes(id: TargetId, options: &Options) -> TargetId {
    let xnack = options.xnack.map_or(id.xnack, Feature::from);
    TargetId::new(id.target, xnack, options.sram_ecc.map_or(id.sram_ecc, Feature::from))
}

fn built_for(name: &str, found: TargetId, wanted: TargetId) -> Failure {
    Failure::fault(format!(
        "`{name}` is for {found}, not for {wanted}; only assembling its source again changes that"
    ))
}

/// Whether a file is no source.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    CodeObject::is_binary(bytes) || bytes.contains(&0)
}

pub(crate) fn parse(path: &Path, bytes: &[u8], target: Option<Target>) -> Result<CodeObject> {
    let name = files::name(path);
    match (CodeObject::read(bytes, target), target) {
        (Ok(object), Some(target)) if object.target() != target => {
            Err(built_for(&name, object.id, target.into()))
        }
        (Ok(object), _) => Ok(object),
        (Err(error), _) if CodeObject::is_binary(bytes) => {
            Err(Failure::fault(format!("`{name}`: {error}")))
        }
        (Err(_), _) => Err(Failure::fault(format!(
            "`{name}` is neither a code object nor a source in UTF-8; \
             to check or disassemble bare code, add `--format raw --target T`"
        ))),
    }
}

/// The processor of raw code, which only the user knows.
pub(crate) fn raw_target(target: Option<Gpu>) -> Result<TargetId> {
    target
        .map(|gpu| gpu.id)
        .ok_or_else(|| Failure::usage("raw code names no processor; add `--target`"))
}

/// What `raw` means for a code object.
pub(crate) fn code_section(object: &CodeObject) -> Vec<u8> {
    let sections = object.image.sections.iter().filter(|section| section.kind == SectionKind::Code);
    sections.flat_map(|section| section.bytes.iter().copied()).collect()
}
