//! The section in which a converted object keeps the arguments that its kernels had before.
//! Drivers ignore it.

use std::collections::HashMap;

use object::elf::SHT_PROGBITS;

use super::elf::{Elf, ElfSection};
use crate::error::{bail, error};
use crate::metadata::read_argument;
use crate::{CodeObject, Metadata, Result};

const NAME: &str = ".gcn.arguments";

/// A map from each converted kernel's name to its arguments, as HSA's metadata would list them.
pub(crate) fn section(object: &CodeObject) -> Result<Option<ElfSection<'static>>> {
    let mut entries = Vec::new();
    for kernel in &object.kernels {
        if let Some(arguments) = &kernel.original {
            let list = arguments.iter().map(Metadata::of_argument).collect::<Result<_>>()?;
            entries.push((kernel.name.clone(), Metadata::Array(list)));
        }
    }
    let bytes = (!entries.is_empty()).then(|| Metadata::Map(entries).to_message_pack());
    Ok(bytes.map(|bytes| ElfSection::new(NAME, SHT_PROGBITS, 0, 1, bytes)))
}

pub(crate) fn read(elf: &Elf<'_>, object: &mut CodeObject) -> Result<()> {
    let Some(section) = elf.section(NAME) else { return Ok(()) };
    let Metadata::Map(entries) = Metadata::from_message_pack(&section.bytes)? else {
        bail!("the section `{NAME}` holds no map")
    };
    let mut lists: HashMap<_, _> = entries.into_iter().collect();
    for kernel in &mut object.kernels {
        if let Some(list) = lists.remove(&kernel.name) {
            let arguments: Result<_> = list.elements().iter().map(read_argument).collect();
            kernel.original = Some(arguments.map_err(|cause| error!("`{NAME}`: {cause}"))?);
            kernel.check_arguments().map_err(|cause| cause.in_kernel(&kernel.name))?;
        }
    }
    Ok(())
}
