//! Prints an HSA code object in LLVM's dialect.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use gcn_isa::{Bank, Target, TargetSet};
use gcn_object::{
    CodeObject, ExtraSgprs, Format, Header, HeaderField, HeaderKind, Kernel, Location, RawHeader,
    Relocation, RelocationKind, SectionId, SectionKind, sort,
};

use super::contents::{Block, Printer};
use super::names::spelt;
use crate::text::{self, Options, Source, descriptor_fields};

pub(super) fn print(printer: &mut Printer<'_>) {
    let object = printer.object;
    let is_v2 = object.format == Format::HsaV2;
    printer.line(preamble(object));
    add_headers_and_symbols(printer);
    printer.name_targets();

    let mut sections: Vec<_> = object.image.sections.iter().enumerate().collect();
    sort::by_key(&mut sections, |(_, section)| section.kind != SectionKind::Code);
    let mut names = HashSet::new();
    for (index, section) in sections {
        let flags = match section.kind {
            SectionKind::Code => "\"ax\", @progbits",
            SectionKind::ReadOnly => "\"a\", @progbits",
            SectionKind::Data => "\"aw\", @progbits",
            SectionKind::Zeroed => "\"aw\", @nobits",
        };
        let name = if names.insert(&section.name) {
            section.name.clone()
        } else {
            format!("{}.{index}", section.name)
        };
        let is_plain = name.len() > 1
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
        printer.line(format_args!(
            "\n.section {}, {flags}",
            if is_plain { name } else { spelt(&name) }
        ));
        printer.line(format_args!("// gcn: address({:#x})", section.address));
        printer.line(format_args!(".p2align {}", section.alignment.max(1).ilog2()));
        printer.contents(
            Location { section: SectionId(index), offset: 0 },
            section.bytes.len() as u64,
        );
    }
    if let Some(metadata) = &object.metadata {
        let block = if is_v2 { "amd_amdgpu_hsa_metadata" } else { "amdgpu_metadata" };
        printer.line(format_args!("\n.{block}\n{}\n.end_{block}", metadata.to_yaml().trim_end()));
    }
}

fn preamble(object: &CodeObject) -> String {
    let version = match object.format.hsa_version() {
        Some(version @ 3..) => format!(".amdhsa_code_object_version {version}"),
        _ => ".hsa_code_object_version 2, 1".to_owned(),
    };
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n{version}", object.id)
}

fn add_headers_and_symbols(printer: &mut Printer<'_>) {
    let object = printer.object;
    let mut implied = HashSet::new();
    let mut places = HashMap::new();
    for symbol in object.image.symbols.iter().rev() {
        places.insert(symbol.name.as_str(), symbol.location);
    }
    for kernel in &object.kernels {
        let (Some(start), Some(header)) = (kernel.header_location, object.raw_header(kernel))
        else {
            continue;
        };
        let label = places.get(kernel.name.as_str());
        let text = match header.kind() {
            HeaderKind::KernelCode => kernel_code(&header, object.target()),
            HeaderKind::Descriptor if label.is_some_and(|&label| label != kernel.entry) => None,
            HeaderKind::Descriptor => descriptor(object, kernel, &header),
        };
        if header.kind() == HeaderKind::Descriptor {
            let place = start.after(RawHeader::ENTRY_OFFSET);
            if text.is_none() {
                let addend = RawHeader::ENTRY_OFFSET as i64;
                printer.add_reference(Relocation {
                    place,
                    kind: RelocationKind::Rel64,
                    target: kernel.entry,
                    addend,
                });
            } else {
                implied.insert(format!("{}.kd", kernel.name));
                if label.is_none() {
                    printer.names.add(kernel.entry, &kernel.name, None);
                }
            }
        }
        printer
            .blocks
            .extend(text.map(|text| (start, Block { size: header.bytes().len() as u64, text })));
    }
    implied.iter().for_each(|name| _ = printer.names.reserve(name));
    for symbol in object.image.symbols.iter().filter(|symbol| !implied.contains(&symbol.name)) {
        printer.names.add(symbol.location, &symbol.name, Some(symbol));
    }
}

