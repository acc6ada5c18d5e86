//! Remembers the encodings of instructions that use no symbol.
//!
//! Compilers and unrolled loops repeat most of their lines, and looking one up takes a fraction of
//! the time that matching its operands does.

use std::hash::Hasher;

use gcn_check::Hint;
use gcn_isa::Encoded;
use rustc_hash::FxHasher;

use super::counters::Named;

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
/// If hardly any of this many lines have come again, the table costs more than it saves, and is
/// left empty for a while.
const TRIAL: usize = 8192;

/// All that an instruction leaves behind: its bytes, its size, its hint and its register counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Remembered([u8; Self::SIZE]);

impl Remembered {
    const SIZE: usize = 16;

    fn new(encoded: Encoded, named: Named, hint: Option<Hint>) -> Option<Remembered> {
        let Named { sgprs, vgprs, agprs } = named;
        let flags = encoded.is_long as u64 | (hint.is_some() as u64) << 8;
        let rest = flags | (sgprs as u64) << 16 | (vgprs as u64) << 32 | (agprs as u64) << 48;
        let packed = u64::from_le_bytes(encoded.padded) as u128 | (rest as u128) << 64;
        matches!(hint, None | Some(Hint::Float)).then_some(Remembered(packed.to_le_bytes()))
    }

    #[inline]
    pub(super) fn encoded(&self) -> Encoded {
        let [padded @ .., is_long, _, _, _, _, _, _, _] = self.0;
        Encoded { padded, is_long: is_long != 0 }
    }

    #[inline]
    pub(super) fn hint(&self) -> Option<Hint> {
        (self.0[9] != 0).then_some(Hint::Float)
    }

    #[inline]
    pub(super) fn named(&self) -> Named {
        let [.., a, b, c, d, e, f] = self.0;
        let count = u16::from_le_bytes;
        Named { sgprs: count([a, b]), vgprs: count([c, d]), agprs: count([e, f]) }
    }
}

#[derive(Debug)]
pub(super) struct Memo {
    /// An open hash table, in which 0 is free.
    slots: Vec<u32>,
    /// For each line its length, its text and its value, side by side to spare the cache.
    records: Vec<u8>,
    held: usize,
    /// How many lines have been found since the table was empty.
    found: usize,
    /// How many more lines are passed over.
    pause: usize,
}

impl Memo {
    pub(super) fn new() -> Memo {
        Memo {
            slots: Vec::new(),
            records: Vec::new(),
            held: 0,
            found: 0,
            pause: FEWEST_INSTRUCTIONS,
        }
    }

    #[inline]
    pub(super) fn get(&mut self, line: &str) -> Option<Remembered> {
        let found = if self.held == 0 { None } else { self.find(line.as_bytes()).ok() };
        self.found += found.is_some() as usize;
        found
    }

    /// Whether the line that has just been assembled is to be inserted.
    #[inline]
    pub(super) fn wants_line(&mut self) -> bool {
        if self.held >= TRIAL && self.found < self.held / 8 {
            self.clear();
            self.pause = 8 * TRIAL;
        }
        self.pause = self.pause.saturating_sub(1);
        self.pause == 0
    }

    pub(super) fn insert(
        &mut self,
        line: &str,
        encoded: Encoded,
        named: Named,
        hint: Option<Hint>,
    ) {
        let value = Remembered::new(encoded, named, hint).filter(|_| line.len() <= LONGEST);
        let Some(value) = value else { return };
        if self.held == CAPACITY {
            self.clear();
        }
        if self.slots.is_empty() {
            self.slots.resize(SLOTS, 0);
        }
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
        (self.held, self.found, self.pause) = (0, 0, FEWEST_INSTRUCTIONS);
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
