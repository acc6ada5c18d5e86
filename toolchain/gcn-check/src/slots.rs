//! One numbering for all registers, and sets of them.

use gcn_isa::{Bank, Register, Target};

/// A register's number. Scalars have their operand codes; the VGPRs follow, then the AGPRs.
pub(crate) type Slot = u16;

pub(crate) const VCC: Slot = 106;
pub(crate) const M0: Slot = 124;
/// No operand has this code, so SCC can lie among the other scalars.
pub(crate) const SCC: Slot = 125;
pub(crate) const EXEC: Slot = 126;
pub(crate) const VGPRS: Slot = 128;
pub(crate) const AGPRS: Slot = VGPRS + 256;
const END: Slot = AGPRS + 256;

/// The slots of one operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) first: Slot,
    pub(crate) end: Slot,
}

impl Span {
    pub(crate) const EMPTY: Span = Span { first: 0, end: 0 };

    #[inline(always)]
    pub(crate) const fn one(slot: Slot) -> Span {
        Span { first: slot, end: slot + 1 }
    }

    /// The slots of `register`, unless it is a value that no instruction writes.
    pub(crate) const fn of(register: Register, target: Target) -> Option<Span> {
        let first = match register.bank() {
            Bank::Vgpr => VGPRS + register.first(),
            Bank::Sgpr => register.first(),
            Bank::Exec => EXEC + register.first(),
            Bank::Agpr => AGPRS + register.first(),
            Bank::Scc => SCC,
            bank if bank.is_read_only() => return None,
            _ => match register.code(target) {
                Some(code) => code,
                None => return None,
            },
        };
        Some(Span { first, end: first + register.count() })
    }

    #[inline(always)]
    pub(crate) const fn overlaps(self, other: Span) -> bool {
        self.first < other.end && other.first < self.end
    }

    #[inline(always)]
    pub(crate) const fn has(self, slot: Slot) -> bool {
        self.first <= slot && slot < self.end
    }

    #[inline(always)]
    pub(crate) const fn is_scalar(self) -> bool {
        self.first < VGPRS
    }

    /// Each slot from the first to the end of its file: all that an index can reach.
    pub(crate) fn onwards(self) -> impl Iterator<Item = Span> {
        let end = match self.first {
            ..VCC => VCC,
            VGPRS..AGPRS => AGPRS,
            _ => self.end,
        };
        (self.first..end).step_by(32).map(move |first| Span { first, end: end.min(first + 32) })
    }
}

/// A word more than the slots need, since every span is handled as two words.
pub(crate) const WORDS: usize = END as usize / 64 + 1;

/// A set of registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slots([u64; WORDS]);

/// The index of a span's first word, and its bits in that word and the next.
#[inline(always)]
const fn locate(span: Span) -> (usize, u64, u64) {
    let bits = ((1u128 << (span.end - span.first)) - 1) << (span.first % 64);
    (span.first as usize / 64, bits as u64, (bits >> 64) as u64)
}

impl Slots {
    pub(crate) const NONE: Slots = Slots([0; WORDS]);
    pub(crate) const ALL: Slots = Slots([u64::MAX; WORDS]);

    pub(crate) const fn insert(&mut self, span: Span) {
        let (word, low, high) = locate(span);
        self.0[word] |= low;
        self.0[word + 1] |= high;
    }

    pub(crate) const fn remove(&mut self, span: Span) {
        let (word, low, high) = locate(span);
        self.0[word] &= !low;
        self.0[word + 1] &= !high;
    }

    pub(crate) const fn has_any(&self, span: Span) -> bool {
        let (word, low, high) = locate(span);
        self.0[word] & low | self.0[word + 1] & high != 0
    }

    pub(crate) const fn has(&self, slot: Slot) -> bool {
        self.0[slot as usize / 64] >> (slot % 64) & 1 != 0
    }

    #[inline(always)]
    pub(crate) const fn set(&mut self, span: Span, member: bool) {
        if member { self.insert(span) } else { self.remove(span) }
    }

    /// The members among the 64 slots of one word.
    pub(crate) fn in_word(&self, word: usize) -> impl Iterator<Item = Slot> + use<> {
        let mut bits = self.0[word];
        std::iter::from_fn(move || {
            let lowest = bits.trailing_zeros();
            bits &= bits.checked_sub(1)?;
            Some(word as Slot * 64 + lowest as Slot)
        })
    }

    /// Keeps the members that `other` has too, or those that it lacks. Tells whether any went.
    pub(crate) const fn retain(&mut self, other: &Slots, shared: bool) -> bool {
        let (mut word, mut gone) = (0, 0);
        while word < WORDS {
            let kept = if shared { other.0[word] } else { !other.0[word] };
            gone |= self.0[word] & !kept;
            self.0[word] &= kept;
            word += 1;
        }
        gone != 0
    }

    /// Adds the members of `other`, and tells whether any was new.
    pub(crate) const fn absorb(&mut self, other: &Slots) -> bool {
        let (mut word, mut new) = (0, 0);
        while word < WORDS {
            new |= other.0[word] & !self.0[word];
            self.0[word] |= other.0[word];
            word += 1;
        }
        new != 0
    }
}
