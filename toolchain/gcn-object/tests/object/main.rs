//! The containers, their conversion and their checks, through the public interface.

mod amdcl2;
mod clover;
mod convert;
mod damage;
mod hsa;
mod metadata;

use std::fmt::{Debug, Display};
use std::path::Path;

use gcn_isa::Target;
use gcn_object::{
    Access, Argument, CodeObject, Format, Header, Kernel, Pointee, TargetId, ValueType,
};

const END: u32 = 0xbf81_0000;

fn code(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// clrxasm's binaries in a folder: each one's name split at its dots, and its bytes.
fn goldens(folder: &str) -> Vec<(Vec<String>, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/golden").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &Path| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        (name.split('.').map(str::to_owned).collect(), std::fs::read(path).unwrap())
    };
    paths.iter().map(|path| read(path)).collect()
}

fn golden(folder: &str, name: &str) -> Vec<u8> {
    goldens(folder).into_iter().find(|(parts, _)| parts.join(".") == name).unwrap().1
}

fn value(name: &str, type_name: &str) -> Argument {
    Argument::value(name, ValueType::from_opencl(type_name).unwrap())
}

fn pointee(type_name: &str) -> Pointee {
    Pointee::Value(ValueType::from_opencl(type_name).unwrap())
}

/// `k(uchar tag, float4 scale, global float *out, local int *shared)`, with the global offset.
fn kernel(target: Target, format: Format) -> Kernel {
    let mut kernel =
        Kernel::new("k", Header { sgprs: 20, vgprs: 7, lds: 100, ..Header::new(target) });
    let out = Argument::buffer("out", pointee("float"), Access::ReadWrite);
    let shared = Argument::local("shared", pointee("int"));
    kernel.lay_out(
        format,
        vec![value("tag", "uchar"), value("scale", "float4"), out, shared],
        true,
    );
    kernel
}

fn object(id: impl Into<TargetId>, format: Format, words: &[u32]) -> CodeObject {
    let mut object = CodeObject::new(id.into(), format);
    object.add_kernel(kernel(object.target(), format), &code(words)).unwrap();
    object
}

fn reread(object: &CodeObject) -> CodeObject {
    CodeObject::read(&object.write().unwrap(), Some(object.target())).unwrap()
}

fn offsets(kernel: &Kernel) -> Vec<u32> {
    kernel.parameters().map(|argument| argument.offset).collect()
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, impl Display>, cause: &str) {
    match result {
        Ok(value) => panic!("expected an error with `{cause}`, but got {value:?}"),
        Err(error) => assert!(error.to_string().contains(cause), "no `{cause}` in: {error}"),
    }
}
