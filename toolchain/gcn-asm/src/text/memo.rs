//! Remembers the encodings of instructions that use no symbol.
//!
//! Compilers and unrolled loops repeat most of their lines, and looking one up takes a fraction of
//! the time that matching its operands does.

use std::hash::Hasher;

use gcn_check::Hint;
use gcn_isa::Encoded;
use rustc_hash::FxHasher;

/// The most lines that are held. When there are more, all are forgotten.
const CAPACITY: usize = 1 << 15;
const SLOTS: usize = 2 * CAPACITY;
/// Longer lines hardly come twice.
const LONGEST: usize = 128;
/// A source with fewer instructions is not worth the table.
const FEWEST_INSTRUCTIONS: usize = 256;

/// All that an instruction leaves behind.
#[derive(Clone, Copy, Debug)]
pub(super) struct Remembered {
    pub(super) encoded: Encoded,
    /// One more than the highest SGPR, VGPR and AGPR that it names.
    pub(super) named: [u16; 3],
    has_float: bool,
}

impl Remembered {
    pub(super) fn new(encoded: Encoded, named: [u16; 3], hint: Option<Hint>) -> Option<Remembered> {
        matches!(hint, None | Some(Hint::Float)).then_some(Remembered {
            encoded,
            named,
            has_float: hint.is_some(),
        })
    }

    pub(super) fn hint(&self) -> Option<Hint> {
        self.has_float.then_some(Hint::Float)
    }
}

#[derive(Debug)]
struct Entry {
    /// Where its line starts in `Memo::text`.
    start: u32,
    length: u8,
    value: Remembered,
}

#[derive(Debug, Default)]
pub(super) struct Memo {
    /// An open hash table: 16 bits of a hash, above one more than the index of its entry.
    slots: Vec<u32>,
    entries: Vec<Entry>,
    text: Vec<u8>,
    offered: usize,
}

impl Memo {
    #[inline]
    pub(super) fn get(&self, line: &str) -> Option<Remembered> {
        if self.entries.is_empty() {
            return None;
        }
        self.find(line.as_bytes()).ok().map(|entry| entry.value)
    }

    pub(super) fn insert(&mut self, line: &str, value: Remembered) {
        self.offered += 1;
        if self.offered < FEWEST_INSTRUCTIONS || line.len() > LONGEST {
            return;
        }
        if self.entries.len() == CAPACITY {
            self.clear();
        }
        if self.slots.is_empty() {
            self.slots = vec![0; SLOTS];
        }
        if let Err((slot, tag)) = self.find(line.as_bytes()) {
            self.entries.push(Entry {
                start: self.text.len() as u32,
                length: line.len() as u8,
                value,
            });
            self.text.extend_from_slice(line.as_bytes());
            self.slots[slot] = tag << 16 | self.entries.len() as u32;
        }
    }

    pub(super) fn clear(&mut self) {
        *self = Memo::default();
    }

    /// The entry of a line, or else the free slot and the tag for it.
    #[inline]
    fn find(&self, line: &[u8]) -> Result<&Entry, (usize, u32)> {
        let mut hasher = FxHasher::default();
        hasher.write(line);
        let hash = hasher.finish();
        let (mut slot, tag) = (hash as usize % SLOTS, (hash >> 16) as u16 as u32);
        while let held @ 1.. = self.slots[slot] {
            if held >> 16 == tag {
                let entry = &self.entries[(held & 0xffff) as usize - 1];
                if self.text[entry.start as usize..][..entry.length as usize] == *line {
                    return Ok(entry);
                }
            }
            slot = (slot + 1) % SLOTS;
        }
        Err((slot, tag))
    }
}
