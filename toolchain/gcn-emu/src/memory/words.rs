//! A kernel's memory, as the host sees it.
//!
//! Every access is one of whole, aligned dwords, and is atomic. Rust leaves a race between atomic
//! accesses of different sizes undefined, so narrower and wider ones are built from these.

use std::sync::atomic::{AtomicU32, Ordering::*};
use std::sync::{Mutex, PoisonError};

use crate::wave::ROW;

/// Serialises 64-bit atomics, each of which takes two dword accesses.
static WIDE_LOCKS: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];

/// Some memory. Its methods take byte offsets unless they say otherwise, and panic past the end.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    cells: &'a [AtomicU32],
    /// Whether other threads may use it, so that a read and a write must be locked together.
    shared: bool,
}

impl<'a> Words<'a> {
    #[inline(always)]
    pub(crate) fn shared(cells: &'a [AtomicU32]) -> Words<'a> {
        Words { cells, shared: true }
    }

    /// Memory of one workgroup, which never leaves its thread.
    #[inline(always)]
    pub(crate) fn private(cells: &'a [AtomicU32]) -> Words<'a> {
        Words { cells, shared: false }
    }

    /// The memory from dword `index` on.
    #[inline(always)]
    pub(crate) fn from(self, index: usize) -> Words<'a> {
        Words { cells: &self.cells[index..], ..self }
    }

    #[inline(always)]
    pub(crate) fn dword(self, index: usize) -> u32 {
        self.cells[index].load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn set_dword(self, index: usize, value: u32) {
        self.cells[index].store(value, Relaxed);
    }

    /// Reads one to four bytes at any alignment.
    #[inline(always)]
    pub(crate) fn load(self, offset: usize, bytes: usize) -> u32 {
        let (index, shift) = (offset / 4, offset % 4 * 8);
        let mut value = self.dword(index) >> shift;
        if offset % 4 + bytes > 4 {
            value |= self.dword(index + 1) << (32 - shift);
        }
        value & low_bytes(bytes)
    }

    /// Writes one to four bytes at any alignment, and leaves their neighbours alone.
    #[inline(always)]
    pub(crate) fn store(self, offset: usize, bytes: usize, value: u32) {
        let (index, shift) = (offset / 4, offset % 4 * 8);
        let (mask, value) = (u64::from(low_bytes(bytes)) << shift, u64::from(value) << shift);
        self.merge(index, mask as u32, value as u32);
        if mask >> 32 != 0 {
            self.merge(index + 1, (mask >> 32) as u32, (value >> 32) as u32);
        }
    }

    #[inline(always)]
    fn merge(self, index: usize, mask: u32, value: u32) {
        if mask == u32::MAX {
            self.set_dword(index, value);
        } else {
            self.update(index, |old| old & !mask | value & mask);
        }
    }

    /// Replaces dword `index` in one step, and returns what it held.
    #[inline(always)]
    pub(crate) fn update(self, index: usize, change: impl Fn(u32) -> u32) -> u32 {
        if self.shared {
            let (Ok(old) | Err(old)) =
                self.cells[index].fetch_update(SeqCst, SeqCst, |old| Some(change(old)));
            return old;
        }
        let old = self.dword(index);
        self.set_dword(index, change(old));
        old
    }

    /// Adds to dword `index` in one step, which the host does without a loop.
    #[inline(always)]
    pub(crate) fn add(self, index: usize, amount: u32) {
        if !self.shared {
            self.set_dword(index, self.dword(index).wrapping_add(amount));
        } else {
            self.cells[index].fetch_add(amount, SeqCst);
        }
    }

    /// Replaces dword `index` and the next, in one step as far as other such updates can tell.
    pub(crate) fn update_pair(self, index: usize, change: impl Fn(u64) -> u64) -> u64 {
        let lock = &WIDE_LOCKS[self.cells[index].as_ptr().addr() / 8 % WIDE_LOCKS.len()];
        let _held = self.shared.then(|| lock.lock().unwrap_or_else(PoisonError::into_inner));
        let old = u64::from(self.dword(index)) | u64::from(self.dword(index + 1)) << 32;
        let new = change(old);
        if new != old {
            self.set_dword(index, new as u32);
            self.set_dword(index + 1, (new >> 32) as u32);
        }
        old
    }

    /// The row that starts at dword `index`.
    #[inline(always)]
    pub(super) fn row(self, index: usize) -> &'a [AtomicU32; ROW] {
        &self.cells[index..index + ROW].as_chunks().0[0]
    }

    /// `count` dwords from `index` on, if they lie within.
    #[inline(always)]
    pub(super) fn cells(self, index: usize, count: usize) -> Option<&'a [AtomicU32]> {
        self.cells.get(index..index + count)
    }

    /// The memory before dword `index`, or all of it.
    #[inline(always)]
    pub(super) fn before(self, index: usize) -> Words<'a> {
        Words { cells: self.cells.get(..index).unwrap_or(self.cells), ..self }
    }

    /// Where dword `index` would lie in the host.
    #[inline(always)]
    pub(super) fn host_address(self, index: usize) -> *const AtomicU32 {
        self.cells.as_ptr().wrapping_add(index)
    }

    /// The size in dwords.
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.cells.len()
    }

    pub(crate) fn read_bytes(self, offset: usize, into: &mut [u8]) {
        let (head, cells) = self.whole_dwords(offset, into.len());
        for (cell, dword) in cells.iter().zip(into[head..].as_chunks_mut().0) {
            *dword = cell.load(Relaxed).to_le_bytes();
        }
        for at in (0..head).chain(head + 4 * cells.len()..into.len()) {
            into[at] = self.load(offset + at, 1) as u8;
        }
    }

    pub(crate) fn write_bytes(self, offset: usize, bytes: &[u8]) {
        let (head, cells) = self.whole_dwords(offset, bytes.len());
        for (cell, dword) in cells.iter().zip(bytes[head..].as_chunks().0) {
            cell.store(u32::from_le_bytes(*dword), Relaxed);
        }
        for at in (0..head).chain(head + 4 * cells.len()..bytes.len()) {
            self.store(offset + at, 1, bytes[at].into());
        }
    }

    /// The dwords that lie wholly within some bytes, and how many bytes come before them.
    fn whole_dwords(self, offset: usize, count: usize) -> (usize, &'a [AtomicU32]) {
        let head = (offset.wrapping_neg() % 4).min(count);
        (head, &self.cells[offset.div_ceil(4)..][..(count - head) / 4])
    }
}

/// A mask of the lowest one to four bytes.
#[inline(always)]
pub(crate) const fn low_bytes(bytes: usize) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}
