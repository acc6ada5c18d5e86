//! Finds free registers for `let`.

use gcn_isa::{Bank, Register, Target};

/// Some SGPRs, VGPRs and AGPRs. Registers of other banks are never members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RegisterSet([u128; 6]);

impl RegisterSet {
    /// The index of the first of the bank's two words, and the register's bits in them.
    fn bits(register: Register) -> (usize, u128, u128) {
        let word = match register.bank() {
            Bank::Sgpr => 0,
            Bank::Vgpr => 2,
            Bank::Agpr => 4,
            _ => return (0, 0, 0),
        };
        let below = |end: u16| if end >= 128 { u128::MAX } else { (1 << end) - 1 };
        let above = |end: u16| if end > 128 { below(end - 128) } else { 0 };
        let (first, end) = (register.first(), register.end());
        (word, below(end) ^ below(first), above(end) ^ above(first))
    }

    pub(super) fn add(&mut self, register: Register) {
        let (word, low, high) = RegisterSet::bits(register);
        self.0[word] |= low;
        self.0[word + 1] |= high;
    }

    pub(super) fn touches(&self, register: Register) -> bool {
        let (word, low, high) = RegisterSet::bits(register);
        self.0[word] & low | self.0[word + 1] & high != 0
    }

    pub(super) fn or(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn overlaps(&self, other: &RegisterSet) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    /// The lowest aligned registers that are not members.
    pub(super) fn first_gap(&self, bank: Bank, count: u16, target: Target) -> Option<Register> {
        let last = bank.count_on(target).checked_sub(count)?;
        ((0..=last).step_by(Register::alignment(bank, count, target).into()))
            .filter_map(|first| Register::new(bank, first, count))
            .find(|&candidate| !self.touches(candidate))
    }

    /// How many registers of the bank are not members.
    pub(super) fn free(&self, bank: Bank, target: Target) -> usize {
        let all = Register::new(bank, 0, bank.count_on(target));
        all.into_iter().flat_map(Register::each).filter(|&one| !self.touches(one)).count()
    }
}

/// The manuals' word for a register of the bank.
pub(super) fn noun(bank: Bank) -> &'static str {
    match bank {
        Bank::Vgpr => "VGPR",
        Bank::Agpr => "AGPR",
        _ => "SGPR",
    }
}

/// `1 VGPR` or `4 SGPRs`.
pub(super) fn counted(count: impl Into<i128>, bank: Bank) -> String {
    let count = count.into();
    format!("{count} {}{}", noun(bank), if count == 1 { "" } else { "s" })
}
