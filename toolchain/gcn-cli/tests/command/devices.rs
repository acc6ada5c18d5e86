//! `gcn devices` and `gcn selftest`.

use gcn_runtime::{Format, Target};

use crate::folder::{Folder, assert_contains};

#[test]
fn every_device_is_usable_or_has_a_reason() {
    let folder = Folder::new();
    let devices = folder.ok("devices --json").json();
    let listing = folder.ok("devices");
    for device in devices.as_array().unwrap() {
        assert_eq!(device["usable"] == true, device["problem"].is_null(), "{device}");
        assert_contains(listing.text(), device["device"].as_str().unwrap());
    }
    for backend in ["emulator", "rocr", "opencl"] {
        assert_contains(listing.text(), backend);
    }
}

#[test]
fn the_selftest_passes_on_the_emulator_for_every_target_and_format() {
    let folder = Folder::new();
    for target in Target::ALL {
        let formats = [Format::HsaV4, Format::Amdcl2, Format::Clover];
        for format in formats.into_iter().filter(|format| format.supports(*target)) {
            let result = folder.ok(&format!("selftest --json --device emulator:{target}:{format}"));
            let kernels = result.json()[0]["kernels"].as_array().unwrap().clone();
            let others = kernels.iter().filter(|kernel| kernel["result"] != "passed");
            assert_eq!(others.count(), usize::from(format == Format::Clover), "{}", result.text());
        }
    }
    assert_contains(folder.ok("selftest").text(), "verdict: passed");
}

#[test]
fn a_device_that_runs_nothing_does_not_pass() {
    let printed = Folder::new().expect(1, "selftest --device emulator:tonga:catalyst");
    assert_contains(printed.text(), "skipped");
    assert_contains(printed.text(), "verdict: failed");
}
