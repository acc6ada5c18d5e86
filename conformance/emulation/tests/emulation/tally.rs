//! Gathers the failures of many builds, so that one run shows them all.

use std::fmt::Display;

use conformance_corpus::{Build, Expectation};
use conformance_tools::Clang;
use gcn_runtime::{Device, Emulator, Target};

#[derive(Default)]
pub(crate) struct Tally {
    passed: usize,
    failures: Vec<String>,
}

impl Tally {
    /// Runs `code_object`, which is the build's own or was converted from it as `how` says.
    pub(crate) fn verify(&mut self, build: &Build, how: &str, device: &Device, code_object: &[u8]) {
        self.record(format_args!("{build}, {how}"), build.file.verify(device, code_object));
    }

    /// Compiles a source that is not in the corpus, and runs it on both emulators.
    pub(crate) fn compile(
        &mut self,
        name: &str,
        source: &str,
        clang: Clang,
        cases: &[Expectation],
    ) {
        let code_object = clang.code_object(source);
        for (how, device) in emulators(clang.target) {
            // SAFETY: the device is the emulator.
            let outcome = unsafe { conformance_corpus::verify(&device, &code_object, cases) };
            self.record(format_args!("{name}, {clang}, {how}"), outcome);
        }
    }

    pub(crate) fn record(&mut self, what: impl Display, outcome: Result<usize, Vec<String>>) {
        match outcome {
            Ok(kernels) => self.passed += kernels,
            Err(faults) => {
                self.failures.extend(faults.iter().map(|fault| format!("{what}: {fault}")))
            }
        }
    }

    /// Fails unless all is well, and at least so many launches were compared.
    pub(crate) fn conclude(self, what: &str, launches: usize) {
        let Self { passed, failures } = self;
        assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
        assert!(passed >= launches, "only {passed} launches were compared");
        println!("{what}: {passed} launches match PoCL");
    }
}

/// The fast emulator and the sanitizer, which take different paths.
pub(crate) fn emulators(target: Target) -> [(&'static str, Device); 2] {
    let build = |checked| Emulator::new(target).checked(checked).step_limit(10_000_000).build();
    [("unchecked", build(false)), ("checked", build(true))]
}
