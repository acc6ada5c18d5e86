//! The directives with which LLVM's dialect declares targets and kernels.

mod descriptor;
mod header;
mod kernel_code;
mod loose_yaml;
mod metadata;
mod object;

use gcn_isa::Target;
use gcn_object::{ExtraSgprs, Feature, Format, SymbolKind, TargetId};
use rustc_hash::FxHashMap;

use super::assembler::Assembler;
use super::counters::KERNEL_COUNTERS;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed};
use super::origin::Site;
use super::sections::Kind;
pub(crate) use descriptor::descriptor_fields;
use descriptor::{Counts, Descriptor};
use kernel_code::KernelCode;
use metadata::MetadataBlocks;

/// The names that a misspelt directive is compared with.
pub(super) const DIRECTIVES: &[&str] = &[
    ".amd_amdgpu_hsa_metadata",
    ".amd_kernel_code_t",
    ".amdgcn_target",
    ".amdgpu_hsa_kernel",
    ".amdgpu_metadata",
    ".amdhsa_code_object_version",
    ".amdhsa_kernel",
    ".hsa_code_object_isa",
    ".hsa_code_object_version",
];

/// The blocks whose lines have a syntax of their own. The last of its kind is the open one.
#[derive(Clone, Copy, Debug)]
enum Block {
    Descriptor,
    KernelCode,
    Metadata,
}

#[derive(Clone, Copy, Debug)]
struct Open {
    block: Block,
    site: Site,
    end: &'static str,
}

/// What the directives have said.
#[derive(Debug, Default)]
pub(super) struct Llvm {
    open: Option<Open>,
    format: Option<Format>,
    descriptors: Vec<Descriptor>,
    kernel_codes: Vec<KernelCode>,
    metadata: MetadataBlocks,
    /// What the descriptors declare, by kernel.
    counts: FxHashMap<String, Counts>,
}

impl Llvm {
    #[inline(always)]
    pub(super) fn is_in_block(&self) -> bool {
        matches!(self.open, Some(Open { .. }))
    }

    /// Where the open block starts, and the directive that would end it.
    pub(super) fn open_block(&self) -> Option<(Site, &'static str)> {
        self.open.map(|open| (open.site, open.end))
    }

    /// The extra SGPRs for which a kernel's descriptor leaves room.
    pub(super) fn reserved(&self, kernel: &str) -> ExtraSgprs {
        self.counts.get(kernel).map(|counts| counts.reserved).unwrap_or_default()
    }

    pub(super) fn declared_format(&self) -> Option<Format> {
        self.format
    }

    pub(super) fn declares_kernels(&self) -> bool {
        !self.descriptors.is_empty() || !self.kernel_codes.is_empty()
    }
}

