//! Which register holds what when a wave starts.

use gcn_isa::{Bank, Register, Target, TargetSet};

use crate::{Header, UserData, UserSgpr};

/// A dimension of the grid. As an integer, its index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Axis {
    /// The first.
    #[default]
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

impl Axis {
    /// All three.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// A value that is in a register when a wave starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// A user SGPR.
    User(UserSgpr),
    /// The dword of the argument block at this byte offset.
    Preloaded(u32),
    /// What Catalyst loads.
    UserData(UserData),
    /// The workgroup's id.
    GroupId(Axis),
    /// Bit 31: the first wave of the workgroup; bits 0 to 5: its number of waves.
    GroupInfo,
    /// The wave's offset in scratch memory.
    ScratchOffset,
    /// FLAT_SCRATCH itself, which gfx942 points at the wave's scratch memory.
    FlatScratch,
    /// The work-item's id in its workgroup.
    LocalId(Axis),
    /// From gfx90a on: the ids up to this axis, ten bits each from bit 0. With x alone, the entry
    /// is a [`Entry::LocalId`].
    PackedLocalIds(Axis),
}

impl Entry {
    /// Its name in a `gcn_kernel!` body and in messages.
    pub const fn name(self) -> &'static str {
        match self {
            Self::User(user_sgpr) => user_sgpr.name(),
            Self::Preloaded(_) => "preloaded_argument",
            Self::UserData(data) => data.name(),
            Self::GroupId(axis) => ["group_id_x", "group_id_y", "group_id_z"][axis as usize],
            Self::GroupInfo => "group_info",
            Self::ScratchOffset => "scratch_offset",
            Self::FlatScratch => "flat_scratch",
            Self::LocalId(axis) => ["local_id_x", "local_id_y", "local_id_z"][axis as usize],
            Self::PackedLocalIds(_) => "local_ids",
        }
    }
}

impl Header {
    /// Every register that is loaded at entry, but for EXEC: SGPRs in order, then VGPRs.
    pub fn entry_registers(&self, target: Target) -> Vec<(Entry, Register)> {
        let architected = target.is(TargetSet::GFX942);
        let mut loaded = Vec::new();
        let mut load = |entry, bank, first, count| {
            loaded.extend(Register::new(bank, first, count).map(|register| (entry, register)));
            first + count
        };
        let mut next = 0;
        for user_sgpr in self.user_sgprs.iter() {
            next = load(Entry::User(user_sgpr), Bank::Sgpr, next, user_sgpr.count());
        }
        for dword in 0..self.preload.dwords {
            let offset = 4 * (u32::from(self.preload.first) + u32::from(dword));
            next = load(Entry::Preloaded(offset), Bank::Sgpr, next, 1);
        }
        for &data in &self.user_data {
            load(Entry::UserData(data), Bank::Sgpr, data.first.into(), data.count.into());
        }
        next = self.first_system_sgpr();
        let ids = Axis::ALL.map(|axis| (Entry::GroupId(axis), self.group_ids[axis as usize]));
        let offset = self.scratch_offset && !architected;
        let rest = [(Entry::GroupInfo, self.group_info), (Entry::ScratchOffset, offset)];
        for (entry, _) in ids.into_iter().chain(rest).filter(|&(_, enabled)| enabled) {
            next = load(entry, Bank::Sgpr, next, 1);
        }
        if architected {
            load(Entry::FlatScratch, Bank::FlatScratch, 0, 2);
        }
        if target.is(TargetSet::CDNA2_UP) && self.last_local_id != Axis::X {
            load(Entry::PackedLocalIds(self.last_local_id), Bank::Vgpr, 0, 1);
        } else {
            for axis in Axis::ALL.into_iter().filter(|&axis| axis <= self.last_local_id) {
                load(Entry::LocalId(axis), Bank::Vgpr, axis as u16, 1);
            }
        }
        loaded
    }

    /// Where one value is at entry, if it is loaded.
    pub fn entry_register(&self, target: Target, entry: Entry) -> Option<Register> {
        let mut loaded = self.entry_registers(target).into_iter();
        loaded.find_map(|(found, register)| (found == entry).then_some(register))
    }

    /// The number of user SGPRs, after which the group ids come.
    pub(crate) fn first_system_sgpr(&self) -> u16 {
        self.user_sgpr_count.map_or_else(|| self.loaded_user_sgprs(), u16::from)
    }

    /// The number of user SGPRs that get a value.
    pub fn loaded_user_sgprs(&self) -> u16 {
        let ends = self.user_data.iter().map(|data| u16::from(data.first) + u16::from(data.count));
        ends.fold(self.user_sgprs.count().saturating_add(self.preload.dwords), u16::max)
    }

    /// Keeps `user_sgpr_count` only if it says more than the other fields.
    pub(crate) fn forget_implied_count(&mut self) {
        if self.first_system_sgpr() == self.loaded_user_sgprs() {
            self.user_sgpr_count = None;
        }
    }
}
