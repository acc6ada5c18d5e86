//! Tests eight bytes of text at a time, as one word. A byte that passes gets its top bit set, and
//! the other bits of a result mean nothing.

/// A one in each byte.
pub(super) const ONES: u64 = u64::MAX / 0xff;
const TOP_BITS: u64 = 0x80 * ONES;

/// The bytes without their top bits, as the other tests need them.
#[inline(always)]
pub(super) const fn ascii(word: u64) -> u64 {
    word & !TOP_BITS
}

#[inline(always)]
pub(super) const fn differs(ascii: u64, byte: u8) -> u64 {
    (ascii ^ (byte as u64 * ONES)) + !TOP_BITS
}

#[inline(always)]
pub(super) const fn within(ascii: u64, first: u8, last: u8) -> u64 {
    (ascii + (0x80 - first as u64) * ONES) & !(ascii + (0x7f - last as u64) * ONES)
}

/// The position of the first byte from `at` on that does not pass, or else the length.
///
/// A line feed must not pass.
#[inline(always)]
pub(super) fn find(bytes: &[u8], mut at: usize, passes: fn(u64) -> u64) -> usize {
    loop {
        let word = match (&bytes[at..], bytes) {
            (&[a, b, c, d, e, f, g, h, ..], _) => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            ([], _) => return at,
            (rest, &[.., a, b, c, d, e, f, g, h]) => {
                let (word, length) = (u64::from_le_bytes([a, b, c, d, e, f, g, h]), 8 * rest.len());
                word >> (64 - length) | LINE_FEEDS << length
            }
            (rest, _) => rest.iter().rfold(LINE_FEEDS, |word, &byte| word << 8 | byte as u64),
        };
        match !passes(word) & TOP_BITS {
            0 => at += 8,
            stops => return at + stops.trailing_zeros() as usize / 8,
        }
    }
}

const LINE_FEEDS: u64 = b'\n' as u64 * ONES;
