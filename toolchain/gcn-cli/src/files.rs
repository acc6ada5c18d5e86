//! Reading files. The path `-` is a standard stream.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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
    let attempt = || match open(path, limit)? {
        Opened::File(file, size) => read_all(file, size, limit),
        Opened::Read(bytes) => Ok(bytes),
    };
    attempt().map_err(|error| unreadable(path, error))
}

/// A file and its size, for reading piece by piece. Only a stream is held in memory.
pub(crate) fn reader(path: &Path, limit: u64) -> Result<(u64, Box<dyn Read>)> {
    Ok(match open(path, limit).map_err(|error| unreadable(path, error))? {
        Opened::File(file, size) => (size, Box::new(file)),
        Opened::Read(bytes) => (bytes.len() as u64, Box::new(io::Cursor::new(bytes))),
    })
}

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Failure {
    Failure::fault(format!("cannot read `{}`: {cause}", name(path)))
}

enum Opened {
    File(File, u64),
    /// A stream, whose size is known only at its end.
    Read(Vec<u8>),
}

fn open(path: &Path, limit: u64) -> io::Result<Opened> {
    if is_standard(path) {
        return read_all(io::stdin(), 0, limit).map(Opened::Read);
    }
    let file = File::open(path)?;
    match file.metadata()? {
        found if !found.is_file() => read_all(file, 0, limit).map(Opened::Read),
        found if found.len() > limit => Err(too_large(limit)),
        found => Ok(Opened::File(file, found.len())),
    }
}

/// A stream is held whole, so one that never ends has to be refused before memory runs out.
const MOST_OF_A_STREAM: u64 = 1 << 30;

fn read_all(from: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let limit = limit.min(MOST_OF_A_STREAM);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize)?;
    from.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}