impl Assembler<'_> {
    /// Carries out a directive, whose name is in small letters, if it is one of this dialect's.
    pub(super) fn llvm_directive(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".amdgcn_target" | ".amd_amdgpu_isa" => {
                let start = cursor.position();
                let id = cursor.quoted()?.parse::<TargetId>();
                id.map_err(|error| Fault::from(error).fatal())
                    .and_then(|id| self.set_target(id))
                    .map_err(|fault| fault.at(cursor.since(start)))?;
            }
            ".amdhsa_code_object_version" => {
                let version = self.integer_in(cursor, 2..=6, "the code object's version")?;
                self.llvm.format = Format::from_hsa_version(version as u8);
            }
            ".hsa_code_object_version" => {
                self.integer_in(cursor, 1..=2, "the major version")?;
                cursor.expect(b',')?;
                self.integer(cursor)?;
                self.llvm.format = Some(Format::HsaV2);
            }
            ".hsa_code_object_isa" if cursor.is_at_end() => {}
            ".hsa_code_object_isa" => self.isa_version(cursor)?,
            ".amdgpu_hsa_kernel" => {
                let id = self.symbols.id(cursor.name("the kernel's name")?);
                self.symbols[id].kind = SymbolKind::Kernel;
                self.update_counters();
                KERNEL_COUNTERS.into_iter().for_each(|name| self.symbols.provide(name, 0));
            }
            ".hsatext" => self.sections.switch(".text", Kind::Code)?,
            ".hsarodata_readonly_agent" => self.sections.switch(".rodata", Kind::Constant)?,
            ".hsadata_global_agent" | ".hsadata_global_program" => {
                self.sections.switch(".data", Kind::Variable)?
            }
            ".amdhsa_kernel" => {
                self.begin_descriptor(cursor)?;
                self.open(Block::Descriptor, ".end_amdhsa_kernel");
            }
            ".amd_kernel_code_t" => {
                self.begin_kernel_code()?;
                self.open(Block::KernelCode, ".end_amd_kernel_code_t");
            }
            ".amdgpu_metadata" => self.open(Block::Metadata, ".end_amdgpu_metadata"),
            ".amd_amdgpu_hsa_metadata" => {
                self.open(Block::Metadata, ".end_amd_amdgpu_hsa_metadata")
            }
            ".amdgpu_code_object_metadata" => {
                self.open(Block::Metadata, ".end_amdgpu_code_object_metadata")
            }
            ".amdgpu_lds" => {
                let help = "define the name as an offset with `.set`, and count it in the header's size of LDS".to_owned();
                return Err(Fault::statement(
                    "`.amdgpu_lds` leaves LDS to a linker, and none is run",
                )
                .help(help));
            }
            _ if name.starts_with(".amdhsa_") && descriptor::directive_named(name).is_some() => {
                return Err(Fault::statement(format!(
                    "`{name}` belongs between `.amdhsa_kernel` and `.end_amdhsa_kernel`"
                )));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn open(&mut self, block: Block, end: &'static str) {
        self.llvm.open = Some(Open { block, site: self.site, end });
    }

    /// Takes a statement for a line of the open block, unless it is one of the macro language.
    pub(super) fn block_statement(&mut self, mut cursor: Cursor<'_>) -> Parsed<bool> {
        let Some(open) = self.llvm.open else { return Ok(false) };
        let mut ahead = cursor;
        let word = ahead.word();
        if word.eq_ignore_ascii_case(open.end) {
            self.llvm.open = None;
            if let Block::Metadata = open.block {
                self.llvm.metadata.close(open.site);
            }
            return ahead.expect_end().map(|()| true);
        }
        if ahead.peek() != b':'
            && (is_of_macro_language(word)
                || ahead.peek() != b'=' && self.find_macro(word).is_some())
        {
            return Ok(false);
        }
        match open.block {
            Block::Metadata => self.llvm.metadata.add_line(self.site, cursor)?,
            _ if cursor.is_at_end() => {}
            Block::Descriptor if ahead.peek() == b'=' => return Ok(false),
            Block::Descriptor if cursor.peek() == b'.' && !cursor.peek_at(1).is_ascii_digit() => {
                self.descriptor_line(word, ahead.since(cursor.position()), &mut ahead)?
            }
            Block::Descriptor => {
                let start = cursor.position();
                let name = cursor.name("a directive, or `.end_amdhsa_kernel`")?;
                self.descriptor_line(name, cursor.since(start), &mut cursor)?
            }
            Block::KernelCode => self.kernel_code_line(&mut cursor)?,
        }
        Ok(true)
    }

    /// `.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"`.
    fn isa_version(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let mut version = [0; 3];
        for part in &mut version {
            *part = self.integer_in(cursor, 0..=255, "a part of the version")? as u8;
            cursor.expect(b',')?;
        }
        cursor.quoted()?;
        cursor.expect(b',')?;
        cursor.quoted()?;
        let [major, minor, stepping] = version;
        // Code object v2 gives some processors a second number, and XNACK the next stepping.
        let (version, xnack) = match version {
            [8, 0, 0] => ([8, 0, 2], Feature::Any),
            [8, 0, 4] => ([8, 0, 3], Feature::Any),
            [9, 0, 1 | 3 | 5 | 7 | 13] => ([9, 0, stepping - 1], Feature::On),
            _ => (version, Feature::Any),
        };
        let named = Target::ALL.iter().copied().find(|target| target.version() == version);
        match (named, self.id) {
            (_, Some(known)) if named != Some(known.target) => {
                let message = format!(
                    "the file names ISA {major}.{minor}.{stepping}, but is assembled for {}",
                    known.target
                );
                self.warn(Fault::statement(message), cursor.statement());
                Ok(())
            }
            (Some(target), _) => {
                self.set_target(TargetId::new(target, xnack, Feature::Any)).map(drop)
            }
            (None, _) => {
                Err(Fault::statement(format!("no known target has ISA {major}.{minor}.{stepping}"))
                    .fatal())
            }
        }
    }
}

fn is_of_macro_language(word: &str) -> bool {
    matches!(word, ".endif" | ".equ" | ".error" | ".exitm" | ".include" | ".irp" | ".irpc")
        || matches!(word, ".rept" | ".set" | ".warning")
        || word.starts_with(".if")
        || word.starts_with(".else")
}
