//! Reading Catalyst's binaries.

use std::collections::HashMap;
use std::sync::Arc;

use gcn_isa::Target;

use super::{
    CatalystKernel, DATA_SIZE, DEVICES, OPTIONS_SYMBOL, PT_ENCODINGS, metadata, notes, symbol_name,
};
use crate::container::bytes::{Reader, text};
use crate::container::elf::{Elf, PT_NOTE, SHT_SYMTAB};
use crate::error::{bail, ensure, error};
use crate::{CodeObject, DriverBuild, Format, Image, Kernel, Native, Result, SectionKind};

pub(crate) fn read(outer: &Elf<'_>, hint: Option<Target>) -> Result<CodeObject> {
    let candidates = DEVICES.iter().filter(|device| device.machine == outer.machine);
    let device = candidates.min_by_key(|device| Some(device.target) != hint);
    let device = device.ok_or_else(|| error!("machine {:#x} is no GCN GPU", outer.machine))?;
    let mut object = CodeObject::new(device.target.into(), Format::Catalyst);
    object.details.device = Some(device.name.to_owned());
    object.details.pointer_width = outer.width;

    let symbols = outer.symbols(SHT_SYMTAB)?;
    let by_name: HashMap<_, _> =
        symbols.iter().map(|symbol| (symbol.name.as_str(), symbol)).collect();
    let mut covered = outer.contents();
    let mut contents = |name: &str| by_name.get(name).map(|symbol| covered(symbol)).transpose();
    let options = contents(OPTIONS_SYMBOL)?.unwrap_or_default();
    let comment = outer.section(".comment").and_then(|section| section.bytes.get(options.len()..));
    let comment = text(comment.unwrap_or_default());
    object.details.driver_build = DriverBuild::named_in(&comment);
    object.details.compile_options = text(options);
    object.details.compiler = Some(comment);
    if let Some(bytes) = contents(super::CONSTANTS_SYMBOL)?.or(contents("__OpenCL_2_global")?) {
        let section = object.image.section_named(".rodata", SectionKind::ReadOnly, 16);
        object.image.append(section, 1, &[bytes]);
    }

    let mut kernels = Vec::new();
    for symbol in &symbols {
        let name =
            symbol.name.strip_prefix("__OpenCL_").and_then(|name| name.strip_suffix("_kernel"));
        let Some(name) = name else { continue };
        let mut part =
            |part| contents(&symbol_name(name, part))?.ok_or_else(|| error!("it has no {part}"));
        let mut parts = || {
            let (native, code) = cal_image(part("kernel")?)?;
            let (metadata, header) = (text(part("metadata")?), part("header")?.to_vec());
            Ok((name, CatalystKernel { metadata, header, ..native }, code))
        };
        kernels.push(parts().map_err(|cause: crate::Error| cause.in_kernel(name))?);
    }
    for (name, native, code) in kernels {
        object.add_catalyst_kernel(name, native, &code).map_err(|cause| cause.in_kernel(name))?;
    }
    object.image.link()?;
    Ok(object)
}

/// The notes, data and code of the image's machine code. Its other encodings are intermediate.
fn cal_image(bytes: &[u8]) -> Result<(CatalystKernel, Vec<u8>)> {
    let elf = Elf::read(bytes)?;
    let file = Reader::new(bytes, "its CAL image");
    let list = elf.segments.iter().find(|segment| segment.kind == PT_ENCODINGS);
    let list = list.ok_or_else(|| error!("its CAL image lists no encodings"))?;
    let mut list = Reader::new(file.at(list.offset).take(list.file_size)?, "");
    let is_gcn = |entry: &[u32; 5]| DEVICES.iter().any(|device| device.cal_machine == entry[0]);
    let Some([_, _, start, size, _]) =
        std::iter::from_fn(|| list.words().ok()).filter(is_gcn).last()
    else {
        bail!("it has no machine code for a GCN GPU")
    };
    let encoding = u64::from(start)..u64::from(start) + u64::from(size);
    let section =
        |name| elf.sections.iter().find(|s| s.name == name && encoding.contains(&s.offset));
    let code = section(".text").ok_or_else(|| error!("its CAL image has no `.text`"))?;
    let segment = elf.segments.iter().find(|s| s.kind == PT_NOTE && encoding.contains(&s.offset));
    let segment = segment.ok_or_else(|| error!("its CAL image has no notes"))?;
    let mut reader =
        Reader::new(file.at(segment.offset).take(segment.file_size)?, "its list of notes");
    let mut native = CatalystKernel::default();
    while !reader.rest().is_empty() {
        let [owner, size, kind] = reader.words()?;
        reader.take(owner.into())?;
        native.notes.push((kind, reader.take(size.into())?.to_vec()));
    }
    let data = section(".data").map(|section| section.bytes.to_vec());
    native.data = data.filter(|bytes| *bytes != [0; DATA_SIZE]);
    Ok((native, code.bytes.to_vec()))
}

impl CodeObject {
    /// Adds the kernel that Catalyst's own records describe. The program's constants, if it has
    /// any, must be in the image already.
    pub fn add_catalyst_kernel(
        &mut self,
        name: &str,
        mut native: CatalystKernel,
        code: &[u8],
    ) -> Result<()> {
        let mut kernel = Kernel::new(name, notes::read(self.target(), &native.notes)?);
        let constants_id =
            metadata::read(&native.metadata, self.details.pointer_width, &mut kernel)?;
        let shared = self.kernels.iter().rev().find_map(|kernel| kernel.native.constants());
        let bytes = || match shared {
            Some((_, bytes)) => Some(Arc::clone(bytes)),
            None => Some(
                self.image.sections.iter().find(|s| super::write::holds_constants(s))?.bytes[..]
                    .into(),
            ),
        };
        native.constants = constants_id.and_then(|id| Some((id, bytes()?)));
        (kernel.native, kernel.code_size) = (Native::Catalyst(native), code.len() as u64);
        kernel.check_arguments()?;
        ensure!(!code.is_empty(), "it has no code");
        Image::check_span(self.image.size() + code.len() as u64)?;
        self.add_raw_kernel(kernel, None, code);
        Ok(())
    }
}
