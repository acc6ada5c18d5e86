//! AMDCL2, as Orca and PAL load it.

use object::{Object, ObjectSymbol};

use crate::device::DEVICE;
use crate::file::{Elf, elf, part, section, take, word};
use crate::kernel::{Code, HEADER_KERNARG_SIZE, HEADER_LDS, Kernel, Kind, Slot};

pub(crate) const MACHINE: [u8; 2] = [0x5b, 0xaf];

const HEAD_SIZE: usize = 0x110;
const ENTRY_SIZE: usize = 88;
const HIDDEN: usize = 6;

/// What a driver expects: from which build, for which GPU, the device code and the ISA note.
const EXPECTED: &[(u32, &str, usize, [usize; 3])] = &[
    (2004, "Bonaire", 6, [7, 0, 0]),
    (3243, "Bonaire", 6, [7, 0, 4]),
    (2036, "Ellesmere", 17, [8, 0, 4]),
    (2236, "Ellesmere", 16, [8, 0, 4]),
    (2264, "Ellesmere", 17, [8, 0, 4]),
    (2348, "Ellesmere", 18, [8, 0, 4]),
    (2442, "Ellesmere", 16, [8, 0, 4]),
    (2482, "Ellesmere", 18, [8, 0, 4]),
    (2442, "Fiji", 13, [8, 0, 4]),
    (2527, "gfx900", 20, [9, 0, 0]),
    (2580, "gfx906", 28, [9, 0, 6]),
    (2964, "gfx906", 30, [9, 0, 6]),
];

pub(crate) fn load(bytes: &[u8]) -> Result<Vec<Kernel>, String> {
    let outer = elf(bytes)?;
    let inner = elf(section(&outer, ".text")?)?;
    check_device(word(bytes, 48)?, section(&inner, ".note")?)?;
    let names = outer.symbols().filter_map(|symbol| {
        symbol.name().ok()?.strip_prefix("__OpenCL_&__OpenCL_")?.strip_suffix("_kernel_metadata")
    });
    let kernel = |name: &str| {
        let record =
            symbol(&outer, ".rodata", &format!("__OpenCL_&__OpenCL_{name}_kernel_metadata"))?;
        // Orca copies out the bytes of the symbol, and nothing around them.
        let code = symbol(&inner, ".hsatext", &format!("&__OpenCL_{name}_kernel"))?;
        let slots = slots(record)?;
        let block_size = match is_pal() {
            true => word(code, HEADER_KERNARG_SIZE)?,
            false => slots.last().map_or(0, |last| last.offset + last.size).next_multiple_of(16),
        };
        let required = [word(record, 0x38)?, word(record, 0x40)?, word(record, 0x48)?];
        let lds = word(code, HEADER_LDS)?;
        Ok(Kernel {
            name: name.to_owned(),
            slots,
            required_workgroup: (word(record, 0x1c)? & 4 != 0).then_some(required),
            code: Code::Packet {
                image: code.to_vec(),
                header: 0,
                block_size,
                lds,
                first_local: lds,
            },
        })
    };
    names.map(kernel).collect()
}

fn is_pal() -> bool {
    DEVICE.driver.contains("PAL")
}

fn check_device(device_code: usize, mut notes: &[u8]) -> Result<(), String> {
    let is_ours = |row: &&(u32, &str, _, _)| row.0 <= DEVICE.major() && row.1 == DEVICE.name;
    let &(.., code, isa) = EXPECTED.iter().rfind(is_ours).ok_or("no row for this driver")?;
    let note = loop {
        let head = take(&mut notes, 16)?;
        let contents = take(&mut notes, word(head, 4)?.next_multiple_of(4))?;
        if word(head, 8)? == 3 {
            break [word(contents, 4)?, word(contents, 8)?, word(contents, 12)?];
        }
    };
    match (device_code, note) == (code, isa) {
        true => Ok(()),
        false => Err(format!("device code {device_code} and ISA {note:?}, not {code} and {isa:?}")),
    }
}

fn symbol<'a>(elf: &Elf<'a>, home: &str, name: &str) -> Result<&'a [u8], String> {
    let symbol = elf.symbol_by_name(name).ok_or(format!("no symbol {name}"))?;
    part(section(elf, home)?, symbol.address() as usize, symbol.size() as usize)
}

/// Places each argument after the one before, aligned to the size of one element.
fn slots(record: &[u8]) -> Result<Vec<Slot>, String> {
    if word(record, 0)? != HEAD_SIZE {
        return Err("the metadata is that of another build".to_owned());
    }
    let count = word(record, 0xa0)?;
    let mut rest = record;
    take(
        &mut rest,
        HEAD_SIZE + word(record, 0x60)? + word(record, 0x68)? + word(record, 0x100)? + 3,
    )?;
    let entries = take(&mut rest, (count + 1) * ENTRY_SIZE)?;
    let (mut slots, mut end) = (Vec::new(), 0usize);
    for (index, entry) in entries.chunks(ENTRY_SIZE).take(count).enumerate() {
        let name = take(&mut rest, word(entry, 8)? + 1)?;
        take(&mut rest, word(entry, 16)? + 1)?;
        let (mut kind, size, alignment) = describe(entry)?;
        // Orca goes by position and PAL by name.
        match name.strip_prefix(b"_.") {
            _ if !is_pal() && index < 3 => kind = Kind::GlobalOffset(index),
            _ if !is_pal() && index < HIDDEN => kind = Kind::Zero,
            Some([b'g', .., axis @ b'0'..=b'2', 0]) if is_pal() => {
                kind = Kind::GlobalOffset((axis - b'0').into())
            }
            Some(_) if is_pal() => kind = Kind::Zero,
            _ => {}
        }
        let offset = end.next_multiple_of(alignment);
        slots.push(Slot { kind, offset, size });
        end = offset + size;
    }
    Ok(slots)
}

/// An entry's kind, size and alignment.
fn describe(entry: &[u8]) -> Result<(Kind, usize, usize), String> {
    const VALUE: usize = 4;
    const POINTER: usize = 5;
    const LOCAL: usize = 3;
    let count = word(entry, 40)?;
    let element = match (word(entry, 76)?, word(entry, 52)?) {
        (POINTER, _) if word(entry, 64)? == LOCAL => {
            return Ok((Kind::Local { alignment: word(entry, 56)? }, 8, 8));
        }
        (POINTER, _) => return Ok((Kind::Buffer, 8, 8)),
        (VALUE, 15) => return Ok((Kind::Structure { size: count }, 8, 8)),
        (VALUE, 2 | 6) => 1,
        (VALUE, 3 | 7 | 10) => 2,
        (VALUE, 4 | 8 | 11) => 4,
        (VALUE, 5 | 9 | 12) => 8,
        (kind, code) => return Err(format!("an argument of kind {kind} and type {code}")),
    };
    Ok((Kind::Value { size: count * element }, count * element, element))
}
