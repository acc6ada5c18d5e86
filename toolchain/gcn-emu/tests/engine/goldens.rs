//! Binaries that clrxasm made, in every container.

use gcn_emu::{Argument, Buffer, Options, Program, StandardError};
use gcn_isa::Target;
use gcn_object::Dispatch;

use crate::kernel::{buffer, dispatch, dwords, testdata};

fn goldens(stem: &str, at_least: usize) -> Vec<(String, Program)> {
    let folders = ["amdcl2", "legacy", "gallium"].map(|name| testdata(&format!("golden/{name}")));
    let files =
        folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(Result::unwrap);
    let programs: Vec<_> = files
        .filter_map(|file| {
            let name = file.file_name().into_string().unwrap();
            let device = name.strip_prefix(stem)?.strip_suffix(".clo")?.split('.').nth(1)?;
            let target: Target = device.parse().unwrap();
            Some((name, Program::read(&std::fs::read(file.path()).unwrap(), Some(target)).unwrap()))
        })
        .collect();
    assert!(programs.len() >= at_least);
    programs
}

fn run(
    (file, program): &(String, Program),
    name: &str,
    shape: Dispatch,
    arguments: &[Argument<'_>],
) {
    let outcome = program.kernel(name).unwrap().run(
        &shape,
        arguments,
        &Options::checked(),
        &mut StandardError,
    );
    outcome.unwrap_or_else(|error| panic!("{file}: {error}"));
}

#[test]
fn vector_add_honours_the_length_and_the_global_offset() {
    let floats =
        |scale: f32| buffer(&(0..300).map(|i| (i as f32 * scale).to_bits()).collect::<Vec<_>>());
    let (a, b, count) = (floats(1.0), floats(0.5), 300u32.to_le_bytes());
    for golden in goldens("vector_add", 17) {
        let c = Buffer::zeroed(1200).unwrap();
        let arguments = [
            Argument::input(a.view()),
            Argument::input(b.view()),
            Argument::output(c.view()),
            Argument::Bytes(&count),
        ];
        run(
            &golden,
            "vector_add",
            Dispatch { offset: [10, 0, 0], ..dispatch(384, 128) },
            &arguments,
        );
        let expected = (0..300).map(|i| if i < 10 { 0 } else { (i as f32 * 1.5).to_bits() });
        assert_eq!(dwords(&c), expected.collect::<Vec<_>>(), "{}", golden.0);
    }
}

#[test]
fn two_kernels_of_one_file_run() {
    for golden in goldens("two_kernels", 8) {
        let data = buffer(&(0..256).collect::<Vec<_>>());
        run(&golden, "reverse64", dispatch(256, 64), &[Argument::output(data.view())]);
        run(
            &golden,
            "fill",
            dispatch(96, 32),
            &[Argument::output(data.view()), Argument::Bytes(&[7, 0, 0, 0])],
        );
        let expected = (0..256).map(|i| if i < 96 { 7 } else { i ^ 63 });
        assert_eq!(dwords(&data), expected.collect::<Vec<_>>(), "{}", golden.0);
    }
}
