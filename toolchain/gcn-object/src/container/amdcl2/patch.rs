//! Stamping a finished file for another GPU or driver build.

use super::read::inner_file;
use super::{Device, FINAL_LAYOUT, MACHINE_32, MACHINE_64};
use crate::container::bytes::Writer;
use crate::container::elf::Elf;
use crate::container::hsa::amd_note;
use crate::error::{ensure, error};
use crate::{CodeObject, DriverBuild, Result};

impl CodeObject {
    /// An AMDCL2 file with the device code and ISA note that a driver expects for the GPU that it
    /// calls `device`.
    pub fn patch_amdcl2(bytes: &[u8], device: &str, build: DriverBuild) -> Result<Vec<u8>> {
        let outer = Elf::read(bytes)?;
        let machines = [MACHINE_32, MACHINE_64];
        ensure!(machines.contains(&outer.machine), "the file is no amdcl2 binary");
        let stamp = Device::named(device)?.stamp(build)?;
        let text = inner_file(&outer)?;
        let inner = Elf::read(text)?;
        let written_for = Self::read(bytes, None)?.details.driver_build.unwrap_or(build);
        ensure!(
            (written_for < FINAL_LAYOUT) == (build < FINAL_LAYOUT),
            "the file is laid out for driver build {written_for}, and cannot be loaded by \
             {build}; the layout changed with {FINAL_LAYOUT}"
        );
        let notes = inner.notes()?;
        let note = notes.iter().find(|note| note.kind == amd_note::ISA && note.bytes.len() >= 16);
        let note = note.ok_or_else(|| error!("the file has no ISA note"))?;
        let offset = |part: &[u8]| part.as_ptr().addr() - bytes.as_ptr().addr();
        // `e_flags` follows 24 bytes of fixed size and three addresses.
        let flags = |file: &Elf<'_>| 24 + 3 * file.width.bytes();

        let mut patched = bytes.to_vec();
        patched.patch(flags(&outer), 4, stamp.code.into());
        patched.patch(offset(text) + flags(&inner), 4, (inner.flags | stamp.inner_flags).into());
        for (part, at) in stamp.isa.into_iter().zip([4, 8, 12]) {
            patched.patch(offset(note.bytes) + at, 4, part.into());
        }
        Ok(patched)
    }
}
