//! Writing Clover's container.

use super::{CONFIG, CloverArgument, CloverKernel, EXECUTABLE};
use crate::container::bytes::Writer;
use crate::container::elf::{self, ELFOSABI_AMDGPU_HSA, Elf, ElfSection, ElfSymbol, SymbolTable};
use crate::container::original;
use crate::error::{bail, ensure};
use crate::{CloverLayout, CodeObject, Format, Kernel, Native, Result, SectionKind, sort};

pub(crate) fn write(object: &CodeObject) -> Result<Vec<u8>> {
    let layout = object.details.clover_layout;
    let mut kernels = Vec::new();
    for kernel in &object.kernels {
        let native = native(object, kernel).map_err(|cause| cause.in_kernel(&kernel.name))?;
        kernels.push((
            kernel,
            kernel.header_location.unwrap_or(kernel.entry).offset as u32,
            native,
        ));
    }
    sort::by_key(&mut kernels, |(kernel, ..)| &kernel.name);

    let mut file = Vec::new();
    file.words(&[kernels.len() as u32]);
    for (kernel, offset, native) in &kernels {
        file.words(&[kernel.name.len() as u32]);
        file.extend_from_slice(kernel.name.as_bytes());
        if layout == CloverLayout::Mesa21 {
            let [x, y, z] = kernel.required_workgroup.unwrap_or_default();
            // No attributes, and three sizes of 64 bits.
            file.words(&[0, 3, x, 0, y, 0, z, 0]);
        }
        file.words(&[0, *offset, native.arguments.len() as u32]);
        native.arguments.iter().for_each(|argument| file.words(&argument.words()));
    }
    let inner = inner(object, kernels)?;
    let (kind, size) =
        (if layout == CloverLayout::Mesa13 { 0 } else { EXECUTABLE }, inner.len() as u32);
    file.words(&[1, 0, kind, size, size + 4, size]);
    file.extend(inner);
    if layout == CloverLayout::Mesa21 {
        // No formats for `printf`, and its strings are not in the buffer.
        file.words(&[0, 0]);
    }
    Ok(file)
}

fn native(object: &CodeObject, kernel: &Kernel) -> Result<CloverKernel> {
    if let Native::Clover(native) = &kernel.native {
        return Ok(native.clone());
    }
    let (header, target) = (&kernel.header, object.target());
    let [first, second, _] = header.program_resources(target);
    let values = [
        first,
        second | header.lds_field(target),
        CloverKernel::scratch_register(header.scratch),
        0,
        0,
    ];
    let registers = CloverKernel::REGISTERS.into_iter().zip(values).map(<[u32; 2]>::from).collect();
    Ok(CloverKernel { arguments: CloverArgument::describe(kernel, object.format)?, registers })
}

fn inner(object: &CodeObject, mut kernels: Vec<(&Kernel, u32, CloverKernel)>) -> Result<Vec<u8>> {
    let (image, details) = (&object.image, &object.details);
    ensure!(image.relocations.is_empty(), "{} cannot hold an absolute address", object.format);
    let (mut code, mut constants) = (None, None);
    for section in image.by_address().into_iter().map(|id| &image.sections[id.0]) {
        match (section.kind, code, constants) {
            (SectionKind::Code, None, _) => code = Some(&section.bytes[..]),
            (SectionKind::ReadOnly, _, None) => constants = Some(&section.bytes[..]),
            _ => bail!(
                "{} holds code and constants, and cannot hold `{}`",
                object.format,
                section.name
            ),
        }
    }
    let Some(code) = code else { bail!("a Clover binary needs a kernel") };

    let label = |name: &str, binding, value| ElfSymbol {
        name: name.to_owned(),
        binding,
        section: 1,
        value,
        ..ElfSymbol::default()
    };
    let names: Vec<_> = (kernels.iter())
        .map(|(kernel, offset, _)| label(&kernel.name, elf::STB_GLOBAL, (*offset).into()))
        .collect();
    // Mesa finds a kernel's registers by the rank of its offset.
    if object.format == Format::CloverOld {
        sort::by_key(&mut kernels, |&(_, offset, _)| offset);
    }
    let mut config = Vec::new();
    kernels.iter().for_each(|(.., native)| config.words(native.registers.as_flattened()));

    let (alloc, writable) = (elf::SHF_ALLOC, elf::SHF_ALLOC | elf::SHF_WRITE);
    let part = |name, flags, alignment, bytes| {
        ElfSection::new(name, elf::SHT_PROGBITS, flags, alignment, bytes)
    };
    let comment = details.compiler.as_deref().unwrap_or_default().as_bytes();
    let mut sections = vec![
        ElfSection::default(),
        part(".text", alloc | elf::SHF_EXECINSTR, 256, code),
        part(".data", writable, 4, &[]),
        ElfSection { kind: elf::SHT_NOBITS, ..part(".bss", writable, 4, &[]) },
        part(CONFIG, 0, 1, &config),
    ];
    sections.extend(constants.map(|bytes| part(".rodata", alloc, 4, bytes)));
    let merged = elf::SHF_MERGE | elf::SHF_STRINGS;
    sections.push(ElfSection { entry_size: 1, ..part(".comment", merged, 1, comment) });
    sections.push(part(".note.GNU-stack", 0, 1, &[]));

    let mut symbols = vec![label("EndOfTextLabel", elf::STB_LOCAL, code.len() as u64)];
    let of_section =
        |section| ElfSymbol { kind: elf::STT_SECTION, section, ..ElfSymbol::default() };
    symbols.extend((1..sections.len() as u16).map(of_section));
    symbols.extend(names);
    let table = SymbolTable::new(details.pointer_width, &symbols);
    let table_after = sections.len();
    sections.push(ElfSection::new(".shstrtab", elf::SHT_STRTAB, 0, 1, Vec::new()));
    sections.push(table.section(table_after as u32 + 2, details.pointer_width.bytes() as u64));
    sections.push(ElfSection::new(".strtab", elf::SHT_STRTAB, 0, 1, &table.names[..]));
    sections.extend(original::section(object)?);
    let mut file = Elf {
        width: details.pointer_width,
        kind: elf::ET_REL,
        table_after: Some(table_after),
        sections,
        ..Elf::default()
    };
    if details.clover_layout != CloverLayout::Mesa13 {
        (file.os_abi, file.machine) = (ELFOSABI_AMDGPU_HSA, elf::EM_AMDGPU);
    }
    file.lay_out();
    Ok(file.write())
}
