//! Remembers the encodings of instructions that use no symbol.
//!
//! Compilers and unrolled loops repeat most of their lines, and looking one up takes a fraction of
//! the time that matching its operands does.

use std::hash::Hasher;

use gcn_check::Hint;
use rustc_hash::FxHasher;

const SLOTS: usize = 1 << 16;
/// The most lines that are held. When there are more, all are forgotten.
const CAPACITY: usize = SLOTS / 2;
/// Longer lines hardly come twice.
const LONGEST: usize = 100;
/// The low bits of a slot, which say where a record starts. The others are from its line's hash.
const START: u32 = (1 << 22) - 1;
const _: () = assert!(CAPACITY * (1 + LONGEST + Remembered::SIZE) < START as usize);
/// A source with fewer instructions is not worth the table.
const FEWEST_INSTRUCTIONS: usize = 256;

/// All that an instruction leaves behind: its bytes, its size, its hint and its register counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Remembered([u8; Self::SIZE]);

impl Remembered {
    const SIZE: usize = 16;

    /// `named` has one more than the highest SGPR, VGPR and AGPR that the instruction names.
    pub(super) fn new(bytes: &[u8], named: [u16; 3], hint: Option<Hint>) -> Option<Remembered> {
        let mut packed = [0; Self::SIZE];
        packed[..bytes.len()].copy_from_slice(bytes);
        (packed[8], packed[9]) = (bytes.len() as u8, hint.is_some().into());
        packed[10..].copy_from_slice(named.map(u16::to_le_bytes).as_flattened());
        matches!(hint, None | Some(Hint::Float)).then_some(Remembered(packed))
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.0[..self.0[8] as usize]
    }

    #[inline]
    pub(super) fn hint(&self) -> Option<Hint> {
        (self.0[9] != 0).then_some(Hint::Float)
    }

    #[inline]
    pub(super) fn named(&self) -> [u16; 3] {
        [10, 12, 14].map(|at| u16::from_le_bytes([self.0[at], self.0[at + 1]]))
    }
}

#[derive(Debug, Default)]
pub(super) struct Memo {
    /// An open hash table, in which 0 is free.
    slots: Vec<u32>,
    /// For each line its length, its text and its value, side by side to spare the cache.
    records: Vec<u8>,
    held: usize,
    offered: usize,
}

impl Memo {
    #[inline]
    pub(super) fn get(&self, line: &str) -> Option<Remembered> {
        if self.held == 0 { None } else { self.find(line.as_bytes()).ok() }
    }

    pub(super) fn insert(&mut self, line: &str, value: Remembered) {
        self.offered += 1;
        if self.offered < FEWEST_INSTRUCTIONS || line.len() > LONGEST {
            return;
        }
        if self.held == CAPACITY {
            self.clear();
        }
        self.slots.resize(SLOTS, 0);
        if let Err((slot, tag)) = self.find(line.as_bytes()) {
            self.records.push(line.len() as u8);
            self.slots[slot] = tag | self.records.len() as u32;
            self.records.extend_from_slice(line.as_bytes());
            self.records.extend_from_slice(&value.0);
            self.held += 1;
        }
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.records.clear();
        (self.held, self.offered) = (0, 0);
    }

    /// The value of a line, or else the free slot and the tag for it.
    #[inline]
    fn find(&self, line: &[u8]) -> Result<Remembered, (usize, u32)> {
        let mut hasher = FxHasher::default();
        hasher.write(line);
        let hash = hasher.finish();
        let (mut slot, tag) = (hash as usize % SLOTS, hash as u32 & !START);
        while let held @ 1.. = self.slots[slot] {
            let start = (held & START) as usize;
            if held & !START == tag
                && self.records[start - 1] as usize == line.len()
                && let Some(value) =
                    self.records[start..].strip_prefix(line).and_then(<[u8]>::first_chunk)
            {
                return Ok(Remembered(*value));
            }
            slot = (slot + 1) % SLOTS;
        }
        Err((slot, tag))
    }
}
