//! The code object for what the directives have said.
//!
//! `code` finds each kernel's code, and a file for each container adds the kernel. `kernel_code`
//! has what those with an `amd_kernel_code_t` share.

mod amdcl2;
mod catalyst;
mod code;
mod gallium;
mod kernel_code;
mod rocm;

use gcn_isa::TargetSet;
use gcn_object::{
    CloverLayout, CodeObject, DriverBuild, Format, HeaderKind, Kernel, Location, Metadata,
    PointerWidth,
};

use super::header::Context;
use super::program::LLVM_4;
use super::{Container, Declared, Use};
use crate::text::assembler::Assembler;
use crate::text::fault::{Fault, Parsed};
use crate::text::link::Layout;
use crate::text::sections::{Kind, SectionId};
use code::Code;

/// clrxasm's signature in a Gallium binary, without which the bytes would differ from its own.
const GALLIUM_COMMENT: &str = "CLRX GalliumBinGenerator 0.1.9";
const HEADER: usize = HeaderKind::KernelCode.size();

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
            details.clover_layout = CloverLayout::of_mesa(version);
        }
        Ok(object)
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
            max_workgroup: declared
                .max_workgroup
                .filter(|&most| most != 0)
                .unwrap_or(Kernel::USUAL_WORKGROUP),
            enqueues: declared.uses(Use::Enqueue),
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
            let message =
                "`.pgmrsrc2` asks for a group id that is not loaded, since `.dims` leaves it out";
            self.warn_at(declared.site, Fault::statement(message));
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
}
