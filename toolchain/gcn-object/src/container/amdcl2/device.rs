//! How each driver build names a GPU: by a row in a table of its compiler, and by an ISA version.

use gcn_isa::Target::{self, *};

use super::{FINAL_LAYOUT, NAMES_GENERATION};
use crate::error::error;
use crate::{DriverBuild, Feature, Result, TargetId};

/// The builds with which the table changed.
const BUILDS: [u32; 11] =
    [191205, 200406, 203603, 223600, 226400, 234800, 244200, 248200, 252700, 258000, 296400];

/// From this build on, the ISA note has LLVM's version, and a flag stands for XNACK.
const EXACT_ISA: DriverBuild = DriverBuild::new(3243, 0);

/// A GPU as AMD's OpenCL knows it.
pub(super) struct Device {
    pub(super) name: &'static str,
    target: Target,
    /// The ISA version before [`EXACT_ISA`].
    isa: [u32; 3],
    /// Its row from each of [`BUILDS`] on; zero where it has none.
    codes: [u8; 11],
}

const fn device(name: &'static str, target: Target, isa: [u32; 3], codes: [u8; 11]) -> Device {
    Device { name, target, isa, codes }
}

/// The first device of a target stands for it.
#[rustfmt::skip]
const DEVICES: &[Device] = &[
    device("Spectre",   Gfx700, [7, 0, 0], [1; 11]),
    device("Spooky",    Gfx700, [7, 0, 0], [2; 11]),
    device("Kalindi",   Gfx703, [7, 0, 0], [3; 11]),
    device("Mullins",   Gfx703, [7, 0, 0], [4; 11]),
    device("Bonaire",   Gfx704, [7, 0, 0], [6; 11]),
    device("Hawaii",    Gfx701, [7, 0, 1], [7; 11]),
    device("gfx702",    Gfx702, [7, 0, 1], [7; 11]),
    device("Tonga",     Gfx802, [8, 0, 0], [9; 11]),
    device("Iceland",   Gfx802, [8, 0, 0], [8; 11]),
    device("Carrizo",   Gfx801, [8, 0, 1], [16, 15, 13, 12, 13, 14, 12, 12, 12, 12, 12]),
    device("Stoney",    Gfx810, [8, 1, 0], [ 0, 17, 15, 14, 15, 16, 14, 14, 14, 14, 14]),
    device("Ellesmere", Gfx803, [8, 0, 4], [ 0, 12, 17, 16, 17, 18, 16, 18, 18, 18, 18]),
    device("Fiji",      Gfx803, [8, 0, 4], [17, 16, 14, 13, 14, 15, 13, 13, 13, 13, 13]),
    device("Baffin",    Gfx803, [8, 0, 4], [ 0, 13, 16, 15, 16, 17, 15, 16, 16, 16, 16]),
    device("gfx804",    Gfx803, [8, 0, 4], [ 0,  0,  0, 18, 18, 19, 18, 20, 21, 21, 21]),
    device("gfx900",    Gfx900, [9, 0, 0], [ 0,  0,  0, 17, 19, 20, 17, 19, 20, 20, 20]),
    device("gfx901",    Gfx900, [9, 0, 1], [ 0,  0,  0,  0, 20, 21, 19, 21, 23, 23, 23]),
    device("gfx902",    Gfx902, [9, 0, 2], [ 0,  0,  0,  0,  0,  0,  0,  0, 24, 24, 24]),
    device("gfx903",    Gfx902, [9, 0, 3], [ 0,  0,  0,  0,  0,  0,  0,  0, 25, 25, 25]),
    device("gfx904",    Gfx904, [9, 0, 4], [ 0,  0,  0,  0,  0,  0,  0,  0, 26, 26, 28]),
    device("gfx905",    Gfx904, [9, 0, 5], [ 0,  0,  0,  0,  0,  0,  0,  0, 27, 27, 29]),
    device("gfx906",    Gfx906, [9, 0, 6], [ 0,  0,  0,  0,  0,  0,  0,  0,  0, 28, 30]),
    device("gfx907",    Gfx906, [9, 0, 7], [ 0,  0,  0,  0,  0,  0,  0,  0,  0, 29, 31]),
    // Its own row was never published. Drivers check the ISA note, and once took it for a gfx902.
    device("gfx90c",    Gfx90c, [9, 0, 12], [0,  0,  0,  0,  0,  0,  0,  0, 24, 24, 24]),
];

