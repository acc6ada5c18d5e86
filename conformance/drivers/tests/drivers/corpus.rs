//! Other people's code through each driver: clang's kernels against PoCL's results, and clrxasm's
//! binaries.

use std::process::Command;

use conformance_corpus::{Build, builds_with, recent_builds};
use conformance_drivers::Driver::{AmdOpenCl, Rocr};
use conformance_drivers::{AMD, CLOVER};
use conformance_tools::{Clang, testdata};
use gcn_asm::text::{self, Options, Source};
use gcn_object::CodeObject;
use gcn_runtime::{Arg, Device, Format, Grid, Module, Target};

use self::Route::{Assembled, Converted, Unchanged};
use crate::matrix::{MESA_17, stand_in};
use crate::process::alone;
use crate::{device, device_for};

/// What is done to clang's output before the driver gets it.
#[derive(Clone, Copy)]
enum Route {
    Unchanged,
    Assembled,
    Converted(Format),
}

impl Route {
    fn code_object(self, build: &Build) -> Vec<u8> {
        match self {
            Self::Unchanged => build.code_object(),
            Self::Assembled => {
                let source = Source::new(build.file.name, ".", build.assembly().into_bytes());
                text::assemble(source, &Options::default()).output.expect("no errors").bytes
            }
            Self::Converted(format) => {
                let object = CodeObject::read(&build.code_object(), None).unwrap();
                object.convert(format).and_then(|converted| converted.write()).unwrap()
            }
        }
    }
}

/// Under a stand-in PoCL is out of reach, so the cache is filled first.
fn cached(builds: impl Iterator<Item = Build>) -> Vec<Build> {
    let fill = |build: &Build| {
        build.file.expectations(build.clang.target);
        build.code_object();
    };
    builds.inspect(fill).collect()
}

fn verify(
    command: impl FnOnce() -> Command,
    builds: impl Iterator<Item = Build>,
    routes: &[Route],
) {
    let builds = cached(builds);
    alone(command, || {
        let (device, mut kernels) = (device(), 0);
        for (build, route) in
            builds.iter().flat_map(|build| routes.iter().map(move |route| (build, route)))
        {
            let verified = build.file.verify(&device, &route.code_object(build));
            kernels +=
                verified.unwrap_or_else(|failures| panic!("{build}:\n{}", failures.join("\n")));
        }
        println!("{device}: {kernels} kernels match PoCL");
        assert!(kernels > 0);
    });
}

fn optimised(target: Target) -> impl Iterator<Item = Build> {
    builds_with(Clang::new(target))
}

fn both_compilers(target: Target) -> impl Iterator<Item = Build> {
    optimised(target).chain(recent_builds(target))
}

fn self_contained(target: Target) -> impl Iterator<Item = Build> {
    both_compilers(target).filter(|build| build.file.self_contained)
}

/// These use scratch memory, calls and the flat apertures.
fn unoptimised(target: Target) -> impl Iterator<Item = Build> {
    builds_with(Clang { level: 0, ..Clang::new(target) })
}

macro_rules! corpus {
    ($($name:ident: $command:expr, $builds:ident($target:ident), $routes:expr;)*) => {$(
        #[test]
        fn $name() {
            verify(|| $command, $builds(Target::$target), &$routes);
        }
    )*};
}

