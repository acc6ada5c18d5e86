use std::env;
use std::process::Command;

use gcn_runtime::{Device, ErrorKind};

use crate::count;

/// It runs itself again, so that it finds no driver whatever the machine has.
#[test]
fn without_any_library_the_emulator_is_chosen() {
    if env::var_os("GCN_ROCR_LIBRARY").is_none_or(|library| library != "absent") {
        let mut again = Command::new(env::current_exe().unwrap());
        again.arg("fallback::").env("GCN_ROCR_LIBRARY", "absent").env_remove("GCN_DEVICE");
        let output = again.output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(text.contains("1 passed"), "{text}");
    }
    assert!(Device::best_for(count::KERNEL).unwrap().is_emulator());
    let error = Device::gpu().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDevice);
    let text = error.to_string();
    assert!(text.contains("rocr: GCN_ROCR_LIBRARY") && text.contains("feature `opencl`"), "{text}");
}
