//! The section that keeps what a container cannot say of a kernel's arguments: what they were
//! before a conversion and, for Clover, their names and types. Drivers ignore it.

use std::collections::HashMap;

use super::elf::{Elf, ElfSection, SHT_PROGBITS};
use crate::error::error;
use crate::{Argument, CodeObject, Format, Kernel, Metadata, Result};

const NAME: &str = ".gcn.arguments";

/// The kernels in question, as HSA's metadata would list them.
pub(crate) fn section(object: &CodeObject) -> Result<Option<ElfSection<'static>>> {
    let is_named = |kernel: &Kernel| {
        kernel.required_workgroup.is_some() || kernel.parameters().any(|a| !a.name.is_empty())
    };
    let needs =
        |k: &&Kernel| k.original.is_some() || object.format == Format::Clover && is_named(k);
    let kernels: Vec<_> = object.kernels.iter().filter(needs).collect();
    if kernels.is_empty() {
        return Ok(None);
    }
    let bytes = Metadata::of_signatures(&kernels)?.to_message_pack();
    Ok(Some(ElfSection::new(NAME, SHT_PROGBITS, 0, 1, bytes)))
}

impl CodeObject {
    /// The name of the section that keeps the kernels' original arguments.
    pub const SIGNATURES: &str = NAME;

    /// The contents of that section, if the object needs it.
    pub fn signatures(&self) -> Result<Option<Vec<u8>>> {
        Ok(section(self)?.map(|section| section.bytes.to_vec()))
    }

    /// The inverse of [`CodeObject::signatures`].
    pub fn restore_signatures(&mut self, bytes: &[u8]) -> Result<()> {
        let listed = Metadata::from_message_pack(bytes).and_then(|m| m.kernels(Format::HsaV4));
        let listed = listed.map_err(|cause| error!("the section `{NAME}`: {cause}"))?.into_iter();
        let mut listed: HashMap<_, _> = listed.map(|l| (l.kernel.name.clone(), l.kernel)).collect();
        for kernel in &mut self.kernels {
            let Some(signature) = listed.remove(&kernel.name) else { continue };
            let place = |a: &Argument| (a.offset, a.size, std::mem::discriminant(&a.kind));
            if signature.arguments.iter().map(place).eq(kernel.arguments.iter().map(place)) {
                kernel.arguments = signature.arguments;
            } else {
                kernel.original = Some(signature.arguments);
            }
            signature.required_workgroup.inspect(|&size| kernel.require_workgroup(size));
            kernel.kernarg_size = kernel.kernarg_size.max(signature.kernarg_size);
            kernel.check_arguments().map_err(|cause| cause.in_kernel(&kernel.name))?;
        }
        Ok(())
    }
}

pub(crate) fn read(elf: &Elf<'_>, object: &mut CodeObject) -> Result<()> {
    elf.section(NAME).map_or(Ok(()), |section| object.restore_signatures(&section.bytes))
}
