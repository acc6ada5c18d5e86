//! What is known of the registers' contents.

use std::rc::Rc;

use crate::slots::{Slot, Slots, Span, WORDS};

/// What a register certainly holds, in every enabled lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    /// A number from the first to the second.
    Between(u32, u32),
    /// The low half of an address so many bytes into the argument block.
    Kernarg(i32),
    KernargHigh,
    /// The low half of the queue's address.
    Queue,
    /// The low half of an address in the buffer of the argument with this index.
    Buffer(u32),
    /// Made from addresses in some other way, so that adding it may lead to any buffer.
    Distance,
    /// The low half of a mask with every lane that the wave started with.
    AllLanes,
}

impl Value {
    pub(super) const fn constant(value: u32) -> Value {
        Value::Between(value, value)
    }
}

/// The values of 64 slots. States share them until one writes.
type Page = Rc<[Value; 64]>;

#[derive(Clone)]
pub(super) struct State {
    known: Slots,
    pages: [Page; WORDS],
    /// The vector registers that were written while some lanes may have been off.
    partial: Slots,
    /// Whether some lanes may be off.
    pub(super) masked: bool,
    /// What may depend on the work-item's id.
    pub(super) varying: Slots,
    /// What may derive from the flat address of LDS.
    pub(super) aperture: Slots,
    /// A step that may have overwritten the registers that pointed at the arguments at entry.
    pub(super) kernarg_overwritten: Option<usize>,
}

impl State {
    pub(super) fn unknown() -> State {
        let page = Rc::new([Value::Distance; 64]);
        State {
            known: Slots::NONE,
            pages: std::array::from_fn(|_| page.clone()),
            partial: Slots::NONE,
            masked: true,
            varying: Slots::NONE,
            aperture: Slots::NONE,
            kernarg_overwritten: None,
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Option<Value> {
        if self.known.has(slot) {
            Some(self.pages[slot as usize / 64][slot as usize % 64])
        } else {
            None
        }
    }

    pub(super) fn set(&mut self, slot: Slot, value: Value) {
        let span = Span::one(slot);
        self.known.insert(span);
        self.partial.set(span, self.masked && !span.is_scalar());
        Rc::make_mut(&mut self.pages[slot as usize / 64])[slot as usize % 64] = value;
    }

    #[inline(always)]
    pub(super) const fn forget(&mut self, span: Span) {
        self.known.remove(span);
    }

    /// Lanes come back on, and bring what they held before they were turned off.
    pub(super) const fn widen(&mut self) {
        self.known.retain(&self.partial, false);
        self.partial = Slots::NONE;
    }

    pub(super) fn join(&mut self, other: &State) -> bool {
        let mut changed = self.known.retain(&other.known, true);
        for word in 0..WORDS {
            if Rc::ptr_eq(&self.pages[word], &other.pages[word]) {
                continue;
            }
            for slot in self.known.in_word(word) {
                if self.get(slot) != other.get(slot) {
                    self.forget(Span::one(slot));
                    changed = true;
                }
            }
        }
        let mut partial = other.partial;
        partial.retain(&self.known, true);
        changed |= self.partial.absorb(&partial)
            | self.varying.absorb(&other.varying)
            | self.aperture.absorb(&other.aperture);
        changed |= other.masked && !self.masked
            || other.kernarg_overwritten.is_some() && self.kernarg_overwritten.is_none();
        self.masked |= other.masked;
        self.kernarg_overwritten = self.kernarg_overwritten.or(other.kernarg_overwritten);
        changed
    }
}
