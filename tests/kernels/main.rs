//! Kernels written with `gcn_kernel!`, run on the emulator against host references.

mod built_in;
mod callers;
mod constants;
mod definitions;
mod files;
mod header;
mod results;

use gcn_object::CodeObject;
use gcn_runtime::Binary;

/// The first kernel of a binary as a driver reads it, and its code.
fn read(binary: &Binary) -> (gcn_object::Kernel, Vec<u8>) {
    let object = CodeObject::read(binary.bytes(), Some(binary.target())).unwrap();
    (object.kernels[0].clone(), object.code(&object.kernels[0]).to_vec())
}
