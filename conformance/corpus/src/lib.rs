//! OpenCL kernels with their launches, on which every part of the toolchain is tried.
//!
//! The kernels are in `kernels/`, many to a file because starting clang costs more than compiling
//! one. They have no races and read nothing uninitialised. [`builds`] lists the files as clang
//! compiles them; `File::verify` runs one on a device and compares it with PoCL.

mod cases;
mod compare;
mod inputs;
mod run;

use std::fmt;

use conformance_tools::{Clang, Launch};
use gcn_isa::{Target, TargetSet};

pub use cases::{FILES, N, case};
pub use compare::Accuracy;
pub use inputs::{Inputs, out};
pub use run::{executed, run, verify};

/// A processor of each generation that clang's HSA output covers, and gfx906 for its additions.
pub const GCN: [Target; 4] = [Target::Gfx701, Target::Gfx803, Target::Gfx900, Target::Gfx906];
/// The Instinct processors.
pub const CDNA: [Target; 3] = [Target::Gfx908, Target::Gfx90a, Target::Gfx942];

/// A source file of kernels.
#[derive(Debug)]
pub struct File {
    /// The name, without `.cl`.
    pub name: &'static str,
    /// The OpenCL C.
    pub source: &'static str,
    /// The targets for which it compiles.
    pub targets: TargetSet,
    /// Whether its kernels have neither calls nor constant data once they are optimised.
    pub self_contained: bool,
    options: &'static [&'static str],
    cases: fn() -> Vec<Case>,
}

impl File {
    /// One case for each kernel.
    pub fn cases(&self) -> Vec<Case> {
        (self.cases)()
    }

    /// The cases that `target` has, each with the buffers that PoCL leaves.
    #[cfg(feature = "tools")]
    pub fn expectations(&self, target: Target) -> Vec<Expectation> {
        let mut expectations = expect(self.source, self.cases());
        expectations.retain(|(case, _)| target.is(case.targets));
        expectations
    }

    /// Runs the kernels of `code_object`, which was made from this file, and compares their results
    /// with PoCL's. Gives the number of kernels, or what went wrong with each that failed.
    #[cfg(feature = "tools")]
    pub fn verify(
        &self,
        device: &gcn_runtime::Device,
        code_object: &[u8],
    ) -> Result<usize, Vec<String>> {
        // SAFETY: the kernels and their launches are the corpus's own.
        unsafe { verify(device, code_object, &self.expectations(device.target())) }
    }

    /// The file as `clang` compiles it, given the options that the file needs.
    pub fn build(&'static self, clang: Clang) -> Build {
        Build { file: self, clang: Clang { options: self.options, ..clang } }
    }
}

/// A kernel's launch, and how closely its results are fixed.
#[derive(Clone, Debug)]
pub struct Case {
    /// The kernel's name, grid and arguments.
    pub launch: Launch,
    /// How the last buffer is compared. The others must be equal byte for byte.
    pub accuracy: Accuracy,
    /// The targets that have the kernel.
    pub targets: TargetSet,
}

/// A case, and the buffers that it should leave.
pub type Expectation = (Case, Vec<Vec<u8>>);

/// Each case with the buffers that PoCL leaves when it runs the kernel in `source`.
#[cfg(feature = "tools")]
pub fn expect(source: &str, cases: Vec<Case>) -> Vec<Expectation> {
    let launches: Vec<_> = cases.iter().map(|case| &case.launch).collect();
    let results = conformance_tools::pocl::results(source, &launches);
    cases.into_iter().zip(results).collect()
}

/// A file, and a way to compile it.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    /// The source.
    pub file: &'static File,
    /// The compiler, target and level.
    pub clang: Clang,
}

impl Build {
    /// clang's `-S` output.
    pub fn assembly(&self) -> String {
        self.clang.assembly(self.file.source)
    }

    /// clang's code object.
    pub fn code_object(&self) -> Vec<u8> {
        self.clang.code_object(self.file.source)
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.cl, {}", self.file.name, Clang { options: &[], ..self.clang })
    }
}

/// Every file that `clang`'s target can run.
pub fn builds_with(clang: Clang) -> impl Iterator<Item = Build> {
    FILES
        .iter()
        .filter(move |file| clang.target.is(file.targets))
        .map(move |file| file.build(clang))
}

/// Every file for `target`, by clang 19 at `-O0` to `-O3`, as code object v4.
pub fn builds(target: Target) -> impl Iterator<Item = Build> {
    (0..=3).flat_map(move |level| builds_with(Clang { level, ..Clang::new(target) }))
}

/// Every file for `target`, by clang 22 at `-O2`, as code object v5.
pub fn recent_builds(target: Target) -> impl Iterator<Item = Build> {
    let compiler = conformance_tools::Tool::CLANG_22;
    builds_with(Clang { compiler, code_object_version: 5, ..Clang::new(target) })
}
