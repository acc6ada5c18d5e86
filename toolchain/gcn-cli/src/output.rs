//! Writing files, all of them or none.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::console;
use crate::failure::{Failure, Result};
use crate::files::is_standard;

/// What goes into a file.
pub(crate) trait Contents {
    fn write_to(&self, to: &mut dyn Write) -> io::Result<()>;
}

impl Contents for &[u8] {
    fn write_to(&self, to: &mut dyn Write) -> io::Result<()> {
        to.write_all(self)
    }
}

/// Whether two paths lead to one regular file, which need not exist yet.
pub(crate) fn same(a: &Path, b: &Path) -> bool {
    let is_file = |path| !is_standard(path) && !is_device(path);
    is_file(a) && is_file(b) && resolve(a) == resolve(b)
}

/// Finds out before a long job whether its result could be written.
pub(crate) fn probe(path: &Path) -> Result {
    Staged::new(path, &[].as_slice()).map(drop)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result {
    Staged::new(path, &bytes)?.commit()
}

/// Replaces no file until all have been written.
pub(crate) fn write_all(files: &[(&Path, &dyn Contents)]) -> Result {
    let staged = files.iter().map(|&(path, contents)| Staged::new(path, contents));
    let mut staged = staged.collect::<Result<Vec<_>>>()?;
    // A stream cannot be taken back and is the likelier to fail, so streams go first.
    staged.sort_by_key(|file| file.replacement.is_some());
    staged.into_iter().try_for_each(|file| match file.commit() {
        // The reader of one output has seen enough; the others are still wanted.
        Err(Failure::ClosedPipe) => Ok(()),
        committed => committed,
    })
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
    contents: &'a dyn Contents,
    replacement: Option<Replacement>,
}

impl<'a> Staged<'a> {
    fn new(path: &'a Path, contents: &'a dyn Contents) -> Result<Self> {
        let is_stream = is_standard(path) || is_device(path);
        let replacement = (!is_stream).then(|| Replacement::new(resolve(path), contents));
        let replacement = replacement.transpose().map_err(|error| unwritable(path, &error))?;
        Ok(Self { path, contents, replacement })
    }

    fn commit(self) -> Result {
        let Self { path, contents, replacement } = self;
        let written = match replacement {
            Some(replacement) => fs::rename(&replacement.temporary, &replacement.destination),
            None if is_standard(path) => return console::output(|out| contents.write_to(out)),
            None => File::create(path).and_then(|mut device| contents.write_to(&mut device)),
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
    fn new(destination: PathBuf, contents: &dyn Contents) -> io::Result<Self> {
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
        contents.write_to(&mut file)?;
        before.map_or(Ok(()), |before| file.set_permissions(before.permissions()))?;
        Ok(replacement)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::fault(format!("cannot write `{}`: {error}", path.display()))
}

/// Refuses to send a binary to a terminal, or into the same stream as JSON.
pub(crate) fn check_binary(path: &Path, json: bool) -> Result {
    match is_standard(path) {
        true if json => Err(Failure::usage("`--json` needs standard output; write to a file")),
        true if io::stdout().is_terminal() => {
            Err(Failure::usage("the output is binary; write it to a file or a pipe"))
        }
        _ => Ok(()),
    }
}
