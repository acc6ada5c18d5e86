//! Memory that kernels may share.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use crate::memory::Words;
use crate::wave::ROW;

/// Bytes that kernels read and write.
///
/// They are kept in atomic dwords, so that no race between workgroups, or between a kernel and
/// the host, is undefined behaviour.
pub struct Buffer {
    /// With room to start at a cache line of the host, so that a row of lanes needs only one.
    allocation: Box<[AtomicU32]>,
    length: usize,
}

impl Buffer {
    /// `length` zero bytes; `None` if the host cannot spare them.
    pub fn zeroed(length: usize) -> Option<Buffer> {
        let allocation = bytemuck::try_zeroed_slice_box(length.div_ceil(4) + ROW - 1).ok()?;
        Some(Buffer { allocation, length })
    }

    /// A copy of `bytes`; `None` if the host cannot spare the room.
    pub fn copy_of(bytes: &[u8]) -> Option<Buffer> {
        let buffer = Buffer::zeroed(bytes.len())?;
        buffer.write(0, bytes);
        Some(buffer)
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Copies the bytes from `offset` on into `into`.
    ///
    /// # Panics
    /// If they pass the buffer's end.
    pub fn read(&self, offset: usize, into: &mut [u8]) {
        self.assert_holds(offset, into.len());
        Words::shared(self.words()).read_bytes(offset, into);
    }

    /// Copies `bytes` into the buffer from `offset` on.
    ///
    /// # Panics
    /// If they pass the buffer's end.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        self.assert_holds(offset, bytes.len());
        Words::shared(self.words()).write_bytes(offset, bytes);
    }

    /// A copy of all the bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.length];
        self.read(0, &mut bytes);
        bytes
    }

    /// The whole buffer, as a kernel's argument.
    pub fn view(&self) -> View<'_> {
        View { words: self.words(), start: 0, end: self.length }
    }

    /// A range of bytes; `None` unless it lies within the buffer and starts at a multiple of 4.
    pub fn slice(&self, range: Range<usize>) -> Option<View<'_>> {
        let Range { start, end } = range;
        let fits = start <= end && end <= self.length && start % 4 == 0;
        fits.then_some(View { words: self.words(), start, end })
    }

    #[inline]
    fn words(&self) -> &[AtomicU32] {
        let skipped = self.allocation.as_ptr().addr().wrapping_neg() / 4 % ROW;
        &self.allocation[skipped..][..self.length.div_ceil(4)]
    }

    fn assert_holds(&self, offset: usize, count: usize) {
        let length = self.length;
        let fits = offset <= length && count <= length - offset;
        assert!(fits, "{count} bytes at {offset} pass the end of a buffer of {length}");
    }
}

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().fmt(f)
    }
}

/// The bytes that a kernel may reach through one pointer.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// All of the buffer, so that views which overlap can be joined.
    words: &'a [AtomicU32],
    start: usize,
    end: usize,
}

impl<'a> View<'a> {
    /// All of `words`, which may be memory that somebody else has mapped.
    pub fn of_words(words: &'a [AtomicU32]) -> View<'a> {
        View { words, start: 0, end: size_of_val(words) }
    }

    /// The length in bytes.
    pub fn len(self) -> usize {
        self.end - self.start
    }

    /// Whether it has no bytes.
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub(crate) fn words(self) -> Words<'a> {
        Words::shared(&self.words[self.start / 4..self.end.div_ceil(4)])
    }

    /// Where the bytes start in the host.
    pub(crate) fn host_address(self) -> usize {
        self.words.as_ptr().addr() + self.start
    }

    /// The bytes of both, if they have some in common.
    pub(crate) fn join(self, other: View<'a>) -> Option<View<'a>> {
        let overlap = self.start.max(other.start) < self.end.min(other.end);
        let (start, end) = (self.start.min(other.start), self.end.max(other.end));
        (overlap && std::ptr::eq(self.words, other.words)).then_some(View { start, end, ..self })
    }
}

impl std::fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}
