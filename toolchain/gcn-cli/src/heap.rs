//! Asks Linux for huge pages, where the C library allows it.
//!
//! A large source takes a fifth of its time in the faults that bring in the heap, 4 KiB at a time.

use std::path::Path;

/// The heap of a smaller source would not fill one huge page.
const FEWEST_BYTES: u64 = 512 << 10;

/// Prepares the heap for work on a file. It changes nothing but the speed.
pub(crate) fn prepare_for(file: &Path) {
    if file.metadata().is_ok_and(|found| found.len() >= FEWEST_BYTES) {
        use_huge_pages();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn use_huge_pages() {
    /// The largest block that glibc can be told to take from its heap, and not to map on its own.
    const LARGEST: libc::c_int = 32 << 20;
    const HUGE_PAGE: usize = 2 << 20;
    // SAFETY: these only choose between ways of getting memory, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGEST);
    }
    // This block is never touched. Once it is freed, later ones are cut from its pages.
    let mut block = Vec::<u8>::with_capacity(LARGEST as usize - HUGE_PAGE);
    let room = block.spare_capacity_mut();
    let skipped = room.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = room.get_mut(skipped..) {
        // SAFETY: the advice is about memory that we own, and leaves its contents alone.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn use_huge_pages() {}
