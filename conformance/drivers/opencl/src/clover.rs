//! Clover's container with HSA-style kernels, as Mesa loads it.

use gcn_object::Header;

use crate::device::DEVICE;
use crate::file::{elf, section, take, take_word, word};
use crate::kernel::{Code, HEADER_PROPERTIES, HEADER_RSRC2, Kernel, Kind, Slot};

/// Of the user SGPRs, Mesa loads only the scratch descriptor, the packet and the arguments.
const IGNORED_USER_SGPRS: u8 = 0b111_0100;
const TEXT_EXECUTABLE: usize = 2;

pub(crate) fn load(mut bytes: &[u8]) -> Result<Vec<Kernel>, String> {
    let (file, is_recent) = (&mut bytes, DEVICE.major() >= 21);
    let mut symbols = Vec::new();
    for _ in 0..take_word(file)? {
        let name = String::from_utf8_lossy(array(file, 1)?).into_owned();
        let mut required_workgroup = None;
        if is_recent {
            let (_attributes, sizes) = (array(file, 1)?, array(file, 8)?);
            let sizes = [word(sizes, 0)?, word(sizes, 8)?, word(sizes, 16)?];
            required_workgroup = Some(sizes).filter(|&sizes| sizes != [0; 3]);
        }
        let (_section, header) = (take_word(file)?, take_word(file)?);
        symbols.push((name, required_workgroup, header, slots(array(file, 24)?)?));
    }
    let (count, _id, kind, _size) =
        (take_word(file)?, take_word(file)?, take_word(file)?, take_word(file)?);
    let mut contents = array(file, 1)?;
    if (count, kind, file.len()) != (1, TEXT_EXECUTABLE, if is_recent { 8 } else { 0 }) {
        return Err("the container is that of another version of Mesa".to_owned());
    }
    let text = section(&elf(array(&mut contents, 1)?)?, ".text")?;
    let kernel = |(name, required_workgroup, header, slots): (_, _, usize, Vec<Slot>)| {
        let granules = word(text, header + HEADER_RSRC2)? >> 15 & 0x1ff;
        let lds = granules * Header::lds_granule(DEVICE.target) as usize;
        let mut image = text.to_vec();
        image[header + HEADER_PROPERTIES] &= !IGNORED_USER_SGPRS;
        let block_size =
            slots.last().map_or(0, |last| last.offset + last.size).next_multiple_of(16);
        // Mesa counts local arguments from 0, whatever LDS the kernel declares.
        let code = Code::Packet { image, header, block_size, lds, first_local: 0 };
        Ok(Kernel { name, slots, required_workgroup, code })
    };
    symbols.into_iter().map(kernel).collect()
}

/// Takes a count, and that many elements.
fn array<'a>(file: &mut &'a [u8], element_size: usize) -> Result<&'a [u8], String> {
    let count = take_word(file)?;
    take(file, count * element_size)
}

fn slots(arguments: &[u8]) -> Result<Vec<Slot>, String> {
    let (mut slots, mut end) = (Vec::new(), 0usize);
    for argument in arguments.chunks(24) {
        let (size, alignment) = (word(argument, 8)?, word(argument, 12)?);
        let (kinds, alignment) = match (word(argument, 20)?, word(argument, 0)?) {
            (1, _) => (vec![Kind::Dimensions], alignment),
            (2, _) => ((0..3).map(Kind::GlobalOffset).collect(), alignment),
            (0, 0) => (vec![Kind::Value { size: word(argument, 4)? }], alignment),
            (0, 2) => (vec![Kind::Buffer], alignment),
            (0, 3) if DEVICE.major() >= 21 => (vec![Kind::Local { alignment }], 8),
            (0, 3) => (vec![Kind::Local { alignment: 1 }], alignment),
            (meaning, kind) => {
                return Err(format!("an argument of kind {kind} that means {meaning}"));
            }
        };
        for kind in kinds {
            let offset = end.next_multiple_of(alignment);
            slots.push(Slot { kind, offset, size });
            end = offset + size;
        }
    }
    Ok(slots)
}
