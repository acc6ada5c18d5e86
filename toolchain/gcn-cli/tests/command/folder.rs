//! A temporary folder in which to run the command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SCALE: &str = include_str!("scale.s");

pub(crate) struct Folder(TempDir);

/// What a command printed.
pub(crate) struct Printed {
    pub(crate) bytes: Vec<u8>,
    pub(crate) errors: String,
}

impl Folder {
    /// A folder that holds `scale.s`.
    pub(crate) fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("scale.s", SCALE);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Copies a file of `testdata/` here.
    pub(crate) fn take(&self, path: &str, name: &str) {
        let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata");
        self.write(name, fs::read(testdata.join(path)).unwrap());
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `gcn` with the words of `line`. It keeps off any GPU that the machine has.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gcn"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command.env("GCN_DEVICE", "emulator").env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs a line, which may end in `< FILE`, and demands an exit status.
    #[track_caller]
    pub(crate) fn expect(&self, status: i32, line: &str) -> Printed {
        let (words, input) = line.split_once(" < ").map_or((line, None), |(a, b)| (a, Some(b)));
        let mut command = self.command(words);
        if let Some(name) = input {
            command.stdin(fs::File::open(self.path(name)).unwrap());
        }
        let output = command.output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "gcn {line}\n{errors}");
        Printed { bytes: output.stdout, errors }
    }

    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> Printed {
        self.expect(0, line)
    }

    /// Demands a failure that prints no result and names `cause`.
    #[track_caller]
    pub(crate) fn refuses(&self, status: i32, line: &str, cause: &str) {
        let printed = self.expect(status, line);
        assert_contains(&printed.errors, cause);
        assert_eq!(printed.text(), "", "gcn {line}");
    }
}

impl Printed {
    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

/// The bytes of `factor * i` for each `i` below `count`.
pub(crate) fn ramp(count: u16, factor: f32) -> Vec<u8> {
    (0..count).flat_map(|i| (f32::from(i) * factor).to_le_bytes()).collect()
}
