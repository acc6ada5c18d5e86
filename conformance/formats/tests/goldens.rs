//! Every binary from clrxasm gives the right result on the emulator, under its checks.

use conformance_corpus::run;
use conformance_tools::{Argument, Launch, testdata};
use gcn_object::{ArgumentKind, CodeObject};
use gcn_runtime::{Arg, Device, Emulator, Grid, Module};

#[test]
fn every_golden_runs() {
    let mut count = 0;
    for folder in ["amdcl2", "gallium", "legacy"] {
        for entry in testdata("golden").join(folder).read_dir().unwrap() {
            let path = entry.unwrap().path();
            let name: Vec<_> = path.file_stem().unwrap().to_str().unwrap().split('.').collect();
            let (bytes, target) = (std::fs::read(&path).unwrap(), name[1].parse().unwrap());
            let object = CodeObject::read(&bytes, Some(target)).unwrap();
            let device = Emulator::new(target).format(object.format).checked(true).build();
            println!("{}", path.display());
            // SAFETY: no kernel can harm the host from the emulator.
            let module = unsafe { Module::load(&device, &bytes) }.unwrap();
            match name[0] {
                "vector_add" => vector_add(&device, &module),
                "two_kernels" => two_kernels(&device, &module),
                "two_pointers" => two_pointers(&device, &module),
                _ => all_args(&device, &module, &object),
            }
            count += 1;
        }
    }
    assert_eq!(count, 41);
}

/// The first buffer after a launch in workgroups of 64.
fn launch(
    device: &Device,
    module: &Module,
    kernel: &str,
    size: usize,
    arguments: Vec<Argument>,
) -> Vec<u8> {
    let launch = Launch { kernel: kernel.into(), grid: vec![size], workgroup: vec![64], arguments };
    // SAFETY: the device is the emulator.
    unsafe { run(device, module, &launch) }.unwrap().swap_remove(0)
}

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn vector_add(device: &Device, module: &Module) {
    let ramp = |step: f32| (0..200).map(|index| index as f32 * step).collect::<Vec<_>>();
    let [a, b, c] = [1.0, 0.5, 0.0].map(|step| device.upload(&ramp(step)).unwrap());
    let arguments = [Arg::buffer(&a), Arg::buffer(&b), Arg::buffer(&c), 150u32.into()];
    let kernel = module.kernel("vector_add").unwrap();
    // SAFETY: the device is the emulator.
    unsafe { kernel.launch(Grid::covering(192).workgroup(64).offset(10), &arguments) }.unwrap();
    assert_eq!(c.to_vec().unwrap(), [&[0.0; 10], &ramp(1.5)[10..150], &[0.0; 50]].concat());
}

fn two_kernels(device: &Device, module: &Module) {
    let ramp = || Argument::Buffer(bytes(0..128));
    assert_eq!(
        launch(device, module, "fill", 128, vec![ramp(), Argument::value(7u32)]),
        bytes([7; 128])
    );
    assert_eq!(
        launch(device, module, "reverse64", 128, vec![ramp()]),
        bytes((0..128).map(|index| index ^ 63))
    );
}

/// It only loads its arguments.
fn two_pointers(device: &Device, module: &Module) {
    let arguments = vec![Argument::buffer(&[1u32]), Argument::buffer(&[2u32])];
    assert_eq!(launch(device, module, "two_pointers", 64, arguments), bytes([1]));
}

/// It copies its argument block out. The source gives each argument's offset in a comment.
fn all_args(device: &Device, module: &Module, object: &CodeObject) {
    const DWORDS: u32 = 408;
    let others =
        object.kernels[0].parameters().zip(1u8..).skip(2).map(|(parameter, index)| match parameter
            .kind
        {
            ArgumentKind::Buffer { .. } => Argument::buffer(&[0u32]),
            ArgumentKind::Local(_) => Argument::Local(4),
            _ => Argument::Value(vec![index; parameter.size as usize]),
        });
    let first = [Argument::buffer(&[0u32; DWORDS as usize]), Argument::value(DWORDS)];
    let arguments: Vec<_> = first.into_iter().chain(others).collect();
    let block = launch(device, module, "all_args", 448, arguments.clone());
    let source = std::fs::read_to_string(testdata("golden/src/all_args.s")).unwrap();
    let lines = source.lines().filter(|line| line.trim_start().starts_with(".arg "));
    let mut local_offsets = [0u64, 16].into_iter();
    for (line, argument) in lines.zip(arguments) {
        let found = &block[line.rsplit("# ").next().unwrap().parse().unwrap()..];
        match argument {
            Argument::Value(value) => assert!(found.starts_with(&value), "{line}"),
            Argument::Local(_) => {
                assert_eq!(found[..8], local_offsets.next().unwrap().to_le_bytes())
            }
            Argument::Buffer(_) => assert_ne!(found[..8], [0; 8], "{line}"),
        }
    }
}
