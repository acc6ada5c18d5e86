//! What the assembler is given.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gcn_check::Insert;
use gcn_isa::Target;
use gcn_object::Format;

use crate::verify::Levels;

/// The two syntaxes of assembly files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// What `llvm-mc` reads and `clang -S` writes.
    #[default]
    Llvm,
    /// What `clrxasm` reads.
    Clrx,
}

/// Whether `.altmacro` puts in an argument for a parameter's name that has no backslash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AltMacro {
    /// As [`Old`](Self::Old) if the file assembles that way, else as [`New`](Self::New).
    #[default]
    Auto,
    /// It does not, as up to LLVM 18.
    Old,
    /// It does, as in GNU as and from LLVM 19 on.
    New,
}

/// How to assemble a file. What is `None` is taken from the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The processor. It is an error if the file names another.
    pub target: Option<Target>,
    /// AMD's name of the GPU, such as `baffin` or `gfx901`, which may say more than `target`.
    pub device: Option<String>,
    /// The container.
    pub format: Option<Format>,
    /// Whether the output is the code section alone, with no container.
    pub raw: bool,
    /// The syntax.
    pub dialect: Dialect,
    /// Whether XNACK is on.
    pub xnack: Option<bool>,
    /// Whether SRAM ECC is on.
    pub sram_ecc: Option<bool>,
    /// The build of AMD's driver, times 100, that an AMDCL2 or Catalyst binary is for.
    pub driver_version: Option<u32>,
    /// CLRX's Gallium format: the version of LLVM that Mesa uses, such as 60000 for 6.0.
    pub llvm_version: Option<u32>,
    /// CLRX's dialect: whether a source is `.64bit` unless it says otherwise.
    pub is_64bit: bool,
    /// Where `.include` looks, after the folder of the including file.
    pub include_dirs: Vec<PathBuf>,
    /// Symbols to define first: a name and an expression each.
    pub defines: Vec<(String, String)>,
    /// The rules that are allowed or denied where no comment says otherwise.
    pub levels: Levels,
    /// What to add where the checks would demand it.
    pub insert: Insert,
    /// Which behaviour `.altmacro` has.
    pub altmacro: AltMacro,
    /// Whether to fill in [`Output::lines`](super::Output::lines).
    pub lines: bool,
}

/// The text to assemble.
#[derive(Clone, Debug)]
pub struct Source {
    pub(super) name: String,
    pub(super) folder: PathBuf,
    pub(super) text: String,
}

impl Source {
    /// Text that messages call `name`, and whose includes are looked for in `folder` first.
    ///
    /// Bytes that are not UTF-8 may stand in comments.
    pub fn new(name: impl Into<String>, folder: impl Into<PathBuf>, bytes: Vec<u8>) -> Source {
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Source { name: name.into(), folder: folder.into(), text }
    }

    /// The file at `path`.
    ///
    /// # Errors
    /// If it cannot be read, or is larger than 256 MiB.
    pub fn read(path: &Path) -> io::Result<Source> {
        let folder = path.parent().unwrap_or(Path::new(""));
        Ok(Source::new(path.display().to_string(), folder, read_file(path)?))
    }

    /// The same text, which messages call `name`.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Source {
        Source { name: name.into(), ..self }
    }
}

/// The bytes of a file that may be a device with no end.
pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    use io::Read;
    let limit = super::limits::FILE_BYTES as u64;
    let file = fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            limit >> 20
        )));
    }
    Ok(bytes)
}
