//! Putting a kernel's `amd_kernel_code_t` into the image.

use gcn_object::{Argument, Format, HeaderKind, Kernel, RawHeader, SectionKind};

use super::{Code, HEADER};
use crate::text::assembler::Assembler;
use crate::text::clrx::Declared;
use crate::text::fault::{Fault, Parsed};
use crate::text::link::Layout;
use crate::text::sections::SectionId;

impl Assembler<'_> {
    /// The header with what `.control_directive` puts into its second half.
    pub(super) fn with_directives(&self, declared: &Declared, raw: RawHeader) -> Parsed<RawHeader> {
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

    pub(super) fn add_with_header(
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
        let Some(start) = code.start(layout) else { return Ok(()) };
        let object = &mut layout.object;
        if object.format == Format::HsaV3 {
            let descriptor =
                RawHeader::encode(&kernel.header, object.id, object.format, kernel.kernarg_size)?;
            let size = HeaderKind::Descriptor.size();
            let section = object.image.section_named(
                ".rodata.descriptors",
                SectionKind::ReadOnly,
                size as u64,
            );
            kernel.header_location =
                Some(object.image.append(section, size, &[descriptor.bytes()]));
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
}

/// The header that the source has written out after the kernel's label.
pub(super) fn written_header(layout: &Layout, code: &Code) -> Parsed<RawHeader> {
    let start = code.start(layout).unwrap_or_default();
    Ok(RawHeader::parse(HeaderKind::KernelCode, layout.object.image.bytes_from(start))?)
}
