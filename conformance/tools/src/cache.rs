//! Results kept on disk under a hash of what they were made from, shared by every test binary.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// `$GCN_CONFORMANCE_CACHE`, or else `conformance-cache` in cargo's target folder.
fn folder() -> PathBuf {
    std::env::var_os("GCN_CONFORMANCE_CACHE")
        .map_or_else(|| crate::target_folder().join("conformance-cache"), PathBuf::from)
}

/// The path of the file or folder that `make` creates from `key`.
///
/// `make` runs only if no earlier call had that key. Other threads and processes that want the
/// same entry wait for it, and an interrupted `make` leaves no entry.
pub fn path(kind: &str, key: impl Hash, make: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let shelf = folder().join(kind);
    let entry = shelf.join(format!("{:016x}", hasher.finish()));
    fs::create_dir_all(&shelf).expect("the cache folder can be created");
    let lock = File::create(entry.with_extension("lock")).expect("the cache folder is writable");
    lock.lock().expect("the cache's file system has locks");
    if !entry.exists() {
        let staging = tempfile::tempdir_in(&shelf).expect("the cache folder is writable");
        let made = staging.path().join("entry");
        make(&made);
        fs::rename(made, &entry).expect("the entry was created");
    }
    entry
}

/// The bytes that `make` computes from `key`.
pub fn bytes(kind: &str, key: impl Hash, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let entry = path(kind, key, |file| fs::write(file, make()).expect("room in the cache"));
    fs::read(entry).expect("a cache entry is readable")
}
