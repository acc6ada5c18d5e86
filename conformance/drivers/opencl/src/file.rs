//! Reading binaries. A failure is the text of the build log.

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};

pub(crate) type Elf<'a> = ElfFile64<'a, LittleEndian>;

pub(crate) fn elf(bytes: &[u8]) -> Result<Elf<'_>, String> {
    Elf::parse(bytes).map_err(|error| error.to_string())
}

pub(crate) fn section<'a>(elf: &Elf<'a>, name: &str) -> Result<&'a [u8], String> {
    let section = elf.section_by_name(name).ok_or(format!("no section {name}"))?;
    section.data().map_err(|error| error.to_string())
}

pub(crate) fn part(bytes: &[u8], offset: usize, size: usize) -> Result<&[u8], String> {
    bytes.get(offset..offset + size).ok_or(format!("{size} bytes at {offset} pass the end"))
}

/// The little-endian `u32` at an offset.
pub(crate) fn word(bytes: &[u8], offset: usize) -> Result<usize, String> {
    Ok(part(bytes, offset, 4)?.iter().rfold(0, |word, &byte| word << 8 | usize::from(byte)))
}

/// Takes a `u32` from the front.
pub(crate) fn take_word(bytes: &mut &[u8]) -> Result<usize, String> {
    word(take(bytes, 4)?, 0)
}

pub(crate) fn take<'a>(bytes: &mut &'a [u8], size: usize) -> Result<&'a [u8], String> {
    bytes.split_off(..size).ok_or_else(|| "the file ends early".to_owned())
}
