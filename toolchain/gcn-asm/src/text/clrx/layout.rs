//! The code object for what the directives have said.

use std::ops::Range;

use gcn_check::Usage;
use gcn_isa::TargetSet;
use gcn_object::{
    Access, Argument, ArgumentKind, CatalystKernel, CloverArgument, CloverKernel, CloverLayout,
    CodeObject, DriverBuild, Format, HeaderKind, Kernel, Location, Metadata, PointerWidth,
    RawHeader, SectionKind, sort,
};

use super::header::{Context, Defaults};
use super::program::LLVM_4;
use super::{Container, Declared};
use crate::text::assembler::Assembler;
use crate::text::fault::{Fault, Parsed};
use crate::text::link::Layout;
use crate::text::sections::{Kind, SectionId};
use crate::text::value::Value;

/// clrxasm's signature in a Gallium binary, without which the bytes would differ from its own.
const GALLIUM_COMMENT: &str = "CLRX GalliumBinGenerator 0.1.9";
const HEADER: usize = HeaderKind::KernelCode.size();

/// Where a kernel's code is, and which registers it uses.
struct Code {
    section: SectionId,
    /// With the room for its header, if it starts at a label.
    range: Range<usize>,
    usage: Usage,
}

impl Assembler<'_> {
    /// The object with its kernels, and the place of each section in it. Fixups come afterwards.
    pub(in crate::text) fn clrx_layout(&mut self) -> Parsed<Layout> {
        let mut layout = Layout::new(self.empty_object()?, self);
        layout.raw |= self.container() == Container::Raw;
        let unloaded = |section: SectionId| self.sections[section].kind == Kind::Unloaded;
        if let Some(fixup) =
            self.fixups.iter().find(|fixup| unloaded(fixup.address.section)).copied()
        {
            self.fail_at(
                fixup.site,
                Fault::new(fixup.span, "a value in this section must be known where it stands"),
            );
        }
        let kernels = std::mem::take(&mut self.clrx.kernels);
        let codes = if self.report.errors == 0 {
            self.find_code(&kernels, layout.object.format)?
        } else {
            Vec::new()
        };
        for code in codes.iter().filter(|code| code.section != SectionId::TEXT) {
            // This keeps it out of the common section until its kernel is added.
            layout.places[code.section.index()] = Some(Location::default());
        }
        self.merge_sections(&mut layout);
        for (kernel, code) in kernels.iter().zip(&codes) {
            if let Err(fault) = self.add_declared(&mut layout, kernel, code) {
                layout.places[code.section.index()].take_if(|_| code.section != SectionId::TEXT);
                self.fail_at(kernel.site, fault);
            }
        }
        if let Some(yaml) = self.contents(".metadata").filter(|_| self.report.errors == 0) {
            let metadata =
                Metadata::from_yaml(&String::from_utf8_lossy(yaml)).map_err(|(_, error)| error)?;
            let CodeObject { id, format, image, .. } = layout.object;
            layout.object = CodeObject::from_image(id, format, image, Some(metadata))?;
        }
        self.clrx.kernels = kernels;
        Ok(layout)
    }

    fn contents(&self, name: &str) -> Option<&[u8]> {
        let found = self.sections.all.iter().find(|section| section.name == name);
        found.map(|section| &section.bytes[..])
    }

    fn empty_object(&mut self) -> Parsed<CodeObject> {
        let container = self.container();
        let is_bare = self.clrx.container.is_none() || container == Container::Raw;
        let format = match container {
            _ if is_bare => self.options.format.unwrap_or(Format::HsaV4),
            Container::Catalyst => Format::Catalyst,
            Container::Amdcl2 => Format::Amdcl2,
            Container::Gallium if self.llvm_version() < LLVM_4 => Format::CloverOld,
            Container::Gallium => Format::Clover,
            _ if self.clrx.has_descriptors => Format::HsaV3,
            _ => Format::HsaV2,
        };
        let mut object = CodeObject::new(self.target_id()?, format);
        if is_bare {
            return Ok(object);
        }
        let (version, details) = (self.driver_version(), &mut object.details);
        details.clone_from(&self.clrx.details);
        details.device = Some(self.gpu()?.name().to_owned());
        details.driver_build =
            Some(DriverBuild::from_number(version)).filter(|_| container != Container::Rocm);
        // No build has so many digits. clrxasm takes it for the last that it knows.
        if version >= 1_000_000 && container == Container::Amdcl2 {
            details.driver_build = Some(DriverBuild::AMDCL2);
        }
        if !self.is_64bit() && container != Container::Rocm {
            details.pointer_width = PointerWidth::Bits32;
        }
        if container == Container::Gallium {
            let comment = self.contents(".comment").map(String::from_utf8_lossy);
            details.compiler = Some(comment.as_deref().unwrap_or(GALLIUM_COMMENT).to_owned());
            details.driver_build = None;
            details.clover_layout = match version {
                ..170_000 => CloverLayout::Mesa13,
                170_000..210_000 => CloverLayout::Mesa17,
                _ => CloverLayout::Mesa21,
            };
        }
        Ok(object)
    }

    /// Each kernel's code; none after a fault.
    fn find_code(&mut self, kernels: &[Declared], format: Format) -> Parsed<Vec<Code>> {
        let target = self.target()?;
        let mut codes = Vec::new();
        for kernel in kernels {
            let label = self.symbols.find(&kernel.name).and_then(|id| self.symbols[id].value);
            let (section, start) = match (kernel.section(".text"), label) {
                (Some(section), _) => (section, 0),
                (None, Some(Value::Address(at)))
                    if at.section == SectionId::TEXT && at.offset >= 0 =>
                {
                    (at.section, at.offset as usize)
                }
                _ => {
                    let help = format!("put `{}:` in `.text`, where its code starts", kernel.name);
                    self.fail_at(
                        kernel.site,
                        Fault::statement("the kernel has no label").help(help),
                    );
                    return Ok(Vec::new());
                }
            };
            let range = start..self.sections[section].bytes.len().max(start);
            codes.push(Code { section, range, usage: Usage::default() });
        }
        if self.has_own_code() && !kernels.is_empty() {
            if let Some(row) = self.sections[SectionId::TEXT].rows.first() {
                let help =
                    "put it after `.kernel NAME`, or after `.globaldata` if it is data".to_owned();
                self.fail_at(
                    row.site,
                    Fault::statement("this stands outside any kernel").help(help),
                );
            }
            codes.iter_mut().for_each(|code| self.add_usage(code.section, target, &mut code.usage));
            return Ok(codes);
        }

        let mut order: Vec<_> = (0..codes.len()).collect();
        sort::by_key(&mut order, |&index| codes[index].range.start);
        for pair in order.windows(2) {
            codes[pair[0]].range.end = codes[pair[1]].range.start;
        }
        let room = if format.header_kind() == Some(HeaderKind::KernelCode) { HEADER } else { 0 };
        let mut cramped = codes.iter().position(|code| code.range.len() < room);
        self.for_each_instruction(SectionId::TEXT, target, &mut |offset, instruction| {
            let around =
                order.partition_point(|&index| codes[index].range.start <= offset).checked_sub(1);
            let around = around.map(|position| order[position]);
            cramped = cramped.or(around.filter(|&index| offset < codes[index].range.start + room));
            let change =
                self.clrx.owners.partition_point(|&(start, _)| start <= offset).checked_sub(1);
            let owners = change.and_then(|change| self.clrx.owners[change].1.as_deref());
            owners
                .unwrap_or(around.as_slice())
                .iter()
                .for_each(|&index| codes[index].usage.add(instruction));
        });
        if let Some(index) = cramped {
            let other = if format == Format::Clover {
                ", or set `.llvm_version 30900` for the old ABI"
            } else {
                ""
            };
            let help = format!("put `.skip 256` after `{}:`{other}", kernels[index].name);
            self.fail_at(
                kernels[index].site,
                Fault::statement("the kernel's header has no room").help(help),
            );
            codes.clear();
        }
        Ok(codes)
    }

    fn add_declared(&mut self, layout: &mut Layout, declared: &Declared, code: &Code) -> Parsed {
        let (container, gpu) = (self.container(), self.gpu()?);
        let mut version = gpu.version.map(u32::from);
        for (part, given) in version[1..].iter_mut().zip(self.clrx.details.isa_override) {
            *part = given.unwrap_or(*part);
        }
        let context = Context {
            target: layout.object.target(),
            usage: &code.usage,
            counts_extras: self.clrx.policy >= Some(200),
            version,
            kernarg_size: 0,
        };
        let mut kernel = Kernel {
            arguments: declared.arguments.clone(),
            workgroup_hint: declared.workgroup_hint,
            vector_type_hint: declared.vector_type_hint.clone(),
            max_workgroup: declared.max_workgroup.filter(|&most| most != 0).unwrap_or(256),
            enqueues: declared.uses[2],
            name: declared.name.clone(),
            ..Kernel::default()
        };
        declared.required_workgroup.inspect(|&size| kernel.require_workgroup(size));
        match container {
            Container::Catalyst => self.add_catalyst(layout, declared, code, kernel, context)?,
            Container::Gallium => self.add_gallium(layout, declared, code, context)?,
            Container::Amdcl2 => self.add_amdcl2(layout, declared, code, kernel, context)?,
            _ => self.add_rocm(layout, declared, code, kernel, context)?,
        }
        let Some(kernel) = layout.object.kernels.last() else { return Ok(()) };
        if code.section != SectionId::TEXT {
            layout.places[code.section.index()] = Some(kernel.entry);
        }
        kernel.header.check(context.target)?;
        if context.target.is(TargetSet::SGPR_INIT_BUG) && kernel.header.sgprs <= 88 {
            let message = format!(
                "a fault of {} makes it load the SGPRs wrongly unless a kernel has 96",
                context.target
            );
            self.warn_at(
                declared.site,
                Fault::statement(message)
                    .help("set `.sgprsnum` so that they are 96 with VCC".to_owned()),
            );
        }
        if declared.setup.drops_group_id() {
            self.warn_at(declared.site, Fault::statement("`.pgmrsrc2` asks for a group id that is not loaded, since `.dims` leaves it out"));
        }
        Ok(())
    }

    fn own_bytes(&self, declared: &Declared, name: &str) -> Option<&[u8]> {
        declared.section(name).map(|section| &self.sections[section].bytes[..])
    }

    fn needed_bytes(&self, declared: &Declared, name: &str) -> Parsed<&[u8]> {
        let missing = || Fault::statement(format!("the kernel has neither `.config` nor `{name}`"));
        self.own_bytes(declared, name).ok_or_else(missing)
    }

    /// The header with what `.control_directive` puts into its second half.
    fn with_directives(&self, declared: &Declared, raw: RawHeader) -> Parsed<RawHeader> {
        match self.own_bytes(declared, ".control_directive") {
            None => Ok(raw),
            Some(bytes) if bytes.len() == HEADER / 2 => {
                Ok(RawHeader::parse(raw.kind(), &[&raw.bytes()[..HEADER / 2], bytes].concat())?)
            }
            Some(bytes) => Err(Fault::statement(format!(
                "the kernel's `.control_directive` has {} bytes in place of 128",
                bytes.len()
            ))),
        }
    }

    fn add_amdcl2(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        mut kernel: Kernel,
        context: Context<'_>,
    ) -> Parsed {
        let width = layout.object.details.pointer_width;
        number_handles(&mut kernel.arguments);
        kernel.place_for_amdcl2(width);
        let context = Context { kernarg_size: kernel.kernarg_size, version: [0; 3], ..context };
        let raw = if !declared.has_config {
            let record =
                Kernel::from_amdcl2_record(self.needed_bytes(declared, ".metadata")?, width)?;
            kernel = Kernel { name: kernel.name, ..record };
            match self.own_bytes(declared, ".setup") {
                None if !self.has_own_code() => written_header(layout, code)?,
                _ => RawHeader::parse(
                    HeaderKind::KernelCode,
                    self.needed_bytes(declared, ".setup")?,
                )?,
            }
        } else if declared.is_hsa_config {
            let defaults = Defaults { minor_version: 0, has_lds_field: false, marks_free: true };
            self.with_directives(declared, declared.hsa_header(context, defaults, false)?)?
        } else {
            declared.amdcl2_header(context, self.is_64bit())?
        };
        if !kernel.arguments.is_empty()
            && kernel.arguments.iter().take_while(|a| a.is_hidden()).count() < 6
        {
            let message = "the kernel lacks the six hidden arguments, and a driver takes the first six for those";
            let help = format!(
                "put `.setupargs` before the first `.arg`; that one is then at offset {}",
                6 * width.bytes()
            );
            return Err(Fault::statement(message).help(help));
        }
        if self.is_64bit() && raw.get("is_ptr64") == Some(0) {
            self.warn_at(
                declared.site,
                Fault::statement("the program is `.64bit`, but this kernel lacks `.use_ptr64`"),
            );
        }
        self.add_with_header(layout, code, kernel, &raw)
    }

    fn add_rocm(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        mut kernel: Kernel,
        context: Context<'_>,
    ) -> Parsed {
        let is_new = self.clrx.has_metadata;
        kernel.arguments_unknown = !is_new && kernel.arguments.is_empty();
        let kernarg_size = kernel.arguments.iter().map(Argument::end).max().unwrap_or(0);
        let defaults =
            Defaults { minor_version: is_new.into(), has_lds_field: !is_new, marks_free: false };
        let raw = match declared.has_config || self.clrx.has_descriptors {
            true => self.with_directives(
                declared,
                declared.hsa_header(Context { kernarg_size, ..context }, defaults, false)?,
            )?,
            false => written_header(layout, code)?,
        };
        self.add_with_header(layout, code, kernel, &raw)
    }

    fn add_with_header(
        &mut self,
        layout: &mut Layout,
        code: &Code,
        mut kernel: Kernel,
        raw: &RawHeader,
    ) -> Parsed {
        let (stated, needed) =
            (raw.kernarg_size(), kernel.arguments.iter().map(Argument::end).max().unwrap_or(0));
        if stated < needed.into() {
            let message =
                format!("the header gives the arguments {stated} bytes, but they take {needed}");
            return Err(Fault::statement(message)
                .help(format!("write `.kernarg_segment_size {}`", needed.next_multiple_of(16))));
        }
        kernel.kernarg_size = u32::try_from(stated).unwrap_or(u32::MAX);
        kernel.header = raw.decode(layout.object.target());
        let object = &mut layout.object;
        let Some(start) =
            layout.places[SectionId::TEXT.index()].map(|text| text.after(code.range.start as u64))
        else {
            return Ok(());
        };
        if object.format == Format::HsaV3 {
            let descriptor =
                RawHeader::encode(&kernel.header, object.id, object.format, kernel.kernarg_size)?;
            let section =
                object.image.section_named(".rodata.descriptors", SectionKind::ReadOnly, 64);
            kernel.header_location = Some(object.image.append(section, 64, &[descriptor.bytes()]));
            (kernel.entry, kernel.code_size) = (start, code.range.len() as u64);
            object.register(kernel);
            return Ok(());
        }
        let own = code.section != SectionId::TEXT;
        let size = code.range.len() + if own { HEADER } else { 0 };
        let lead = usize::try_from(raw.entry_offset())
            .ok()
            .filter(|lead| (HEADER..=size).contains(lead) && (!own || *lead == HEADER));
        let lead = lead.ok_or_else(|| {
            Fault::statement("the kernel's `.kernel_code_entry_offset` does not point at its code")
        })?;
        kernel.code_size = (size - lead) as u64;
        if own {
            object.add_raw_kernel(kernel, Some(raw), &self.sections[code.section].bytes);
        } else {
            (kernel.header_location, kernel.entry) = (Some(start), start.after(lead as u64));
            object.register(kernel);
            layout.bytes_at(start)[..HEADER].copy_from_slice(raw.bytes());
        }
        Ok(())
    }

    fn add_gallium(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        context: Context<'_>,
    ) -> Parsed {
        let format = layout.object.format;
        let Some(start) =
            layout.places[SectionId::TEXT.index()].map(|text| text.after(code.range.start as u64))
        else {
            return Ok(());
        };
        let ([first, second], counts) =
            declared.gallium_registers(context, format == Format::Clover);
        let scratch = CloverKernel::scratch_register(declared.setup.scratch.unwrap_or(0));
        let values = match declared.has_config {
            true => [first, second, scratch, declared.spilled[0], declared.spilled[1]],
            false => [0xc_0000, 0x1788, 0, 0, 0],
        };
        let mut registers: Vec<_> =
            CloverKernel::REGISTERS.into_iter().zip(values).map(<[u32; 2]>::from).collect();
        registers.truncate(if self.llvm_version() < 30900 { 3 } else { 5 });
        if !declared.clover_registers.is_empty() {
            if declared.clover_registers.len() != registers.len() {
                return Err(Fault::statement(format!(
                    "with this LLVM, the kernel's `.proginfo` has {} entries",
                    registers.len()
                )));
            }
            registers.clone_from(&declared.clover_registers);
        }
        if format == Format::Clover && declared.has_config {
            let placed = CloverArgument::place(&declared.clover_arguments, format)?;
            let kernarg_size = CloverArgument::end(&declared.clover_arguments, &placed);
            let mut counted = declared.clone();
            (counted.setup.sgprs, counted.setup.vgprs) = (Some(counts[0]), Some(counts[1]));
            let defaults = Defaults { minor_version: 0, has_lds_field: true, marks_free: false };
            let raw = counted.hsa_header(Context { kernarg_size, ..context }, defaults, true)?;
            layout.bytes_at(start)[..HEADER]
                .copy_from_slice(self.with_directives(declared, raw)?.bytes());
        }
        let native = CloverKernel { arguments: declared.clover_arguments.clone(), registers };
        let mut kernel = layout.object.clover_kernel(&declared.name, start, native)?;
        kernel.code_size = code.range.end as u64 - kernel.entry.offset;
        layout.object.register(kernel);
        Ok(())
    }

    fn add_catalyst(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        mut kernel: Kernel,
        context: Context<'_>,
    ) -> Parsed {
        let mut native = if declared.has_config {
            kernel.header = declared.catalyst_header(context);
            CatalystKernel::describe(&layout.object, &kernel, &declared.catalyst)?
        } else {
            let note =
                |&(kind, section): &(u32, SectionId)| (kind, self.sections[section].bytes.clone());
            CatalystKernel {
                metadata: String::from_utf8_lossy(self.needed_bytes(declared, ".metadata")?)
                    .into_owned(),
                header: self.needed_bytes(declared, ".header")?.to_vec(),
                notes: declared.notes.iter().map(note).collect(),
                ..CatalystKernel::default()
            }
        };
        native.data = self.own_bytes(declared, ".data").map(<[u8]>::to_vec);
        Ok(layout.object.add_catalyst_kernel(
            &declared.name,
            native,
            &self.sections[code.section].bytes,
        )?)
    }
}

/// The header that the source has written out after the kernel's label.
fn written_header(layout: &Layout, code: &Code) -> Parsed<RawHeader> {
    let start =
        layout.places[SectionId::TEXT.index()].unwrap_or_default().after(code.range.start as u64);
    Ok(RawHeader::parse(HeaderKind::KernelCode, layout.object.image.bytes_from(start))?)
}

/// Gives each of AMDCL2's images and samplers without an id the lowest free one of its class.
fn number_handles(arguments: &mut [Argument]) {
    let class = |argument: &Argument| match argument.kind {
        ArgumentKind::Handle("image") => Some(Some(argument.usage)),
        ArgumentKind::Handle("sampler") => Some(None::<Access>),
        _ => None,
    };
    let mut taken: std::collections::HashSet<_> =
        arguments.iter().filter_map(|a| class(a).zip(a.resource_id)).collect();
    for argument in arguments.iter_mut().filter(|argument| argument.resource_id.is_none()) {
        argument.resource_id =
            class(argument).and_then(|class| (0..).find(|&id| taken.insert((class, id))));
    }
}
