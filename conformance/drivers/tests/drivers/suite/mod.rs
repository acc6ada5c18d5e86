//! What must hold on every device.
//!
//! Each launch here is sound because its kernel stays within the buffers that it is given.

#![expect(clippy::undocumented_unsafe_blocks, reason = "said once, above")]

mod buffers;
mod launches;
mod modules;

use gcn_runtime::{ErrorKind, Result};

#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T>, kind: ErrorKind, text: &str) {
    let Err(error) = result else { panic!("no error with `{text}`") };
    assert!(
        error.kind() == kind && error.to_string().contains(text),
        "{:?}: {error}",
        error.kind()
    );
}