/// The `.amd_kernel_code_t` block, if one can say all that the header holds.
fn kernel_code(header: &RawHeader, target: Target) -> Option<String> {
    let fields = header.kind().fields();
    let has_parts = |whole: &HeaderField| {
        fields.iter().any(|part| part.offset == whole.offset && part.bits < whole.bits)
    };
    let mut built = RawHeader::llvm_default(header.kind(), target);
    let mut text = ".amd_kernel_code_t\n".to_owned();
    // A whole register is printed only if it has bits that no part covers.
    for field in fields
        .iter()
        .filter(|field| !has_parts(field))
        .chain(fields.iter().rev().filter(|field| has_parts(field)))
    {
        let value = header.get(field.name)?;
        if built.get(field.name) != Some(value)
            && field.name != "max_scratch_backing_memory_byte_size"
        {
            built.set(field.name, value as i64).ok()?;
            _ = writeln!(text, "    {} = {}", field.name, value as i64);
        }
    }
    let is_wave64 =
        header.get("wavefront_size") != Some(5) && header.get("enable_wavefront_size32") == Some(0);
    (built == *header && is_wave64).then(|| text + ".end_amd_kernel_code_t\n")
}

/// The `.amdhsa_kernel` block, if one gives this very descriptor.
fn descriptor(object: &CodeObject, kernel: &Kernel, header: &RawHeader) -> Option<String> {
    let (target, name) = (object.target(), spelt(&kernel.name));
    let mut text = format!("\n.amdhsa_kernel {name}\n");
    let default = RawHeader::llvm_default(header.kind(), target);
    for name in descriptor_fields(target) {
        if let Some(value) = header.get(name).filter(|&value| Some(value) != default.get(name)) {
            _ = writeln!(text, "    .amdhsa_{name} {value}");
        }
    }
    for (name, count) in register_counts(object, &kernel.header) {
        _ = writeln!(text, "    .amdhsa_{name} {count}");
    }
    text += ".end_amdhsa_kernel\n";

    let is_placed = kernel.entry.offset.is_multiple_of(256)
        && kernel.header_location?.offset.is_multiple_of(header.kind().size() as u64);
    if !is_placed {
        return None;
    }
    let trial =
        format!("// gcn: allow(all)\n{}\n{name}: s_endpgm\n.rodata{text}", preamble(object));
    let again = text::assemble(Source::new("", "", trial.into_bytes()), &Options::default())
        .output?
        .object?;
    let mut rebuilt = again.raw_header(again.kernels.first()?)?;
    rebuilt.set("kernel_code_entry_byte_offset", header.entry_offset()).ok()?;
    (rebuilt == *header).then_some(text)
}

/// The directives that count registers. A descriptor does not say which SGPRs are extras, so as
/// few as possible are reserved.
fn register_counts(object: &CodeObject, header: &Header) -> Vec<(&'static str, u16)> {
    let target = object.target();
    let mut counts = if target.is(TargetSet::CDNA2_UP) {
        let accum_offset = header.allocated_vgprs(target);
        let next = if header.agprs == 0 { header.vgprs } else { accum_offset + header.agprs };
        vec![("next_free_vgpr", next), ("accum_offset", accum_offset)]
    } else {
        vec![("next_free_vgpr", header.vgprs.max(header.agprs))]
    };
    let most = Bank::Sgpr.count_on(target);
    let reserves_all = header.sgprs > most && target.is(TargetSet::GFX8_9);
    let extras =
        ExtraSgprs { vcc: reserves_all, flat_scratch: reserves_all, xnack: object.id.may_replay() };
    let extras = if target.is(TargetSet::GFX6) { 4 } else { extras.count(target) };
    counts.push(("next_free_sgpr", header.sgprs.saturating_sub(extras).min(most)));
    if !reserves_all {
        counts.push(("reserve_vcc", 0));
        counts.extend(
            (!target.is(TargetSet::GFX6.or(TargetSet::GFX942)))
                .then_some(("reserve_flat_scratch", 0)),
        );
    }
    counts
}
