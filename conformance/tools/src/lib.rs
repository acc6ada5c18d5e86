//! Runs the outside tools that the comparisons rely on, and holds what else the conformance crates
//! share.
//!
//! This is test support: a missing or failing tool is a panic that names the package to install,
//! so that a comparison can never be skipped unnoticed.

pub mod cache;
mod clang;
mod launch;
pub mod llvm;
#[cfg(feature = "tools")]
pub mod pocl;
mod random;
pub mod timing;
mod tool;

use std::path::{Path, PathBuf};

pub use clang::Clang;
pub use launch::{Argument, Launch};
pub use random::Random;
pub use tool::Tool;

/// The root of the workspace.
pub fn workspace() -> &'static Path {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest.ancestors().nth(2).expect("this crate lies two folders below the root")
}

/// The path of a file or folder in `testdata/`.
pub fn testdata(path: &str) -> PathBuf {
    workspace().join("testdata").join(path)
}

/// Builds the `gcn` command with optimisation, and returns its path.
pub fn release_gcn() -> PathBuf {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--package", "gcn-cli"]).current_dir(workspace());
    assert!(cargo.status().expect("cargo starts").success(), "the command does not build");
    target_folder().join("release/gcn").with_extension(std::env::consts::EXE_EXTENSION)
}

fn target_folder() -> PathBuf {
    workspace().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
