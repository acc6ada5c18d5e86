//! Writing Catalyst's binaries.

use super::{
    CONSTANTS_SYMBOL, CatalystKernel, DATA_SIZE, Device, OPTIONS_SYMBOL, PT_ENCODINGS, device,
    symbol_name,
};
use crate::container::bytes::Writer;
use crate::container::elf::{self, Elf, ElfSection, ElfSymbol, Segment, SymbolTable};
use crate::error::{bail, ensure};
use crate::{CodeObject, DriverBuild, Native, PointerWidth, Result, Section, SectionKind};

/// The indices of the sections that symbols lie in.
const RODATA: u16 = 4;
const TEXT: u16 = 5;
const COMMENT: u16 = 6;

pub(super) fn holds_constants(section: &Section) -> bool {
    section.kind == SectionKind::ReadOnly && !section.bytes.is_empty()
}

pub(crate) fn write(object: &CodeObject) -> Result<Vec<u8>> {
    let (details, device) = (&object.details, device(object)?);
    ensure!(object.image.relocations.is_empty(), "catalyst cannot hold an absolute address");
    let (mut rodata, mut text, mut comment) =
        ((RODATA, Vec::new()), (TEXT, Vec::new()), (COMMENT, Vec::new()));
    let mut symbols = Vec::new();
    let mut add = |name: &str, (section, bytes): &mut (u16, Vec<u8>), contents: &[u8]| {
        symbols.push(ElfSymbol {
            name: name.to_owned(),
            kind: if *section == TEXT { elf::STT_FUNC } else { elf::STT_OBJECT },
            section: *section,
            value: bytes.len() as u64,
            size: contents.len() as u64,
            ..ElfSymbol::default()
        });
        bytes.extend_from_slice(contents);
    };
    if !details.compile_options.is_empty() {
        add(OPTIONS_SYMBOL, &mut comment, details.compile_options.as_bytes());
    }
    if let Some(section) = object.image.sections.iter().find(|section| holds_constants(section)) {
        add(CONSTANTS_SYMBOL, &mut rodata, &section.bytes);
    }
    for kernel in &object.kernels {
        let name = &kernel.name;
        let Native::Catalyst(native) = &kernel.native else {
            bail!("the kernel `{name}` has no header for catalyst, which only CLRX's `.amd` gives")
        };
        let for_device = |line: &str| match line.starts_with(";device:") {
            true => format!(";device:{}\n", device.name.to_lowercase()),
            false => line.to_owned(),
        };
        let metadata: String = native.metadata.split_inclusive('\n').map(for_device).collect();
        add(&symbol_name(name, "metadata"), &mut rodata, metadata.as_bytes());
        add(
            &symbol_name(name, "kernel"),
            &mut text,
            &cal_image(native, object.code(kernel), device),
        );
        add(&symbol_name(name, "header"), &mut rodata, &native.header);
    }
    let build = details.driver_build.unwrap_or(DriverBuild::CATALYST);
    let usual = format!("@(#) OpenCL 1.2 AMD-APP ({build}).  Driver version: {build} (VM)");
    comment.1.extend_from_slice(details.compiler.as_ref().unwrap_or(&usual).as_bytes());

    let table = SymbolTable::new(details.pointer_width, &symbols);
    let sections = vec![
        ElfSection::default(),
        ElfSection::new(".shstrtab", elf::SHT_STRTAB, elf::SHF_STRINGS, 1, Vec::new()),
        ElfSection::new(".strtab", elf::SHT_STRTAB, elf::SHF_STRINGS, 1, &table.names[..]),
        table.section(2, 8),
        ElfSection::new(".rodata", elf::SHT_PROGBITS, elf::SHF_ALLOC, 1, rodata.1),
        ElfSection::new(".text", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, 1, text.1),
        ElfSection::new(".comment", elf::SHT_PROGBITS, 0, 1, comment.1),
    ];
    let (width, machine) = (details.pointer_width, device.machine);
    let mut file = Elf { width, kind: elf::ET_EXEC, machine, sections, ..Elf::default() };
    file.lay_out();
    Ok(file.write())
}

/// Where the list of encodings and the notes lie. Neither is in a section.
const ENCODINGS: u64 = 0x94;
const NOTES: u64 = 0x1c0;

fn cal_image(native: &CatalystKernel, code: &[u8], device: &Device) -> Vec<u8> {
    let mut notes = Vec::new();
    for (kind, bytes) in &native.notes {
        notes.words(&[8, bytes.len() as u32, *kind]);
        notes.c_string("ATI CAL");
        notes.extend_from_slice(bytes);
    }
    let code_start = NOTES + notes.len() as u64;
    let table = SymbolTable::new(PointerWidth::Bits32, &[]);
    let part = |name, kind, bytes| ElfSection::new(name, kind, 0, 0, bytes);
    let data = native.data.as_deref().unwrap_or(&[0; DATA_SIZE]);
    let entry_size = native.data.as_ref().map_or(0, |data| data.len() as u64);
    let mut file = Elf {
        width: PointerWidth::Bits32,
        os_abi: 0x64,
        abi_version: 1,
        kind: elf::ET_EXEC,
        machine: 0x7d,
        flags: 1,
        table_after: Some(1),
        sections: vec![
            ElfSection::default(),
            ElfSection { offset: ENCODINGS + 20, ..part(".shstrtab", elf::SHT_STRTAB, &[][..]) },
            ElfSection { offset: code_start, ..part(".text", elf::SHT_PROGBITS, code) },
            ElfSection { entry_size, ..part(".data", elf::SHT_PROGBITS, data) },
            ElfSection { info: 1, ..table.section(5, 0) },
            part(".strtab", elf::SHT_STRTAB, &[0, 0]),
        ],
        segments: vec![Segment::default(); 3],
    };
    file.lay_out();
    // AMD's table of section names ends in one more NUL.
    file.sections[1].size += 1;
    let end = file.sections.last().map_or(0, |last| last.offset + last.size);
    let segment =
        |kind, offset, file_size| Segment { kind, offset, file_size, ..Segment::default() };
    file.segments = vec![
        segment(PT_ENCODINGS, ENCODINGS, 20),
        segment(elf::PT_NOTE, NOTES, notes.len() as u64),
        Segment {
            memory_size: end - code_start,
            ..segment(elf::PT_LOAD, code_start, end - code_start)
        },
    ];
    let mut bytes = file.write();
    for (index, word) in [device.cal_machine.into(), 4, NOTES, end - NOTES].into_iter().enumerate()
    {
        bytes.patch(ENCODINGS as usize + 4 * index, 4, word);
    }
    bytes[NOTES as usize..][..notes.len()].copy_from_slice(&notes);
    bytes
}
