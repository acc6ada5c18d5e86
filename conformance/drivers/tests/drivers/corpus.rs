//! clang's kernels through each driver, against PoCL's results.

use std::process::Command;

use conformance_corpus::{Build, builds_with, recent_builds};
use conformance_drivers::AMD;
use conformance_drivers::Driver::{AmdOpenCl, Rocr};
use conformance_tools::Clang;
use gcn_asm::text::{self, Options, Source};
use gcn_object::CodeObject;
use gcn_runtime::{Format, Target};

use self::Route::{Assembled, Converted, Unchanged};
use crate::device;
use crate::matrix::stand_in;
use crate::process::alone;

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