/// What a file says of its GPU.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// The outer file's `e_flags`.
    pub(super) code: u32,
    pub(super) isa: [u32; 3],
    /// The inner file's `e_flags`.
    pub(super) inner_flags: u32,
}

impl Device {
    /// The device of this name, which may be LLVM's or Mesa's too.
    pub(super) fn named(name: &str) -> Result<&'static Self> {
        // Later drivers call gfx804 by LLVM's name for its target.
        let aliases = [("gfx803", "gfx804"), ("polaris11", "Baffin"), ("polaris12", "gfx804")];
        let alias = aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name));
        let name = alias.map_or(name, |(_, name)| name);
        match DEVICES.iter().find(|device| device.name.eq_ignore_ascii_case(name)) {
            Some(device) => Ok(device),
            None => Self::of(name.parse()?),
        }
    }

    pub(super) fn of(id: TargetId) -> Result<&'static Self> {
        let all = DEVICES.iter().filter(|device| device.target == id.target);
        let device = all.min_by_key(|device| device.has_xnack() != (id.xnack == Feature::On));
        device.ok_or_else(|| error!("no driver is known to load amdcl2 on {}", id.target))
    }

    const fn has_xnack(&self) -> bool {
        self.isa[0] == 9 && self.isa[2] % 2 == 1
    }

    pub(super) fn id(&self) -> TargetId {
        TargetId::new(self.target, self.has_xnack().into(), Feature::Any)
    }

    fn code(&self, build: DriverBuild) -> Option<u32> {
        let column = BUILDS.iter().rposition(|&first| first <= build.number())?;
        Some(self.codes[column].into()).filter(|&code| code != 0)
    }

    pub(super) fn stamp(&self, build: DriverBuild) -> Result<Stamp> {
        let code = self.code(build).ok_or_else(|| {
            let first = BUILDS[self.codes.iter().take_while(|&&code| code == 0).count()];
            let (name, first) = (self.name, DriverBuild::from_number(first));
            error!("driver build {build} does not know {name}; the first that does is {first}")
        })?;
        if build < EXACT_ISA {
            return Ok(Stamp { code, isa: self.isa, inner_flags: 0 });
        }
        let target = if self.target == Gfx701 { Gfx702 } else { self.target };
        Ok(Stamp {
            code,
            isa: target.version().map(u32::from),
            inner_flags: self.has_xnack().into(),
        })
    }

    /// A device and a build that have this stamp. Several may; they are then for the same target,
    /// unless the ISA note is unusual, in which case `hint` decides.
    pub(super) fn identify(
        stamp: Stamp,
        builds: std::ops::Range<DriverBuild>,
        hint: Option<Target>,
    ) -> Result<(&'static Self, DriverBuild)> {
        let default = [DriverBuild::AMDCL2, EXACT_ISA];
        let known =
            default.into_iter().chain(BUILDS.into_iter().rev().map(DriverBuild::from_number));
        let pairs = known.flat_map(|build| DEVICES.iter().map(move |device| (device, build)));
        let rank = |&(device, build): &(&Self, DriverBuild)| {
            let own = device.stamp(build).ok().filter(|own| own.code == stamp.code)?;
            let differs = [0, 1, 2].map(|part| own.isa[part] != stamp.isa[part]);
            Some((
                differs,
                hint.is_some_and(|hint| hint != device.target),
                !builds.contains(&build),
            ))
        };
        let best =
            pairs.filter_map(|pair| Some((rank(&pair)?, pair))).min_by_key(|&(rank, _)| rank);
        let code = stamp.code;
        best.map(|(_, pair)| pair).ok_or_else(|| error!("no GCN GPU has the device code {code}"))
    }
}

/// The builds that write a record's head of this size with this device word.
pub(super) fn builds_writing(final_layout: bool, generic: bool) -> std::ops::Range<DriverBuild> {
    match (final_layout, generic) {
        (false, _) => DriverBuild::new(0, 0)..FINAL_LAYOUT,
        (true, true) => FINAL_LAYOUT..NAMES_GENERATION,
        (true, false) => NAMES_GENERATION..DriverBuild::from_number(u32::MAX),
    }
}
