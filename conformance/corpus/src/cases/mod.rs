//! The launch of every kernel: a module for each file in `kernels/`.

mod calls;
mod control;
mod float;
mod integer;
mod math;
mod matrix;
mod memory;

use conformance_tools::{Argument, Launch};
use gcn_isa::TargetSet;

use crate::{Accuracy, Case, File};

macro_rules! file {
    ($name:ident) => {
        File {
            name: stringify!($name),
            source: include_str!(concat!("../../kernels/", stringify!($name), ".cl")),
            targets: TargetSet::ALL.but(TargetSet::GFX6),
            self_contained: true,
            options: &[],
            cases: $name::cases,
        }
    };
}

/// The source files.
pub static FILES: [File; 7] = [
    file!(integer),
    File { options: &["-cl-fp32-correctly-rounded-divide-sqrt"], ..file!(float) },
    file!(memory),
    file!(control),
    File { self_contained: false, ..file!(calls) },
    file!(math),
    File { targets: TargetSet::CDNA, ..file!(matrix) },
];

/// Work-items in most launches: two workgroups of two waves.
pub const N: usize = 256;

/// A launch of [`N`] work-items whose results are exact.
pub fn case<const COUNT: usize>(kernel: &str, arguments: [Argument; COUNT]) -> Case {
    let (kernel, arguments) = (kernel.to_owned(), arguments.into());
    let launch = Launch { kernel, grid: vec![N], workgroup: vec![N / 2], arguments };
    Case { launch, accuracy: Accuracy::Exact, targets: TargetSet::ALL }
}

impl Case {
    fn grid<const RANK: usize>(mut self, grid: [usize; RANK], workgroup: [usize; RANK]) -> Self {
        (self.launch.grid, self.launch.workgroup) = (grid.into(), workgroup.into());
        self
    }

    fn f32_ulps(self, bounds: &'static [u64]) -> Self {
        Self { accuracy: Accuracy::F32(bounds), ..self }
    }

    fn f64_ulps(self, bounds: &'static [u64]) -> Self {
        Self { accuracy: Accuracy::F64(bounds), ..self }
    }
}
