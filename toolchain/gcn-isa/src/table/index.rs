//! Finds a row by its mnemonic or its number, in hash tables that are filled at compile time.

use super::spellings::{SPELLINGS, Standing};
use super::{Opcode, ROWS};
use crate::{Encoding, Target, TargetSet};

const SLOTS: usize = 8192;
const EMPTY: u16 = u16::MAX;

/// Eight bytes from either end and from the middle tell nearly all names apart.
const fn slot_of_name(name: &str) -> usize {
    let bytes = name.as_bytes();
    let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) else {
        return scatter(if let [.., last] = bytes { *last as u64 } else { 0 });
    };
    let mut hash = u64::from_le_bytes(*first).rotate_left(29) ^ u64::from_le_bytes(*last);
    if let Some(middle) = bytes.split_at(bytes.len() / 2 - 4).1.first_chunk() {
        hash ^= u64::from_le_bytes(*middle).rotate_left(13);
    }
    scatter((hash ^ bytes.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32)
}

const fn slot_of_code(family: Encoding, number: u16) -> usize {
    scatter((family as u64) << 10 | number as u64)
}

const fn scatter(hash: u64) -> usize {
    ((hash * 0x9e37_79b1) >> 19) as usize % SLOTS
}

const fn insert(table: &mut [u16; SLOTS], mut slot: usize, entry: usize) {
    while table[slot] != EMPTY {
        slot = (slot + 1) % SLOTS;
    }
    table[slot] = entry as u16;
}

/// Holds row numbers, and after them the numbers of the other spellings.
static BY_NAME: [u16; SLOTS] = {
    let (mut table, mut entry) = ([EMPTY; SLOTS], 0);
    while entry < Opcode::COUNT + SPELLINGS.len() {
        insert(&mut table, slot_of_name(name_of(entry)), entry);
        entry += 1;
    }
    table
};

const fn name_of(entry: usize) -> &'static str {
    if entry < Opcode::COUNT { ROWS[entry].name } else { SPELLINGS[entry - Opcode::COUNT].name }
}

static BY_CODE: [u16; SLOTS] = {
    let (mut table, mut row) = ([EMPTY; SLOTS], 0);
    while row < Opcode::COUNT {
        let mut codes = ROWS[row].codes;
        while let [code, rest @ ..] = codes {
            insert(&mut table, slot_of_code(code.family, code.number), row);
            codes = rest;
        }
        row += 1;
    }
    table
};

/// The targets on which each row has a mnemonic other than its name.
static RENAMED: [TargetSet; Opcode::COUNT] = {
    let (mut sets, mut spellings) = ([TargetSet::NONE; Opcode::COUNT], SPELLINGS);
    while let [spelling, rest @ ..] = spellings {
        if matches!(spelling.standing, Standing::Name) {
            sets[spelling.opcode.index()] = sets[spelling.opcode.index()].or(spelling.targets);
        }
        spellings = rest;
    }
    sets
};

/// The rows that one mnemonic stands for, each with the targets that might spell it so.
struct Meanings<'a> {
    name: &'a str,
    slot: usize,
}

impl Iterator for Meanings<'_> {
    type Item = (Opcode, TargetSet);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while BY_NAME[self.slot] != EMPTY {
            let entry = BY_NAME[self.slot] as usize;
            self.slot = (self.slot + 1) % SLOTS;
            if name_of(entry) != self.name {
                continue;
            }
            if entry < Opcode::COUNT {
                return Some((Opcode(entry as u16), TargetSet::ALL.but(RENAMED[entry])));
            }
            let spelling = &SPELLINGS[entry - Opcode::COUNT];
            return Some((spelling.opcode, spelling.targets));
        }
        None
    }
}

impl Opcode {
    /// The instruction that `target` calls `mnemonic`, which has no suffix such as `_e32`.
    pub fn named(mnemonic: &str, target: Target) -> Option<Opcode> {
        for (opcode, targets) in (Meanings { name: mnemonic, slot: slot_of_name(mnemonic) }) {
            if target.is(targets) && opcode.code(target).is_some() {
                return Some(opcode);
            }
        }
        None
    }

    /// Every instruction that some target calls `mnemonic`.
    pub fn all_named(mnemonic: &str) -> impl Iterator<Item = Opcode> {
        Meanings { name: mnemonic, slot: slot_of_name(mnemonic) }.map(|(opcode, _)| opcode)
    }

    /// Every mnemonic of every target, aliases included. Some come twice.
    pub fn mnemonics() -> impl Iterator<Item = &'static str> {
        (0..Opcode::COUNT + SPELLINGS.len()).map(name_of)
    }

    /// What LLVM prints for this instruction on `target`, less any suffix.
    pub fn mnemonic(self, target: Target) -> &'static str {
        if !target.is(RENAMED[self.index()]) {
            return self.name();
        }
        (SPELLINGS.iter())
            .find(|s| s.opcode == self && s.standing == Standing::Name && target.is(s.targets))
            .map_or(self.name(), |spelling| spelling.name)
    }

    pub(crate) fn numbered(target: Target, family: Encoding, number: u16) -> Option<Opcode> {
        let mut slot = slot_of_code(family, number);
        while BY_CODE[slot] != EMPTY {
            let opcode = Opcode(BY_CODE[slot]);
            if let Some(code) = opcode.code(target)
                && code.number == number
                && code.family as u8 == family as u8
            {
                return Some(opcode);
            }
            slot = (slot + 1) % SLOTS;
        }
        None
    }
}
