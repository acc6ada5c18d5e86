//! Makes an HSA code object of the sections, headers and metadata.

use gcn_check::Rules;
use gcn_isa::TargetSet;
use gcn_object::{CodeObject, Format, HeaderKind, Metadata, RawHeader, SymbolKind};
use rustc_hash::FxHashMap;

use super::metadata::minor_version;
use crate::text::assembler::Assembler;
use crate::text::fault::{Fault, Parsed, excerpt};
use crate::text::link::{CODE_ALIGNMENT, Layout};
use crate::text::origin::Site;
use crate::text::sections::Kind;
use crate::text::value::{Address, Value};

impl Assembler<'_> {
    /// The image with its headers and symbols. The kernels are found once it has its fixups.
    pub(in crate::text) fn llvm_layout(&mut self) -> Parsed<Layout> {
        self.target()?;
        let metadata = if self.needs_kernels() { self.joined_metadata() } else { None };
        let format = self.native_format(metadata.as_ref())?;
        self.write_descriptors()?;
        self.write_kernel_codes()?;
        let mut object = CodeObject::new(self.target_id()?, format);
        object.metadata = metadata;
        let mut layout = Layout::new(object, self);
        self.merge_sections(&mut layout);
        if self.needs_kernels() {
            self.add_symbols(&mut layout);
        }
        Ok(layout)
    }

    /// Whether anything but the code's bytes is asked for.
    fn needs_kernels(&self) -> bool {
        let insert = self.options.insert;
        !self.options.raw || insert.waits || insert.nops || self.checked_rules() != Rules::NONE
    }

    /// The format that the source is written for. Any other is reached by conversion.
    fn native_format(&self, metadata: Option<&Metadata>) -> Parsed<Format> {
        let (declared, asked) = (self.llvm.format, self.options.format);
        let has_descriptors =
            |format: &Format| format.header_kind() == Some(HeaderKind::Descriptor);
        Ok(match (self.llvm.kernel_codes.is_empty(), self.llvm.descriptors.is_empty()) {
            (false, false) => {
                return Err(Fault::statement(
                    "the source has both `.amd_kernel_code_t` and `.amdhsa_kernel`, and a code object takes one kind of header",
                ));
            }
            (false, true) => Format::HsaV2,
            (true, true) => {
                asked.filter(|format| format.is_hsa()).or(declared).unwrap_or(Format::HsaV4)
            }
            (true, false) => {
                let asked = asked.filter(has_descriptors);
                declared.filter(has_descriptors).unwrap_or(match metadata.and_then(minor_version) {
                    Some(2..) => {
                        asked.filter(|&format| format >= Format::HsaV5).unwrap_or(Format::HsaV5)
                    }
                    Some(1) => Format::HsaV4,
                    _ => asked.unwrap_or(Format::HsaV4),
                })
            }
        })
    }

    fn write_descriptors(&mut self) -> Parsed {
        for block in std::mem::take(&mut self.llvm.descriptors) {
            let id = self.target_id()?;
            match self.encode_descriptor(&block, id) {
                Ok((header, counts)) => {
                    self.write_header(block.address, &header, block.site);
                    self.llvm.counts.insert(block.name.clone(), counts);
                }
                Err((site, fault)) => self.fail_at(site, fault),
            }
            if let Ok(Value::Address(entry)) = self.symbols.resolve(block.entry) {
                self.check_entry(&block.name, entry, block.site);
            }
        }
        Ok(())
    }

    fn write_kernel_codes(&mut self) -> Parsed {
        let blocks = std::mem::take(&mut self.llvm.kernel_codes);
        let (target, mut labels) = (self.target()?, FxHashMap::default());
        for (id, symbol) in self
            .symbols
            .iter()
            .filter(|(_, symbol)| !blocks.is_empty() && symbol.fixed_at.is_some())
        {
            if let Some(Value::Address(address)) = symbol.value
                && (symbol.kind == SymbolKind::Kernel
                    || !symbol.name.starts_with(".L") && !labels.contains_key(&address))
            {
                labels.insert(address, id);
            }
        }
        for block in blocks {
            let header = self.encode_kernel_code(&block, target);
            self.write_header(block.address, &header, block.site);
            match labels.get(&block.address) {
                Some(&id) => {
                    self.symbols[id].kind = SymbolKind::Kernel;
                    self.check_entry(&self.symbols[id].name.clone(), block.address, block.site);
                }
                None => {
                    let help =
                        "put `.amdgpu_hsa_kernel NAME` and `NAME:` directly before it".to_owned();
                    self.fail_unless_raw(
                        block.site,
                        Fault::statement("no label names this header's kernel").help(help),
                    );
                }
            }
        }
        Ok(())
    }

    fn write_header(&mut self, address: Address, header: &RawHeader, site: Site) {
        let section = &mut self.sections[address.section];
        if matches!(section.kind, Kind::Zeroed | Kind::Unloaded) {
            let message =
                format!("this header is in `{}`, whose contents are not loaded", section.name);
            return self
                .fail_at(site, Fault::statement(message).help("go to `.rodata` first".to_owned()));
        }
        section.bytes[address.offset as usize..][..header.bytes().len()]
            .copy_from_slice(header.bytes());
    }

    fn check_entry(&mut self, name: &str, entry: Address, site: Site) {
        let (name, section) = (excerpt(name), &mut self.sections[entry.section]);
        let (problem, help) = if section.kind != Kind::Code {
            (format!("is in `{}`, which is not a section of code", section.name), "go to `.text`")
        } else if entry.offset % CODE_ALIGNMENT as i64 != 0 {
            (format!("does not start at a multiple of {CODE_ALIGNMENT} bytes"), "put `.p2align 8`")
        } else {
            section.alignment = section.alignment.max(CODE_ALIGNMENT);
            return;
        };
        self.fail_unless_raw(
            site,
            Fault::statement(format!("the kernel `{name}` {problem}"))
                .help(format!("{help} before `{name}:`")),
        );
    }

    /// Reports what only a driver would mind.
    fn fail_unless_raw(&mut self, site: Site, fault: Fault) {
        if self.options.raw { self.warn_at(site, fault) } else { self.fail_at(site, fault) }
    }

    /// Reports what `check` says of the source's metadata, unless no driver is to read that.
    pub(in crate::text) fn warn_of_metadata(
        &mut self,
        layout: &Layout,
        check: fn(&Metadata, Format) -> gcn_object::Result<()>,
    ) {
        if let (Some(tree), Some(site)) = (&layout.object.metadata, self.llvm.metadata.start)
            && !layout.raw
            && let Err(error) = check(tree, layout.object.format)
        {
            self.warn_at(site, error.into());
        }
    }

    /// Links the image, and reads its kernels as a driver would.
    pub(in crate::text) fn find_kernels(&mut self, layout: &mut Layout) -> Parsed {
        let object = &mut layout.object;
        if !self.needs_kernels() {
            return Ok(object.image.link()?);
        }
        if let Err(error) = object.find_kernels() {
            let in_metadata =
                object.metadata.as_ref().and_then(|tree| tree.check(object.format).err());
            let site = self.llvm.metadata.start.filter(|_| in_metadata.as_ref() == Some(&error));
            self.fail_at(site.ok_or_else(|| error.clone())?, error.into());
            return Ok(());
        }
        self.warn_of_metadata(layout, Metadata::check_keys);
        let object = &mut layout.object;
        let target = object.target();
        for kernel in &mut object.kernels {
            let Some(counts) = self.llvm.counts.get(&kernel.name) else { continue };
            let header = &mut kernel.header;
            header.sgprs = counts.sgprs;
            if target.is(TargetSet::CDNA2_UP) {
                let accum_offset = header.allocated_vgprs(target);
                (header.vgprs, header.agprs) = (
                    counts.vgprs.min(accum_offset),
                    counts.vgprs.saturating_sub(accum_offset).min(256),
                );
            } else {
                (header.vgprs, header.agprs) =
                    (counts.vgprs, if target.is(TargetSet::GFX908) { counts.vgprs } else { 0 });
            }
        }
        Ok(())
    }
}
