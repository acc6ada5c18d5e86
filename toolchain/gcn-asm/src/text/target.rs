//! Which processor the code is for, and the symbols that say so.

use gcn_isa::{Target, TargetSet};
use gcn_object::{Feature, Format, TargetId};

use super::Dialect;
use super::assembler::Assembler;
use super::counters::{KERNEL_COUNTERS, NEXT_FREE};
use super::fault::{Fault, Parsed};
use super::origin::FileId;

/// The two sets of symbols for the parts of the ISA version: code object v2's, and the later one.
const VERSIONS: [[&str; 3]; 2] = [
    [
        ".option.machine_version_major",
        ".option.machine_version_minor",
        ".option.machine_version_stepping",
    ],
    [
        ".amdgcn.gfx_generation_number",
        ".amdgcn.gfx_generation_minor",
        ".amdgcn.gfx_generation_stepping",
    ],
];

impl Assembler<'_> {
    #[inline(always)]
    pub(super) fn target(&mut self) -> Parsed<Target> {
        match self.id {
            Some(id) => Ok(id.target),
            None => self.look_ahead_for_target().map(|id| id.target),
        }
    }

    pub(super) fn target_id(&mut self) -> Parsed<TargetId> {
        self.id.map_or_else(|| self.look_ahead_for_target(), Ok)
    }

    /// A file may name its target after its code, as the metadata does.
    #[cold]
    fn look_ahead_for_target(&mut self) -> Parsed<TargetId> {
        let text = &self.sources.file(FileId::INPUT).text;
        let named = text.lines().find_map(|line| {
            let line = line.trim_start();
            let rest = line
                .strip_prefix(".amdgcn_target")
                .or_else(|| line.strip_prefix("amdhsa.target:"))?;
            rest.split(['"', '\'', ' ', '\t']).find(|word| !word.is_empty())?.parse().ok()
        });
        let directive = match self.dialect {
            Dialect::Llvm => ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"",
            Dialect::Clrx => ".gpu gfx900",
        };
        let help = format!("pass `--target`, or start the file with a line such as `{directive}`");
        self.set_target(
            named.ok_or_else(|| Fault::statement("no target is given").help(help).fatal())?,
        )
    }

    /// Takes note of a target that the options or the file name. All that name one must agree.
    pub(super) fn set_target(&mut self, named: TargetId) -> Parsed<TargetId> {
        let target = named.target;
        let known = match self.id {
            Some(known) => known,
            None => self.first_target(target)?,
        };
        if known.target != target {
            let help = format!("assemble it for {target}, or take this line out");
            return Err(Fault::statement(format!(
                "the file is for {target}, but the target is {}",
                known.target
            ))
            .help(help)
            .fatal());
        }
        let agree = |name: &str, known: Feature, named: Feature| match (known, named) {
            (Feature::On, Feature::Off) => {
                Err(Fault::statement(format!("the file has {name} off, but it is set to be on")))
            }
            (Feature::Off, Feature::On) => {
                Err(Fault::statement(format!("the file has {name} on, but it is set to be off")))
            }
            (Feature::Any, either) | (either, _) => Ok(either),
        };
        let xnack = agree("XNACK", known.xnack, named.xnack)?;
        let id = TargetId::new(target, xnack, agree("SRAM ECC", known.sram_ecc, named.sram_ecc)?);
        Ok(*self.id.insert(id))
    }

    fn first_target(&mut self, target: Target) -> Parsed<TargetId> {
        let feature = |name: &str, on: Option<bool>, targets: TargetSet| match on {
            Some(true) if !target.is(targets) => {
                Err(Fault::statement(format!("{target} has no {name}; {targets} have it")).fatal())
            }
            _ => Ok(on.map_or(Feature::Any, Feature::from)),
        };
        let xnack = feature("XNACK", self.options.xnack, TargetSet::XNACK)?;
        let sram_ecc = feature("SRAM ECC", self.options.sram_ecc, TargetSet::SRAM_ECC)?;
        let versions =
            VERSIONS.into_iter().flat_map(|names| names.into_iter().zip(target.version()));
        for (name, value) in
            versions.chain(KERNEL_COUNTERS.into_iter().chain(NEXT_FREE).map(|name| (name, 0)))
        {
            if !self.symbols.is_defined(name) {
                self.symbols.provide(name, value.into());
            }
        }
        Ok(*self.id.insert(TargetId::new(target, xnack, sram_ecc)))
    }

    /// What `.ifdef` says. Both sets of predefined symbols can be read, but files tell code object
    /// v2 from the later ones by which set is defined.
    pub(super) fn counts_as_defined(&self, name: &str) -> bool {
        let is_v2 = self.llvm.declared_format().or(self.options.format) == Some(Format::HsaV2);
        self.symbols.find(name).map(|id| &self.symbols[id]).is_some_and(|symbol| {
            symbol.value.is_some() && !(symbol.is_provided && name.starts_with(".amdgcn.") == is_v2)
        })
    }
}
