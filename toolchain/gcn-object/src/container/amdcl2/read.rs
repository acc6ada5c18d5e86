//! Reading AMDCL2 binaries of build 1912.5 and later.

use std::collections::HashMap;

use gcn_isa::Target;

use super::device::{Stamp, builds_writing};
use super::{
    CODE_SYMBOL, COMPILER, COMPILER_SYMBOL, Device, OPTIONS_SYMBOL, RECORD_SYMBOL, SECTIONS, record,
};
use crate::container::bytes::text;
use crate::container::elf::{ELFMAGIC, Elf, Loaded, SHT_SYMTAB};
use crate::container::hsa::{amd_note, isa_version};
use crate::container::original;
use crate::error::{bail, ensure, error};
use crate::{
    Argument, CodeObject, Details, Feature, Format, Image, Kernel, Native, PointerWidth, Result,
    TargetId,
};

pub(super) fn inner_file<'a>(outer: &'a Elf<'_>) -> Result<&'a [u8]> {
    let Some(text) = outer.section(".text") else {
        bail!("the amdcl2 file has no machine code; it holds only source or intermediate code")
    };
    ensure!(
        text.bytes.starts_with(&ELFMAGIC),
        "the amdcl2 file is for a driver before build 1912.5, whose layout is not supported"
    );
    Ok(&text.bytes)
}

fn undecorated<'a>(name: &'a str, [before, after]: [&str; 2]) -> Option<&'a str> {
    name.strip_prefix(before)?.strip_suffix(after)
}

pub(crate) fn read(outer: &Elf<'_>, hint: Option<Target>) -> Result<CodeObject> {
    let inner = Elf::read(inner_file(outer)?)?;
    let mut details = Details { pointer_width: outer.width, ..Details::default() };
    let (mut records, mut builds) = (HashMap::new(), builds_writing(true, false));
    let mut contents = outer.contents();
    for symbol in outer.symbols(SHT_SYMTAB)? {
        if let Some(name) = undecorated(&symbol.name, RECORD_SYMBOL) {
            let record =
                record::read(contents(&symbol)?, outer.width).map_err(|e| e.in_kernel(name))?;
            builds = builds_writing(record.final_layout, record.device_word == "generic");
            records.insert(name.to_owned(), record.kernel);
        } else if symbol.name == OPTIONS_SYMBOL {
            details.compile_options = text(contents(&symbol)?);
        } else if symbol.name == COMPILER_SYMBOL {
            details.compiler = Some(text(contents(&symbol)?)).filter(|name| name != COMPILER);
        }
    }

    let notes = inner.notes()?;
    let isa = notes.iter().find(|note| note.kind == amd_note::ISA);
    let isa = isa_version(isa.ok_or_else(|| error!("the amdcl2 file has no ISA note"))?.bytes)?;
    let stamp = Stamp { code: outer.flags, isa, inner_flags: inner.flags };
    let (device, build) = Device::identify(stamp, builds.clone(), hint)?;
    let usual = device.stamp(build)?.isa;
    details.isa_override = [1, 2].map(|part| Some(isa[part]).filter(|&own| own != usual[part]));
    details.device = Some(device.name.to_owned());
    details.driver_build = Some(if builds.contains(&build) { build } else { builds.start });
    let id = device.id();
    let xnack = if inner.flags & 1 == 0 { id.xnack } else { Feature::On };
    let id = TargetId::new(id.target, xnack, id.sram_ecc);

    let mut object = CodeObject::from_image(id, Format::Amdcl2, image(&inner)?, None)?;
    for kernel in &mut object.kernels {
        let Some(described) = records.remove(&kernel.name) else { continue };
        let (name, stated) = (std::mem::take(&mut kernel.name), kernel.kernarg_size);
        let Kernel { header_location, entry, code_size, .. } = *kernel;
        let header = std::mem::take(&mut kernel.header);
        *kernel = Kernel { name, header, header_location, entry, code_size, ..described };
        kernel.place_for_amdcl2(outer.width);
        kernel.check_arguments().map_err(|cause| cause.in_kernel(&kernel.name))?;
        let end = kernel.arguments.last().map_or(0, Argument::end);
        if stated < end {
            let cause =
                error!("its header gives the arguments {stated} bytes, but they take {end}");
            details.defect = Some(cause.in_kernel(&kernel.name));
        }
        kernel.kernarg_size = stated.max(end);
    }
    object.details = details;
    original::read(outer, &mut object)?;
    Ok(object)
}

impl Kernel {
    /// The arguments and attributes that an AMDCL2 metadata record gives. It will be written as
    /// it is.
    pub fn from_amdcl2_record(bytes: &[u8], width: PointerWidth) -> Result<Self> {
        let native = Native::Amdcl2(bytes.to_vec());
        let mut kernel = Self { native, ..record::read(bytes, width)?.kernel };
        kernel.place_for_amdcl2(width);
        Ok(kernel)
    }
}

/// The inner file's image, with the names that HSA would give to its parts.
fn image(inner: &Elf<'_>) -> Result<Image> {
    let mut loaded = Loaded::new(inner)?;
    loaded.read_relocations(|section| section.name == ".rela.hsatext")?;
    let mut image = loaded.image;
    for section in &mut image.sections {
        if let Some(&(kind, _, name, _)) = SECTIONS.iter().find(|row| row.1 == section.name) {
            (section.kind, section.name) = (kind, name.to_owned());
        }
    }
    for symbol in &mut image.symbols {
        let name = undecorated(&symbol.name, CODE_SYMBOL);
        symbol.name = name.unwrap_or(symbol.name.trim_start_matches("&input_bc::&")).to_owned();
    }
    Ok(image)
}
