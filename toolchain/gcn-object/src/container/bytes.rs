//! Little-endian fields, read with bounds checks and written.

use crate::Result;
use crate::error::error;

/// A part of a file, with the name that errors give it.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    what: &'static str,
}

impl<'a> Reader<'a> {
    pub(crate) const fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Self { bytes, position: 0, what }
    }

    /// A reader of the same bytes, from `offset` on.
    pub(crate) fn at(self, offset: u64) -> Self {
        Self { position: usize::try_from(offset).unwrap_or(usize::MAX), ..self }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    pub(crate) fn take(&mut self, count: u64) -> Result<&'a [u8]> {
        let taken = usize::try_from(count).ok().and_then(|count| self.rest().get(..count));
        let taken = taken.ok_or_else(|| {
            let (what, at, size) = (self.what, self.position, self.bytes.len());
            error!("{what} is cut off: it has {size} bytes, but needs {count} at offset {at}")
        })?;
        self.position += taken.len();
        Ok(taken)
    }

    /// A count of 32 bits, and then so many elements of `size` bytes.
    pub(crate) fn counted(&mut self, size: u64) -> Result<&'a [u8]> {
        let count = self.number(4)?;
        self.take(count * size)
    }

    /// Skips padding, which may be missing at the end.
    pub(crate) fn align(&mut self, alignment: usize) {
        self.position = self.position.next_multiple_of(alignment);
    }

    /// So many bytes as text, up to the first NUL.
    pub(crate) fn text(&mut self, count: u64) -> Result<String> {
        Ok(text(self.take(count)?))
    }

    pub(crate) fn number(&mut self, size: u64) -> Result<u64> {
        Ok(self.take(size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        Ok(self.number(4)? as u32)
    }

    pub(crate) fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, _) = self.take(4 * N as u64)?.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }
}

/// The text up to the first NUL.
pub(crate) fn text(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

/// Appending to a file.
pub(crate) trait Writer {
    /// The low `size` bytes of a number.
    fn number(&mut self, size: usize, value: u64);
    fn words(&mut self, words: &[u32]);
    /// Text and a NUL.
    fn c_string(&mut self, text: &str);
    /// Zeros up to a multiple of `alignment`.
    fn pad(&mut self, alignment: usize);
    /// Overwrites `size` bytes at `offset`.
    fn patch(&mut self, offset: usize, size: usize, value: u64);
}

impl Writer for Vec<u8> {
    fn number(&mut self, size: usize, value: u64) {
        self.extend_from_slice(&value.to_le_bytes()[..size]);
    }

    fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.extend_from_slice(&word.to_le_bytes()));
    }

    fn c_string(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
        self.push(0);
    }

    fn pad(&mut self, alignment: usize) {
        self.resize(self.len().next_multiple_of(alignment.max(1)), 0);
    }

    fn patch(&mut self, offset: usize, size: usize, value: u64) {
        self[offset..offset + size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
}
