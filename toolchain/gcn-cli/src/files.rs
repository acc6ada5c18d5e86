//! Reading files, and writing them all or not at all. The path `-` is a standard stream.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::console;
use crate::failure::{Failure, Result};

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub(crate) fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The contents of a file, which may be a device with no end.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20));
    let attempt = || {
        let mut bytes = Vec::new();
        if is_standard(path) {
            io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            if size > limit {
                return Err(too_large());
            }
            bytes.try_reserve_exact(size as usize)?;
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    };
    attempt().map_err(|error| Failure::fault(format!("cannot read `{}`: {error}", name(path))))
}

/// Whether two paths lead to one regular file, which need not exist yet.
pub(crate) fn same(a: &Path, b: &Path) -> bool {
    let is_file = |path| !is_standard(path) && !is_device(path);
    is_file(a) && is_file(b) && resolve(a) == resolve(b)
}

/// Finds out before a long job whether its result could be written.
pub(crate) fn probe(path: &Path) -> Result {
    Staged::new(path, &[]).map(drop)
}

/// Writes each file from its pieces. No file is replaced until all have been written.
pub(crate) fn write(files: &[(&Path, &[&[u8]])]) -> Result {
    let staged = files.iter().map(|(path, pieces)| Staged::new(path, pieces));
    let mut staged = staged.collect::<Result<Vec<_>>>()?;
    // A stream cannot be taken back and is the likelier to fail, so streams go first.
    staged.sort_by_key(|file| file.replacement.is_some());
    staged.into_iter().try_for_each(Staged::commit)
}

/// Devices and pipes are written to, never replaced.
fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The file behind any symbolic links, so that replacing it keeps them.
fn resolve(path: &Path) -> PathBuf {
    (fs::canonicalize(path).or_else(|_| std::path::absolute(path))).unwrap_or_else(|_| path.into())
}

struct Staged<'a> {
    path: &'a Path,
    pieces: &'a [&'a [u8]],
    replacement: Option<Replacement>,
}

impl<'a> Staged<'a> {
    fn new(path: &'a Path, pieces: &'a [&'a [u8]]) -> Result<Self> {
        let is_stream = is_standard(path) || is_device(path);
        let replacement = (!is_stream).then(|| Replacement::new(resolve(path), pieces));
        let replacement = replacement.transpose().map_err(|error| unwritable(path, &error))?;
        Ok(Self { path, pieces, replacement })
    }

    fn commit(self) -> Result {
        let Self { path, pieces, replacement } = self;
        let written = match replacement {
            Some(replacement) => fs::rename(&replacement.temporary, &replacement.destination),
            None if is_standard(path) => return console::output(|out| write_pieces(out, pieces)),
            None => File::create(path).and_then(|mut device| write_pieces(&mut device, pieces)),
        };
        written.map_err(|error| unwritable(path, &error))
    }
}

/// New contents beside the file that they are to replace. They are removed unless renamed.
struct Replacement {
    temporary: PathBuf,
    destination: PathBuf,
}

impl Replacement {
    fn new(destination: PathBuf, pieces: &[&[u8]]) -> io::Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let before = fs::metadata(&destination).ok();
        if before.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(io::Error::other("it is a folder"));
        }
        if before.as_ref().is_some_and(|before| before.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let temporary = destination.with_file_name(format!(".gcn-{}-{number}", std::process::id()));
        let mut file = File::create_new(&temporary)?;
        let replacement = Self { temporary, destination };
        write_pieces(&mut file, pieces)?;
        before.map_or(Ok(()), |before| file.set_permissions(before.permissions()))?;
        Ok(replacement)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

fn write_pieces(to: &mut dyn Write, pieces: &[&[u8]]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| to.write_all(piece))
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::fault(format!("cannot write `{}`: {error}", path.display()))
}

/// Refuses to send a binary to a terminal, or into the same stream as JSON.
pub(crate) fn check_binary_output(path: &Path, json: bool) -> Result {
    match is_standard(path) {
        true if json => Err(Failure::usage("`--json` needs standard output; write to a file")),
        true if io::stdout().is_terminal() => {
            Err(Failure::usage("the output is binary; write it to a file or a pipe"))
        }
        _ => Ok(()),
    }
}
