//! Gathers the failures of many builds, so that one run shows them all.

use conformance_corpus::Build;
use gcn_runtime::Device;

#[derive(Default)]
pub(crate) struct Tally {
    passed: usize,
    failures: Vec<String>,
}

impl Tally {
    /// Runs `code_object`, which is the build's own or was converted from it as `how` says.
    pub(crate) fn verify(&mut self, build: &Build, how: &str, device: &Device, code_object: &[u8]) {
        match build.file.verify(device, code_object) {
            Ok(kernels) => self.passed += kernels,
            Err(faults) => faults.iter().for_each(|fault| self.fail(build, how, fault)),
        }
    }

    pub(crate) fn fail(&mut self, build: &Build, how: &str, fault: &str) {
        self.failures.push(format!("{build}, {how}: {fault}"));
    }

    /// Fails unless all is well, and at least so many launches were compared.
    pub(crate) fn conclude(self, what: &str, launches: usize) {
        let Self { passed, failures } = self;
        assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
        assert!(passed >= launches, "only {passed} launches were compared");
        println!("{what}: {passed} launches match PoCL");
    }
}
