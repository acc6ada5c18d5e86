//! Asks Linux for huge pages, where the C library allows it.
//!
//! A large source takes a fifth of its time in the faults that bring in the heap, 4 KiB at a time.
//! The price is paid in a virtual machine whose host takes back idle memory: there the first runs
//! after a pause are slower than with small pages.

use std::path::Path;

use crate::input::MOST_BYTES;

/// The heap of a smaller source would not fill one huge page.
const FEWEST_BYTES: u64 = 512 << 10;
/// How many times its own size a source takes in memory, with some to spare.
const GROWTH: u64 = 6;

/// Prepares the heap for work on a file. It changes nothing but the speed.
pub(crate) fn prepare_for(file: &Path) {
    if let Ok(size @ FEWEST_BYTES..=MOST_BYTES) = file.metadata().map(|found| found.len()) {
        use_huge_pages((GROWTH * size) as usize);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn use_huge_pages(bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    // All blocks are to come from one heap, which never shrinks, so that freed ones serve again.
    // SAFETY: these only choose between ways of getting memory, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, libc::c_int::MAX);
    }
    // This block is never touched. Once it is freed, later ones are cut from its pages.
    let mut block = Vec::<u8>::new();
    _ = block.try_reserve_exact(bytes + HUGE_PAGE);
    let room = block.spare_capacity_mut();
    let skipped = room.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = room.get_mut(skipped..) {
        // SAFETY: the advice is about memory that we own, and leaves its contents alone.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn use_huge_pages(_: usize) {}
