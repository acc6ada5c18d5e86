//! The values that the command processor can load into the first SGPRs.

use gcn_isa::{Generation, Target, TargetSet};

/// One such value. They are loaded in this order, with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UserSgpr {
    /// The buffer descriptor of scratch memory.
    ScratchDescriptor,
    /// The address of the dispatch packet.
    Dispatch,
    /// The address of the queue.
    Queue,
    /// The address of the argument block.
    Kernarg,
    /// The packet's index in its queue.
    DispatchId,
    /// What FLAT_SCRATCH is computed from.
    FlatScratchInit,
    /// Bytes of scratch per work-item.
    PrivateSize,
}

impl UserSgpr {
    /// All, in the order of loading.
    pub const ALL: [Self; 7] = [
        Self::ScratchDescriptor,
        Self::Dispatch,
        Self::Queue,
        Self::Kernarg,
        Self::DispatchId,
        Self::FlatScratchInit,
        Self::PrivateSize,
    ];

    /// The name in a `gcn_kernel!` header.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ScratchDescriptor => "scratch_descriptor",
            Self::Dispatch => "dispatch",
            Self::Queue => "queue",
            Self::Kernarg => "kernarg",
            Self::DispatchId => "dispatch_id",
            Self::FlatScratchInit => "flat_scratch_init",
            Self::PrivateSize => "private_size",
        }
    }

    /// How many SGPRs it fills.
    pub const fn count(self) -> u16 {
        match self {
            Self::ScratchDescriptor => 4,
            Self::PrivateSize => 1,
            _ => 2,
        }
    }

    /// Whether the target can load it. The hardware of gfx942 sets up scratch by itself.
    pub const fn exists_on(self, target: Target) -> bool {
        match self {
            Self::ScratchDescriptor => !target.is(TargetSet::GFX942),
            Self::FlatScratchInit => !target.is(TargetSet::GFX942.or(TargetSet::GFX6)),
            _ => true,
        }
    }
}

/// A set of [`UserSgpr`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UserSgprs(u8);

impl UserSgprs {
    /// What AMD's compiler enables, as far as the target has it.
    pub fn standard(target: Target) -> Self {
        let gfx9 = target.generation() == Generation::Gfx9;
        [UserSgpr::ScratchDescriptor, UserSgpr::Dispatch, UserSgpr::Kernarg]
            .into_iter()
            .chain(gfx9.then_some(UserSgpr::FlatScratchInit))
            .filter(|user_sgpr| user_sgpr.exists_on(target))
            .collect()
    }

    /// The set that the low bits of a header's code properties enable.
    pub const fn from_bits(properties: u16) -> Self {
        Self(properties as u8 & 0x7f)
    }

    /// The inverse of [`UserSgprs::from_bits`].
    pub const fn bits(self) -> u16 {
        self.0 as u16
    }

    /// The set with one more member.
    pub const fn with(self, user_sgpr: UserSgpr) -> Self {
        Self(self.0 | 1 << user_sgpr as u8)
    }

    /// Whether the value is loaded.
    pub const fn contains(self, user_sgpr: UserSgpr) -> bool {
        self.0 >> user_sgpr as u8 & 1 != 0
    }

    /// The members, in the order of loading.
    pub fn iter(self) -> impl Iterator<Item = UserSgpr> {
        UserSgpr::ALL.into_iter().filter(move |&user_sgpr| self.contains(user_sgpr))
    }

    /// How many SGPRs they fill.
    pub fn count(self) -> u16 {
        self.iter().map(UserSgpr::count).sum()
    }
}

impl FromIterator<UserSgpr> for UserSgprs {
    fn from_iter<I: IntoIterator<Item = UserSgpr>>(members: I) -> Self {
        members.into_iter().fold(Self::default(), Self::with)
    }
}

/// The part of the argument block that gfx90a and gfx942 load into SGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Preload {
    /// The index of the first dword.
    pub first: u16,
    /// How many dwords.
    pub dwords: u16,
}

impl Preload {
    /// The bytes of code that firmware skips when it has preloaded arguments. They hold the loads
    /// for firmware that cannot.
    pub const fn skipped_code(self) -> u64 {
        if self.dwords == 0 { 0 } else { 256 }
    }
}
