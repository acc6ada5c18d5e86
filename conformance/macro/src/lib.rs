//! Crates outside the checkout, as a user would make them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A crate in a temporary folder.
pub struct Project {
    folder: TempDir,
    target: PathBuf,
}

impl Project {
    /// `manifest` is what follows `[dependencies]`. What is built goes to `target`.
    pub fn new(edition: u32, manifest: &str, target: &Path) -> Project {
        let project = Project {
            folder: TempDir::new().expect("a temporary folder"),
            target: target.to_owned(),
        };
        let package = format!(
            "[package]\nname = \"stranger\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n"
        );
        project.write("Cargo.toml", &format!("{package}\n[dependencies]\n{manifest}\n"));
        project
    }

    /// Writes one of its files.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| fs::write(path, text))
            .expect("room for the file");
    }

    /// A cargo command in its folder.
    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).current_dir(&self.folder).env("CARGO_TARGET_DIR", &self.target);
        cargo
    }
}

/// The standard output of a command that must succeed.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    let [out, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed:\n{out}\n{errors}");
    out.into_owned()
}
