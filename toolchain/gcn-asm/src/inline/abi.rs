//! What a body can name of the ABI of one binary: entry registers, arguments and launch values.

use gcn_isa::{Bank, Register, Target, TargetSet};
use gcn_object::{Argument, ArgumentKind, Axis, Entry, Format, Hidden, Kernel, Packet, UserSgpr};

use super::signature::Signature;

/// A name that needs no declaration.
#[derive(Clone, Copy, Debug)]
pub(super) enum BuiltIn {
    Register(Register),
    Bank(Bank),
    Entry(Entry),
    Launch(Source),
    Gfx,
    Target,
    Format,
}

const OTHER_NAMES: [(&str, BuiltIn); 9] = [
    ("grid_size_x", BuiltIn::Launch(Source::GridSize(Axis::X))),
    ("grid_size_y", BuiltIn::Launch(Source::GridSize(Axis::Y))),
    ("grid_size_z", BuiltIn::Launch(Source::GridSize(Axis::Z))),
    ("global_offset_x", BuiltIn::Launch(Source::GlobalOffset(Axis::X))),
    ("global_offset_y", BuiltIn::Launch(Source::GlobalOffset(Axis::Y))),
    ("global_offset_z", BuiltIn::Launch(Source::GlobalOffset(Axis::Z))),
    ("gfx", BuiltIn::Gfx),
    ("target", BuiltIn::Target),
    ("format", BuiltIn::Format),
];

impl BuiltIn {
    pub(super) fn all() -> impl Iterator<Item = (&'static str, BuiltIn)> {
        let entries = (UserSgpr::ALL.map(Entry::User).into_iter())
            .chain(Axis::ALL.map(Entry::GroupId))
            .chain(Axis::ALL.map(Entry::LocalId))
            .chain([Entry::GroupInfo, Entry::ScratchOffset]);
        entries.map(|entry| (entry.name(), BuiltIn::Entry(entry))).chain(OTHER_NAMES)
    }

    pub(super) fn named(name: &str) -> Option<BuiltIn> {
        (Bank::from_prefix(name).map(BuiltIn::Bank))
            .or_else(|| Register::parse(name).map(BuiltIn::Register))
            .or_else(|| BuiltIn::all().find(|row| row.0 == name).map(|row| row.1))
    }
}

/// Something that a scalar load can fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// An argument, by its index among those that the launch passes.
    Argument(usize),
    GlobalOffset(Axis),
    GridSize(Axis),
    GroupSize(Axis),
}

/// The place `skip` bytes into a source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loadable {
    pub(super) source: Source,
    pub(super) skip: u32,
}

impl From<Source> for Loadable {
    fn from(source: Source) -> Loadable {
        Loadable { source, skip: 0 }
    }
}

/// Why an entry register is missing, and how to get it.
pub(super) type Missing = (String, String);

/// The ABI of one binary.
pub(super) struct Abi<'a> {
    pub(super) target: Target,
    pub(super) format: Format,
    /// Its header has the entry state, but no counts yet.
    pub(super) kernel: &'a Kernel,
    pub(super) signature: &'a Signature,
    /// The body names ids that arrive packed into one VGPR, so a prologue takes them apart.
    pub(super) unpacks_ids: bool,
}

impl Abi<'_> {
    /// The registers that hold something when the body starts.
    pub(super) fn loaded(&self) -> impl Iterator<Item = (Entry, Register)> {
        let mut loaded = self.kernel.header.entry_registers(self.target);
        if self.unpacks_ids {
            let axes =
                Axis::ALL.into_iter().filter(|&axis| axis <= self.kernel.header.last_local_id);
            let vgpr = |axis: Axis| Register::new(Bank::Vgpr, axis as u16, 1);
            loaded.extend(axes.filter_map(|axis| Some((Entry::LocalId(axis), vgpr(axis)?))));
        }
        loaded.into_iter()
    }

    pub(super) fn register(&self, entry: Entry) -> Result<Register, Missing> {
        if let Some((_, register)) = self.loaded().find(|loaded| loaded.0 == entry) {
            return Ok(register);
        }
        let (name, target) = (entry.name(), self.target);
        let help = match entry {
            Entry::User(user) if user.exists_on(target) => {
                let listed = self.kernel.header.user_sgprs.with(user).iter().map(UserSgpr::name);
                format!(
                    "write `user_sgprs = [{}]` in the header",
                    listed.collect::<Vec<_>>().join(", ")
                )
            }
            Entry::GroupId(_) => "add its axis to `group_ids` in the header".to_owned(),
            Entry::LocalId(_) => "add its axis to `local_ids` in the header".to_owned(),
            _ if target.is(TargetSet::GFX942) => {
                "its hardware sets up `flat_scratch`: use the `scratch_*` instructions".to_owned()
            }
            _ => "reach scratch memory through `scratch_descriptor`".to_owned(),
        };
        Err((format!("`{name}` is not loaded at entry on {target}"), help))
    }

    /// The pointer through which a value is reached, and its offset in bytes.
    pub(super) fn locate(&self, loadable: Loadable) -> (UserSgpr, u32) {
        let (base, offset) = match loadable.source {
            Source::GridSize(axis) => (UserSgpr::Dispatch, Packet::grid_offset(axis)),
            Source::GroupSize(axis) => (UserSgpr::Dispatch, Packet::workgroup_offset(axis)),
            source => (UserSgpr::Kernarg, source.within(self.kernel).map_or(0, |it| it.offset)),
        };
        (base, offset + loadable.skip)
    }

    /// Two formats in which a load of `bytes` from here would fetch different arguments.
    pub(super) fn unlike_formats(&self, loadable: Loadable, bytes: u32) -> Option<[Format; 2]> {
        let covered = |kernel: &Kernel| {
            let first = loadable.source.within(kernel)?;
            let start = first.offset + loadable.skip;
            let peers = kernel.arguments.iter().filter(|it| it.is_hidden() == first.is_hidden());
            let inside = peers.filter(|it| it.offset < start + bytes && it.end() > start);
            let named = |it: &Argument| (it.kind, i64::from(it.offset) - i64::from(start));
            Some(inside.map(named).collect::<Vec<(ArgumentKind, i64)>>())
        };
        let [(format, first), rest @ ..] = &self.signature.layouts[..] else { return None };
        let other = rest.iter().find(|other| covered(&other.1) != covered(first))?;
        Some([*format, other.0])
    }
}

impl Source {
    /// Its place in a kernel's argument block, if it lies there.
    pub(super) fn within(self, kernel: &Kernel) -> Option<&Argument> {
        match self {
            Source::Argument(index) => kernel.parameters().nth(index),
            Source::GlobalOffset(axis) => kernel.hidden(Hidden::GlobalOffset(axis)),
            _ => None,
        }
    }
}