corpus! {
    rocr_gfx701: Rocr("gfx701").command(), both_compilers(Gfx701), [Assembled];
    rocr_gfx803: Rocr("gfx803").command(), both_compilers(Gfx803), [Assembled];
    rocr_gfx803_unoptimised: Rocr("gfx803").command(), unoptimised(Gfx803), [Assembled];
    rocr_gfx900: Rocr("gfx900").command(), both_compilers(Gfx900), [Unchanged, Assembled];
    rocr_gfx900_converted: Rocr("gfx900").command(), optimised(Gfx900), [Format::HsaV2, Format::HsaV3].map(Converted);
    rocr_gfx906: Rocr("gfx906").command(), both_compilers(Gfx906), [Assembled];
    rocr_gfx908: Rocr("gfx908").command(), optimised(Gfx908), [Assembled];
    rocr_gfx90a: Rocr("gfx90a").command(), optimised(Gfx90a), [Assembled];
    amd_opencl_gfx900: AmdOpenCl("gfx900").command(), optimised(Gfx900), [Assembled];
    orca_gfx803: stand_in(AMD, "2639.3", "Ellesmere", "gfx803"), self_contained(Gfx803), [Converted(Format::Amdcl2)];
    pal_gfx900: stand_in(AMD, "2841.4 (PAL,HSAIL)", "gfx900", "gfx900"), self_contained(Gfx900), [Converted(Format::Amdcl2)];
}

/// clang 22 gives a kernel with local arguments a hidden one that is newer than the driver.
#[test]
fn amd_opencl_runs_recent_kernels_or_says_why_not() {
    let builds = cached(recent_builds(Target::Gfx900));
    alone(
        || AmdOpenCl("gfx900").command(),
        || {
            let device = device();
            let verify = |build: &Build| build.file.verify(&device, &Assembled.code_object(build));
            let failures: Vec<_> =
                builds.iter().filter_map(|build| verify(build).err()).flatten().collect();
            let is_explained = |failure: &String| failure.contains("-mcode-object-version=4");
            assert!(!failures.is_empty() && failures.iter().all(is_explained), "{failures:#?}");
        },
    );
}

fn assert_adds(device: &Device, golden: &str) {
    let bytes = std::fs::read(testdata(&format!("golden/{golden}.clo"))).unwrap();
    let [a, b, c] = [1.0f32, 2.0, 0.0].map(|value| device.upload(&[value; 200]).unwrap());
    let args = [Arg::buffer(&a), Arg::buffer(&b), Arg::buffer(&c), 150u32.into()];
    // SAFETY: the file is clrxasm's, and its kernel adds the elements below the last argument.
    unsafe {
        let kernel = Module::load(device, &bytes).unwrap().kernel("vector_add").unwrap();
        kernel.launch(Grid::covering(192).offset(10), &args).unwrap().wait().unwrap();
    }
    assert_eq!(c.to_vec().unwrap(), [&[0.0; 10][..], &[3.0; 140], &[0.0; 50]].concat());
}

macro_rules! golden {
    ($($name:ident: $command:expr, $format:ident $file:literal;)*) => {$(
        #[test]
        fn $name() {
            alone(|| $command, || assert_adds(&device_for(Format::$format), $file));
        }
    )*};
}

golden! {
    amdcl2_on_a_later_build: stand_in(AMD, "2348.3", "Ellesmere", "gfx803"), Amdcl2 "amdcl2/vector_add.ellesmere.203603";
    catalyst_on_gfx6: stand_in(AMD, "2639.3", "Capeverde", "gfx601"), Catalyst "legacy/vector_add.capeverde.64";
    catalyst_on_a_sister_chip: stand_in(AMD, "1800.11 (VM)", "Pitcairn", "gfx601"), Catalyst "legacy/vector_add.capeverde.64";
    catalyst_beside_amdcl2: stand_in(AMD, "2639.3", "Tonga", "gfx802"), Catalyst "legacy/vector_add.tonga.64";
    clover: stand_in(CLOVER, "17.2.6", MESA_17, "gfx803"), Clover "gallium/vector_add.ellesmere.hsa";
    clover_in_a_later_layout: stand_in(CLOVER, "22.1.7", "AMD VERDE (LLVM 12.0.1)", "gfx601"), Clover "gallium/vector_add.capeverde.hsa";
    old_clover: stand_in(CLOVER, "12.0.6", "AMD TONGA (LLVM 3.9.1)", "gfx802"), CloverOld "gallium/vector_add.tonga.old";
}
