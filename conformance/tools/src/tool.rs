//! Starting outside programs.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::process::{Command, Output};

use crate::cache;

/// An outside program, and the Debian package that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tool {
    program: &'static str,
    package: &'static str,
}

impl Tool {
    /// The last assembler that takes code object v2.
    pub const LLVM_MC_14: Self = Self::new("llvm-mc-14", "llvm-14");
    /// The reference for encodings.
    pub const LLVM_MC_22: Self = Self::new("llvm-mc-22", "llvm-22");
    /// The older code generator, which reads the older compiler's machine IR.
    pub const LLC_19: Self = Self::new("llc-19", "llvm-19");
    /// The code generator, for seeing which wait states LLVM inserts.
    pub const LLC_22: Self = Self::new("llc-22", "llvm-22");
    /// Prints headers, symbols and notes.
    pub const LLVM_READOBJ_22: Self = Self::new("llvm-readobj-22", "llvm-22");
    /// Copies sections out of code objects.
    pub const LLVM_OBJCOPY_22: Self = Self::new("llvm-objcopy-22", "llvm-22");
    /// The linker.
    pub const LLD_22: Self = Self::new("ld.lld-22", "lld-22");
    /// The older of the two compilers.
    pub const CLANG_19: Self = Self::new("clang-19", "clang-19");
    /// The newer of the two compilers.
    pub const CLANG_22: Self = Self::new("clang-22", "clang-22");

    /// A program on the `PATH`.
    pub const fn new(program: &'static str, package: &'static str) -> Self {
        Self { program, package }
    }

    /// The program's name.
    pub fn name(self) -> &'static str {
        self.program
    }

    /// A command for the program, for callers that time it or need more control.
    pub fn command(self) -> Command {
        self.version();
        Command::new(self.program)
    }

    /// What `--version` prints.
    pub fn version(self) -> String {
        let output = self.finish(Command::new(self.program).arg("--version"));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Runs the program with `input` as its standard input. Its exit status is the caller's to judge.
    pub fn run(self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Output {
        // A file needs no second thread to feed it, and lets the program seek.
        let mut file = tempfile::tempfile().expect("a temporary file");
        file.write_all(input).and_then(|()| file.rewind()).expect("room for the input");
        self.finish(Command::new(self.program).args(arguments).stdin(file))
    }

    /// The standard output of a run that must succeed.
    pub fn stdout(self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Vec<u8> {
        self.succeed(arguments, input).stdout
    }

    /// Like [`stdout`](Self::stdout), but runs only once for the same version, arguments and input.
    pub fn cached_stdout(self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Vec<u8> {
        let words: Vec<_> = arguments.iter().map(AsRef::as_ref).collect();
        cache::bytes(self.program, (self.stamp(), words, input), || self.stdout(arguments, input))
    }

    /// The same for the standard error.
    pub(crate) fn cached_stderr(self, arguments: &[String], input: &[u8]) -> Vec<u8> {
        let key = ("stderr", self.stamp(), arguments, input);
        cache::bytes(self.program, key, || self.succeed(arguments, input).stderr)
    }

    fn succeed(self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Output {
        let output = self.run(arguments, input);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{} failed, {}:\n{errors}", self.program, output.status);
        output
    }

    /// Changes when the program is replaced, and is cheaper to get than its version.
    fn stamp(self) -> impl std::hash::Hash {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let file = std::env::split_paths(&folders)
            .find_map(|folder| fs::metadata(folder.join(self.program)).ok())
            .unwrap_or_else(|| self.missing("it is not on the PATH"));
        (file.len(), file.modified().ok())
    }

    fn finish(self, command: &mut Command) -> Output {
        command.output().unwrap_or_else(|error| self.missing(error))
    }

    fn missing(self, reason: impl std::fmt::Display) -> ! {
        panic!("cannot run `{}`: {reason}; install the package {}", self.program, self.package)
    }
}
