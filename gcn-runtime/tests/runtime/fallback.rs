use gcn_runtime::{Device, ErrorKind};

use crate::{again, count};

#[test]
fn without_any_library_the_emulator_is_chosen() {
    if again("fallback::").is_some() {
        return;
    }
    assert!(Device::best_for(count::KERNEL).unwrap().is_emulator());
    let error = Device::gpu().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDevice);
    let text = error.to_string();
    assert!(text.contains("rocr: GCN_ROCR_LIBRARY") && text.contains("feature `opencl`"), "{text}");
}
