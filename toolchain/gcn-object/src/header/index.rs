//! Finds a header's field by its name, in a hash table that is filled at compile time.

use crate::HeaderField;

const SLOTS: usize = 512;
const EMPTY: u8 = u8::MAX;

pub(super) struct Index {
    fields: &'static [HeaderField],
    /// Positions in `fields`.
    slots: [u8; SLOTS],
}

impl Index {
    pub(super) const fn new(fields: &'static [HeaderField]) -> Self {
        assert!(fields.len() < EMPTY as usize);
        let (mut index, mut position) = (Self { fields, slots: [EMPTY; SLOTS] }, 0);
        while position < fields.len() {
            index.insert(fields[position].name, position);
            index.insert(fields[position].alias, position);
            position += 1;
        }
        index
    }

    const fn insert(&mut self, name: &str, position: usize) {
        let Some(mut slot) = slot_of(name) else { return };
        while self.slots[slot] != EMPTY {
            slot = (slot + 1) % SLOTS;
        }
        self.slots[slot] = position as u8;
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let mut slot = slot_of(name)?;
        while self.slots[slot] != EMPTY {
            let position = self.slots[slot] as usize;
            if self.fields[position].name == name || self.fields[position].alias == name {
                return Some(position);
            }
            slot = (slot + 1) % SLOTS;
        }
        None
    }
}

/// The names differ most in their lengths and their ends.
const fn slot_of(name: &str) -> Option<usize> {
    let bytes @ [.., last] = name.as_bytes() else { return None };
    Some((bytes.len() * 53 + *last as usize * 7 + bytes[bytes.len() / 2] as usize * 19) % SLOTS)
}
